/* Writing PNG with libdeflate. libpng and zlib take up to twice as long: more than a GPU render. */
#include "base/error.h"
#include "base/memory.h"
#include "image/codec.h"

#include <arpa/inet.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

/* Noise defeats deflate's search for matches, so more effort gains little. */
#define COMPRESSION_LEVEL 1
#define MOST_CHUNK_BYTES ((size_t)1 << 30)

enum {
    COLOR_TYPE_RGB = 2,
    COLOR_TYPE_RGBA = 6,
    FILTER_AVERAGE = 3,
};

/* The Average filter subtracts the mean of the bytes left and above. Zeroes are above row 0. */
static void filter_row(const uint8_t *row, const uint8_t *above, size_t size, uint8_t *restrict out)
{
    for (size_t i = 0; i < 4; i++)
        out[i] = (uint8_t)(row[i] - above[i] / 2);
    for (size_t i = 4; i < size; i++)
        out[i] = (uint8_t)(row[i] - (row[i - 4] + above[i]) / 2);
}

/* `out` needs room for a row of RGBA beyond the filtered rows. */
static void filter_image(const ByteImage *image, size_t channels, const uint8_t *zeroes,
                         uint8_t *out)
{
    const size_t size = 4 * (size_t)image->width;
    for (size_t y = 0; y < image->height; y++, out += channels * image->width) {
        const uint8_t *row = image->pixels + y * size;
        *out++ = FILTER_AVERAGE;
        filter_row(row, y > 0 ? row - size : zeroes, size, out);
        for (size_t x = 1; channels == 3 && x < image->width; x++)
            memmove(out + 3 * x, out + 4 * x, 4);
    }
}

static void write_chunk(FILE *stream, const char *type, const void *data, size_t size)
{
    const uint32_t length = htonl((uint32_t)size);
    const uint32_t check = htonl(libdeflate_crc32(libdeflate_crc32(0, type, 4), data, size));
    fwrite(&length, sizeof length, 1, stream);
    fwrite(type, 4, 1, stream);
    fwrite(data, 1, size, stream);
    fwrite(&check, sizeof check, 1, stream);
}

static void write_file(FILE *stream, const ByteImage *image, size_t channels, const uint8_t *data,
                       size_t size)
{
    const struct {
        uint32_t width, height;
        uint8_t bit_depth, color_type, compression, filtering, interlacing;
    } __attribute__((packed))
    header = {htonl(image->width), htonl(image->height), .bit_depth = 8,
              .color_type = channels == 3 ? COLOR_TYPE_RGB : COLOR_TYPE_RGBA};
    fputs("\x89PNG\r\n\x1a\n", stream);
    write_chunk(stream, "IHDR", &header, sizeof header);
    for (size_t done = 0; done < size; done += MOST_CHUNK_BYTES)
        write_chunk(stream, "IDAT", data + done,
                    size - done < MOST_CHUNK_BYTES ? size - done : MOST_CHUNK_BYTES);
    write_chunk(stream, "IEND", "", 0);
}

bool png_encode(const ByteImage *image, bool keeps_alpha, FILE *stream, HelioError *error)
{
    const size_t channels = keeps_alpha ? 4 : 3;
    const size_t size = (1 + channels * image->width) * image->height;
    const size_t room = libdeflate_zlib_compress_bound(NULL, size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    uint8_t *zeroes = memory_zeroed(image->width, 4);
    uint8_t *filtered = memory_for_table(size + 4 * (size_t)image->width, 1);
    uint8_t *compressed = memory_allocate(room);
    const bool ok = compressor && zeroes && filtered && compressed;
    if (ok) {
        filter_image(image, channels, zeroes, filtered);
        write_file(stream, image, channels, compressed,
                   libdeflate_zlib_compress(compressor, filtered, size, compressed, room));
    }
    free(compressed);
    free(filtered);
    free(zeroes);
    libdeflate_free_compressor(compressor);
    return ok || error_out_of_memory(error);
}
