/* Views of different scenes, times and environments in one film: each must have its own bits. */
#include "render/renderer.h"
#include "reuse/crowded_stage.h"
#include "support/memory.h"
#include "support/rigs.h"

#define KINDS 6
#define SCENES 12 /* Enough to be compiled on several threads. */
#define VIEWS 24
#define SKIES 6

static const Point far_away = {3000, 0, -500};

static Scene *glass_and_labels(void)
{
    Scene *scene = new_scene();
    Material label = material_lambert(vec3(0.2f, 0.9f, 0.4f));
    label.unlit = true;
    add_shape(scene, GEOMETRY_SPHERE, material_glass(vec3(1.0f, 0.6f, 0.6f), 1.5f, 0.0f),
              placed(far_away, 2.0));
    add_instance(scene, add_cube_mesh(scene), label,
                 placed(point_add(far_away, (Point){1.5, 0, 0}), 0.7));
    return scene;
}

static Scene *bending_ball(void)
{
    Scene *scene = new_scene();
    Object *ball = add_instance(scene, add_ball_mesh(scene, 6, true), checkered(scene, 3.0f),
                                placed((Point){0}, 2.0));
    add_bend(scene, ball, (Point){0.5, 0, 0}, (Point){0, 0, 40});
    scene->settings.render.world.up_axis = HELIO_UP_Z;
    return scene;
}

/* Its automatic camera stands inside, and it gets no studio. */
static Scene *closed_room(void)
{
    Scene *scene = new_scene();
    add_instance(scene, add_cube_mesh(scene), material_lambert(vec3_splat(0.6f)),
                 placed((Point){0}, 14.0));
    add_punctual_lamps(scene, &(LampPlan){.seed = 5, .count = 2, .scale = 1.0});
    return scene;
}

static Scene *scene_of_kind(int kind, uint64_t seed)
{
    if (kind == 0)
        return crowded_stage(HELIO_DEVICE_CPU).scene;
    if (kind < 4)
        return kind == 1 ? glass_and_labels() : kind == 2 ? bending_ball() : closed_room();
    Scene *scene = new_scene();
    Random random = {seed};
    const uint32_t cube = add_cube_mesh(scene);
    for (int i = 0; i < 4; i++)
        add_instance(scene, cube, material_plastic(vec3(0.2f * (float)i, 0.5f, 0.3f), 0.4f),
                     placed(point_from_vec3(random_in_cube(&random, 1.0f)), 1.0))
            ->is_placed = true;
    if (kind == 5)
        add_emissive_lamps(scene, &(LampPlan){seed, .count = 8, .centre = {0, 2, 0}, .scale = 0.4});
    return scene;
}

typedef struct Mix {
    Scene *scenes[SCENES];
    HelioEnvironment *maps[2];
    HelioWorldOptions skies[SKIES];
    HelioRenderOptions options;
    HelioRenderView views[VIEWS];
} Mix;

static void make_skies(Mix *mix, Random *random)
{
    for (size_t i = 0; i < COUNT_OF(mix->maps); i++) {
        float texels[8 * 4 * 3];
        for (size_t k = 0; k < COUNT_OF(texels); k++)
            texels[k] = random_between(random, 0.1f, 2.0f);
        HelioError error;
        mix->maps[i] = helio_environment_create(texels, 8, 4, 3, &error);
        CHECK_OK(mix->maps[i], error);
    }
    static const HelioEnvironmentKind kinds[SKIES] = {
        HELIO_ENVIRONMENT_MAP,   HELIO_ENVIRONMENT_MAP,  HELIO_ENVIRONMENT_AUTO,
        HELIO_ENVIRONMENT_COLOR, HELIO_ENVIRONMENT_NONE, HELIO_ENVIRONMENT_MAP};
    for (int i = 0; i < SKIES; i++)
        mix->skies[i] = (HelioWorldOptions){
            .environment = kinds[i],
            .environment_map = mix->maps[i % 2],
            .environment_color = {0.3f, 0.5f, 0.9f},
            .environment_strength = i == 5 ? 40.0f : 1.0f,
            .environment_rotation_degrees = 50.0f * (float)i,
            .clay = true, /* It is no part of the environment, and must not count. */
        };
}

