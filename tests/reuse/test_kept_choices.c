/* The automatic camera, environment and exposure of an edited scene are those of a fresh one,
 * although the renderer keeps what an edit cannot change. */
#include "compile/light_weights.h"
#include "render/renderer.h"
#include "reuse/mixed_views.h"

static int survey_notes;

static void count_survey_notes(void *user, HelioLogLevel level, const char *text)
{
    (void)user;
    survey_notes += level == HELIO_LOG_NOTE && strstr(text, "naming both");
}

static HelioRenderOptions automatic_options(void)
{
    HelioRenderOptions options = helio_render_options_default();
    options.device.kind = test_device();
    options.width = options.height = 8;
    options.samples = 1;
    options.meters_exposure = true;
    return options;
}

static void edit_room(Scene *scene, int step, Random *random)
{
    Material *walls = scene->materials.items;
    uint32_t changes = CHANGE_MATERIALS;
    switch (step % 5) {
    case 0:
        scene->lights.items->intensity = vec3_splat(exp2f(random_between(random, 0.0f, 12.0f)));
        changes = CHANGE_LIGHTS;
        break;
    case 1:
        walls->color = vec3_splat(random_between(random, 0.1f, 0.9f));
        break;
    case 2: /* Walls that are cut away enclose nothing. */
        walls->alpha_mode = step % 10 == 2 ? ALPHA_MASK : ALPHA_OPAQUE;
        walls->alpha = 0.0f;
        break;
    case 3:
        walls->is_single_sided = !walls->is_single_sided;
        break;
    default:
        scene->objects.items->transform.rows[0][3] += random_between(random, -2.0f, 2.0f);
        changes = CHANGE_POSES;
    }
    scene_note_change(scene, changes);
}

TEST(choices_follow_each_edit)
{
    HelioRenderOptions options = automatic_options();
    Scene *scene = closed_room();
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer, error);
    Random random = {1};
    int entries = 0;
    survey_notes = 0;
    for (int step = 0; step < 20; step++) {
        edit_room(scene, step, &random);
        HelioRenderOptions aimed = options;
        aimed.camera.has_eye = true;
        aimed.camera.eye[2] = 30.0;
        aimed.log = (HelioLog){count_survey_notes, NULL};
        CHECK_OK(helio_renderer_restart(renderer, &aimed, &error) &&
                     helio_renderer_restart(renderer, &options, &error),
                 error);
        HelioRenderer *fresh = helio_renderer_create(scene, &options, &error);
        CHECK_OK(fresh, error);
        check_choices(renderer, 0, fresh);
        CHECK(renderer->first->survey.highlight == fresh->first->survey.highlight);
        entries += renderer_lighting(renderer)->enters_room;
        helio_renderer_destroy(fresh);
    }
    assert_in_range(entries, 1, 19);
    assert_int_equal(survey_notes, 1);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

TEST(a_light_or_a_colour_changes_neither_the_framing_nor_the_place_to_stand)
{
    const HelioRenderOptions options = automatic_options();
    Scene *scene = closed_room();
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
    CHECK_OK(renderer, error);
    const SceneState before = renderer->loaded;
    for (int step = 0; step < 2; step++) {
        edit_room(scene, step, &(Random){2});
        CHECK_OK(helio_renderer_restart(renderer, &options, &error), error);
        const SceneState *after = &renderer->loaded;
        CHECK(after->survey.highlight != before.survey.highlight);
        CHECK(after->enclosure.inputs == before.enclosure.inputs);
        CHECK(after->compiled.retained.framings->inputs ==
              before.compiled.retained.framings->inputs);
    }
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

/* The film's scale is taken from the bounds whenever they agree on it. */
TEST(the_quick_weighing_of_emitters_bounds_the_exact_one)
{
    const HelioRenderOptions options =
        view_options(test_device(), (Point){0, 0, 9}, (Point){0}, 40);
    Scene *scene = scene_of_kind(5, 3);
    add_instance(scene, add_ball_mesh(scene, 8, true), material_emitter(vec3(5.0f, 3.0f, 1.0f)),
                 placed((Point){2, 0, 0}, 1.0));
    Loaded loaded = load_on_device(scene, &options, DEFAULT_COPY_BUDGET);
    const Compiler compiler = {.scene = scene, .options = &options};
    Random random = {4};
    for (int i = 0; i < 200; i++) {
        Brightness quick = {0}, exact = {0};
        const Vec3 eye = random_in_cube(&random, 0.5f * (float)(i + 1));
        const LightViewer viewer = light_viewer(&compiler, &loaded.compiled, eye, &quick);
        CHECK(weigh_lights(&viewer, false, &quick) == weigh_lights(&viewer, true, &exact));
        CHECK(quick.typical < exact.typical && exact.typical < quick.most_typical);
        CHECK(exact.most_typical == exact.typical);
    }
    loaded_free(&loaded);
    helio_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(choices_follow_each_edit),
        cmocka_unit_test(a_light_or_a_colour_changes_neither_the_framing_nor_the_place_to_stand),
        cmocka_unit_test(the_quick_weighing_of_emitters_bounds_the_exact_one),
    };
    return run_on_each_device(tests);
}
