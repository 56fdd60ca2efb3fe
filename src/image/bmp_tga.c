/* BMP and TGA, through stb_image with its other decoders left out. It invents the pixels that a
 * file lacks, so each file's length is checked against its header first. */
#include "base/error.h"
#include "image/codec.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_ONLY_TGA
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#include <stb/stb_image.h>

/* Where the fields of each header are, in bytes from the start of the file. */
enum {
    BMP_PIXELS_AT = 10,
    BMP_INFO = 14, /* The info header, which begins with its own size. */
    BMP_WIDTH = 18,
    BMP_HEIGHT = 22,
    BMP_BITS = 28,
    BMP_COMPRESSION = 30,
    BMP_MASKS = 54,
    BMP_ALPHA_MASK = 66,
    BMP_MASKS_END = 70,
    BMP_V4_END = 122,
};
enum {
    TGA_ID_LENGTH = 0,
    TGA_HAS_PALETTE = 1,
    TGA_TYPE = 2,
    TGA_PALETTE_START = 3,
    TGA_PALETTE_LENGTH = 5,
    TGA_PALETTE_BITS = 7,
    TGA_WIDTH = 12,
    TGA_HEIGHT = 14,
    TGA_BITS = 16,
    TGA_FLAGS = 17,
    TGA_HEADER_END = 18,
};

#define BMP_PALETTE_BYTES 1024U
#define TGA_RUN_LENGTH_CODED 0x08U /* In the type. */
#define TGA_RIGHT_TO_LEFT 0x10U    /* In the flags. */

