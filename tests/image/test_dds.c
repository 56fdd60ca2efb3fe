/* DDS headers and plain formats. test_texture_blocks.c tests the compressed ones. */
#include "gpu_textures.h"

#define SEEDS "tests/fuzz/seeds/dds/"

/* Pixel flags. */
enum {
    WITH_ALPHA = 0x1,
    ONLY_ALPHA = 0x2,
    FOUR_CC = 0x4,
    PALETTE = 0x20,
    RGB = 0x40,
    LUMINANCE = 0x20000,
    SIGNED = 0x80000,
};

typedef struct Masks {
    uint32_t flags, four_cc, bits, masks[4];
} Masks;

static Bytes masked(Masks masks, uint32_t height, Bytes data)
{
    const Bytes file = make_dds(0, 1, height, data);
    memcpy(file.data + 80, &masks, sizeof masks);
    return file;
}

static Bytes coded(const char code[4], Bytes data)
{
    return masked((Masks){FOUR_CC, .four_cc = read_le32((const uint8_t *)code)}, 1, data);
}

/* The checksums are of what Pillow reads back. */
TEST(files_that_pillow_wrote_match_its_decoder)
{
    check_checksum(read_file(SEEDS "rgb.dds"), 4, 0xb169a8ab);
    check_checksum(read_file(SEEDS "rgba.dds"), 4, 0x8500b6a6);
    check_checksum(read_file(SEEDS "l.dds"), 4, 0x493b2d59);
    check_checksum(read_file(SEEDS "la.dds"), 4, 0x7d523354);
    check_checksum(read_file(SEEDS "dxt1.dds"), 4, 0x88863817);
    check_checksum(read_file(SEEDS "dxt3.dds"), 4, 0x7968e961);
    check_checksum(read_file(SEEDS "dxt5.dds"), 4, 0x34cc6905);
}

TEST(masks_of_any_width_are_scaled_to_the_full_range)
{
    CHECK_SAMPLES(masked((Masks){RGB, 0, 16, {0xf800, 0x7e0, 0x1f}}, 1, LITERAL("\x03\xfc")),
                  uint8_t, 255, 130, 25, 255);
    CHECK_SAMPLES(masked((Masks){RGB | WITH_ALPHA, 0, 16, {0xf00, 0xf0, 0xf, 0xf000}}, 1,
                         LITERAL("\x21\x43")),
                  uint8_t, 0x33, 0x22, 0x11, 0x44);
    CHECK_SAMPLES(
        masked((Masks){RGB, 0, 32, {0xff, 0xff00, 0xff0000, 0xff000000}}, 1, LITERAL("\1\2\3\0")),
        uint8_t, 1, 2, 3, 255);
    CHECK_SAMPLES(masked((Masks){LUMINANCE, 0, 16, {0xffff}}, 1, LITERAL("\1\2")), uint16_t, 0x201,
                  0x201, 0x201, 0xffff);
    CHECK_SAMPLES(
        masked((Masks){LUMINANCE | WITH_ALPHA, 0, 8, {0xf, 0, 0, 0xf0}}, 1, LITERAL("\x21")),
        uint8_t, 0x11, 0x11, 0x11, 0x22);
    CHECK_SAMPLES(masked((Masks){ONLY_ALPHA, 0, 8, {0, 0, 0, 0xff}}, 1, LITERAL("\7")), uint8_t, 7,
                  7, 7, 255);
    CHECK_SAMPLES(masked((Masks){SIGNED, 0, 16, {0xff, 0xff00}}, 1, LITERAL("\0\0")), uint8_t, 128,
                  128, 255, 255);
}

TEST(rows_are_padded_only_if_the_header_and_the_length_agree)
{
    const Masks rgb = {RGB, 0, 24, {0xff, 0xff00, 0xff0000}};
    const Bytes padded = with_word(masked(rgb, 2, LITERAL("\1\2\3-\4\5\6-")), 20, 4);
    CHECK_SAMPLES(with_word(padded, 8, 0x100f), uint8_t, 1, 2, 3, 255, 4, 5, 6, 255);
    const Bytes tight = with_word(masked(rgb, 2, LITERAL("\1\2\3\4\5\6")), 20, 4);
    CHECK_SAMPLES(with_word(tight, 8, 0x100f), uint8_t, 1, 2, 3, 255, 4, 5, 6, 255);
}