static HelioCameraOptions random_camera(Random *random, Point target)
{
    HelioCameraOptions camera = helio_render_options_default().camera;
    const uint32_t kind = random_bits(random) % 6;
    if (kind == 0)
        return camera;
    camera.has_eye = camera.has_look_at = true;
    const double angle = random_between(random, 0.0f, 6.0f);
    point_to_array(point_add(target, (Point){5.0 * sin(angle), 2.0, 5.0 * cos(angle)}), camera.eye);
    point_to_array(target, camera.look_at);
    camera.orthographic_height = kind == 1 ? 4.0 : 0.0;
    camera.aperture = kind == 2 ? 0.1 : 0.0;
    for (int axis = 0; kind == 3 && axis < 2; axis++) {
        camera.focal[axis] = random_between(random, 12.0f, 25.0f);
        camera.centre[axis] = random_between(random, 3.0f, 8.0f);
    }
    return camera;
}

/* It points into itself. */
static void mix_start(Mix *mix, uint64_t seed)
{
    Random random = {seed};
    for (int i = 0; i < SCENES; i++)
        mix->scenes[i] = scene_of_kind(i % KINDS, (uint64_t)i);
    make_skies(mix, &random);
    mix->options = helio_render_options_default();
    mix->options.device = (HelioDeviceOptions){.kind = test_device(), .thread_count = 3};
    mix->options.width = 13;
    mix->options.height = 9;
    mix->options.samples = 2;
    mix->options.meters_exposure = true;
    for (int i = 0; i < VIEWS; i++) {
        const uint32_t scene = i < SCENES ? (i + seed) % SCENES : random_bits(&random) % SCENES;
        const uint32_t sky = random_bits(&random) % (SKIES + 1);
        const uint32_t time = random_bits(&random) % 3;
        mix->views[i] = (HelioRenderView){
            .camera = random_camera(&random, scene % KINDS == 1 ? far_away : (Point){0}),
            .seed = random_bits(&random),
            .scene = mix->scenes[scene],
            .has_time = time > 0,
            .time = 0.3 * time,
            .environment = sky < SKIES ? &mix->skies[sky] : NULL,
        };
    }
}

static void mix_free(Mix *mix)
{
    for (int i = 0; i < SCENES; i++)
        helio_scene_destroy(mix->scenes[i]);
    for (size_t i = 0; i < COUNT_OF(mix->maps); i++)
        helio_environment_release(mix->maps[i]);
}

static HelioRenderer *open_for(const HelioRenderOptions *options)
{
    return open_renderer(&(Stage){.options = *options});
}

/* The view, told through the options and a load alone. */
static void load_view(HelioRenderer *alone, HelioRenderOptions options, const HelioRenderView *view)
{
    options.camera = view->camera;
    options.seed = view->seed;
    if (view->has_time)
        options.time = view->time;
    if (view->environment) {
        const HelioWorldOptions own = options.world;
        options.world = *view->environment;
        options.world.clay = false;
        options.world.ground = own.ground;
        options.world.background = own.background;
        memcpy(options.world.background_color, own.background_color, sizeof own.background_color);
    }
    HelioError error;
    CHECK_OK(helio_renderer_load(alone, view->scene, &options, &error), error);
}

static void check_choices(const HelioRenderer *renderer, size_t view, const HelioRenderer *alone)
{
    const HelioViewChoices chosen = helio_renderer_view_choices(renderer, view);
    const HelioRenderStats own = helio_renderer_stats(alone);
    CHECK(chosen.environment == own.environment && chosen.exposure == own.exposure);
    for (int axis = 0; axis < 3; axis++)
        CHECK(chosen.camera.eye[axis] == helio_renderer_camera(alone).eye[axis]);
}

/* Renders the views, which must all fit one film, and compares each with its own render. */
static void check_film(HelioRenderer *renderer, const HelioRenderOptions *options,
                       const HelioRenderView *views, size_t count, bool with_passes)
{
    HelioError error;
    HelioImage pictures[VIEWS];
    HelioPassImage layers[HELIO_PASS_COUNT][VIEWS];
    size_t taken = count;
    CHECK_OK(helio_renderer_restart_views(renderer, options, views, &taken, &error), error);
    assert_int_equal(taken, count);
    CHECK_OK(helio_renderer_render_views(renderer, NULL, NULL, pictures, count, &error), error);
    for (HelioPass pass = 0; with_passes && pass < HELIO_PASS_COUNT; pass++)
        CHECK_OK(helio_renderer_pass_views(renderer, pass, layers[pass], count, &error), error);
    HelioRenderer *alone = open_for(options);
    size_t lit = 0;
    for (size_t i = 0; i < count; i++) {
        load_view(alone, *options, &views[i]);
        HelioImage own = finish_picture(alone);
        CHECK_MESSAGE(images_are_identical(&pictures[i], &own), "view %zu differs", i);
        check_choices(renderer, i, alone);
        lit += image_mean(&own).y > 0.001;
        for (HelioPass pass = 0; with_passes && pass < HELIO_PASS_COUNT; pass++) {
            HelioPassImage layer;
            CHECK_OK(helio_renderer_pass(alone, pass, &layer, &error), error);
            const size_t size = sizeof(float) * own.width * own.height * helio_pass_channels(pass);
            CHECK_MESSAGE(memcmp(layers[pass][i].values, layer.values, size) == 0,
                          "%s of view %zu differs", helio_pass_name(pass), i);
            helio_pass_free(&layer);
            helio_pass_free(&layers[pass][i]);
        }
        helio_image_free(&own);
        helio_image_free(&pictures[i]);
    }
    CHECK(2 * lit > count);
    helio_renderer_destroy(alone);
}

