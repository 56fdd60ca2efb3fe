/* The built-in network and Open Image Denoise. */
#include "denoise/stages.h"

static void check_cleans_small_opening(HelioDeviceKind device, HelioDenoiser denoiser, double gain,
                                       double mean_tolerance)
{
    Stage stage = small_opening(device, 16);
    const Outcome noisy = stage_measure(&stage);
    stage.options.cleaning.denoiser = denoiser;
    const Outcome clean = stage_measure(&stage);
    CHECK_BELOW(gain * clean.error, noisy.error);
    CHECK_NEAR(clean.mean, 1.0, mean_tolerance);
    CHECK(clean.stats.denoiser == denoiser && clean.stats.denoise_seconds > 0.0);
    CHECK(clean.stats.rays == noisy.stats.rays);
    stage_free(&stage);
}

TEST(the_network_cuts_the_error_eight_times)
{
    check_cleans_small_opening(test_device(), HELIO_DENOISER_BUILTIN, 8.0, 0.03);
}

TEST(open_image_denoise_cuts_the_error_fifteen_times)
{
    const HelioDeviceKind device = test_device();
    require_oidn();
    check_cleans_small_opening(device, HELIO_DENOISER_OIDN, 15.0, 0.05);
}

/* Checks two pixels wide, seen directly or in a mirror, under light that is even but noisy. Any
 * blur of them would be a larger error than the noise. */
static double error_on_fine_checks(HelioDeviceKind device, bool in_mirror, HelioDenoiser denoiser)
{
    Stage stage = {
        .scene = new_scene(),
        .options = view_options(device, (Point){0, 1, 0}, (Point){0, in_mirror ? 2 : 0, 0}, 10.0),
    };
    const uint32_t square = add_square_mesh(stage.scene);
    add_instance(stage.scene, square, checkered(stage.scene, in_mirror ? 14.0f : 46.0f),
                 placed((Point){0}, 1.0));
    add_instance(stage.scene, square, material_metal(vec3_splat(1.0f), 0.0f),
                 placed((Point){0, 2, 0}, 0.3));
    add_shape(stage.scene, GEOMETRY_SPHERE, material_emitter(vec3_splat(10.0f)),
              placed((Point){20, 20, 0}, 20.0));
    stage.options.width = stage.options.height = 32;
    stage.options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_OFF;
    stage.options.techniques.antialias = false;
    stage.options.samples = 16;
    stage.options.cleaning.denoiser = denoiser;
    stage_render_reference(&stage, 128);
    const double error = stage_measure(&stage).error;
    stage_free(&stage);
    return error;
}

TEST(texture_detail_stays_even_in_a_mirror)
{
    const HelioDeviceKind device = test_device();
    for (int in_mirror = 0; in_mirror < 2; in_mirror++)
        CHECK_BELOW(error_on_fine_checks(device, in_mirror, HELIO_DENOISER_BUILTIN),
                    0.05 * error_on_fine_checks(device, in_mirror, HELIO_DENOISER_NONE));
}

static uint32_t count_white_pixels(const Stage *stage)
{
    HelioImage image = render_image(stage->scene, &stage->options, NULL);
    uint32_t count = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++)
        count += image.pixels[4 * i + 1] > 1.0f;
    helio_image_free(&image);
    return count;
}

TEST(a_glint_of_the_sun_is_not_spread_into_a_patch)
{
    const HelioDeviceKind device = test_device();
    Stage stage = {
        .scene = new_scene(),
        .options = view_options(device, (Point){0, 0, 3}, (Point){0}, 22.0),
    };
    add_shape(stage.scene, GEOMETRY_SPHERE, material_plastic(vec3_splat(0.1f), 0.06f),
              placed((Point){0}, 1.0));
    Light sun = light_of_kind(LIGHT_DIRECTIONAL);
    sun.direction = (Point){0.2, -0.4, -1};
    sun.intensity = vec3_splat(8.0f);
    CHECK(array_push(&stage.scene->lights, sun));
    stage.options.width = stage.options.height = 48;
    stage.options.samples = 32;
    const uint32_t noisy = count_white_pixels(&stage);
    stage.options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    CHECK(noisy > 0);
    CHECK_BELOW(count_white_pixels(&stage), 2 * noisy + 1);
    stage_free(&stage);
}

/* Only scattered rays look for the tiny lamp, so a few samples are a million times too bright. */
TEST(a_lone_bright_sample_makes_no_blotch)
{
    Stage stage = {
        .scene = new_scene(),
        .options = view_options(test_device(), (Point){0, 1, 0.01}, (Point){0}, 20.0),
    };
    add_instance(stage.scene, add_square_mesh(stage.scene), material_lambert(vec3_splat(0.5f)),
                 placed((Point){0}, 4.0));
    add_shape(stage.scene, GEOMETRY_SPHERE, material_emitter(vec3_splat(1e6f)),
              placed((Point){0, 3, 0}, 0.04));
    set_uniform_sky(&stage.options, 1.0f);
    stage.options.techniques.light_sampling = HELIO_LIGHT_SAMPLING_OFF;
    stage.options.width = stage.options.height = 96;
    stage.options.samples = 8;
    const uint32_t fireflies = count_white_pixels(&stage);
    stage.options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    CHECK(fireflies > 0 && fireflies < 20);
    CHECK_BELOW(count_white_pixels(&stage), 2 * fireflies);
    stage_free(&stage);
}

