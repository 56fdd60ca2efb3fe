/* How the built-in denoiser is run: its arithmetic, its tiles and its instruction sets. */
#include "denoise/stages.h"
#include "kernel/util/lanes.h"
#include "render/renderer.h"

TEST(the_exponential_and_the_logarithm_are_as_precise_as_they_say)
{
    Random random = {1};
    for (int i = 0; i < 10000; i++) {
        const float x = random_between(&random, -80.0f, 80.0f);
        CHECK_NEAR(lanes_exp(lanes_splat(x))[0] / exp((double)x), 1.0, 1e-5);
        CHECK_NEAR(lanes_log2(lanes_splat(expf(x)))[0], log2((double)expf(x)), 1e-5);
    }
}

static HelioImage render_in_tiles(const Stage *stage, uint32_t most_pixels, Sheet *sheet)
{
    HelioError error;
    HelioImage image;
    HelioRenderer *renderer = helio_renderer_open(&stage->options.device, NULL, &error);
    CHECK_OK(renderer, error);
    renderer->denoising.network.most_sheet_pixels = most_pixels;
    CHECK_OK(helio_renderer_load(renderer, stage->scene, &stage->options, &error) &&
                 helio_renderer_render(renderer, NULL, NULL, &image, &error),
             error);
    *sheet = renderer->denoising.network.largest_sheet;
    helio_renderer_destroy(renderer);
    return image;
}

TEST(tiles_give_the_bits_of_the_whole_picture)
{
    const uint32_t sizes[][3] = {{1001, 23, 400 * 32}, {19, 777, 32 * 400}, {395, 390, 384 * 384}};
    Stage stage = ball_on_checks(test_device(), 0, 2);
    stage.options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        stage.options.width = sizes[i][0];
        stage.options.height = sizes[i][1];
        const uint32_t most = sizes[i][2];
        Sheet sheet;
        HelioImage whole = render_in_tiles(&stage, 0, &sheet);
        CHECK(sheet.width >= whole.width && sheet.height >= whole.height);
        HelioImage tiled = render_in_tiles(&stage, most, &sheet);
        CHECK(sheet.width * sheet.height <= most &&
              most < (whole.width + 15) * (whole.height + 15));
        CHECK(images_are_identical(&whole, &tiled));
        helio_image_free(&whole);
        helio_image_free(&tiled);
    }
    stage_free(&stage);
}

TEST(every_instruction_set_and_number_of_threads_gives_the_same_bits)
{
    Stage stage = ball_on_checks(HELIO_DEVICE_CPU, 37, 2);
    stage.options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
    HelioImage first = render_image(stage.scene, &stage.options, NULL);
    for (HelioInstructionSet set = HELIO_ISA_PORTABLE; set <= HELIO_ISA_AVX512; set++) {
        stage.options.device.instruction_set = set;
        stage.options.device.thread_count = set;
        HelioDeviceInfo info;
        if (!cpu_device_info(&stage.options.device, &info, NULL)) {
            print_message("skipped: this CPU lacks instruction set %d\n", set);
            continue;
        }
        HelioImage other = render_image(stage.scene, &stage.options, NULL);
        CHECK(images_are_identical(&first, &other));
        helio_image_free(&other);
    }
    helio_image_free(&first);
    stage_free(&stage);
}

/* Its exact alpha is the material's. */
TEST(the_alpha_of_a_blended_sheet_is_cleaned_and_what_is_far_from_it_stays_clear)
{
    Stage stage = {.scene = new_scene(),
                   .options = view_options(test_device(), (Point){0, 3, 0.01}, (Point){0}, 40.0)};
    Material sheet = material_lambert(vec3_splat(0.5f));
    sheet.alpha = 0.4f;
    sheet.alpha_mode = ALPHA_BLEND;
    add_instance(stage.scene, add_square_mesh(stage.scene), sheet, placed((Point){0}, 1.2));
    set_uniform_sky(&stage.options, 1.0f);
    stage.options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    stage.options.width = stage.options.height = 96;
    stage.options.samples = 8;
    double errors[2] = {0.0, 0.0};
    for (int denoises = 0; denoises < 2; denoises++) {
        stage.options.cleaning.denoiser = denoises ? HELIO_DENOISER_BEST : HELIO_DENOISER_NONE;
        HelioImage image = render_image(stage.scene, &stage.options, NULL);
        for (uint32_t i = 0; i < 32 * 32; i++)
            errors[denoises] += square(image_pixel(&image, 32 + i % 32, 32 + i / 32).w - 0.4f);
        for (uint32_t x = 0; x < image.width; x++)
            CHECK(image_pixel(&image, x, 2).w == 0.0f && image_pixel(&image, x, 2).x == 0.0f);
        helio_image_free(&image);
    }
    CHECK_BELOW(20.0 * errors[1], errors[0]);
    stage_free(&stage);
}

TEST(depth_of_field_and_adaptive_sampling_are_denoised)
{
    Stage stage = ball_on_checks(test_device(), 48, 32);
    stage.options.camera.aperture = 0.3;
    stage.options.camera.focus_distance = 2.5;
    stage_render_reference(&stage, 512);
    for (int is_adaptive = 0; is_adaptive < 2; is_adaptive++) {
        stage.options.cleaning = (HelioCleaningOptions){.noise = is_adaptive ? 0.3f : 0.0f};
        const double noisy = stage_measure(&stage).error;
        stage.options.cleaning.denoiser = HELIO_DENOISER_BUILTIN;
        const Outcome clean = stage_measure(&stage);
        CHECK_BELOW(5.0 * clean.error, noisy);
        CHECK_NEAR(clean.mean, 1.0, 0.02);
    }
    stage_free(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exponential_and_the_logarithm_are_as_precise_as_they_say),
        cmocka_unit_test(tiles_give_the_bits_of_the_whole_picture),
        cmocka_unit_test(every_instruction_set_and_number_of_threads_gives_the_same_bits),
        cmocka_unit_test(
            the_alpha_of_a_blended_sheet_is_cleaned_and_what_is_far_from_it_stays_clear),
        cmocka_unit_test(depth_of_field_and_adaptive_sampling_are_denoised),
    };
    return run_on_each_device(tests);
}
