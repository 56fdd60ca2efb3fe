/* Tone mapping, comparing, and failures to write. */
#include "image/image_checks.h"
#include "image/tonemap.h"

static void check_maps_to(HelioFinishOptions finish, const float color[3], const uint8_t codes[3])
{
    const HelioImage image = {1, 1, .pixels = (float[]){color[0], color[1], color[2], 1}};
    ByteImage mapped;
    CHECK(tonemap_image(&image, &finish, ALPHA_STRAIGHT, &mapped, NULL));
    for (int channel = 0; channel < 3; channel++)
        assert_int_equal(mapped.pixels[channel], codes[channel]);
    free(mapped.pixels);
}

/* The codes come from the curves' formulas, evaluated in double precision. */
TEST(curves_give_known_codes)
{
    static const float colors[][3] = {{0.18f, 0.18f, 0.18f}, {0.5f, 0.2f, 0.03f}, {6, 2, 0.5f}};
    static const uint8_t codes[][3][3] = {
        [HELIO_TONEMAP_NEUTRAL] = {{105, 105, 105}, {183, 116, 17}, {254, 205, 182}},
        [HELIO_TONEMAP_AGX] = {{128, 128, 128}, {181, 136, 70}, {249, 226, 191}},
        [HELIO_TONEMAP_ACES] = {{91, 91, 91}, {163, 100, 29}, {254, 234, 195}},
        [HELIO_TONEMAP_REINHARD] = {{109, 109, 109}, {156, 113, 48}, {238, 213, 156}},
        [HELIO_TONEMAP_NONE] = {{118, 118, 118}, {188, 124, 48}, {255, 255, 188}},
    };
    for (size_t mapper = 0; mapper < COUNT_OF(codes); mapper++)
        for (size_t i = 0; i < COUNT_OF(colors); i++)
            check_maps_to((HelioFinishOptions){.tone_mapper = mapper}, colors[i], codes[mapper][i]);
}

/* The codes were measured through Blender 5.3's Filmic view. */
TEST(filmic_is_within_a_code_of_blenders)
{
    static const struct {
        float color[3], codes[3];
    } cases[] = {
        {{0x1p-12f, 0x1p-10f, 0x1p-8f}, {0.5f, 4.0f, 13.1f}},
        {{0x1p-6f, 0x1p-4f, 0.25f}, {34.7f, 78.4f, 143.9f}},
        {{0.18f, 1.0f, 4.0f}, {127.6f, 205.8f, 242.1f}},
        {{0.0f, 30.45f, 25.05f}, {72.5f, 255.0f, 255.0f}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        float pixel[] = {cases[i].color[0], cases[i].color[1], cases[i].color[2], 1.0f};
        ByteImage mapped;
        CHECK(tonemap_image(&(HelioImage){1, 1, .pixels = pixel},
                            &(HelioFinishOptions){.tone_mapper = HELIO_TONEMAP_FILMIC},
                            ALPHA_STRAIGHT, &mapped, NULL));
        for (int channel = 0; channel < 3; channel++)
            CHECK_NEAR(mapped.pixels[channel], cases[i].codes[channel], 1.2);
        free(mapped.pixels);
    }
}

TEST(neutral_shows_a_lit_base_colour_as_authored)
{
    const uint8_t authored[] = {64, 124, 200};
    float lit[3];
    for (int channel = 0; channel < 3; channel++)
        lit[channel] = srgb_to_linear(authored[channel] / 255.0f) + 0.04f;
    check_maps_to((HelioFinishOptions){0}, lit, authored);
}

TEST(extremes_become_black_or_white)
{
    for (HelioToneMapper mapper = 0; mapper <= HELIO_TONEMAP_FILMIC; mapper++) {
        const HelioFinishOptions finish = {.tone_mapper = mapper};
        check_maps_to(finish, (float[]){0, -1, NAN}, (uint8_t[]){0, 0, 0});
        check_maps_to(finish, (float[]){INFINITY, 3e38f, 1e30f}, (uint8_t[]){255, 255, 255});
    }
}

static float srgb_from_linear(float linear)
{
    return (float)(linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1.0 / 2.4) - 0.055);
}

TEST(every_value_gets_its_nearest_code)
{
    HelioImage ramp = gradient_image(30000, 1);
    for (size_t x = 0; x < ramp.width; x++)
        ramp.pixels[4 * x] = powf((float)x / (float)(ramp.width - 1), 3.0f) / 4.0f;
    const float gammas[] = {0, 0.1f, 1, 2.2f, 8};
    for (size_t i = 0; i < COUNT_OF(gammas); i++) {
        const HelioFinishOptions finish = {HELIO_TONEMAP_NONE, .exposure = 2, .gamma = gammas[i]};
        ByteImage mapped;
        CHECK(tonemap_image(&ramp, &finish, ALPHA_STRAIGHT, &mapped, NULL));
        for (size_t x = 0; x < ramp.width; x++) {
            const float value = 4.0f * ramp.pixels[4 * x];
            const float exact =
                gammas[i] > 0 ? powf(value, 1 / gammas[i]) : srgb_from_linear(value);
            CHECK_NEAR(mapped.pixels[4 * x], 255.0 * exact, 0.501);
        }
        free(mapped.pixels);
    }
    helio_image_free(&ramp);
}

