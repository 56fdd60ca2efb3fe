/* Files are made, and ours are checked, through OpenEXR's half-float C interface. */
#include "image/image_checks.h"

#include <OpenEXR/ImfCRgbaFile.h>
#include <float.h>

enum {
    SIDE = 40,
    ORIGIN = -4, /* Chroma needs an even one. */
};

static const char *write_halves(const HelioImage *image, int compression, int channels)
{
    /* OpenEXR takes the address of pixel (0, 0), wherever the window starts. */
    static ImfRgba halves[SIDE][SIDE];
    ImfFloatToHalfArray(SIDE * SIDE * 4, image->pixels, (ImfHalf *)halves);
    ImfHeader *header = ImfNewHeader();
    ImfHeaderSetDataWindow(header, ORIGIN, ORIGIN, ORIGIN + SIDE - 1, ORIGIN + SIDE - 1);
    ImfHeaderSetCompression(header, compression);
    const char *path = scratch_path("made.exr");
    ImfOutputFile *file = ImfOpenOutputFile(path, header, channels);
    CHECK(file && ImfOutputSetFrameBuffer(file, &halves[-ORIGIN][-ORIGIN], 1, SIDE) &&
          ImfOutputWritePixels(file, SIDE) && ImfCloseOutputFile(file));
    ImfDeleteHeader(header);
    return path;
}

TEST(compressed_files_with_an_offset_window_are_read)
{
    HelioImage image = gradient_image(SIDE, SIDE);
    check_pixels(read_image(write_halves(&image, IMF_PIZ_COMPRESSION, IMF_WRITE_RGB)), SIDE, SIDE,
                 image.pixels, 3e-4);
    check_pixels(read_image(write_halves(&image, IMF_DWAA_COMPRESSION, IMF_WRITE_RGBA)), SIDE, SIDE,
                 image.pixels, 0.02);
    helio_image_free(&image);
}

TEST(luminance_alone_is_grey)
{
    HelioImage image = gradient_image(SIDE, SIDE);
    for (size_t i = 0; i < (size_t)SIDE * SIDE * 4; i += 4)
        image.pixels[i + 1] = image.pixels[i + 2] = image.pixels[i];
    check_pixels(read_image(write_halves(&image, IMF_ZIP_COMPRESSION, IMF_WRITE_Y)), SIDE, SIDE,
                 image.pixels, 1e-3);
    helio_image_free(&image);
}

TEST(luminance_and_chroma_give_back_the_colors)
{
    HelioImage image = gradient_image(SIDE, SIDE);
    check_pixels(read_image(write_halves(&image, IMF_PIZ_COMPRESSION, IMF_WRITE_YC)), SIDE, SIDE,
                 image.pixels, 0.03);
    helio_image_free(&image);
}

TEST(alpha_stays_premultiplied_and_the_top_row_comes_first)
{
    const float pixels[] = {0.5f, 0.5f, 0.5f, 0.5f, 1, 2, 3, 1};
    const HelioImage image = {1, 2, .pixels = (float *)pixels};
    const HelioFinishOptions bright = {.exposure = 3};
    ImfInputFile *file = ImfOpenInputFile(write_image(&image, "out.exr", &bright));
    ImfRgba halves[2];
    CHECK(file && ImfInputSetFrameBuffer(file, halves, 1, 1) && ImfInputReadPixels(file, 0, 1));
    ImfCloseInputFile(file);
    float values[8];
    ImfHalfToFloatArray(8, (const ImfHalf *)halves, values);
    assert_memory_equal(values, pixels, sizeof values);
}

TEST(floats_keep_every_bit_and_none_is_infinite)
{
    const HelioImage image = {
        2, 1, .pixels = (float[]){3e5f, 1e-20f, 0.1f, 1, INFINITY, NAN, -INFINITY, 1}};
    const float expected[] = {3e5f, 1e-20f, 0.1f, 1, FLT_MAX, 0, -FLT_MAX, 1};
    check_pixels(read_image(write_image(&image, "out.exr", NULL)), 2, 1, expected, 0.0);
    check_pixels(read_image(write_image(&image, "out.pfm", NULL)), 2, 1, expected, 0.0);
}

TEST(damaged_files_are_refused)
{
    HelioImage image = gradient_image(3, 20);
    Bytes encoded = read_file(write_image(&image, "out.exr", NULL));
    check_every_truncation_is_refused(encoded);

    static const char attribute[] = "dataWindow\0box2i";
    uint8_t *found = memmem(encoded.data, encoded.size, attribute, sizeof attribute);
    CHECK(found);
    uint8_t *far_corner = found + sizeof attribute + 3 * sizeof(int32_t);
    far_corner[1] = far_corner[5] = 0x30;
    check_refused(encoded, "truncated");
    far_corner[3] = 0x30;
    check_refused(encoded, "past the limit");
    found[sizeof attribute + 3] = 0x7f; /* The high byte of the attribute's size. */
    check_refused(encoded, "truncated");
    bytes_free(&encoded);
    helio_image_free(&image);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compressed_files_with_an_offset_window_are_read),
        cmocka_unit_test(luminance_alone_is_grey),
        cmocka_unit_test(luminance_and_chroma_give_back_the_colors),
        cmocka_unit_test(alpha_stays_premultiplied_and_the_top_row_comes_first),
        cmocka_unit_test(floats_keep_every_bit_and_none_is_infinite),
        cmocka_unit_test(damaged_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
