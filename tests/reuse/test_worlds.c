/* Views of different scenes, times and environments in one film: each must have its own bits. */
#include "render/renderer.h"
#include "reuse/mixed_views.h"
#include "support/memory.h"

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

/* Renders as many of the views as one film takes, and compares each with its own render. */
static size_t check_first_film(HelioRenderer *renderer, const HelioRenderOptions *options,
                               const HelioRenderView *views, size_t count, bool with_passes)
{
    HelioError error;
    HelioImage pictures[VIEWS];
    HelioPassImage layers[HELIO_PASS_COUNT][VIEWS];
    CHECK_OK(helio_renderer_restart_views(renderer, options, views, &count, &error), error);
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
    return count;
}

static void check_film(HelioRenderer *renderer, const HelioRenderOptions *options,
                       const HelioRenderView *views, size_t count, bool with_passes)
{
    assert_int_equal(check_first_film(renderer, options, views, count, with_passes), count);
}

/* One renderer takes all the mixes, whose scenes are destroyed in between. */
TEST(each_view_of_a_mix_has_the_bits_of_its_own_render)
{
    HelioRenderer *renderer = NULL;
    for (uint32_t seed = 0; seed < 8; seed++) {
        Mix mix;
        mix_start(&mix, seed);
        HelioRenderOptions *options = &mix.options;
        options->meters_exposure = seed == 1;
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

/* The views alternate between scenes, and each is at a time of its own. */
TEST(a_film_ends_when_its_worlds_grow_large)
{
    Mix mix;
    mix_start(&mix, 7);
    static const int orders[][3] = {{5, 5, 5}, {5, 11, 0}, {2, 2, 2}};
    for (size_t order = 0; order < COUNT_OF(orders); order++) {
        for (int i = 0; i < VIEWS; i++)
            mix.views[i] =
                (HelioRenderView){mix.options.camera, .scene = mix.scenes[orders[order][i % 3]],
                                  .has_time = true, .time = 0.04 * i, .environment = mix.skies};
        HelioRenderer *renderer = open_for(&mix.options);
        HelioError error;
        CHECK_OK(helio_renderer_restart_views(renderer, &mix.options, mix.views, &(size_t){VIEWS},
                                              &error),
                 error);
        const size_t most = renderer->views.world_bytes / 3;
        helio_renderer_destroy(renderer);
        renderer = open_for(&mix.options);
        renderer->views.most_world_bytes = most;
        size_t films = 0;
        for (size_t first = 0; first < VIEWS; films++) {
            first +=
                check_first_film(renderer, &mix.options, mix.views + first, VIEWS - first, false);
            CHECK(2 * renderer->views.world_bytes < 5 * most);
        }
        CHECK_MESSAGE(films > 1 && films < VIEWS, "%zu films for order %zu", films, order);
        helio_renderer_destroy(renderer);
    }
    mix_free(&mix);
}

/* A model with a faint label must not cost each of a thousand worlds a record for each triangle. */
TEST(placed_emitters_are_measured_in_full_only_to_be_sampled)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 3, 9}, (Point){0}, 30.0);
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_RECTANGLE, material_lambert(vec3_splat(0.5f)),
              placed((Point){0}, 6.0));
    Object *lamp =
        add_instance(scene, add_ball_mesh(scene, 24, true), material_emitter(vec3_splat(2.0f)),
                     placed((Point){0, 1.5, 0}, 2.0));
    options.samples = 64;
    const double baked = render_mean(scene, &options);
    lamp->is_placed = true;
    CHECK_NEAR(render_mean(scene, &options), baked, 0.002 * baked);
    Loaded loaded = load_on_device(scene, &options, DEFAULT_COPY_BUDGET);
    CHECK(loaded.compiled.kernel.lights.count > 1000);
    CHECK(loaded.compiled.buffers[BUFFER_EMITTER_MEASURES].size < 1000);
    loaded_free(&loaded);
    helio_scene_destroy(scene);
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
        cmocka_unit_test(a_film_ends_when_its_worlds_grow_large),
        cmocka_unit_test(placed_emitters_are_measured_in_full_only_to_be_sampled),
        cmocka_unit_test(scenes_are_forgotten_once_destroyed_or_long_unused),
        cmocka_unit_test(a_wrong_view_is_refused_and_the_renderer_goes_on),
    };
    return run_on_each_device(tests);
}