TEST(deep_formats_keep_their_values)
{
    CHECK_SAMPLES(make_dds(24, 1, 1, LITERAL("\xff\x07\0\x40")), uint16_t, 65535, 64, 0, 21845);
    CHECK_SAMPLES(coded("$\0\0", LITERAL("\1\2\3\4\5\6\7\10")), uint16_t, 0x201, 0x403, 0x605,
                  0x807);
    /* The floats of a decoded texture are premultiplied. */
    const Bytes halves = LITERAL("\0\x3c\0\xc0\x02\0\0\x38");
    CHECK_SAMPLES(coded("q\0\0", halves), float, 0.5f, -1.0f, 0x1p-24f, 0.5f);
    CHECK_SAMPLES(with_word(make_dds(10, 1, 1, halves), 144, 2), float, 1, -2, 0x1p-23f, 0.5f);
    CHECK_SAMPLES(with_word(make_dds(10, 1, 1, halves), 144, 3), float, 1, -2, 0x1p-23f, 1);
    CHECK_SAMPLES(make_dds(41, 1, 1, LITERAL("\0\0\x20\x41")), float, 10, 10, 10, 1);
    CHECK_SAMPLES(make_dds(26, 1, 1, LITERAL("\xc0\x03\x20\x74")), float, 1, 2, 0.75f, 1);
}

/* In these blocks alpha is 51, and the colour is (8, 32, 16). */
#define DXT3_BLOCK LITERAL("\x33\x33\x33\x33\x33\x33\x33\x33\x02\x09\0\0\0\0\0\0")
#define DXT5_BLOCK LITERAL("\x33\0\0\0\0\0\0\0\x02\x09\0\0\0\0\0\0")

TEST(premultiplied_alpha_is_made_straight)
{
    CHECK_SAMPLES(coded("DXT3", DXT3_BLOCK), uint8_t, 8, 32, 16, 51);
    CHECK_SAMPLES(coded("DXT2", DXT3_BLOCK), uint8_t, 40, 160, 80, 51);
    CHECK_SAMPLES(coded("DXT4", DXT5_BLOCK), uint8_t, 40, 160, 80, 51);
    CHECK_SAMPLES(with_word(make_dds(77, 1, 1, DXT5_BLOCK), 144, 2), uint8_t, 40, 160, 80, 51);
}

TEST(two_channel_normals_get_their_z)
{
    for (int x = 0; x < 256; x += 5) {
        for (int y = 0; y < 256; y += 5) {
            const Bytes block = {(uint8_t[16]){[0] = (uint8_t)x, [8] = (uint8_t)y}, 16};
            const TextureImage image = decode_and_free(coded("ATI2", block));
            const double z =
                sqrt(fmax(0.0, 1.0 - pow(x / 127.5 - 1.0, 2) - pow(y / 127.5 - 1.0, 2)));
            CHECK(image.pixels[0] == x && image.pixels[1] == y && image.pixels[3] == 255);
            CHECK_NEAR(image.pixels[2], 127.5 * (z + 1.0), 0.501);
            free(image.pixels);
        }
    }
    CHECK_SAMPLES(coded("RXGB", DXT5_BLOCK), uint8_t, 51, 32, 16, 255);
    const Bytes flagged = with_word(coded("DXT5", DXT5_BLOCK), 80, 0x80000000U | FOUR_CC);
    CHECK_SAMPLES(flagged, uint8_t, 51, 32, 163, 255);
}

TEST(what_is_not_supported_is_named_with_a_mend)
{
    check_refused_and_free(with_word(coded("DXT5", DXT5_BLOCK), 112, 0xfe00),
                           "a DDS cube map, and not one picture; save");
    check_refused_and_free(with_word(with_word(coded("DXT5", DXT5_BLOCK), 112, 0x200000), 24, 2),
                           "DDS volume");
    check_refused_and_free(with_word(make_dds(77, 1, 1, DXT5_BLOCK), 136, 4), "DDS cube map");
    check_refused_and_free(with_word(with_word(make_dds(77, 1, 1, DXT5_BLOCK), 132, 4), 24, 2),
                           "DDS volume");
    check_refused_and_free(with_word(make_dds(77, 1, 1, DXT5_BLOCK), 140, 2), "DDS array");
    check_refused_and_free(make_dds(103, 1, 1, DXT5_BLOCK),
                           "DXGI format 103 is not supported; save");
    check_refused_and_free(coded("YUY2", DXT5_BLOCK), "'YUY2' is not supported");
    check_refused_and_free(masked((Masks){PALETTE, .bits = 8}, 1, DXT5_BLOCK), "is not supported");
}

TEST(damaged_files_are_refused)
{
    check_refused_and_free(masked((Masks){RGB, 0, 16, {0x505}}, 1, DXT5_BLOCK), "mask 0x505");
    check_refused_and_free(masked((Masks){RGB, 0, 8, {0xff00}}, 1, DXT5_BLOCK), "mask 0xff00");
    Bytes file = read_file(SEEDS "bc7.dds");
    check_every_truncation_is_refused(file);
    bytes_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_that_pillow_wrote_match_its_decoder),
        cmocka_unit_test(masks_of_any_width_are_scaled_to_the_full_range),
        cmocka_unit_test(rows_are_padded_only_if_the_header_and_the_length_agree),
        cmocka_unit_test(deep_formats_keep_their_values),
        cmocka_unit_test(premultiplied_alpha_is_made_straight),
        cmocka_unit_test(two_channel_normals_get_their_z),
        cmocka_unit_test(what_is_not_supported_is_named_with_a_mend),
        cmocka_unit_test(damaged_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
