/* Files that ImageMagick, Pillow, tifffile, OpenImageIO and Radiance made of one picture, which is
 * 16 pixels square with a colour in each quarter. */
#include "image/image_checks.h"

enum {
    SIDE = 16,
};

static const float quarters[4][4] = {
    {0.8f, 0.2f, 0.2f, 1}, {0.2f, 0.6f, 0.2f, 1}, {0, 0.2f, 0.8f, 1}, {1, 0.8f, 0.4f, 1}};

static const float *color_at(size_t x, size_t y)
{
    return quarters[2 * (2 * y / SIDE) + 2 * x / SIDE];
}

/* Frees `image`. */
static void check_quarters(HelioImage image, double tolerance)
{
    float expected[SIDE * SIDE][4];
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        memcpy(expected[i], color_at(i % SIDE, i / SIDE), sizeof expected[i]);
    check_pixels(image, SIDE, SIDE, (const float *)expected, tolerance);
}

TEST(each_file_gives_the_picture)
{
    static const struct {
        const char *name;
        double tolerance;
    } files[] = {
        {"image/interlaced.gif", 1e-6}, {"image/runs.bmp", 1e-6},    {"image/runs.psd", 1e-6},
        {"image/deep.psd", 1e-6},       {"image/inks.psd", 0.004},   {"image/lzw.tif", 1e-6},
        {"image/big.tif", 1e-6},        {"image/palette.tif", 1e-6}, {"image/ycbcr.tif", 0.008},
        {"image/jpeg.tif", 0.008},      {"image/adobe.jpg", 0.008},  {"image/ycck.jpg", 0.008},
        {"image/layers.exr", 3e-4},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Bytes file = read_seed(files[i].name);
        check_quarters(read_encoded(file), files[i].tolerance);
        const TextureImage header = image_measure(file);
        const TextureImage texture = decode_texture(file);
        CHECK(header.width == SIDE && header.height == SIDE && texture.traits.differs_from_v1);
        free(texture.pixels);
        bytes_free(&file);
    }
}

TEST(radiance_files_in_xyz_or_other_primaries_give_the_picture)
{
    static const char *const names[] = {"hdr/xyz.hdr", "hdr/rec2020.hdr"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Bytes file = read_seed(names[i]);
        check_quarters(read_as_radiance(file), 0.025);
        bytes_free(&file);
    }
}

/* Its first quarter is transparent, and it lies at (4, 8) in a larger picture. */
TEST(a_gif_frame_keeps_its_place_and_its_transparency)
{
    float expected[24][20][4] = {0};
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = y < SIDE / 2 ? SIDE / 2 : 0; x < SIDE; x++)
            memcpy(expected[8 + y][4 + x], color_at(x, y), sizeof quarters[0]);
    }
    check_pixels(read_image("tests/fuzz/seeds/image/offset.gif"), 20, 24, (const float *)expected,
                 1e-6);
}

/* Pillow stored no black ink, which without Adobe's marker reads as all of it. */
TEST(inks_are_inverted_only_under_the_marker_of_adobe)
{
    Bytes file = read_seed("image/adobe.jpg");
    uint8_t *marker = memmem(file.data, file.size, "Adobe", 5);
    CHECK(marker);
    *marker = 'a';
    const TextureImage image = decode_texture(file);
    assert_memory_equal(image.pixels, ((uint8_t[]){0, 0, 0, 255}), 4);
    free(image.pixels);
    bytes_free(&file);
}

#define PSD(resources, layers, pixels)                                                             \
    LITERAL("8BPS\0\1\0\0\0\0\0\0\0\2\0\0\0\1\0\0\0\1\0\x08\0\1\0\0\0\0" resources layers          \
            "\0\0" pixels)
#define NOTHING "\0\0\0\0"
#define NEGATIVE_LAYER_COUNT "\0\0\0\6\0\0\0\2\xff\xff"

