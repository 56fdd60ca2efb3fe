/* Reading PNG, through libpng's low-level interface: the simplified one would convert gamma. */
#include "base/error.h"
#include "image/codec.h"

#include <png.h>
#include <string.h>
#include <sys/param.h>

/* Deflate spends at least two bits on 258 bytes. */
#define BEST_DEFLATE_RATIO 1032

#define CHECKSUM_SIZE 4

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

typedef struct PngStream {
    Bytes rest;
    size_t filler; /* The zeroes that may yet be read in place of lost checksums. */
    bool ran_out;
} PngStream;

/* libpng reads a chunk of pixels well ahead of decoding it. So one that the file cuts short is
 * given the length that it has, and its CRC is not checked. libpng also needs a byte after the last
 * code, which is made up if just zlib's checksum is lost. */
static void shorten_cut_chunk(png_structp png, PngStream *stream, png_bytep header)
{
    const size_t length = png_get_uint_32(header);
    const size_t left = stream->rest.size;
    if (memcmp(header + 4, "IDAT", 4) != 0 || length + CHECKSUM_SIZE <= left)
        return;
    const size_t kept = MIN(length, left + (length == left + CHECKSUM_SIZE));
    png_save_uint_32(header, (png_uint_32)kept);
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_NO_CHANGE);
    stream->filler = kept + CHECKSUM_SIZE - left;
}

static void take_bytes(png_structp png, png_bytep destination, size_t size)
{
    PngStream *stream = png_get_io_ptr(png);
    const size_t count = MIN(size, stream->rest.size);
    stream->ran_out = size - count > stream->filler;
    if (stream->ran_out)
        png_error(png, "truncated");
    memcpy(destination, stream->rest.data, count);
    memset(destination + count, 0, size - count);
    stream->filler -= size - count;
    stream->rest.data += count;
    stream->rest.size -= count;
    if (png_get_io_state(png) & PNG_IO_CHUNK_HDR)
        shorten_cut_chunk(png, stream, destination);
}

/* libpng counts the last row before it looks for the end of the compressed data. */
static bool has_every_row(png_structp png, png_infop info)
{
    if (png_get_interlace_type(png, info) == PNG_INTERLACE_NONE)
        return png_get_current_row_number(png) == png_get_image_height(png, info);
    return png_get_current_pass_number(png) == PNG_INTERLACE_ADAM7_PASSES;
}

/* Nothing after the pixels is read, so a file needs no IEND chunk. */
static bool read_pixels(png_structp png, png_infop info, PngStream *stream, Raster *out,
                        HelioError *error)
{
    const Bytes *rest = &stream->rest;
    if (setjmp(png_jmpbuf(png)))
        return out->samples && stream->ran_out && has_every_row(png, info);
    png_set_read_fn(png, stream, take_bytes);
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
    return true;
}

bool png_decode(Bytes encoded, Raster *out, HelioError *error)
{
    /* A file that runs out after its last row fails in libpng, but is no error. */
    HelioError failure = {0};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &failure, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    PngStream stream = {.rest = encoded};
    const bool ok =
        info ? read_pixels(png, info, &stream, out, &failure) : error_out_of_memory(&failure);
    if (!ok && error && failure.status != HELIO_OK)
        *error = failure;
    out->traits.differs_from_v1 =
        !memmem(stream.rest.data, stream.rest.size, "IEND\xae\x42\x60\x82", 8);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}
