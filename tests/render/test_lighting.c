/* Automatic light and exposure, and the warnings about pictures that show nothing. */
#include "support/devices.h"
#include "support/pictures.h"
#include "support/props.h"

#include <stdio.h>

static const Point origin = {0, 0, 0};

typedef struct Warnings {
    int count;
    char last[256];
} Warnings;

static void keep_warning(void *user, HelioLogLevel level, const char *message)
{
    Warnings *warnings = user;
    if (level != HELIO_LOG_WARNING)
        return;
    warnings->count++;
    snprintf(warnings->last, sizeof warnings->last, "%s", message);
}

static HelioRenderOptions automatic_options(void)
{
    HelioRenderOptions options = helio_render_options_default();
    options.device.kind = test_device();
    options.width = options.height = 16;
    options.samples = 8;
    options.meters_exposure = true;
    return options;
}

static HelioRenderOptions looking(HelioRenderOptions options, Point eye, Point target)
{
    options.camera.has_eye = options.camera.has_look_at = true;
    point_to_array(eye, options.camera.eye);
    point_to_array(target, options.camera.look_at);
    return options;
}

static void add_camera(Scene *scene, Point eye, Point target)
{
    Camera camera = {.fov_degrees = 30.0};
    CHECK(array_push(&camera.keys, (CameraKey){.eye = eye, .look_at = target, .up = {0, 1, 0}}));
    CHECK(array_push(&scene->cameras, camera));
}

static void add_light(Scene *scene, LightKind kind, Point position, float intensity)
{
    Light light = light_of_kind(kind);
    light.position = position;
    light.intensity = vec3_splat(intensity);
    light.inner_cone_degrees = 6.0f;
    light.outer_cone_degrees = 8.0f;
    CHECK(array_push(&scene->lights, light));
}

static Scene *new_floor(void)
{
    Scene *scene = new_scene();
    add_instance(scene, add_square_mesh(scene), material_lambert(vec3_splat(0.5f)),
                 placed(origin, 12.0));
    return scene;
}

static Scene *new_room(float nits)
{
    Scene *scene = new_scene();
    add_instance(scene, add_cube_mesh(scene), material_lambert(vec3_splat(0.7f)),
                 placed(origin, 4.0));
    add_instance(scene, add_square_mesh(scene), material_emitter(vec3_splat(nits)),
                 placed((Point){0, 1.9, 0}, 0.6));
    return scene;
}

static HelioRenderStats decide(const Scene *scene, const HelioRenderOptions *options)
{
    HelioError error;
    HelioRenderer *renderer = helio_renderer_create(scene, options, &error);
    CHECK_OK(renderer, error);
    const HelioRenderStats stats = helio_renderer_stats(renderer);
    helio_renderer_destroy(renderer);
    return stats;
}

/* Checks that no choice about the picture changes the decision, which it returns. */
static HelioRenderStats decide_in_every_way(const Scene *scene)
{
    const HelioRenderOptions plain = automatic_options();
    HelioRenderOptions ways[] = {plain,
                                 plain,
                                 plain,
                                 plain,
                                 plain,
                                 plain,
                                 looking(plain, (Point){1, 0.5, 1}, origin),
                                 looking(plain, (Point){0, 50, 1}, (Point){0, 99, 0})};
    ways[0].width = 64;
    ways[0].camera.fov_degrees = 100.0;
    ways[1].time = 0.8;
    ways[1].shutter = 0.1;
    ways[2].seed = 7;
    ways[2].samples = 1;
    ways[3].world.ground = true;
    ways[4].camera.name = scene->cameras.count > 1 ? "1" : NULL;
    ways[5].device.kind = HELIO_DEVICE_CPU;
    const HelioRenderStats first = decide(scene, &plain);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const HelioRenderStats other = decide(scene, &ways[i]);
        CHECK_MESSAGE(other.environment == first.environment && other.exposure == first.exposure,
                      "way %zu chose %d and %g", i, other.environment, (double)other.exposure);
    }
    return first;
}

static void check_well_exposed(const Scene *scene, const HelioRenderOptions *options, double least)
{
    const double shown = render_mean(scene, options) * exp2f(decide(scene, options).exposure);
    CHECK_MESSAGE(shown > least && shown < 1.2, "the picture's mean is %g", shown);
}

/* ---- Decisions ----------------------------------------------------------------------------- */

TEST(a_spotlit_product_stands_on_black)
{
    Scene *scene = new_floor();
    add_light(scene, LIGHT_SPOT, (Point){0, 3, 0}, 40.0f);
    add_camera(scene, (Point){0, 2, 3}, origin);
    add_camera(scene, (Point){0, 2, 3}, (Point){0, 9, 0});
    const HelioRenderStats stats = decide_in_every_way(scene);
    CHECK(stats.environment == HELIO_ENVIRONMENT_NONE && stats.exposure == 0.0f);
    helio_scene_destroy(scene);
}

