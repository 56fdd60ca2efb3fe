/* Reading PNG, through libpng's low-level interface: the simplified one would convert gamma. */
#include "base/error.h"
#include "image/codec.h"

#include <png.h>
#include <string.h>

/* Deflate spends at least two bits on 258 bytes. */
#define BEST_DEFLATE_RATIO 1032

static void fail(png_structp png, png_const_charp message)
{
    error_write(png_get_error_ptr(png), HELIO_BAD_INPUT, "bad PNG: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static void take_bytes(png_structp png, png_bytep destination, size_t size)
{
    Bytes *rest = png_get_io_ptr(png);
    if (size > rest->size)
        png_error(png, "truncated");
    memcpy(destination, rest->data, size);
    rest->data += size;
    rest->size -= size;
}

static bool read_pixels(png_structp png, png_infop info, Bytes *rest, Raster *out,
                        HelioError *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, rest, take_bytes);
    /* Our limits give a better message. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1); /* Skips all metadata. */
    png_read_info(png, info);

    const uint32_t width = png_get_image_width(png, info);
    const uint32_t height = png_get_image_height(png, info);
    const uint64_t least_bytes = png_get_rowbytes(png, info) * height / BEST_DEFLATE_RATIO;
    const SampleType type = png_get_bit_depth(png, info) == 16 ? SAMPLE_UINT16 : SAMPLE_UINT8;
    if (!raster_check_header(width, height, type, least_bytes, rest->size, out, error) ||
        !raster_create(width, height, type, out, error))
        return false;

    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const size_t row_size = png_get_rowbytes(png, info);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < height; y++)
            png_read_row(png, (uint8_t *)out->samples + y * row_size, NULL);
    png_read_end(png, NULL);
    return true;
}

bool png_decode(Bytes encoded, Raster *out, HelioError *error)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    const bool ok =
        info ? read_pixels(png, info, &encoded, out, error) : error_out_of_memory(error);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}
