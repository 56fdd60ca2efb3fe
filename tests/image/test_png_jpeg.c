/* Files are made, and ours are checked, by calling libpng and libjpeg directly. */
#include "image/image_checks.h"

#include <stdio.h>

#include <jpeglib.h>
#include <png.h>
#include <zlib.h>

static const HelioFinishOptions linear = {HELIO_TONEMAP_NONE, .gamma = 1.0f};

typedef struct PngCase {
    int color_type, depth;
    uint8_t row[16];     /* Two pixels. */
    bool has_clear_code; /* Whether a tRNS chunk makes the first pixel clear. */
    uint8_t expected[8];
} PngCase;

enum {
    PNG_ROWS = 9, /* Enough for every interlace pass that two columns have. */
};

static Bytes encode_png(const PngCase *png_case, int interlace)
{
    static const png_color palette[] = {{10, 20, 30}, {200, 100, 50}};
    static const uint8_t palette_alphas[] = {0};
    const uint8_t *row = png_case->row;
    const png_color_16 clear = {.gray = row[0], .red = row[0], .green = row[1], .blue = row[2]};

    const char *path = scratch_path("made.png");
    FILE *file = fopen(path, "wb");
    CHECK(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 2, PNG_ROWS, png_case->depth, png_case->color_type, interlace, 0, 0);
    png_set_gAMA(png, info, 0.3); /* To be ignored. */
    if (png_case->color_type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, 2);
    if (png_case->has_clear_code)
        png_set_tRNS(png, info, palette_alphas, 1, &clear);
    png_write_info(png, info);
    for (int rows = png_set_interlace_handling(png) * PNG_ROWS; rows > 0; rows--)
        png_write_row(png, row);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
    return read_file(path);
}

static const PngCase png_cases[] = {
    {PNG_COLOR_TYPE_GRAY, 1, {0x40}, false, {0, 0, 0, 255, 255, 255, 255, 255}},
    {PNG_COLOR_TYPE_GRAY, 2, {0x60}, false, {85, 85, 85, 255, 170, 170, 170, 255}},
    {PNG_COLOR_TYPE_GRAY, 4, {0x1e}, false, {17, 17, 17, 255, 238, 238, 238, 255}},
    {PNG_COLOR_TYPE_GRAY, 8, {7, 99}, true, {7, 7, 7, 0, 99, 99, 99, 255}},
    {PNG_COLOR_TYPE_GRAY, 16, {1, 1, 0, 0}, false, {1, 1, 1, 255, 0, 0, 0, 255}},
    {PNG_COLOR_TYPE_GRAY_ALPHA, 8, {1, 2, 3, 4}, false, {1, 1, 1, 2, 3, 3, 3, 4}},
    {PNG_COLOR_TYPE_PALETTE, 1, {0x80}, false, {200, 100, 50, 255, 10, 20, 30, 255}},
    {PNG_COLOR_TYPE_PALETTE, 8, {0, 1}, true, {10, 20, 30, 0, 200, 100, 50, 255}},
    {PNG_COLOR_TYPE_RGB, 8, {1, 2, 3, 4, 5, 6}, false, {1, 2, 3, 255, 4, 5, 6, 255}},
    {PNG_COLOR_TYPE_RGB, 8, {1, 2, 3, 4, 5, 6}, true, {1, 2, 3, 0, 4, 5, 6, 255}},
    {PNG_COLOR_TYPE_RGBA, 8, {1, 2, 3, 4, 5, 6, 7, 8}, false, {1, 2, 3, 4, 5, 6, 7, 8}},
    {PNG_COLOR_TYPE_RGBA, 16, {1, 1, 2, 2, 3, 3, 4, 4, 255, 255}, false, {1, 2, 3, 4, 255}},
};

TEST(every_kind_of_png_decodes_to_its_stored_values)
{
    for (size_t i = 0; i < 2 * COUNT_OF(png_cases); i++) {
        const PngCase *png_case = &png_cases[i / 2];
        Bytes encoded = encode_png(png_case, i % 2 ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE);
        TextureImage image;
        HelioError error;
        CHECK_OK(image_decode_texture(encoded, &image, &error), error);
        CHECK(image.width == 2 && image.height == PNG_ROWS);
        for (size_t y = 0; y < PNG_ROWS; y++)
            assert_memory_equal(image.pixels + 8 * y, png_case->expected, 8);
        free(image.pixels);
        bytes_free(&encoded);
    }
}

TEST(sixteen_bits_keep_their_precision_and_alpha_is_premultiplied)
{
    const PngCase deep = {PNG_COLOR_TYPE_GRAY_ALPHA, 16,
                          .row = {0x12, 0x34, 0xff, 0xff, 0xff, 0xff, 0x80, 0x01}};
    Bytes encoded = encode_png(&deep, PNG_INTERLACE_NONE);
    HelioImage image = read_encoded(encoded);
    CHECK_NEAR(image.pixels[0], 0x1234 / 65535.0, 1e-7);
    CHECK_NEAR(image.pixels[3], 1.0, 0.0);
    CHECK_NEAR(image.pixels[4], 0x8001 / 65535.0, 1e-7);
    CHECK_NEAR(image.pixels[7], 0x8001 / 65535.0, 1e-7);
    helio_image_free(&image);

    TextureImage texture; /* A texture's alpha stays straight. */
    const uint16_t stored[] = {0x1234, 0x1234, 0x1234, 0xffff, 0xffff, 0xffff, 0xffff, 0x8001};
    CHECK(image_decode_texture(encoded, &texture, NULL) && texture.type == SAMPLE_UINT16);
    assert_memory_equal(texture.pixels, stored, sizeof stored);
    free(texture.pixels);
    bytes_free(&encoded);
}