static void check_pixel_maps_to(HelioFinishOptions finish, AlphaUse alpha_use, float pixel[4],
                                float untoned[4], const uint8_t codes[4])
{
    ByteImage mapped;
    CHECK(tonemap_image(&(HelioImage){1, 1, pixel, untoned}, &finish, alpha_use, &mapped, NULL));
    assert_memory_equal(mapped.pixels, codes, 4);
    free(mapped.pixels);
}

TEST(every_untoned_code_survives_any_curve_and_exposure)
{
    for (HelioToneMapper mapper = 0; mapper <= HELIO_TONEMAP_FILMIC; mapper++) {
        for (int code = 0; code < 256; code++) {
            const HelioFinishOptions finish = {mapper, .exposure = (float)(code % 5 * 10 - 20)};
            const float level = srgb_to_linear((float)code / 255.0f);
            check_pixel_maps_to(finish, ALPHA_OVER_BLACK, (float[]){level, 1, 0, 1},
                                (float[]){level, 1, 0, 0}, (uint8_t[]){code, 255, 0, 255});
            check_pixel_maps_to(finish, ALPHA_STRAIGHT, (float[]){level * 0.2f, 0.2f, 0, 0.2f},
                                (float[]){level * 0.2f, 0.2f, 0, 0}, (uint8_t[]){code, 255, 0, 51});
        }
    }
}

TEST(an_edge_mixes_what_its_two_sides_show)
{
    const uint8_t greys[] = {105, 128, 91, 109, 118, 127}; /* What each curve makes of 0.18. */
    for (HelioToneMapper mapper = 0; mapper <= HELIO_TONEMAP_FILMIC; mapper++) {
        const float lit = 0.75f * 0.18f / 8.0f;
        const HelioImage edge = {1, 1, (float[]){lit + 0.25f, lit, lit, 1},
                                 (float[]){0.25f, 0, 0, 0.75f}};
        ByteImage mapped;
        CHECK(tonemap_image(&edge, &(HelioFinishOptions){mapper, .exposure = 3}, ALPHA_STRAIGHT,
                            &mapped, NULL));
        const float toned = 0.75f * srgb_to_linear(greys[mapper] / 255.0f);
        CHECK_NEAR(mapped.pixels[0], 255.0 * srgb_from_linear(toned + 0.25f), 1.0);
        CHECK_NEAR(mapped.pixels[1], 255.0 * srgb_from_linear(toned), 1.0);
        free(mapped.pixels);
    }
    /* A lamp that covers a fifth of a pixel does not burn out the black beside it. */
    check_pixel_maps_to((HelioFinishOptions){0}, ALPHA_STRAIGHT, (float[]){900, 900, 900, 1},
                        (float[]){0, 0, 0, 0.2f}, (uint8_t[]){124, 124, 124, 255});
}

TEST(a_highlight_on_clear_glass_raises_its_alpha)
{
    const HelioFinishOptions finish = {.tone_mapper = HELIO_TONEMAP_NONE};
    float glass[] = {0, 0, 0, 1};
    check_pixel_maps_to(finish, ALPHA_STRAIGHT, (float[]){0.8f, 0.4f, 0, 0}, glass,
                        (uint8_t[]){255, 188, 0, 204});
    check_pixel_maps_to(finish, ALPHA_STRAIGHT, (float[]){0.1f, 0, 0, 0.2f}, glass,
                        (uint8_t[]){188, 0, 0, 51});
    check_pixel_maps_to(finish, ALPHA_STRAIGHT, (float[4]){0}, glass, (uint8_t[4]){0});
    check_pixel_maps_to(finish, ALPHA_OVER_BLACK, (float[]){0.5f, 0, 0, 0.2f}, glass,
                        (uint8_t[]){188, 0, 0, 255});
}

TEST(untoned_extremes_become_black_or_white)
{
    const float shares[] = {NAN, -1, 1e-44f, 1, INFINITY};
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        check_pixel_maps_to((HelioFinishOptions){.tone_mapper = HELIO_TONEMAP_NONE}, ALPHA_STRAIGHT,
                            (float[]){NAN, -1, 9, NAN}, (float[]){NAN, -1, 9, shares[i]},
                            (uint8_t[]){0, 0, 255, 255});
}

