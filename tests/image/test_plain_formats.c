/* PPM, PFM and Radiance HDR, against files spelled out byte by byte. */
#include "image/image_checks.h"

#define HDR_HEADER "#?RADIANCE\n# A comment\nFORMAT=32-bit_rle_rgbe\n\n"

static void check_file_holds(const char *path, Bytes expected)
{
    Bytes actual = read_file(path);
    assert_int_equal(actual.size, expected.size);
    assert_memory_equal(actual.data, expected.data, expected.size);
    bytes_free(&actual);
}

TEST(ppm_is_read_as_text_or_binary)
{
    const float expected[] = {10 / 255.0f, 0.2f, 1, 1, 0, 0.4f, 0.8f, 1};
    check_pixels(read_encoded(LITERAL("P3 # size\r\n2 1\n255\n10 51 255\n0\t102 204")), 2, 1,
                 expected, 1e-7);
    const Bytes binary = LITERAL("P6\n1 2\n255\n\n\x33\xff\0\x66\xcc");
    check_pixels(read_encoded(binary), 1, 2, expected, 1e-7);
    check_every_truncation_is_refused(binary);
}

TEST(pgm_is_grey)
{
    const float expected[] = {0.2f, 0.2f, 0.2f, 1, 1, 1, 1, 1};
    check_pixels(read_encoded(LITERAL("P2 2 1 5 1 5")), 2, 1, expected, 1e-7);
    const Bytes binary = LITERAL("P5 1 2 65535\n\x33\x33\xff\xff");
    check_pixels(read_encoded(binary), 1, 2, expected, 1e-7);
    check_every_truncation_is_refused(binary);
}

TEST(ppm_is_scaled_by_its_maximum)
{
    check_pixels(read_encoded(LITERAL("P6 1 1 1000\n\x01\xf4\x03\xe8\0\1")), 1, 1,
                 (float[]){0.5f, 1, 0.001f, 1}, 1e-5);
    check_pixels(read_encoded(LITERAL("P3 1 1 4 1 2 4")), 1, 1, (float[]){0.25f, 0.5f, 1, 1}, 1e-5);
}

TEST(ppm_is_written_as_text_over_black)
{
    const HelioImage image = {2, 1, .pixels = (float[]){0, 0.2f, 1, 1, 0.4f, 0.02f, 0.4f, 0.5f}};
    const HelioFinishOptions linear = {HELIO_TONEMAP_NONE, .gamma = 1.0f};
    check_file_holds(write_image(&image, "out.ppm", &linear),
                     LITERAL("P3\n2 1\n255\n0 51 255\n102 5 102\n"));
}

TEST(pfm_is_little_endian_bottom_first_and_untouched_by_finishing)
{
    const float pixels[] = {1, 2, 4, 1, 0.5f, 0, -2, 1};
    const HelioImage image = {1, 2, .pixels = (float *)pixels};
    const HelioFinishOptions bright = {.exposure = 3};
    const Bytes expected = LITERAL("PF\n1 2\n-1.0\n"
                                   "\0\0\0\x3f\0\0\0\0\0\0\0\xc0"
                                   "\0\0\x80\x3f\0\0\0\x40\0\0\x80\x40");
    check_file_holds(write_image(&image, "out.pfm", &bright), expected);
    check_pixels(read_encoded(expected), 1, 2, pixels, 0.0);
    check_every_truncation_is_refused(expected);
}

TEST(pfm_may_be_grey_and_big_endian)
{
    check_pixels(read_encoded(LITERAL("Pf\n2 1\n1.000\n\x3f\0\0\0\x40\x40\0\0")), 2, 1,
                 (float[]){0.5f, 0.5f, 0.5f, 1, 3, 3, 3, 1}, 0.0);
}

TEST(flat_hdr_is_mantissa_times_a_power_of_two)
{
    const Bytes encoded = LITERAL(HDR_HEADER "-Y 2 +X 1\n\x80\x40\x01\x81\x93\x05\0\x93");
    check_pixels(read_encoded(encoded), 1, 2,
                 (float[]){1, 0.5f, 1 / 128.0f, 1, 147 * 2048, 5 * 2048, 0, 1}, 0.0);
    check_every_truncation_is_refused(encoded);
}

