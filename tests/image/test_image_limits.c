/* Image files that are past the limits, or promise more than they hold. */
#include "image/image_checks.h"
#include "import/refusals.h"

#include <png.h>
#include <zlib.h>

#define PROMISES "pixels that its header promises"
#define PAST_LIMIT "past the limit of 32768 pixels a side and 268435456 in all"

static uint8_t *after(Bytes file, const char *mark, size_t length)
{
    uint8_t *found = memmem(file.data, file.size, mark, length);
    CHECK(found);
    return found + length;
}

#define AFTER(file, mark) after(file, mark, sizeof(mark) - 1)

/* Frees `file`. */
static void check_image_refused(Bytes file, const char *message)
{
    const char *path = scratch_write("image", file.data, file.size);
    bytes_free(&file);
    check_quickly_refused(try_image, path, message);
}

static void check_sides_refused(uint16_t side, const char *message)
{
    static const char *const headers[] = {"P6 %d %d 255\n", "PF\n%d %d\n-1\n",
                                          "#?\n\n-Y %d +X %d\n"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        char text[64];
        snprintf(text, sizeof text, headers[i], side, side);
        check_quickly_refused(try_image, scratch_write_text("image", text), message);
    }
    Bytes file = read_seed("image/alpha.png");
    png_save_uint_32(AFTER(file, "IHDR"), side);
    png_save_uint_32(AFTER(file, "IHDR") + 4, side);
    png_save_uint_32(AFTER(file, "IHDR") + 13, crc32(0, AFTER(file, "IHDR") - 4, 17));
    check_image_refused(file, message);

    file = read_seed("image/plain.jpg");
    png_save_uint_16(AFTER(file, "\xff\xc0") + 3, side);
    png_save_uint_16(AFTER(file, "\xff\xc0") + 5, side);
    check_image_refused(file, message);

    file = read_seed("image/color.bmp");
    memcpy(file.data + 18, (uint32_t[]){side, side}, 8);
    check_image_refused(file, message);

    file = read_seed("image/runs.tga");
    memcpy(file.data + 12, (uint16_t[]){side, side}, 4);
    check_image_refused(file, message);

    file = read_seed("image/interlaced.gif");
    memcpy(AFTER(file, ",\0\0\0\0"), (uint16_t[]){side, side}, 4);
    check_image_refused(file, message);

    file = read_seed("image/interlaced.gif");
    memcpy(AFTER(file, "GIF89a"), (uint16_t[]){side, side}, 4);
    check_image_refused(file, message);

    file = read_seed("image/runs.bmp");
    memcpy(file.data + 18, (uint32_t[]){side, side}, 8);
    check_image_refused(file, message);

    file = read_seed("image/runs.psd");
    png_save_uint_32(file.data + 14, side);
    png_save_uint_32(file.data + 18, side);
    check_image_refused(file, message);

    file = read_seed("image/lzw.tif");
    memcpy(AFTER(file, "\0\1\3\0\1\0\0\0"), &side, 2);   /* ImageWidth. */
    memcpy(AFTER(file, "\1\1\3\0\1\0\0\0"), &side, 2);   /* ImageLength. */
    memcpy(AFTER(file, "\x16\1\3\0\1\0\0\0"), &side, 2); /* RowsPerStrip. */
    check_image_refused(file, message);

    file = read_seed("image/plain.exr");
    memcpy(AFTER(file, "dataWindow\0box2i\0") + 12, (int32_t[]){side - 1, side - 1}, 8);
    check_image_refused(file, message);
}

TEST(headers_may_not_promise_more_than_their_files_hold)
{
    check_sides_refused(16384, PROMISES);
    Bytes file = read_seed("image/lossless.webp");
    memcpy(AFTER(file, "VP8L") + 5, (uint32_t[]){(1U << 28) - 1}, 4); /* 14 bits a side. */
    file.size -= 2;
    check_image_refused(file, PROMISES);
}

TEST(images_and_their_files_are_limited_in_size)
{
    check_sides_refused(16385, PAST_LIMIT);
    check_quickly_refused(try_image, scratch_write_text("image", "P6 32769 1 255\n"), PAST_LIMIT);
    check_quickly_refused(try_image, write_sparse("image", "P6", (8ULL << 30) + 1), "over 8 GiB");
}

TEST(a_video_is_refused_from_its_first_bytes)
{
    check_quickly_refused(try_image, write_sparse("image", "RIFFsizeAVI ", 2ULL << 30),
                          "not a PNG");
    check_quickly_refused(try_image, write_sparse("image", "", 2ULL << 30), "not a PNG");
}

TEST(a_jpeg_may_not_repeat_its_scans_without_end)
{
    Bytes file = read_seed("image/progressive.jpg");
    const uint8_t *scan = AFTER(file, "\xff\xda") - 2;
    const uint8_t *next_table = memmem(scan, file.size - (size_t)(scan - file.data), "\xff\xc4", 2);
    CHECK(next_table);
    Blob repeated = {0};
    blob_add(&repeated, file.data, (size_t)(scan - file.data));
    for (int i = 0; i < 101; i++)
        blob_add(&repeated, scan, (size_t)(next_table - scan));
    blob_add_text(&repeated, "\xff\xd9");
    bytes_free(&file);
    check_quickly_refused(try_image, write_blob("image", repeated), "over 100 scans");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_may_not_promise_more_than_their_files_hold),
        cmocka_unit_test(images_and_their_files_are_limited_in_size),
        cmocka_unit_test(a_video_is_refused_from_its_first_bytes),
        cmocka_unit_test(a_jpeg_may_not_repeat_its_scans_without_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