/* Sets the width and height in the IHDR chunk, and mends its checksum. */
static void set_png_side(Bytes encoded, uint32_t side)
{
    png_save_uint_32(encoded.data + 16, side);
    png_save_uint_32(encoded.data + 20, side);
    png_save_uint_32(encoded.data + 29, crc32(0, encoded.data + 12, 17));
}

/* IEND takes 12 bytes, and the two checksums before it 4 each. */
TEST(a_png_needs_nothing_after_its_pixels)
{
    for (size_t i = 0; i < 2 * COUNT_OF(png_cases); i += 3) {
        Bytes encoded =
            encode_png(&png_cases[i / 2], i % 2 ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE);
        check_only_the_end_may_be_lost(encoded, 20);
        bytes_free(&encoded);
    }
}

TEST(damaged_pngs_are_refused)
{
    Bytes encoded = encode_png(&png_cases[0], PNG_INTERLACE_NONE);
    encoded.data[encoded.size - 13] ^= 1; /* In the CRC of the pixels. */
    check_refused(encoded, "CRC");
    set_png_side(encoded, 16000);
    check_refused(encoded, "16000x16000 pixels that its header promises");
    set_png_side(encoded, 2000000000);
    check_refused(encoded, "past the limit");
    bytes_free(&encoded);
}

static void check_written_png(const HelioImage *image, const HelioFinishOptions *finish,
                              uint32_t format, const uint8_t *expected)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    CHECK(png_image_begin_read_from_file(&png, write_image(image, "out.png", finish)));
    CHECK(png.format == format && png.width == image->width && png.height == image->height);
    uint8_t samples[16];
    CHECK(png_image_finish_read(&png, NULL, samples, 0, NULL));
    assert_memory_equal(samples, expected, (size_t)PNG_IMAGE_SIZE(png));
}

TEST(an_opaque_png_is_rgb)
{
    const HelioImage image = {1, 2, .pixels = (float[]){0.2f, 0.4f, 0.6f, 1, 1, 0, 7, 1}};
    check_written_png(&image, &linear, PNG_FORMAT_RGB, (uint8_t[]){51, 102, 153, 255, 0, 255});
}

TEST(png_alpha_is_straight_and_is_divided_out_before_the_tone_curve)
{
    const HelioImage image = {2, 1, .pixels = (float[]){0.5f, 0.5f, 0.5f, 0.5f, 0, 0, 0, 0}};
    check_written_png(&image, &linear, PNG_FORMAT_RGBA, (uint8_t[8]){255, 255, 255, 128});
    const HelioFinishOptions reinhard = {HELIO_TONEMAP_REINHARD, .exposure = 2, .gamma = 1};
    check_written_png(&image, &reinhard, PNG_FORMAT_RGBA, (uint8_t[8]){204, 204, 204, 128});
}

TEST(a_written_jpeg_is_close_to_its_image)
{
    HelioImage image = gradient_image(40, 24);
    check_pixels(read_image(write_image(&image, "out.JPEG", &linear)), 40, 24, image.pixels, 0.016);
    helio_image_free(&image);
}

static Bytes encode_flat_grey_jpeg(bool progressive)
{
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&codec);
    Bytes encoded = {0};
    jpeg_mem_dest(&codec, &encoded.data, &encoded.size);
    codec.image_width = 5;
    codec.image_height = 1;
    codec.input_components = 1;
    codec.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&codec);
    if (progressive)
        jpeg_simple_progression(&codec);
    jpeg_start_compress(&codec, TRUE);
    JSAMPROW row = (uint8_t[]){77, 77, 77, 77, 77};
    jpeg_write_scanlines(&codec, &row, 1);
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    return encoded;
}

TEST(grey_and_progressive_jpegs_decode_unless_truncated)
{
    for (int progressive = 0; progressive < 2; progressive++) {
        Bytes encoded = encode_flat_grey_jpeg(progressive);
        TextureImage image;
        CHECK(image_decode_texture(encoded, &image, NULL) && image.width == 5 && image.height == 1);
        assert_memory_equal(image.pixels + 16, ((uint8_t[]){77, 77, 77, 255}), 4);
        free(image.pixels);
        check_only_the_end_may_be_lost(encoded, 2);
        bytes_free(&encoded);
    }
}

TEST(a_jpeg_that_promises_more_than_it_holds_is_refused)
{
    Bytes encoded = encode_flat_grey_jpeg(false);
    uint8_t *frame = memmem(encoded.data, encoded.size, "\xff\xc0", 2);
    CHECK(frame);
    frame[5] = 1; /* The high byte of the height. The scan now ends too soon. */
    check_refused(encoded, "premature end");
    frame[5] = frame[7] = 0x30;
    check_refused(encoded, "that its header promises");
    bytes_free(&encoded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_png_decodes_to_its_stored_values),
        cmocka_unit_test(sixteen_bits_keep_their_precision_and_alpha_is_premultiplied),
        cmocka_unit_test(a_png_needs_nothing_after_its_pixels),
        cmocka_unit_test(damaged_pngs_are_refused),
        cmocka_unit_test(an_opaque_png_is_rgb),
        cmocka_unit_test(png_alpha_is_straight_and_is_divided_out_before_the_tone_curve),
        cmocka_unit_test(a_written_jpeg_is_close_to_its_image),
        cmocka_unit_test(grey_and_progressive_jpegs_decode_unless_truncated),
        cmocka_unit_test(a_jpeg_that_promises_more_than_it_holds_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