TEST(hdr_axes_may_run_backwards)
{
    const Bytes encoded =
        LITERAL(HDR_HEADER "+Y 2 -X 2\n\1\0\0\x88\2\0\0\x88\3\0\0\x88\xff\xff\xff\0");
    check_pixels(read_encoded(encoded), 2, 2,
                 (float[]){0, 0, 0, 1, 3, 0, 0, 1, 2, 0, 0, 1, 1, 0, 0, 1}, 0.0);
}

TEST(hdr_may_be_stored_by_columns)
{
    const Bytes encoded = LITERAL(HDR_HEADER "+X 2 +Y 2\n\1\0\0\x88\2\0\0\x88\3\0\0\x88\4\0\0\x88");
    check_pixels(read_encoded(encoded), 2, 2,
                 (float[]){2, 0, 0, 1, 4, 0, 0, 1, 1, 0, 0, 1, 3, 0, 0, 1}, 0.0);
}

TEST(hdr_exposures_are_undone_unless_they_are_history_or_nonsense)
{
    const Bytes encoded = LITERAL("#?RADIANCE\nEXPOSURE=  2.5e-1\n\tEXPOSURE=7\nEXPOSURE=0\n"
                                  "COLORCORR=1 2 4\nEXPOSURE=2\nPRIMARIES=0 0 0 0 0 0 0 0\n\n"
                                  "-Y 1 +X 1\n\4\4\4\x88");
    check_pixels(read_as_radiance(encoded), 1, 1, (float[]){8, 4, 2, 1}, 0.0);
    check_pixels(read_encoded(encoded), 1, 1, (float[]){4, 4, 4, 1}, 0.0);
}

TEST(the_default_primaries_of_radiance_are_taken_for_rec_709)
{
    const Bytes encoded = LITERAL("#?\nPRIMARIES= 0.6400 0.3300 0.2900 0.6000 0.1500 0.0600 0.3333 "
                                  "0.3333\n\n-Y 1 +X 1\n\1\2\3\x88");
    check_pixels(read_as_radiance(encoded), 1, 1, (float[]){1, 2, 3, 1}, 0.0);
}

TEST(hdr_runs_are_expanded)
{
    const Bytes encoded = LITERAL(HDR_HEADER "-Y 1 +X 8\n\2\2\0\x08"
                                             "\x08\0\1\2\3\4\5\6\7" /* Red: eight values. */
                                             "\x85\x09\x03\1\2\3"   /* Green: a run, then three. */
                                             "\x88\0\x88\x88");     /* Blue and exponent: runs. */
    float expected[8][4] = {0};
    for (int x = 0; x < 8; x++) {
        expected[x][0] = (float)x;
        expected[x][1] = (float)(x < 5 ? 9 : x - 4);
        expected[x][3] = 1.0f;
    }
    check_pixels(read_encoded(encoded), 8, 1, (const float *)expected, 0.0);
    check_every_truncation_is_refused(encoded);
}

TEST(wrong_files_are_refused_with_a_reason)
{
    check_refused(LITERAL("%PDF-1.4"), "not a PNG, JPEG");
    check_refused(LITERAL("P3 1 1 255 1 2 256"), "outside 0 to 255");
    check_refused(LITERAL("P3 1 1 255 100 200"), "row 1");
    check_refused(LITERAL("P3 1 1 0 0 0 0"), "a maximum from 1");
    check_refused(LITERAL("P6 0 4 255 "), "no pixels");
    check_refused(LITERAL("P6 9000 9000 255 abc"), "that its header promises");
    check_refused(LITERAL("PF 32768 32768 -1\n"), "past the limit");
    check_refused(LITERAL("PF 99999999999999999999 1 -1\n"), "past the limit");
    check_refused(LITERAL(HDR_HEADER "-Y 16000 +X 16000\n\2\2"), "that its header promises");
    check_refused(LITERAL(HDR_HEADER "+X 1 -X 1\nabcd"), "-Y HEIGHT +X WIDTH");
    check_refused(LITERAL(HDR_HEADER "-Y 1 +X 8\n\2\2\0\x08\x89\0\x88\0\x88\0\x88\0"), "row 1");
    check_refused(LITERAL(HDR_HEADER "-Y 1 +X 8\n\2\2\0\x08\0\0\0\0\0\0\0\0"), "row 1");
}