TEST(a_room_has_its_own_light_and_is_metered_with_or_without_a_camera)
{
    for (int has_camera = 0; has_camera < 2; has_camera++) {
        Scene *scene = new_room(3000.0f);
        if (has_camera)
            add_camera(scene, (Point){-1.5, 0, 1.5}, (Point){0, -1, 0});
        CHECK(decide_in_every_way(scene).environment == HELIO_ENVIRONMENT_NONE);
        const HelioRenderOptions options = automatic_options();
        check_well_exposed(scene, &options, 0.2); /* An automatic camera goes inside. */
        helio_scene_destroy(scene);
    }
}

TEST(a_room_is_found_whichever_axis_is_up)
{
    Scene *scene = new_room(3000.0f);
    const Transform shift = transform_from_translation((Point){10, 20, 30});
    for (Object *object = scene->objects.items; object < scene->objects.items + 2; object++)
        object->transform = transform_multiply(&shift, &object->transform);
    HelioRenderOptions options = automatic_options();
    for (HelioUpAxis axis = HELIO_UP_X; axis <= HELIO_UP_Z; axis++) {
        options.world.up_axis = axis;
        CHECK(decide(scene, &options).exposure == -6.0f);
        CHECK(render_mean(scene, &options) > 10.0); /* From outside it would be black. */
    }
    helio_scene_destroy(scene);
}

TEST(a_hollow_model_that_glows_gets_the_studio)
{
    for (int is_bright = 0; is_bright < 2; is_bright++) {
        Scene *scene = new_scene();
        add_instance(scene, add_cube_mesh(scene), material_lambert(vec3_splat(0.7f)),
                     placed(origin, 1.0));
        add_shape(scene, GEOMETRY_SPHERE, material_emitter(vec3_splat(is_bright ? 10.0f : 1.0f)),
                  placed((Point){0, 0, 0.5}, 0.3));
        const HelioRenderStats stats = decide_in_every_way(scene);
        CHECK(stats.environment == HELIO_ENVIRONMENT_STUDIO && stats.exposure == 0.0f);
        helio_scene_destroy(scene);
    }
}

TEST(a_sun_that_would_hide_the_studio_replaces_it)
{
    for (int is_bright = 0; is_bright < 2; is_bright++) {
        Scene *scene = new_floor();
        add_light(scene, LIGHT_DIRECTIONAL, origin, is_bright ? 2049.0f : 3.0f);
        const HelioRenderStats stats = decide_in_every_way(scene);
        CHECK(stats.environment == (is_bright ? HELIO_ENVIRONMENT_NONE : HELIO_ENVIRONMENT_STUDIO));
        CHECK(stats.exposure == (is_bright ? -8.5f : 0.0f)); /* The floor is 2049 / 2pi. */
        helio_scene_destroy(scene);
    }
}

TEST(an_animation_is_metered_for_its_brightest_moment)
{
    Scene *scene = new_floor();
    Object *lamp = add_shape(scene, GEOMETRY_SPHERE, material_emitter(vec3_splat(20000.0f)),
                             placed((Point){0, 40, 0}, 0.2));
    set_in_motion(scene, lamp, (Point){0, -37, 0}, origin);
    add_camera(scene, (Point){0, 2, 3}, origin);
    CHECK(decide_in_every_way(scene).environment == HELIO_ENVIRONMENT_NONE);
    HelioRenderOptions options = automatic_options();
    options.time = 1.0;
    check_well_exposed(scene, &options, 0.3);
    helio_scene_destroy(scene);
}

TEST(a_screen_that_fills_the_view_is_metered_unless_it_is_unlit)
{
    for (int is_unlit = 0; is_unlit < 2; is_unlit++) {
        Scene *scene = new_scene();
        Material screen =
            is_unlit ? material_lambert(vec3_splat(0.01f)) : material_emitter(vec3_splat(3000.0f));
        screen.unlit = is_unlit;
        add_instance(scene, add_square_mesh(scene), screen, placed(origin, 12.0));
        add_light(scene, LIGHT_DIRECTIONAL, origin, 9000.0f);
        add_camera(scene, (Point){0, 2, 3}, origin);
        CHECK(decide_in_every_way(scene).exposure == (is_unlit ? 0.0f : -12.0f));
        helio_scene_destroy(scene);
    }
}

