/* Adaptive sampling, the time limit and the clamp; and that all cleaning keeps its bits. */
#include "denoise/stages.h"

/* A card that stops half of the rays, before a sky of 1: each sample is 0 or 1, at even odds. */
TEST(a_pixel_stops_where_its_standard_error_says)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 1, 0}, (Point){0}, 10.0);
    Scene *scene = new_scene();
    Material veil = material_lambert(vec3_splat(0.0f));
    veil.alpha_mode = ALPHA_BLEND;
    veil.alpha = 0.5f;
    add_instance(scene, add_square_mesh(scene), veil, placed((Point){0}, 1.0));
    set_uniform_sky(&options, 1.0f);
    options.samples = 1U << 16;
    options.cleaning.noise = 0.03f;
    HelioRenderStats stats;
    HelioImage image = render_image(scene, &options, &stats);
    const double needed = 0.25 / pow(0.03 * (0.5 + 0.1), 2.0);
    const double taken = (double)stats.paths / (options.width * options.height);
    CHECK(taken >= needed && taken < 1.5 * needed && stats.samples < 2.3 * needed);
    CHECK_NEAR(image_mean(&image).y, 0.5, 0.004);
    helio_image_free(&image);
    helio_scene_destroy(scene);
}

TEST(clean_pixels_stop_early_and_the_rest_lose_nothing)
{
    Stage stage = ball_on_checks(test_device(), 40, 256);
    stage.reference = render_image(stage.scene, &stage.options, NULL);
    stage.options.cleaning.noise = 1e-4f;
    const Outcome outcome = stage_measure(&stage);
    CHECK(outcome.stats.samples == 256);
    CHECK_BELOW((double)outcome.stats.paths, 0.85 * 256 * 40 * 40);
    CHECK_BELOW(outcome.error, 1e-9);
    stage_free(&stage);
}

/* One sample in 100 finds the lamp, so most pixels are black, and so look clean, at the first
 * review. */
TEST(rare_light_is_not_lost)
{
    HelioRenderOptions options = view_options(test_device(), (Point){0, 1, 0}, (Point){0}, 1.0);
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_PLANE, material_lambert(vec3_splat(1.0f)), placed((Point){0}, 1.0));
    add_shape(scene, GEOMETRY_SPHERE, material_emitter(vec3_splat(50.0f)),
              placed((Point){0, 10, 0}, 2.0));
    options.width = options.height = 24;
    options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_OFF;
    options.samples = 1U << 14;
    options.cleaning.noise = 0.25f;
    HelioRenderStats stats;
    HelioImage image = render_image(scene, &options, &stats);
    CHECK(stats.samples < options.samples);
    CHECK_NEAR(image_mean(&image).y, 50.0 * 0.01, 0.005);
    helio_image_free(&image);
    helio_scene_destroy(scene);
}

TEST(the_time_limit_ends_a_render_on_a_whole_sample)
{
    Stage stage = ball_on_checks(test_device(), 256, HELIO_MAX_SAMPLES);
    stage.options.time_limit = 0.2;
    HelioRenderStats stats;
    HelioImage limited = render_image(stage.scene, &stage.options, &stats);
    CHECK(stats.samples >= 1 && stats.samples < HELIO_MAX_SAMPLES);
    CHECK(stats.render_seconds > 0.1 && stats.render_seconds < 5.0);
    stage.options.time_limit = 0.0;
    stage.options.samples = stats.samples;
    stage.reference = render_image(stage.scene, &stage.options, NULL);
    CHECK(images_are_identical(&limited, &stage.reference));
    helio_image_free(&limited);
    stage_free(&stage);
}