TEST(radiance_is_linear_finite_and_not_negative)
{
    check_pixels(read_as_radiance(LITERAL("P3 1 1 255 10 124 231")), 1, 1,
                 (float[]){0.003035f, 0.201556f, 0.799103f, 1}, 1e-6);
    check_pixels(read_as_radiance(LITERAL("PF 1 1 1\n\x7f\x80\0\0\x7f\xc0\0\0\xbf\x80\0\0")), 1, 1,
                 (float[]){65504, 0, 0, 1}, 0.0);
}

TEST(a_float_texture_is_finite_and_keeps_its_sign)
{
    const TextureImage image =
        decode_texture(LITERAL("PF 1 1 1\n\x7f\x80\0\0\x7f\xc0\0\0\xbf\x80\0\0"));
    const float expected[] = {65504, 0, -1, 1};
    CHECK(image.type == SAMPLE_FLOAT);
    assert_memory_equal(image.pixels, expected, sizeof expected);
    free(image.pixels);
}

TEST(a_texture_has_16_bits_only_if_it_needs_them)
{
    const TextureImage narrow = decode_texture(LITERAL("P3 1 1 65535 0 257 32896"));
    const TextureImage deep = decode_texture(LITERAL("P3 1 1 65535 0 257 32897"));
    CHECK(narrow.type == SAMPLE_UINT8 && deep.type == SAMPLE_UINT16);
    assert_memory_equal(narrow.pixels, ((uint8_t[]){0, 1, 128, 255}), 4);
    assert_memory_equal(deep.pixels, ((uint16_t[]){0, 257, 32897, 65535}), 8);
    free(narrow.pixels);
    free(deep.pixels);
}

TEST(a_header_tells_how_much_a_texture_counts_against_the_limit)
{
    const Bytes files[] = {LITERAL("P3 1 1 255 0 0 0"), LITERAL("P3 1 1 65535 0 0 1"),
                           LITERAL("Pf 1 1 1\n\x3f\0\0\0")};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const TextureImage header = image_measure(files[i]);
        CHECK(image_word_count(&header) == 1U << i && !header.pixels);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ppm_is_read_as_text_or_binary),
        cmocka_unit_test(pgm_is_grey),
        cmocka_unit_test(ppm_is_scaled_by_its_maximum),
        cmocka_unit_test(ppm_is_written_as_text_over_black),
        cmocka_unit_test(pfm_is_little_endian_bottom_first_and_untouched_by_finishing),
        cmocka_unit_test(pfm_may_be_grey_and_big_endian),
        cmocka_unit_test(flat_hdr_is_mantissa_times_a_power_of_two),
        cmocka_unit_test(hdr_axes_may_run_backwards),
        cmocka_unit_test(hdr_may_be_stored_by_columns),
        cmocka_unit_test(hdr_exposures_are_undone_unless_they_are_history_or_nonsense),
        cmocka_unit_test(the_default_primaries_of_radiance_are_taken_for_rec_709),
        cmocka_unit_test(hdr_runs_are_expanded),
        cmocka_unit_test(wrong_files_are_refused_with_a_reason),
        cmocka_unit_test(radiance_is_linear_finite_and_not_negative),
        cmocka_unit_test(a_float_texture_is_finite_and_keeps_its_sign),
        cmocka_unit_test(a_texture_has_16_bits_only_if_it_needs_them),
        cmocka_unit_test(a_header_tells_how_much_a_texture_counts_against_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