TEST(the_decision_follows_an_edit_and_a_setting_that_matters)
{
    Scene *scene = new_floor();
    add_light(scene, LIGHT_DIRECTIONAL, origin, 2049.0f);
    HelioRenderOptions options = automatic_options();
    HelioRenderer *renderer = helio_renderer_create(scene, &options, NULL);
    CHECK(renderer && helio_renderer_stats(renderer).exposure == -8.5f);
    scene->lights.items[0].intensity = vec3_splat(4 * 2049.0f);
    CHECK(helio_renderer_restart(renderer, &options, NULL));
    CHECK(helio_renderer_stats(renderer).exposure == -8.5f); /* It has not been told of the edit. */
    scene_note_change(scene, CHANGE_LIGHTS);
    CHECK(helio_renderer_restart(renderer, &options, NULL));
    CHECK(helio_renderer_stats(renderer).exposure == -10.5f);
    options.world.ignores_punctual_lights = true;
    CHECK(helio_renderer_restart(renderer, &options, NULL));
    const HelioRenderStats stats = helio_renderer_stats(renderer);
    CHECK(stats.environment == HELIO_ENVIRONMENT_STUDIO && stats.exposure == 0.0f);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

TEST(naming_the_decision_gives_the_same_bits)
{
    Scene *scene = new_room(3000.0f);
    set_in_motion(
        scene,
        add_shape(scene, GEOMETRY_SPHERE, material_lambert(vec3_splat(0.5f)), placed(origin, 0.5)),
        (Point){0.5, 0, 0}, origin);
    HelioRenderOptions options = looking(automatic_options(), (Point){1, 0.5, 1}, origin);
    options.time = 0.3;
    HelioImage automatic = render_image(scene, &options, NULL);
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    options.meters_exposure = false;
    HelioImage named = render_image(scene, &options, NULL);
    CHECK(images_are_identical(&automatic, &named));
    helio_image_free(&automatic);
    helio_image_free(&named);
    helio_scene_destroy(scene);
}

/* ---- Warnings ------------------------------------------------------------------------------ */

/* Renders two frames of a grey ball. They must give one warning with `words`, or none for NULL. */
static void check_warning(HelioRenderOptions options, double ball_size, const char *words)
{
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_SPHERE, material_lambert(vec3_splat(0.1f)),
              placed(origin, ball_size));
    Warnings warnings = {0};
    options.log = (HelioLog){keep_warning, &warnings};
    HelioRenderer *renderer = helio_renderer_create(scene, &options, NULL);
    for (int frame = 0; frame < 2; frame++) {
        HelioImage image;
        CHECK(helio_renderer_restart(renderer, &options, NULL));
        CHECK(helio_renderer_render(renderer, NULL, NULL, &image, NULL));
        helio_image_free(&image);
    }
    CHECK_MESSAGE(warnings.count == (words != NULL), "%d warnings: %s", warnings.count,
                  warnings.last);
    if (words)
        CHECK_CONTAINS(warnings.last, words);
    helio_renderer_destroy(renderer);
    helio_scene_destroy(scene);
}

static HelioRenderOptions under_sky(float radiance)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 0, 4}, origin, 30.0);
    options.width = options.height = 64;
    options.samples = 2;
    set_uniform_sky(&options, radiance);
    return options;
}

TEST(a_picture_that_shows_nothing_gets_one_warning_with_the_mend)
{
    HelioRenderOptions options = under_sky(1.0f);
    check_warning(looking(options, (Point){0, 0, 4}, (Point){0, 0, 9}), 1.0, "empty");
    check_warning(options, 20.0, "inside of a closed surface");
    check_warning(under_sky(1000.0f), 1.0, "burnt out");
    check_warning(under_sky(1000.0f), 1.0, "--exposure -8");
    check_warning(under_sky(0.001f), 1.0, "--exposure 12");
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    options.shown_exposure = NAN;
    check_warning(options, 1.0, "--env studio");
}

TEST(a_good_picture_gets_no_warning)
{
    check_warning(under_sky(8.0f), 0.3, NULL); /* Only its background is white. */
    HelioRenderOptions options = under_sky(1000.0f);
    options.shown_exposure = -7.0f;
    check_warning(options, 1.0, NULL);
    options.shown_exposure = NAN;
    check_warning(options, 1.0, NULL);
    options = under_sky(1.0f);
    options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    check_warning(options, 0.04, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spotlit_product_stands_on_black),
        cmocka_unit_test(a_room_has_its_own_light_and_is_metered_with_or_without_a_camera),
        cmocka_unit_test(a_room_is_found_whichever_axis_is_up),
        cmocka_unit_test(a_hollow_model_that_glows_gets_the_studio),
        cmocka_unit_test(a_sun_that_would_hide_the_studio_replaces_it),
        cmocka_unit_test(an_animation_is_metered_for_its_brightest_moment),
        cmocka_unit_test(a_screen_that_fills_the_view_is_metered_unless_it_is_unlit),
        cmocka_unit_test(the_decision_follows_an_edit_and_a_setting_that_matters),
        cmocka_unit_test(naming_the_decision_gives_the_same_bits),
        cmocka_unit_test(a_picture_that_shows_nothing_gets_one_warning_with_the_mend),
        cmocka_unit_test(a_good_picture_gets_no_warning),
    };
    return run_on_each_device(tests);
}