/* Every ray from a floor of albedo (0.8, 0.4, 0.2) meets a sky of 10. */
TEST(the_clamp_limits_scattered_light_and_keeps_its_hue)
{
    HelioRenderOptions options =
        view_options(test_device(), (Point){0, 1, 0}, (Point){0, 1, -1}, 60.0);
    Scene *scene = new_scene();
    add_shape(scene, GEOMETRY_PLANE, material_lambert(vec3(0.8f, 0.4f, 0.2f)),
              placed((Point){0}, 1.0));
    set_uniform_sky(&options, 10.0f);
    options.cleaning.clamp = 2.0f;
    HelioImage image = render_image(scene, &options, NULL);
    CHECK_NEAR(image_pixel(&image, 8, 0).x, 10.0, 1e-4);
    CHECK_NEAR(image_pixel(&image, 8, 15).x, 2.0, 1e-4);
    CHECK_NEAR(image_pixel(&image, 8, 15).z, 0.5, 1e-4);
    helio_image_free(&image);

    options.world.environment = HELIO_ENVIRONMENT_NONE;
    Light sun = light_of_kind(LIGHT_DIRECTIONAL);
    sun.intensity = vec3_splat(100.0f);
    CHECK(array_push(&scene->lights, sun));
    image = render_image(scene, &options, NULL);
    CHECK_NEAR(image_pixel(&image, 8, 15).y, 1.0, 1e-4);
    helio_image_free(&image);
    helio_scene_destroy(scene);
}

static bool cancel(void *user, double fraction)
{
    (void)user;
    return fraction >= 1.0;
}

static HelioImage render_two_frames(const Scene *scene, HelioRenderOptions options, bool interrupts)
{
    options.cleaning.history = helio_history_create();
    HelioImage image = {0};
    for (int frame = 0; frame < 2; frame++) {
        HelioError error;
        options.camera.eye[0] += 0.1;
        HelioRenderer *renderer = helio_renderer_create(scene, &options, &error);
        CHECK_OK(renderer, error);
        helio_image_free(&image);
        while (interrupts && !helio_renderer_render(renderer, cancel, NULL, &image, &error))
            CHECK(error.status == HELIO_CANCELLED);
        helio_image_free(&image);
        CHECK_OK(helio_renderer_render(renderer, NULL, NULL, &image, &error), error);
        helio_renderer_destroy(renderer);
    }
    helio_history_destroy(options.cleaning.history);
    return image;
}

TEST(all_of_it_together_gives_the_same_bits_however_it_is_run)
{
    Stage stage = ball_on_checks(test_device(), 37, 80);
    add_instance(stage.scene, add_cube_mesh(stage.scene), material_lambert(vec3_splat(0.5f)),
                 placed((Point){0, 4, 0}, 9.0));
    stage.options.height = 23;
    stage.options.cleaning = (HelioCleaningOptions){
        .noise = 0.15f,
        .clamp = 3.0f,
        .denoiser = HELIO_DENOISER_BUILTIN,
        .radiance_cache = true,
    };
    stage.reference = render_two_frames(stage.scene, stage.options, false);
    for (int variant = 0; variant < 4; variant++) {
        HelioRenderOptions options = stage.options;
        options.device.thread_count = 1 + 2 * variant;
        options.device.instruction_set = variant == 0 ? HELIO_ISA_PORTABLE : HELIO_ISA_AUTO;
        options.device.block[0] = options.device.block[1] = variant == 1 ? 32 : 0;
        options.techniques.schedule =
            variant % 2 ? HELIO_SCHEDULE_MEGAKERNEL : HELIO_SCHEDULE_WAVEFRONT;
        options.techniques.compaction = variant == 2 ? HELIO_SWITCH_OFF : HELIO_SWITCH_AUTO;
        options.techniques.spatial_splits = variant == 2 ? HELIO_SWITCH_OFF : HELIO_SWITCH_ON;
        HelioImage image = render_two_frames(stage.scene, options, variant == 3);
        CHECK_MESSAGE(images_are_identical(&image, &stage.reference), "variant %d", variant);
        helio_image_free(&image);
    }
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pixel_stops_where_its_standard_error_says),
        cmocka_unit_test(clean_pixels_stop_early_and_the_rest_lose_nothing),
        cmocka_unit_test(rare_light_is_not_lost),
        cmocka_unit_test(the_time_limit_ends_a_render_on_a_whole_sample),
        cmocka_unit_test(the_clamp_limits_scattered_light_and_keeps_its_hue),
        cmocka_unit_test(all_of_it_together_gives_the_same_bits_however_it_is_run),
    };
    return run_on_each_device(tests);
}