/* Every seventh pixel is white, and the others must not notice. */
TEST(untoned_colour_leaves_other_pixels_alone)
{
    const size_t count = 1000;
    HelioImage image = gradient_image(count, 1);
    image.untoned = calloc(count, 4 * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        image.untoned[4 * i + 3] = image.pixels[4 * i + 3] = (float)(i % 5) / 4.0f;
        if (i % 7 == 0)
            memcpy(image.untoned + 4 * i, (float[]){1, 1, 1, 0}, 4 * sizeof(float));
    }
    const HelioImage plain = {image.width, image.height, .pixels = image.pixels};
    for (HelioToneMapper mapper = 0; mapper <= HELIO_TONEMAP_FILMIC; mapper++) {
        for (AlphaUse use = 0; use <= ALPHA_OVER_BLACK; use++) {
            const HelioFinishOptions finish = {mapper, .exposure = -1};
            ByteImage mixed, expected;
            CHECK(tonemap_image(&image, &finish, use, &mixed, NULL));
            CHECK(tonemap_image(&plain, &finish, use, &expected, NULL));
            for (size_t i = 0; i < count; i += 7)
                memset(expected.pixels + 4 * i, 255, 4);
            assert_memory_equal(mixed.pixels, expected.pixels, 4 * count);
            free(mixed.pixels);
            free(expected.pixels);
        }
    }
    helio_image_free(&image);
}

TEST(comparison_counts_pixels_and_averages_colour)
{
    const HelioImage image = {3, 1,
                              .pixels = (float[]){1, 0.5f, 0, 1, 0.25f, 0, 0, 1, 0, 0, 0, 0.625f}};
    const HelioImage reference = {3, 1, .pixels = (float[]){0.5f, 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}};
    HelioComparison result;
    HelioImage difference;
    CHECK(helio_image_compare(&image, &reference, 0.25, &result, &difference, NULL));
    CHECK(result.pixels == 3 && result.mismatched_pixels == 2);
    CHECK_NEAR(result.max_error, 0.5, 0.0);
    CHECK_NEAR(result.rmse, 0.25, 1e-12);
    CHECK_NEAR(result.relative_mse, (0.25 / 0.26 + 0.25 / 1.01 + 0.0625 / 0.01) / 9, 1e-12);
    check_pixels(difference, 3, 1, (float[]){0.5f, 0.5f, 0, 1, 0.25f, 0, 0, 1, 0, 0, 0, 1}, 0.0);
}

TEST(a_nan_or_another_size_never_matches)
{
    const HelioImage image = {1, 2, .pixels = (float[8]){NAN}};
    HelioComparison result;
    CHECK(helio_image_compare(&image, &image, 1e30, &result, NULL, NULL));
    assert_int_equal(result.mismatched_pixels, 1);
    const HelioImage wide = {2, 1, .pixels = image.pixels};
    HelioError error;
    CHECK(!helio_image_compare(&image, &wide, 0.0, &result, NULL, &error));
    CHECK_CONTAINS(error.message, "1x2 and 2x1");
}

TEST(impossible_outputs_are_found_before_writing)
{
    HelioError error;
    CHECK(helio_image_check_output(scratch_path("folder.png/new.png"), &error));
    CHECK(!helio_image_check_output(scratch_path("folder.png"), &error));
    CHECK_CONTAINS(error.message, "Is a directory");
    CHECK(!helio_image_check_output("no/such/folder.png", &error));
    CHECK_CONTAINS(error.message, "No such file");
    CHECK(!helio_image_check_output(scratch_path("picture.bmp"), &error));
    CHECK(error.status == HELIO_BAD_ARGUMENT);
}

TEST(a_failed_write_leaves_the_old_file)
{
    const char *path = scratch_write_text("kept.png", "old");
    const HelioImage image = {1, 1, .pixels = (float[4]){0}};
    HelioError error;
    CHECK(!helio_image_write(&image, path, &(HelioFinishOptions){.exposure = NAN}, &error));
    CHECK_CONTAINS(error.message, "kept.png: exposure");
    Bytes kept = read_file(path);
    assert_string_equal((char *)kept.data, "old");
    bytes_free(&kept);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(curves_give_known_codes),
        cmocka_unit_test(filmic_is_within_a_code_of_blenders),
        cmocka_unit_test(neutral_shows_a_lit_base_colour_as_authored),
        cmocka_unit_test(extremes_become_black_or_white),
        cmocka_unit_test(every_value_gets_its_nearest_code),
        cmocka_unit_test(every_untoned_code_survives_any_curve_and_exposure),
        cmocka_unit_test(an_edge_mixes_what_its_two_sides_show),
        cmocka_unit_test(a_highlight_on_clear_glass_raises_its_alpha),
        cmocka_unit_test(untoned_extremes_become_black_or_white),
        cmocka_unit_test(untoned_colour_leaves_other_pixels_alone),
        cmocka_unit_test(comparison_counts_pixels_and_averages_colour),
        cmocka_unit_test(a_nan_or_another_size_never_matches),
        cmocka_unit_test(impossible_outputs_are_found_before_writing),
        cmocka_unit_test(a_failed_write_leaves_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
