/* KTX2. Basis Universal's encoder wrote the ETC1S and UASTC files, and the checksums are of what
 * its transcoder gives for them. */
#include "gpu_textures.h"
#include "import/refusals.h"

#include <stdio.h>
#include <unistd.h>

#define SEEDS "tests/fuzz/seeds/ktx2/"
#define COLLECTION "../shared/scenes/formats/ktx2/"

enum {
    RGBA8 = 37,
    FIRST_CHANNEL_AT = 31, /* In the descriptor. */
    SECOND_CHANNEL_AT = 47,
};

#define FOUR_PIXELS                                                                                \
    LITERAL("\1\2\3\4"                                                                             \
            "\5\6\7\10"                                                                            \
            "\11\12\13\14"                                                                         \
            "\15\16\17\20")

static uint8_t *descriptor_of(Bytes file)
{
    return file.data + read_le32(file.data + 48);
}

static Bytes with_metadata(Bytes file, const char *key, const char *value)
{
    const uint32_t used = read_le32(file.data + 60);
    char *entry = (char *)file.data + KTX2_METADATA_AT + used + 4;
    const uint32_t size = (uint32_t)sprintf(entry, "%s%c%s", key, '\0', value) + 1;
    put_word(file, KTX2_METADATA_AT + used, size);
    return with_word(file, 60, used + 4 + (size + 3) / 4 * 4);
}

TEST(files_from_the_reference_encoder_match_its_transcoder)
{
    check_checksum(read_file(SEEDS "etc1s.ktx2"), 4, 0x03ff4e5a);
    check_checksum(read_file(SEEDS "etc1s_alpha.ktx2"), 4, 0x24e8978c);
    check_checksum(read_file(SEEDS "etc1s_grey.ktx2"), 4, 0x32ad91e6);
    check_checksum(read_file(SEEDS "etc1s_runs.ktx2"), 4, 0xe249b0c9);
    check_checksum(read_file(SEEDS "uastc.ktx2"), 4, 0x9d57e72d);
}

static void skip_without_collection(void)
{
    if (access(COLLECTION, R_OK) != 0)
        skip();
}

#define LAMP(name) COLLECTION "AnisotropyBarnLamp/AnisotropyBarnLamp_" name
#define GLASS(name) COLLECTION "textures/StainedGlassLamp_" name

TEST(khronos_samples_match_the_reference_transcoder)
{
    skip_without_collection();
    check_checksum(read_file(LAMP("anisotropy.ktx2")), 4, 0x5e793dfb);
    check_checksum(read_file(LAMP("basecolor.ktx2")), 4, 0xefb42dce);
    check_checksum(read_file(LAMP("normalbump.ktx2")), 4, 0x4df70ad1);
    check_checksum(read_file(LAMP("occlusionroughnessmetal.ktx2")), 4, 0x45757518);
    check_checksum(read_file(GLASS("base_basecolor.ktx2")), 4, 0xc4c9d1f5);
    check_checksum(read_file(GLASS("base_emissive.ktx2")), 4, 0x005f5165);
    check_checksum(read_file(GLASS("bulbs_occlusion-rough-metal.ktx2")), 4, 0xb2d631bb);
    check_checksum(read_file(GLASS("grill_basecolor-alpha.ktx2")), 4, 0x88f476ab);
    check_checksum(read_file(GLASS("grill_emissive.ktx2")), 4, 0x40aed150);
    check_checksum(read_file(GLASS("hardware_basecolor.ktx2")), 4, 0x1153c0d8);
    check_checksum(read_file(GLASS("hardware_emissive.ktx2")), 4, 0x167b9d21);
    check_checksum(read_file(GLASS("hardware_normal.ktx2")), 4, 0xffc55a33);
    check_checksum(read_file(GLASS("steel_occlusion-rough-metal.ktx2")), 4, 0xe499887b);
}

/* Compression that keeps 30 dB leaves a mean error of about 8 levels at most. */
TEST(khronos_samples_look_like_the_pictures_that_they_were_made_from)
{
    skip_without_collection();
    static const char *const pairs[][2] = {
        {GLASS("bulbs_occlusion-rough-metal.ktx2"), GLASS("bulbs_occlusion-rough-metal.png")},
        {GLASS("steel_occlusion-rough-metal.ktx2"), GLASS("steel_occlusion-rough-metal.png")},
        {GLASS("grill_emissive.ktx2"), GLASS("grill_emissive.png")},
        {GLASS("hardware_basecolor.ktx2"), GLASS("hardware_basecolor.png")},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        HelioImage decoded = read_image(pairs[i][0]), source = read_image(pairs[i][1]);
        const size_t scale = source.width / decoded.width; /* Some were made smaller. */
        CHECK(scale > 0 && source.height == scale * decoded.height);
        double error = 0.0;
        for (size_t y = 0; y < source.height; y++) {
            const float *row = &decoded.pixels[4 * (y / scale) * decoded.width];
            for (size_t x = 0; x < 4 * (size_t)source.width; x++)
                error +=
                    fabsf(source.pixels[4 * y * source.width + x] - row[x / 4 / scale * 4 + x % 4]);
        }
        CHECK_BELOW(error / (3.0 * source.width * source.height), 8.0 / 255.0);
        helio_image_free(&decoded);
        helio_image_free(&source);
    }
}

