/* Portable float maps, in colour (PF) or grey (Pf). The bottom row comes first. */
#include "base/error.h"
#include "image/codec.h"
#include "image/cursor.h"
#include "kernel/util/compat.h"

#include <endian.h>
#include <stdlib.h>

typedef struct PfmHeader {
    uint32_t width, height;
    uint32_t channels;
    bool little_endian;
} PfmHeader;

/* The scale's sign gives the byte order. Its magnitude is ignored, since writers disagree on it. */
static bool read_scale(ByteCursor *cursor, PfmHeader *header)
{
    cursor_skip_space(cursor);
    header->little_endian = cursor_take(cursor, "-");
    bool has_digit = false;
    for (; cursor_remaining(cursor) > 0 && !cursor_at_space(cursor); cursor->at++)
        has_digit |= cursor_at_digit(cursor);
    return has_digit &&
           (cursor_take(cursor, "\n") || cursor_take(cursor, "\r\n") || cursor_take(cursor, " "));
}

static bool read_header(ByteCursor *cursor, PfmHeader *header)
{
    header->channels = cursor_take(cursor, "PF") ? 3 : 1;
    return (header->channels == 3 || cursor_take(cursor, "Pf")) &&
           cursor_take_number(cursor, &header->width) &&
           cursor_take_number(cursor, &header->height) && read_scale(cursor, header);
}

static float read_float(const uint8_t *bytes, bool little_endian)
{
    const uint32_t bits = read_le32(bytes);
    return float_from_bits(little_endian ? bits : __builtin_bswap32(bits));
}

bool pfm_decode(Bytes encoded, Raster *out, HelioError *error)
{
    ByteCursor cursor = cursor_of(encoded);
    PfmHeader header;
    if (!read_header(&cursor, &header))
        return error_set(error, HELIO_BAD_INPUT, "bad PFM: expected a width, a height and a scale");
    const size_t pixel_size = header.channels * sizeof(float);
    if (!raster_check_header(header.width, header.height, SAMPLE_FLOAT,
                             pixel_size * header.width * header.height, cursor_remaining(&cursor),
                             out, error) ||
        !raster_create(header.width, header.height, SAMPLE_FLOAT, out, error))
        return false;

    const size_t channel_step = header.channels == 3 ? sizeof(float) : 0;
    for (size_t y = header.height; y-- > 0;) {
        float *pixel = (float *)out->samples + y * header.width * 4;
        for (uint32_t x = 0; x < header.width; x++, pixel += 4, cursor.at += pixel_size) {
            for (size_t c = 0; c < 3; c++)
                pixel[c] = read_float(cursor.at + c * channel_step, header.little_endian);
            pixel[3] = 1.0f;
        }
    }
    return true;
}

bool pfm_encode(const PlanarImage *image, FILE *stream, HelioError *error)
{
    const size_t width = image->width;
    const size_t channels = image->count == 1 ? 1 : 3;
    uint32_t *row = malloc(width * channels * sizeof *row);
    if (!row)
        return error_out_of_memory(error);
    fprintf(stream, "%s\n%u %u\n-1.0\n", channels == 1 ? "Pf" : "PF", image->width, image->height);
    for (size_t y = image->height; y-- > 0;) {
        for (size_t c = 0; c < channels; c++) {
            const Plane *plane = &image->planes[c];
            for (size_t x = 0; x < width; x++)
                row[x * channels + c] =
                    htole32(float_to_bits(plane->values[(y * width + x) * plane->stride]));
        }
        fwrite(row, sizeof *row, width * channels, stream);
    }
    free(row);
    return true;
}