static void check_keeps_alpha_and_sky(HelioDeviceKind device, HelioDenoiser denoiser)
{
    Stage stage = ball_on_checks(device, 40, 8);
    for (int is_transparent = 0; is_transparent < 2; is_transparent++) {
        HelioRenderOptions options = stage.options;
        set_uniform_sky(&options, 0.3f);
        options.world.background = HELIO_BACKGROUND_TRANSPARENT;
        HelioImage cut_out = render_image(stage.scene, &options, NULL);
        options.world.background =
            is_transparent ? HELIO_BACKGROUND_TRANSPARENT : HELIO_BACKGROUND_ENVIRONMENT;
        options.cleaning.denoiser = denoiser;
        HelioImage clean = render_image(stage.scene, &options, NULL);
        size_t empty = 0;
        for (size_t i = 0; i < 4 * (size_t)clean.width * clean.height; i += 4) {
            const float alpha = cut_out.pixels[i + 3];
            CHECK(clean.pixels[i + 3] == (is_transparent ? alpha : 1.0f));
            if (alpha == 0.0f)
                CHECK_NEAR(clean.pixels[i], is_transparent ? 0.0 : 0.3, 1e-6);
            /* An edge is no brighter for being thin, or it would show as a fringe. */
            if (is_transparent && denoiser == HELIO_DENOISER_BUILTIN)
                CHECK(clean.pixels[i] <= 2.0f * alpha);
            empty += alpha == 0.0f;
        }
        CHECK(empty > 100);
        helio_image_free(&cut_out);
        helio_image_free(&clean);
    }
    stage_free(&stage);
}

TEST(the_network_keeps_alpha_and_the_sky)
{
    check_keeps_alpha_and_sky(test_device(), HELIO_DENOISER_BUILTIN);
}

TEST(open_image_denoise_keeps_alpha_and_the_sky)
{
    const HelioDeviceKind device = test_device();
    require_oidn();
    check_keeps_alpha_and_sky(device, HELIO_DENOISER_OIDN);
}

TEST(a_picture_with_no_noise_is_left_alone)
{
    Stage stage = ball_on_checks(test_device(), 32, 4);
    stage.scene->materials.items[stage.scene->objects.items[1].material].emission =
        vec3_splat(0.0f);
    Light sun = light_of_kind(LIGHT_DIRECTIONAL);
    sun.direction = (Point){1, -1, 0};
    CHECK(array_push(&stage.scene->lights, sun));
    stage.options.max_bounces = 1;
    stage.options.techniques.antialias = false;
    stage_render_reference(&stage, 4);
    stage.options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    CHECK_BELOW(stage_measure(&stage).error, 1e-7);
    stage_free(&stage);
}

TEST(the_network_works_alike_at_any_brightness_and_sample_count)
{
    const HelioDeviceKind device = test_device();
    for (uint32_t samples = 1; samples <= 64; samples *= 8) {
        Stage stage = ball_on_checks(device, 32, samples);
        stage_render_reference(&stage, 128);
        const double noisy = stage_measure(&stage).error;
        stage.options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
        CHECK_BELOW(stage_measure(&stage).error, 0.6 * noisy);

        const double mean = render_mean(stage.scene, &stage.options);
        Material *lamp = &stage.scene->materials.items[stage.scene->objects.items[1].material];
        for (int exponent = -60; exponent <= 60; exponent += 120) {
            lamp->emission = vec3_splat(ldexpf(4.0f, exponent));
            CHECK_NEAR(ldexp(render_mean(stage.scene, &stage.options), -exponent) / mean, 1.0,
                       1e-5);
        }
        stage_free(&stage);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_network_cuts_the_error_eight_times),
        cmocka_unit_test(open_image_denoise_cuts_the_error_fifteen_times),
        cmocka_unit_test(texture_detail_stays_even_in_a_mirror),
        cmocka_unit_test(a_glint_of_the_sun_is_not_spread_into_a_patch),
        cmocka_unit_test(a_lone_bright_sample_makes_no_blotch),
        cmocka_unit_test(the_network_keeps_alpha_and_the_sky),
        cmocka_unit_test(open_image_denoise_keeps_alpha_and_the_sky),
        cmocka_unit_test(a_picture_with_no_noise_is_left_alone),
        cmocka_unit_test(the_network_works_alike_at_any_brightness_and_sample_count),
    };
    return run_on_each_device(tests);
}
