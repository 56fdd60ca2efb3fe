/* Netpbm's PPM, as text (P3) or binary (P6), and its grey PGM (P2 or P5). */
#include "base/error.h"
#include "image/codec.h"
#include "image/cursor.h"

#include <stdlib.h>

typedef struct PpmHeader {
    bool text, grey;
    uint32_t width, height;
    uint32_t white;
} PpmHeader;

static bool read_header(ByteCursor *cursor, PpmHeader *header)
{
    const uint8_t kind = cursor->at[1];
    cursor->at += 2;
    header->text = kind == '2' || kind == '3';
    header->grey = kind == '2' || kind == '5';
    const bool ok = cursor_take_number(cursor, &header->width) &&
                    cursor_take_number(cursor, &header->height) &&
                    cursor_take_number(cursor, &header->white) && cursor_at_space(cursor);
    if (ok)
        /* Skip only one byte, since the next may be a sample that looks like a space. */
        cursor->at++;
    return ok && header->white > 0 && header->white <= UINT16_MAX;
}

/* The length of binary data has been checked already. */
static bool read_sample(ByteCursor *cursor, const PpmHeader *header, uint32_t *sample)
{
    if (header->text)
        return cursor_take_number(cursor, sample);
    *sample = *cursor->at++;
    if (header->white > UINT8_MAX)
        *sample = *sample << 8 | *cursor->at++;
    return true;
}

bool ppm_decode(Bytes encoded, Raster *out, HelioError *error)
{
    ByteCursor cursor = cursor_of(encoded);
    PpmHeader header;
    if (!read_header(&cursor, &header))
        return error_set(error, HELIO_BAD_INPUT,
                         "bad PPM: expected a width, a height and a maximum from 1 to 65535");
    const uint64_t pixels = (uint64_t)header.width * header.height;
    const unsigned channels = header.grey ? 1 : 3;
    const uint64_t binary_bytes = pixels * channels * (header.white > UINT8_MAX ? 2 : 1);
    const uint64_t least_bytes = header.text ? pixels * channels * 2 - 1 : binary_bytes;
    const SampleType type = header.white == UINT8_MAX ? SAMPLE_UINT8 : SAMPLE_UINT16;
    if (!raster_check_header(header.width, header.height, type, least_bytes,
                             cursor_remaining(&cursor), out, error) ||
        !raster_create(header.width, header.height, type, out, error))
        return false;

    uint32_t sample = 0;
    for (size_t i = 0; i < pixels * 4; i++) {
        if (i % 4 == 3)
            sample = header.white;
        else if (i % 4 < channels &&
                 (!read_sample(&cursor, &header, &sample) || sample > header.white))
            return error_set(error, HELIO_BAD_INPUT,
                             "bad PPM: row %zu is truncated, or has a value outside 0 to %u",
                             i / 4 / header.width + 1, header.white);
        if (type == SAMPLE_UINT8)
            ((uint8_t *)out->samples)[i] = (uint8_t)sample;
        else
            ((uint16_t *)out->samples)[i] = (sample * UINT16_MAX + header.white / 2) / header.white;
    }
    return true;
}

static char *put_sample(char *text, unsigned sample, char separator)
{
    if (sample >= 100)
        *text++ = (char)('0' + sample / 100);
    if (sample >= 10)
        *text++ = (char)('0' + sample / 10 % 10);
    *text++ = (char)('0' + sample % 10);
    *text++ = separator;
    return text;
}

/* Writes text with one pixel on each line, the only form that the sphere-list tools read. */
bool ppm_encode(const ByteImage *image, FILE *stream, HelioError *error)
{
    char *row = malloc(image->width * sizeof "255 255 255");
    if (!row)
        return error_out_of_memory(error);
    fprintf(stream, "P3\n%u %u\n255\n", image->width, image->height);
    const uint8_t *pixel = image->pixels;
    for (uint32_t y = 0; y < image->height; y++) {
        char *end = row;
        for (uint32_t x = 0; x < image->width; x++, pixel += 4) {
            end = put_sample(end, pixel[0], ' ');
            end = put_sample(end, pixel[1], ' ');
            end = put_sample(end, pixel[2], '\n');
        }
        fwrite(row, 1, (size_t)(end - row), stream);
    }
    free(row);
    return true;
}