/* One block of mode 8, whose stored colour is (128, 204, 10, 51). */
static Bytes solid_uastc(uint8_t channels)
{
    uint64_t block[2] = {0x17 | (uint64_t)0x330acc80 << 5};
    const Bytes file = make_ktx2(0, 1, 1, (Bytes){(uint8_t *)block, sizeof block});
    descriptor_of(file)[FIRST_CHANNEL_AT] = channels;
    return file;
}

/* A normal whose Y is 0.6 or -0.6, which are 204 and 51, has a Z of 0.8, which is 229.5. */
TEST(the_descriptor_says_what_uastc_channels_mean)
{
    CHECK_SAMPLES(solid_uastc(3), uint8_t, 128, 204, 10, 51);
    CHECK_SAMPLES(solid_uastc(4), uint8_t, 128, 128, 128, 255);
    CHECK_SAMPLES(solid_uastc(5), uint8_t, 128, 51, 229, 255);
    CHECK_SAMPLES(solid_uastc(6), uint8_t, 128, 204, 229, 255);
    CHECK_SAMPLES(with_metadata(solid_uastc(5), "KTXswizzle", "rrrg"), uint8_t, 128, 128, 128, 51);
}

TEST(the_descriptor_says_what_etc1s_slices_mean)
{
    const TextureImage stored = decode_and_free(read_file(SEEDS "etc1s_alpha.ktx2"));
    for (int has_green = 0; has_green < 2; has_green++) {
        const Bytes file = read_file(SEEDS "etc1s_alpha.ktx2");
        descriptor_of(file)[FIRST_CHANNEL_AT] = 3;
        descriptor_of(file)[SECOND_CHANNEL_AT] = has_green ? 4 : 15;
        const TextureImage image = decode_and_free(file);
        for (size_t i = 0; i < image_byte_count(&image); i += 4) {
            const uint8_t *pixel = &image.pixels[i], red = stored.pixels[i];
            const uint8_t second = stored.pixels[i + 3];
            CHECK(pixel[0] == red && pixel[1] == (has_green ? second : red));
            CHECK(has_green ? pixel[2] >= 128 && pixel[3] == 255
                            : pixel[2] == red && pixel[3] == second);
        }
        free(image.pixels);
    }
    free(stored.pixels);
}

