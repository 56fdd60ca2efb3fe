/* Radiance HDR (Ward, "Real Pixels", 1991): three mantissas and a shared exponent for each pixel,
 * in rows that are either flat or run-length coded a channel at a time. */
#include "base/c_locale.h"
#include "base/error.h"
#include "image/cursor.h"
#include "image/primaries.h"
#include "image/raster.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    RUN_FLAG = 128,
    LONGEST_RUN = 127,
    EXPONENT_BIAS = 136, /* 128, and 8 for the mantissa's bits. */
};

/* Radiance's XYZ is in lumens and its RGB in watts, and this many of the one make the other. */
#define LUMENS_PER_WATT 179.0

typedef struct HdrHeader {
    uint32_t width, height; /* As stored, so a row may be a column of the picture. */
    ScanOrder order;
    bool is_xyz;
    Primaries primaries;
    double gains[3]; /* What each channel has been multiplied by since it was radiance. */
} HdrHeader;

/* Reads an axis of the size line, such as "-Y 512". Y points up. */
static bool read_axis(ByteCursor *cursor, bool is_x, ScanOrder *order, uint32_t *size)
{
    cursor_skip_space(cursor);
    const bool increases = cursor_take(cursor, "+");
    *(is_x ? &order->right_first : &order->bottom_first) = increases != is_x;
    return (increases || cursor_take(cursor, "-")) && cursor_take(cursor, is_x ? "X" : "Y") &&
           cursor_take_number(cursor, size);
}

/* True if the line is `name` and then `count` numbers. The thread must be in the C locale. */
static bool read_numbers(ByteCursor line, const char *name, double *numbers, int count)
{
    char text[256] = {0};
    if (!cursor_take(&line, name))
        return false;
    memcpy(text, line.at, MIN(cursor_remaining(&line), sizeof text - 1));
    char *end = text;
    for (int i = 0; i < count; i++) {
        const char *start = end;
        numbers[i] = strtod(start, &end);
        if (end == start)
            return false;
    }
    return true;
}

/* Gains build up from line to line. Programs that know of none may write 0. */
static void read_variable(ByteCursor line, HdrHeader *header)
{
    double n[8];
    const bool is_exposure = read_numbers(line, "EXPOSURE=", n, 1);
    if (is_exposure || read_numbers(line, "COLORCORR=", n, 3)) {
        for (int i = 0; i < 3; i++) {
            const double gain = header->gains[i] * n[is_exposure ? 0 : i];
            header->gains[i] = gain > 1e-30 && gain < 1e30 ? gain : header->gains[i];
        }
    }
    /* Radiance's default, with its own green and white, means the same as no line at all. */
    if (read_numbers(line, "PRIMARIES=", n, 8) &&
        !(n[0] == 0.64 && n[2] == 0.29 && fabs(n[6] - 1.0 / 3) < 1e-3))
        header->primaries = (Primaries){{n[0], n[1]}, {n[2], n[3]}, {n[4], n[5]}, {n[6], n[7]}};
    header->is_xyz |= cursor_take(&line, "FORMAT=32-bit_rle_xyze");
}

static bool read_header(ByteCursor *cursor, HdrHeader *header, HelioError *error)
{
    const locale_t host_locale = c_locale_enter();
    if (!host_locale)
        return error_out_of_memory(error);
    *header = (HdrHeader){.primaries = rec709_primaries, .gains = {1, 1, 1}};
    while (cursor_remaining(cursor) > 0 && !cursor_take(cursor, "\n") &&
           !cursor_take(cursor, "\r\n")) {
        const uint8_t *start = cursor->at;
        cursor_skip_line(cursor);
        read_variable((ByteCursor){start, cursor->at}, header);
    }
    c_locale_leave(host_locale);
    if (cursor_remaining(cursor) == 0)
        return error_set(error, HELIO_BAD_INPUT, "bad HDR: truncated in its header");
    cursor_skip_space(cursor);
    const bool by_columns = cursor_remaining(cursor) > 1 && cursor->at[1] == 'X';
    header->order.by_columns = by_columns;
    if (!read_axis(cursor, by_columns, &header->order, &header->height) ||
        !read_axis(cursor, !by_columns, &header->order, &header->width))
        return error_set(error, HELIO_BAD_INPUT, "bad HDR: expected \"-Y HEIGHT +X WIDTH\"");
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
        float *pixel = (float *)out->samples + row * width * 4;
        for (size_t x = 0; x < width; x++, pixel += 4) {
            const uint8_t *stored = rgbe + 4 * x;
            for (size_t channel = 0; channel < 3; channel++)
                pixel[channel] = (float)stored[channel] * scales[stored[3]];
            pixel[3] = 1.0f;
        }
    }
    return true;
}

static void restore_radiance(const HdrHeader *header, bool keeps_gains, Raster *out)
{
    const size_t count = (size_t)out->width * out->height;
    float *samples = out->samples;
    if (header->is_xyz)
        traits_set_primaries(&out->traits, &xyz_primaries, &xyz_primaries.white);
    else
        traits_set_primaries(&out->traits, &header->primaries, NULL);
    for (size_t channel = 0; channel < 3 && !keeps_gains; channel++) {
        const double gain = header->gains[channel] * (header->is_xyz ? LUMENS_PER_WATT : 1.0);
        const float scale = (float)(1.0 / gain);
        for (size_t i = 0; scale != 1.0f && i < count; i++)
            samples[4 * i + channel] *= scale;
        out->traits.differs_from_v1 |= scale != 1.0f;
    }
    /* XYZ is never data, and no caller could tell that it had been given XYZ. */
    if (header->is_xyz)
        colors_to_rec709(&out->traits, samples, count);
    out->traits.differs_from_v1 |= header->order.by_columns;
}

bool hdr_decode(Bytes encoded, Raster *out, HelioError *error)
{
    ByteCursor cursor = cursor_of(encoded);
    const bool keeps_gains = out->wants_stored_pixels;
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
    if (ok)
        restore_radiance(&header, keeps_gains, out);
    return ok && raster_orient(out, header.order, error);
}