TEST(a_psd_has_alpha_only_if_it_says_so)
{
    check_pixels(read_encoded(PSD(NOTHING, NOTHING, "\xcc\x66")), 1, 1,
                 (float[]){0.8f, 0.8f, 0.8f, 1}, 1e-6);
    /* Photoshop blends a grey of a half with white, and ImageMagick stores it as it is. */
    const float premultiplied[] = {0.2f, 0.2f, 0.2f, 0.4f};
    check_pixels(read_encoded(PSD(NOTHING, NEGATIVE_LAYER_COUNT, "\xcc\x66")), 1, 1, premultiplied,
                 0.002);
    check_pixels(read_encoded(PSD(NOTHING, NEGATIVE_LAYER_COUNT, "\x80\x66")), 1, 1, premultiplied,
                 0.002);
    check_refused(PSD("\0\0\0\x11"
                      "8BIM\4\x21\0\0\0\0\0\5\0\0\0\1\0",
                      NOTHING, "\xff\xff"),
                  "Maximize Compatibility");
}

TEST(a_file_needs_all_its_pixels_but_no_end_marker)
{
    static const struct {
        const char *name;
        size_t spare;
    } files[] = {
        {"image/interlaced.gif", 2}, {"image/plain.jpg", 2}, {"image/progressive.jpg", 2},
        {"image/ycck.jpg", 2},       {"image/runs.psd", 0},  {"image/jpeg.tif", 0},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Bytes file = read_seed(files[i].name);
        check_only_the_end_may_be_lost(file, files[i].spare);
        bytes_free(&file);
    }
}

TEST(junk_may_take_the_place_of_an_end_marker_but_zeroes_not_of_pixels)
{
    static const struct {
        const char *name;
        size_t marker_size;
    } files[] = {{"image/plain.jpg", 2},
                 {"image/progressive.jpg", 2},
                 {"image/alpha.png", 12},
                 {"image/interlaced.gif", 1}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        Bytes file = read_seed(files[i].name);
        const TextureImage whole = decode_texture(file);
        uint8_t changed[8192] = {0};
        CHECK(file.size < sizeof changed / 2);
        const size_t end = file.size - files[i].marker_size;
        memcpy(changed, file.data, end - 8);
        if (files[i].marker_size > 1) /* A GIF has no way to tell. */
            check_refused((Bytes){changed, sizeof changed}, "bad ");
        memcpy(changed, file.data, end);
        check_same_texture(&whole, (Bytes){changed, sizeof changed});
        static const char junk[] = "</html>\xff\xc4\1";
        memcpy(changed + end, junk, sizeof junk);
        check_same_texture(&whole, (Bytes){changed, sizeof changed});
        free(whole.pixels);
        bytes_free(&file);
    }
}

/* A checkpoint of release 0.1.0 resumes only if that release read the same pixels. */
TEST(a_file_that_was_refused_is_told_from_one_that_was_read)
{
    static const char *const names[] = {"image/plain.jpg", "image/progressive.jpg",
                                        "image/alpha.png"};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        Bytes file = read_seed(names[i / 2]);
        const TextureImage image = decode_texture((Bytes){file.data, file.size - i % 2});
        assert_int_equal(image.traits.differs_from_v1, i % 2);
        free(image.pixels);
        bytes_free(&file);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_file_gives_the_picture),
        cmocka_unit_test(radiance_files_in_xyz_or_other_primaries_give_the_picture),
        cmocka_unit_test(a_gif_frame_keeps_its_place_and_its_transparency),
        cmocka_unit_test(inks_are_inverted_only_under_the_marker_of_adobe),
        cmocka_unit_test(a_psd_has_alpha_only_if_it_says_so),
        cmocka_unit_test(a_file_needs_all_its_pixels_but_no_end_marker),
        cmocka_unit_test(junk_may_take_the_place_of_an_end_marker_but_zeroes_not_of_pixels),
        cmocka_unit_test(a_file_that_was_refused_is_told_from_one_that_was_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
