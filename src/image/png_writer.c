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
#define MOST_TEXT_BYTES 256

enum {
    COLOR_TYPE_GREY = 0,
    COLOR_TYPE_RGB = 2,
    COLOR_TYPE_RGBA = 6,
    FILTER_AVERAGE = 3,
};

/* The Average filter subtracts the mean of the bytes left and above. Zeroes are above row 0. */
static void filter_row(const uint8_t *row, const uint8_t *above, size_t size, size_t pixel_size,
                       uint8_t *restrict out)
{
    for (size_t i = 0; i < pixel_size; i++)
        out[i] = (uint8_t)(row[i] - above[i] / 2);
    for (size_t i = pixel_size; i < size; i++)
        out[i] = (uint8_t)(row[i] - (row[i - pixel_size] + above[i]) / 2);
}

static size_t row_size_of(const PngSamples *image)
{
    return (size_t)image->width * image->channels * image->bits / 8;
}

/* With `skips_alpha`, the image's bytes are RGBA though it has three channels. `out` then needs
 * room for a row of those beyond the filtered rows. */
static void filter_image(const PngSamples *image, bool skips_alpha, const uint8_t *zeroes,
                         uint8_t *out)
{
    const size_t pixel_size = skips_alpha ? 4 : image->channels * image->bits / 8;
    const size_t size = pixel_size * image->width;
    for (size_t y = 0; y < image->height; y++, out += row_size_of(image)) {
        const uint8_t *row = image->bytes + y * size;
        *out++ = FILTER_AVERAGE;
        filter_row(row, y > 0 ? row - size : zeroes, size, pixel_size, out);
        for (size_t x = 1; skips_alpha && x < image->width; x++)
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

static void write_text(FILE *stream, const char *keyword, const char *text)
{
    char chunk[MOST_TEXT_BYTES];
    snprintf(chunk, sizeof chunk, "%s%c%s", keyword, '\0', text);
    const size_t start = strlen(chunk) + 1;
    write_chunk(stream, "tEXt", chunk, start + strlen(chunk + start));
}

static void write_file(FILE *stream, const PngSamples *image, const uint8_t *data, size_t size)
{
    static const uint8_t color_types[] = {
        [1] = COLOR_TYPE_GREY, [3] = COLOR_TYPE_RGB, [4] = COLOR_TYPE_RGBA};
    const struct {
        uint32_t width, height;
        uint8_t bit_depth, color_type, compression, filtering, interlacing;
    } __attribute__((packed))
    header = {htonl(image->width), htonl(image->height), (uint8_t)image->bits,
              .color_type = color_types[image->channels]};
    fputs("\x89PNG\r\n\x1a\n", stream);
    write_chunk(stream, "IHDR", &header, sizeof header);
    for (const char *const *pair = image->texts; pair && *pair; pair += 2)
        write_text(stream, pair[0], pair[1]);
    for (size_t done = 0; done < size; done += MOST_CHUNK_BYTES)
        write_chunk(stream, "IDAT", data + done,
                    size - done < MOST_CHUNK_BYTES ? size - done : MOST_CHUNK_BYTES);
    write_chunk(stream, "IEND", "", 0);
}

static bool encode(const PngSamples *image, bool skips_alpha, FILE *stream, HelioError *error)
{
    const size_t size = (1 + row_size_of(image)) * image->height;
    const size_t longest_row = row_size_of(image) + image->width;
    const size_t room = libdeflate_zlib_compress_bound(NULL, size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    uint8_t *zeroes = memory_zeroed(longest_row, 1);
    uint8_t *filtered = memory_for_table(size + longest_row, 1);
    uint8_t *compressed = memory_allocate(room);
    const bool ok = compressor && zeroes && filtered && compressed;
    if (ok) {
        filter_image(image, skips_alpha, zeroes, filtered);
        write_file(stream, image, compressed,
                   libdeflate_zlib_compress(compressor, filtered, size, compressed, room));
    }
    free(compressed);
    free(filtered);
    free(zeroes);
    libdeflate_free_compressor(compressor);
    return ok || error_out_of_memory(error);
}

bool png_encode_samples(const PngSamples *image, FILE *stream, HelioError *error)
{
    return encode(image, false, stream, error);
}

bool png_encode(const ByteImage *image, bool keeps_alpha, FILE *stream, HelioError *error)
{
    const PngSamples samples = {image->width, image->height, keeps_alpha ? 4 : 3, 8,
                                .bytes = image->pixels};
    return encode(&samples, !keeps_alpha, stream, error);
}