/* One renderer takes all the mixes, whose scenes are destroyed in between. */
TEST(each_view_of_a_mix_has_the_bits_of_its_own_render)
{
    HelioRenderer *renderer = NULL;
    for (uint32_t seed = 0; seed < 8; seed++) {
        Mix mix;
        mix_start(&mix, seed);
        HelioRenderOptions *options = &mix.options;
        options->world.ground = seed & 1;
        options->world.background = seed % 3;
        options->shutter = (seed & 2) ? 0.2 : 0.0;
        options->cleaning.denoiser = seed >= 4 ? HELIO_DENOISER_BUILTIN : HELIO_DENOISER_NONE;
        options->cleaning.noise = seed == 3 || seed == 4 ? 0.1f : 0.0f;
        options->samples = options->cleaning.noise > 0.0f ? 34 : 2;
        options->techniques.schedule = (HelioSchedule)((seed + seed / 3) % 3);
        renderer = renderer ? renderer : open_for(options);
        check_film(renderer, options, mix.views, VIEWS, seed < 3);
        CHECK(renderer->device->scene->worlds && renderer->states.list.count == SCENES);
        mix_free(&mix);
    }
    helio_renderer_destroy(renderer);
}

TEST(first_hits_and_other_integrators_reach_every_world)
{
    Mix mix;
    mix_start(&mix, 20);
    HelioRenderer *renderer = open_for(&mix.options);
    for (int i = 0; i < VIEWS; i++)
        mix.views[i].camera.aperture = 0.0;
    mix.options.techniques.first_bounce_cache = true;
    mix.options.techniques.antialias = false;
    check_film(renderer, &mix.options, mix.views, SCENES, false);
    CHECK(renderer->device->scene->first_hits);
    mix.options.integrator = HELIO_INTEGRATOR_WHITTED;
    check_film(renderer, &mix.options, mix.views, SCENES, false);
    helio_renderer_destroy(renderer);
    mix_free(&mix);
}

TEST(open_image_denoise_knows_which_views_are_blurred)
{
    require_oidn();
    Mix mix;
    mix_start(&mix, 0);
    mix.options.shutter = 0.2;
    mix.options.cleaning.denoiser = HELIO_DENOISER_OIDN;
    HelioRenderer *renderer = open_for(&mix.options);
    check_film(renderer, &mix.options, mix.views, 3, false);
    helio_renderer_destroy(renderer);
    mix_free(&mix);
}

/* A film of one scene follows each film of many, and the scenes move in between. */
TEST(edits_reach_scenes_that_the_renderer_keeps)
{
    Mix mix;
    mix_start(&mix, 4);
    HelioRenderer *renderer = open_for(&mix.options);
    for (int step = 0; step < 3; step++) {
        for (int i = 4; i < SCENES; i += KINDS) {
            mix.scenes[i]->objects.items[step].transform.rows[1][3] += 0.5;
            scene_note_change(mix.scenes[i], CHANGE_POSES);
        }
        mix.scenes[5]->materials.items[0].color.x = 0.3f * (float)step;
        scene_note_change(mix.scenes[5], CHANGE_MATERIALS);
        check_film(renderer, &mix.options, mix.views, SCENES, false);
        for (int i = 0; i < 3; i++) {
            mix.views[i % 2].environment = &mix.skies[step % 2];
            check_film(renderer, &mix.options, &mix.views[i % 2], 1, false);
        }
    }
    helio_renderer_destroy(renderer);
    mix_free(&mix);
}

