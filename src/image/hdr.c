/* Radiance HDR (Ward, "Real Pixels", 1991): three mantissas and a shared exponent for each pixel,
 * in rows that are either flat or run-length coded a channel at a time. */
#include "base/error.h"
#include "image/codec.h"
#include "image/cursor.h"

#include <math.h>
#include <stdlib.h>

enum {
    RUN_FLAG = 128,
    LONGEST_RUN = 127,
    EXPONENT_BIAS = 136, /* 128, and 8 for the mantissa's bits. */
};

typedef struct HdrHeader {
    uint32_t width, height;
    bool bottom_first, right_first;
} HdrHeader;

/* Reads an axis of the size line, such as "-Y 512". */
static bool read_axis(ByteCursor *cursor, const char *name, bool *increasing, uint32_t *size)
{
    cursor_skip_space(cursor);
    *increasing = cursor_take(cursor, "+");
    return (*increasing || cursor_take(cursor, "-")) && cursor_take(cursor, name) &&
           cursor_take_number(cursor, size);
}

static bool read_header(ByteCursor *cursor, HdrHeader *header, HelioError *error)
{
    while (!cursor_take(cursor, "\n") && !cursor_take(cursor, "\r\n")) {
        if (cursor_remaining(cursor) == 0)
            return error_set(error, HELIO_BAD_INPUT, "bad HDR: truncated in its header");
        if (cursor_take(cursor, "FORMAT=32-bit_rle_xyze"))
            return error_set(error, HELIO_BAD_INPUT, "an HDR file in XYZ; convert it to RGB");
        cursor_skip_line(cursor);
    }
    bool left_first = false;
    if (!read_axis(cursor, "Y", &header->bottom_first, &header->height) ||
        !read_axis(cursor, "X", &left_first, &header->width))
        return error_set(error, HELIO_BAD_INPUT, "bad HDR: expected \"-Y HEIGHT +X WIDTH\"");
    header->right_first = !left_first;
    cursor_skip_line(cursor);
    return true;
}

static bool width_allows_runs(uint32_t width)
{
    return width >= 8 && width <= INT16_MAX;
}

static uint64_t least_row_bytes(uint32_t width)
{
    const uint64_t runs = ((uint64_t)width + LONGEST_RUN - 1) / LONGEST_RUN;
    return width_allows_runs(width) ? 4 + runs * 4 * 2 : (uint64_t)width * 4;
}

/* Fills every fourth byte of `channel`. */
static bool read_runs(ByteCursor *cursor, uint32_t width, uint8_t *channel)
{
    for (size_t x = 0; x < width;) {
        if (cursor_remaining(cursor) == 0)
            return false;
        const size_t code = *cursor->at++;
        const bool repeats = code > RUN_FLAG;
        const size_t length = repeats ? code - RUN_FLAG : code;
        const size_t stored = repeats ? 1 : length;
        if (length == 0 || length > width - x || stored > cursor_remaining(cursor))
            return false;
        for (size_t i = 0; i < length; i++, x++)
            channel[4 * x] = cursor->at[repeats ? 0 : i];
        cursor->at += stored;
    }
    return true;
}

static bool read_row(ByteCursor *cursor, uint32_t width, uint8_t *rgbe)
{
    const uint8_t *start = cursor->at;
    if (width_allows_runs(width) && cursor_remaining(cursor) >= 4 && start[0] == 2 &&
        start[1] == 2 && start[2] < 128) {
        cursor->at += 4;
        bool ok = (uint32_t)(start[2] << 8 | start[3]) == width;
        for (size_t channel = 0; ok && channel < 4; channel++)
            ok = read_runs(cursor, width, rgbe + channel);
        return ok;
    }
    const size_t size = (size_t)width * 4;
    if (cursor_remaining(cursor) < size)
        return false;
    memcpy(rgbe, start, size);
    cursor->at += size;
    return true;
}

static bool read_rows(ByteCursor *cursor, const HdrHeader *header, uint8_t *rgbe, Raster *out,
                      HelioError *error)
{
    float scales[256] = {0}; /* An exponent of 0 means black. */
    for (int exponent = 1; exponent < 256; exponent++)
        scales[exponent] = ldexpf(1.0f, exponent - EXPONENT_BIAS);

    const size_t width = header->width;
    for (size_t row = 0; row < header->height; row++) {
        if (!read_row(cursor, header->width, rgbe))
            return error_set(error, HELIO_BAD_INPUT, "bad HDR: row %zu is truncated or damaged",
                             row + 1);
        const size_t y = header->bottom_first ? header->height - 1 - row : row;
        float *pixel = (float *)out->samples + y * width * 4;
        for (size_t x = 0; x < width; x++, pixel += 4) {
            const uint8_t *stored = rgbe + 4 * (header->right_first ? width - 1 - x : x);
            for (size_t channel = 0; channel < 3; channel++)
                pixel[channel] = (float)stored[channel] * scales[stored[3]];
            pixel[3] = 1.0f;
        }
    }
    return true;
}

bool hdr_decode(Bytes encoded, Raster *out, HelioError *error)
{
    ByteCursor cursor = cursor_of(encoded);
    HdrHeader header;
    if (!read_header(&cursor, &header, error))
        return false;
    const uint64_t least_bytes = least_row_bytes(header.width) * header.height;
    if (!raster_check_header(header.width, header.height, SAMPLE_FLOAT, least_bytes,
                             cursor_remaining(&cursor), out, error) ||
        !raster_create(header.width, header.height, SAMPLE_FLOAT, out, error))
        return false;
    uint8_t *rgbe = calloc(header.width, 4);
    const bool ok =
        rgbe ? read_rows(&cursor, &header, rgbe, out, error) : error_out_of_memory(error);
    free(rgbe);
    return ok;
}