TEST(plain_formats_keep_their_values)
{
    CHECK_SAMPLES(make_ktx2(RGBA8, 2, 2, FOUR_PIXELS), uint8_t, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    CHECK_SAMPLES(make_ktx2(50, 4, 0, FOUR_PIXELS), uint8_t, 3, 2, 1, 4, 7);
    CHECK_SAMPLES(make_ktx2(29, 1, 2, LITERAL("\1\2\3\4\5\6")), uint8_t, 1, 2, 3, 255, 4, 5, 6,
                  255);
    CHECK_SAMPLES(make_ktx2(9, 1, 1, LITERAL("\7")), uint8_t, 7, 7, 7, 255);
    CHECK_SAMPLES(make_ktx2(91, 2, 1, FOUR_PIXELS), uint16_t, 0x201, 0x403, 0x605, 0x807);
    CHECK_SAMPLES(make_ktx2(90, 1, 1, LITERAL("\0\x3c\0\xc0\xff\x7b")), float, 1, -2, 65504, 1);
    const Bytes premultiplied = make_ktx2(RGBA8, 1, 1, LITERAL("\0\x11\x33\x33"));
    descriptor_of(premultiplied)[15] = 1;
    CHECK_SAMPLES(premultiplied, uint8_t, 0, 85, 255, 51);
}

TEST(orientation_and_swizzle_are_honoured)
{
    static const char *const orientations[] = {"rd", "ld", "ru", "lu"};
    for (unsigned i = 0; i < COUNT_OF(orientations); i++) {
        Bytes file =
            with_metadata(make_ktx2(RGBA8, 2, 2, FOUR_PIXELS), "KTXorientation", orientations[i]);
        const TextureImage image = decode_and_free(with_metadata(file, "KTXswizzle", "a0r1"));
        for (size_t pixel = 0; pixel < 4; pixel++) {
            const uint8_t red = (uint8_t)(1 + 4 * (pixel ^ i));
            assert_memory_equal(&image.pixels[4 * pixel], ((uint8_t[]){red + 3, 0, red, 255}), 4);
        }
        free(image.pixels);
    }
    /* This has zlib, "lu" and "bga1", and its last stored pixel is (218, 204, 20, 238). */
    CHECK_SAMPLES(read_file(SEEDS "rgba_zlib.ktx2"), uint8_t, 20, 204, 238, 255);
    check_refused_and_free(with_metadata(solid_uastc(3), "KTXswizzle", "rgbx"), "KTXswizzle must");
    check_refused_and_free(with_metadata(solid_uastc(3), "KTXswizzle", "rg"), "KTXswizzle must");
}

TEST(what_is_not_supported_is_named_with_a_mend)
{
    check_refused_and_free(with_word(solid_uastc(3), 36, 6), "KTX2 cube map, and not one picture");
    check_refused_and_free(with_word(solid_uastc(3), 28, 2), "KTX2 volume");
    check_refused_and_free(with_word(solid_uastc(3), 32, 2), "KTX2 array");
    check_refused_and_free(
        with_metadata(with_word(solid_uastc(3), 32, 2), "KTXanimData", "12 bytes..."),
        "KTX2 video");
    check_refused_and_free(with_word(solid_uastc(3), 44, 5), "scheme 5 is not supported; use Zst");
    check_refused_and_free(with_word(solid_uastc(3), 44, 1), "no other format can have it");
    const size_t model_at = KTX2_DESCRIPTOR_AT + 12;
    check_refused_and_free(with_word(solid_uastc(3), model_at, 167), "HDR is not supported; save");
    check_refused_and_free(with_word(with_word(solid_uastc(3), 12, 157), model_at, 162), "in ASTC");
    check_refused(LITERAL("\xabKTX 11\xbb\r\n\x1a\n"), "a KTX 1 file; save it as KTX2");
    CHECK_SAMPLES(with_word(solid_uastc(3), 32, 1), uint8_t, 128); /* An array of one. */
}

TEST(damaged_files_are_refused)
{
    static const char *const paths[] = {SEEDS "etc1s_alpha.ktx2", SEEDS "uastc.ktx2",
                                        SEEDS "rgba_zlib.ktx2"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Bytes file = read_file(paths[i]);
        if (i == 0)
            check_every_truncation_is_refused(file);
        check_refused_and_free(with_word(file, 88, read_le32(file.data + 88) - 2), "is damaged");
    }
    check_refused_and_free(with_word(read_file(paths[1]), 24, 64), "does not have the size");
}

/* Frees `file`. Its two sides are stored at `size_at`. */
static void check_claim_refused(Bytes file, size_t size_at, uint32_t side, const char *message)
{
    memcpy(file.data + size_at, (uint32_t[]){side, side}, 8);
    const char *path = scratch_write("huge", file.data, file.size);
    bytes_free(&file);
    check_quickly_refused(try_image, path, message);
}

TEST(a_small_file_that_claims_a_huge_size_is_refused_quickly)
{
    const uint32_t side = 16384;
    const char *promise = "pixels that its header promises";
    check_claim_refused(read_file(SEEDS "etc1s_runs.ktx2"), 20, side, "ETC1S data is damaged");
    check_claim_refused(read_file(SEEDS "etc1s_runs.ktx2"), 20, side + 1, "past the limit");
    check_claim_refused(with_word(read_file(SEEDS "uastc.ktx2"), 96, side * side), 20, side,
                        promise);
    check_claim_refused(with_word(solid_uastc(3), 96, side * side), 20, side, promise);
    check_claim_refused(make_dds(71, 1, 1, FOUR_PIXELS), 12, side, promise);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_from_the_reference_encoder_match_its_transcoder),
        cmocka_unit_test(khronos_samples_match_the_reference_transcoder),
        cmocka_unit_test(khronos_samples_look_like_the_pictures_that_they_were_made_from),
        cmocka_unit_test(the_descriptor_says_what_uastc_channels_mean),
        cmocka_unit_test(the_descriptor_says_what_etc1s_slices_mean),
        cmocka_unit_test(plain_formats_keep_their_values),
        cmocka_unit_test(orientation_and_swizzle_are_honoured),
        cmocka_unit_test(what_is_not_supported_is_named_with_a_mend),
        cmocka_unit_test(damaged_files_are_refused),
        cmocka_unit_test(a_small_file_that_claims_a_huge_size_is_refused_quickly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