TEST(views_that_agree_have_no_worlds_and_others_share_their_tables)
{
    Mix mix;
    mix_start(&mix, 5);
    HelioRenderer *renderer = open_for(&mix.options);
    for (int i = 0; i < VIEWS; i++)
        mix.views[i] = (HelioRenderView){.camera = mix.options.camera,
                                         .seed = (uint64_t)i,
                                         .scene = mix.scenes[5],
                                         .environment = mix.skies};
    check_film(renderer, &mix.options, mix.views, 4, false);
    CHECK(!renderer->device->scene->worlds && renderer->views.worlds.block.count == 0);

    /* The light tree serves under any sky, and only the table of distant lights differs. */
    mix.skies[0].environment_strength = mix.skies[1].environment_strength = 0.001f;
    mix.views[1].environment = mix.views[3].environment = &mix.skies[1];
    check_film(renderer, &mix.options, mix.views, 4, false);
    assert_int_equal(renderer->views.worlds.list.count, 2);
    const KernelScene *worlds = renderer->views.worlds.kernels.items;
    CHECK(worlds[0].lights.nodes && worlds[0].lights.nodes == worlds[1].lights.nodes);
    CHECK(worlds[0].materials == worlds[1].materials && worlds[0].objects == worlds[1].objects);
    helio_renderer_destroy(renderer);
    mix_free(&mix);
}

static void render_alone(HelioRenderer *renderer, const HelioRenderOptions *options,
                         const Scene *scene)
{
    HelioError error;
    const HelioRenderView view = {options->camera, .scene = scene};
    CHECK_OK(helio_renderer_restart_views(renderer, options, &view, &(size_t){1}, &error), error);
    HelioImage image = finish_picture(renderer);
    helio_image_free(&image);
}

TEST(scenes_are_forgotten_once_destroyed_or_long_unused)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 1, 5}, (Point){0}, 40.0);
    options.width = options.height = options.samples = 1;
    set_uniform_sky(&options, 1.0f);
    HelioRenderer *renderer = open_for(&options);
    Scene *idle = scene_of_kind(4, 0);
    render_alone(renderer, &options, idle);
    uint64_t settled = 0;
    for (uint64_t i = 0; i < 1200; i++) {
        Scene *scene = scene_of_kind(4, i);
        render_alone(renderer, &options, scene);
        helio_scene_destroy(scene);
        CHECK(renderer->states.list.count <= 3);
        settled = i == 600 ? allocated_bytes() : settled;
    }
    CHECK(!map_find_bytes(&renderer->states.places, (const char *)&idle->serial, sizeof(uint64_t)));
    CHECK(!memory_is_measurable() || allocated_bytes() < settled + 1000000);
    check_film(renderer, &options, &(HelioRenderView){options.camera, .scene = idle}, 1, false);
    helio_scene_destroy(idle);
    helio_renderer_destroy(renderer);
}

TEST(a_wrong_view_is_refused_and_the_renderer_goes_on)
{
    Mix mix;
    mix_start(&mix, 6);
    HelioRenderer *renderer = open_for(&mix.options);
    HelioWorldOptions no_map = mix.skies[0];
    no_map.environment_map = NULL;
    HelioCameraOptions named = mix.options.camera;
    named.name = "attic";
    const struct {
        HelioRenderView view;
        const char *cause;
    } cases[] = {
        {{mix.options.camera, .scene = NULL}, "needs a scene"},
        {{mix.options.camera, .scene = mix.scenes[1], .has_time = true, .time = NAN}, "time"},
        {{mix.options.camera, .scene = mix.scenes[1], .environment = &no_map}, "environment_map"},
        {{named, .scene = mix.scenes[1]}, "attic"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        HelioError error;
        size_t count = VIEWS;
        mix.views[VIEWS - 1] = cases[i].view;
        CHECK(!helio_renderer_restart_views(renderer, &mix.options, mix.views, &count, &error));
        CHECK(error.status == HELIO_BAD_ARGUMENT && count == VIEWS);
        CHECK_CONTAINS(error.message, cases[i].cause);
    }
    check_film(renderer, &mix.options, mix.views, SCENES, false);
    helio_renderer_destroy(renderer);
    mix_free(&mix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_view_of_a_mix_has_the_bits_of_its_own_render),
        cmocka_unit_test(first_hits_and_other_integrators_reach_every_world),
        cmocka_unit_test(open_image_denoise_knows_which_views_are_blurred),
        cmocka_unit_test(edits_reach_scenes_that_the_renderer_keeps),
        cmocka_unit_test(views_that_agree_have_no_worlds_and_others_share_their_tables),
        cmocka_unit_test(scenes_are_forgotten_once_destroyed_or_long_unused),
        cmocka_unit_test(a_wrong_view_is_refused_and_the_renderer_goes_on),
    };
    return run_on_each_device(tests);
}