static void put_32(uint8_t *bytes, size_t value)
{
    for (int i = 0; i < 4; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static bool run_decoder(Bytes encoded, const char *format, Raster *out, HelioError *error)
{
    int width = 0;
    int height = 0;
    uint8_t *pixels = stbi_load_from_memory(encoded.data, (int)MIN(encoded.size, INT_MAX), &width,
                                            &height, NULL, 4);
    if (!pixels && strcmp(stbi_failure_reason(), "outofmem") == 0)
        return error_out_of_memory(error);
    if (!pixels)
        return error_set(error, HELIO_BAD_INPUT, "unreadable %s (%s); convert it to PNG", format,
                         stbi_failure_reason());
    *out = (Raster){(uint32_t)width, (uint32_t)height, SAMPLE_UINT8, .samples = pixels};
    return true;
}

/* Runs of BI_RLE8 or BI_RLE4, into zeroed rows of a byte a pixel. Pixels that the file steps over
 * keep index 0. False if it ends before the last pixel, with no code to say that it does. */
static bool expand_bmp_runs(Bytes runs, uint32_t bits, const Raster *size, uint8_t *rows)
{
    enum {
        END_OF_ROW,
        END_OF_IMAGE,
        MOVE
    };
    size_t x = 0;
    size_t y = 0;
    for (size_t at = 0; y < size->height && (y + 1 < size->height || x < size->width);) {
        if (at + 2 > runs.size)
            return false;
        const uint8_t *code = runs.data + at;
        const bool repeats = code[0] > 0;
        const size_t length = repeats ? code[0] : code[1] > MOVE ? code[1] : 0;
        const size_t stored = repeats ? 0 : code[1] == MOVE ? 2 : (length * bits + 7) / 8;
        if (at + 2 + stored > runs.size)
            return false;
        at += 2 + roundup(stored, 2);
        for (size_t i = 0; i < length && x < size->width; i++, x++) {
            const uint8_t byte = repeats ? code[1] : code[2 + i * bits / 8];
            rows[y * roundup(size->width, 4) + x] = bits == 8 ? byte
                                                    : i % 2   ? byte & 15
                                                              : byte >> 4;
        }
        if (length > 0)
            continue;
        if (code[1] == END_OF_IMAGE)
            break;
        x = code[1] == END_OF_ROW ? 0 : x + code[2];
        y += code[1] == END_OF_ROW ? 1 : code[3];
    }
    return true;
}

static size_t bmp_row_bytes(size_t width, size_t bits)
{
    return (width * bits + 31) / 32 * 4;
}

/* stb_image misreads some versions of the header, refuses runs and a gap before the pixels, and
 * reads past a short palette. So it gets a copy with a version 4 header, a full palette, no gap and
 * no runs. */
static bool decode_tidied_bmp(Bytes encoded, bool has_runs, Raster *out, HelioError *error)
{
    const uint8_t *file = encoded.data;
    const size_t pixels_at = read_le32(file + BMP_PIXELS_AT);
    const Bytes pixels = {encoded.data + pixels_at, encoded.size - pixels_at};
    const size_t info_end = BMP_INFO + (size_t)read_le32(file + BMP_INFO);
    const uint32_t bits = read_le16(file + BMP_BITS);
    const size_t palette_bytes = bits <= 8 ? BMP_PALETTE_BYTES : 0;
    const size_t pixel_bytes = bmp_row_bytes(out->width, has_runs ? 8 : bits) * out->height;
    const size_t new_pixels_at = BMP_V4_END + palette_bytes;
    Bytes tidy = {memory_zeroed(new_pixels_at + pixel_bytes, 1), new_pixels_at + pixel_bytes};
    if (!tidy.data)
        return error_out_of_memory(error);
    const size_t masks_end = info_end >= BMP_MASKS_END ? BMP_MASKS_END : BMP_ALPHA_MASK;
    memcpy(tidy.data, file, MIN(masks_end, pixels_at));
    put_32(tidy.data + BMP_PIXELS_AT, new_pixels_at);
    put_32(tidy.data + BMP_INFO, BMP_V4_END - BMP_INFO);
    memcpy(tidy.data + BMP_V4_END, file + info_end, MIN(palette_bytes, pixels_at - info_end));
    bool ok = true;
    if (has_runs) {
        tidy.data[BMP_BITS] = 8;
        put_32(tidy.data + BMP_COMPRESSION, 0);
        ok = expand_bmp_runs(pixels, bits, out, tidy.data + new_pixels_at) ||
             error_set(error, HELIO_BAD_INPUT, "bad BMP: truncated");
    } else {
        memcpy(tidy.data + new_pixels_at, pixels.data, MIN(pixel_bytes, pixels.size));
    }
    ok = ok && run_decoder(tidy, "BMP", out, error);
    out->traits.differs_from_v1 = has_runs || pixels.size < pixel_bytes;
    bytes_free(&tidy);
    return ok;
}

bool bmp_decode(Bytes encoded, Raster *out, HelioError *error)
{
    const uint8_t *file = encoded.data;
    if (encoded.size < BMP_MASKS)
        return error_set(error, HELIO_BAD_INPUT, "bad BMP: truncated");
    const uint64_t pixels_at = read_le32(file + BMP_PIXELS_AT);
    const uint64_t info_end = BMP_INFO + (uint64_t)read_le32(file + BMP_INFO);
    const uint32_t bits = read_le16(file + BMP_BITS);
    const uint32_t compression = read_le32(file + BMP_COMPRESSION);
    const bool is_plain = compression == 0 || compression == 3; /* 3 is BI_BITFIELDS. */
    const bool has_runs = (compression == 1 && bits == 8) || (compression == 2 && bits == 4);
    const bool has_known_depth = bits == 1 || bits == 4 || (bits % 8 == 0 && bits && bits <= 32);
    if (info_end < BMP_MASKS || info_end > pixels_at || !(is_plain || has_runs) || !has_known_depth)
        return error_set(error, HELIO_BAD_INPUT,
                         "an unusually compressed, OS/2 or damaged BMP; convert it to PNG");
    const uint64_t width = read_le32(file + BMP_WIDTH);
    const uint64_t height = (uint64_t)llabs((int32_t)read_le32(file + BMP_HEIGHT));
    /* Two bytes make a run of at most 255 pixels. The last plain row needs no padding. */
    const uint64_t pixel_bytes =
        has_runs ? width * height / 128
                 : bmp_row_bytes(width, bits) * (height - 1) + (width * bits + 7) / 8;
    return raster_check_header(width, height, SAMPLE_UINT8, pixels_at + pixel_bytes, encoded.size,
                               out, error) &&
           decode_tidied_bmp(encoded, has_runs, out, error);
}

static bool is_tga_depth(uint8_t bits)
{
    return bits == 8 || bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

bool tga_recognises(Bytes encoded)
{
    if (encoded.size < TGA_HEADER_END)
        return false;
    const uint8_t *file = encoded.data;
    const uint32_t type = file[TGA_TYPE] & ~TGA_RUN_LENGTH_CODED;
    const bool is_indexed =
        file[TGA_HAS_PALETTE] == 1 && type == 1 && is_tga_depth(file[TGA_PALETTE_BITS]);
    const bool is_direct = file[TGA_HAS_PALETTE] == 0 && (type == 2 || type == 3);
    const bool is_interleaved = file[TGA_FLAGS] >= 0x40;
    return (is_indexed || is_direct) && is_tga_depth(file[TGA_BITS]) && !is_interleaved;
}

/* The offset at which the pixel data ends. In a truncated file this is past the end. */
static uint64_t tga_end(Bytes encoded, uint64_t pixel_count)
{
    const uint8_t *file = encoded.data;
    const uint64_t pixel_bytes = (file[TGA_BITS] + 7U) / 8;
    const uint64_t entry_bytes = file[TGA_HAS_PALETTE] ? (file[TGA_PALETTE_BITS] + 7U) / 8 : 0;
    uint64_t at =
        TGA_HEADER_END + file[TGA_ID_LENGTH] + read_le16(file + TGA_PALETTE_LENGTH) * entry_bytes;
    if (!(file[TGA_TYPE] & TGA_RUN_LENGTH_CODED))
        return at + pixel_count * pixel_bytes;
    while (pixel_count > 0 && at < encoded.size) {
        const uint64_t run = MIN((file[at] & 0x7fU) + 1, pixel_count);
        const bool repeats = file[at] & 0x80U;
        at += 1 + (repeats ? 1 : run) * pixel_bytes;
        pixel_count -= run;
    }
    return pixel_count > 0 ? UINT64_MAX : at;
}

/* Many programs write 32 bits a pixel and leave alpha at zero, so all zeroes mean opaque. */
static void fix_unused_alpha(const Raster *raster)
{
    uint8_t *samples = raster->samples;
    const size_t count = 4 * (size_t)raster->width * raster->height;
    for (size_t i = 3; i < count; i += 4) {
        if (samples[i] != 0)
            return;
    }
    for (size_t i = 3; i < count; i += 4)
        samples[i] = UINT8_MAX;
}

bool tga_decode(Bytes encoded, Raster *out, HelioError *error)
{
    const uint8_t *file = encoded.data;
    if ((file[TGA_FLAGS] & TGA_RIGHT_TO_LEFT) ||
        (file[TGA_HAS_PALETTE] && read_le16(file + TGA_PALETTE_START) != 0))
        return error_set(
            error, HELIO_BAD_INPUT,
            "a TGA stored from the right, or with part of a palette; convert it to PNG");
    const uint64_t width = read_le16(file + TGA_WIDTH);
    const uint64_t height = read_le16(file + TGA_HEIGHT);
    if (!raster_check_header(width, height, SAMPLE_UINT8, tga_end(encoded, width * height),
                             encoded.size, out, error) ||
        !run_decoder(encoded, "TGA", out, error))
        return false;
    fix_unused_alpha(out);
    return true;
}
