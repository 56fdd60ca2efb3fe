/* The composite picture of a Photoshop file (Adobe Photoshop File Formats Specification). Its
 * layers are not read. stb_image would take a saved selection for alpha, and invent lost pixels. */
#include "base/error.h"
#include "image/raster.h"
#include "kernel/util/compat.h"

#include <sys/param.h>

/* Where the header's fields are, in bytes from the start of the file. */
enum {
    PSD_VERSION = 4,
    PSD_CHANNELS = 12,
    PSD_HEIGHT = 14,
    PSD_WIDTH = 18,
    PSD_BITS = 22,
    PSD_MODE = 24,
    PSD_HEADER_END = 26,
};

enum {
    MODE_GREY = 1,
    MODE_INDEXED,
    MODE_RGB,
    MODE_CMYK,
};

#define BEST_PACKBITS_RATIO 64

typedef struct Psd {
    uint32_t width, height, channels, sample_bytes;
    bool has_runs;
    Bytes row_sizes; /* With runs, two bytes for each row of each channel. */
    Bytes pixels;
    PixelFormat format;
} Psd;

static uint32_t read_be16(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 8 | bytes[1];
}

static uint32_t read_be32(const uint8_t *bytes)
{
    return __builtin_bswap32(read_le32(bytes));
}

static bool take(Bytes *rest, size_t size, Bytes *taken)
{
    if (size > rest->size)
        return false;
    *taken = (Bytes){rest->data, size};
    *rest = (Bytes){rest->data + size, rest->size - size};
    return true;
}

static bool take_section(Bytes *rest, Bytes *section)
{
    return take(rest, 4, section) && take(rest, read_be32(section->data), section);
}

/* The byte that lies `offset` past the start of the first `mark` of eight bytes, or -1. */
static int byte_after(Bytes section, const char *mark, size_t offset)
{
    const uint8_t *found = memmem(section.data, section.size, mark, 8);
    return found && offset < section.size - (size_t)(found - section.data) ? found[offset] : -1;
}

/* A negative count of layers says that the first extra channel is the composite's alpha. Deeper
 * files keep that count in a block of their own. */
static bool has_alpha(Bytes layers, uint32_t sample_bytes)
{
    if (layers.size > 4 && read_be32(layers.data) > 0)
        return layers.data[4] > INT8_MAX;
    return byte_after(layers, sample_bytes == 2 ? "8BIMLr16" : "8BIMLr32", 12) > INT8_MAX;
}

static bool read_header(Bytes rest, Psd *psd, HelioError *error)
{
    Bytes header;
    if (!take(&rest, PSD_HEADER_END, &header))
        return error_set(error, HELIO_BAD_INPUT, "bad PSD: truncated");
    static const ColorModel models[] = {[MODE_GREY] = MODEL_GREY,
                                        [MODE_INDEXED] = MODEL_PALETTE,
                                        [MODE_RGB] = MODEL_RGB,
                                        [MODE_CMYK] = MODEL_INVERTED_CMYK};
    const uint32_t mode = read_be16(header.data + PSD_MODE);
    const uint32_t bits = read_be16(header.data + PSD_BITS);
    psd->width = read_be32(header.data + PSD_WIDTH);
    psd->height = read_be32(header.data + PSD_HEIGHT);
    psd->channels = read_be16(header.data + PSD_CHANNELS);
    psd->sample_bytes = bits / 8;
    if (read_be16(header.data + PSD_VERSION) != 1 || mode < MODE_GREY || mode > MODE_CMYK ||
        (bits != 8 && (mode == MODE_INDEXED || (bits != 16 && bits != 32))) ||
        psd->channels < color_sample_count(models[mode]))
        return error_set(error, HELIO_BAD_INPUT,
                         "a PSB, or a PSD that is not grey, indexed, RGB or CMYK; export a PNG");
    if (!image_check_size(psd->width, psd->height, error))
        return false;

    Bytes palette, resources, layers, compression;
    if (!take_section(&rest, &palette) || !take_section(&rest, &resources) ||
        !take_section(&rest, &layers) || !take(&rest, 2, &compression))
        return error_set(error, HELIO_BAD_INPUT, "bad PSD: truncated");
    /* Resource 1057 says, after its name, size and version, whether the composite is real. */
    if (byte_after(resources, "8BIM\x04\x21\0", 16) == 0 || read_be16(compression.data) > 1)
        return error_set(error, HELIO_BAD_INPUT,
                         "a PSD with no plain composite; save it with Maximize Compatibility");
    psd->has_runs = read_be16(compression.data) == 1;
    if (!take(&rest, psd->has_runs ? (size_t)2 * psd->channels * psd->height : 0, &psd->row_sizes))
        rest.size = 0;
    psd->pixels = rest;

    psd->format = (PixelFormat){models[mode], .last_index = UINT8_MAX};
    for (size_t i = 0; i < MIN(palette.size, sizeof psd->format.palette); i++)
        psd->format.palette[i % 256][i / 256] = palette.data[i];
    if (psd->channels > color_sample_count(models[mode]) && has_alpha(layers, psd->sample_bytes))
        psd->format.alpha = ALPHA_KIND_OVER_WHITE;
    return true;
}

/* PackBits: a signed count N is followed by N + 1 bytes, or by one that is repeated 1 - N times. */
static bool expand_runs(Bytes packed, uint8_t *row, size_t size)
{
    Bytes code, run;
    while (size > 0 && take(&packed, 1, &code)) {
        const bool repeats = *code.data > INT8_MAX;
        const size_t length = repeats ? 257U - *code.data : *code.data + 1U;
        if (*code.data == 128)
            continue;
        if (length > size || !take(&packed, repeats ? 1 : length, &run))
            return false;
        for (size_t i = 0; i < length; i++, size--)
            *row++ = run.data[repeats ? 0 : i];
    }
    return size == 0;
}

static void read_pixel(const Psd *psd, const uint8_t *planes, size_t pixel, float *samples)
{
    const size_t count = (size_t)psd->width * psd->height;
    for (unsigned i = 0; i < pixel_sample_count(&psd->format); i++) {
        const uint8_t *stored = planes + (i * count + pixel) * psd->sample_bytes;
        samples[i] = psd->sample_bytes == 1   ? *stored / 255.0f
                     : psd->sample_bytes == 2 ? read_be16(stored) / 65535.0f
                                              : float_from_bits(read_be32(stored));
    }
}

static void store_pixels(Psd *psd, const uint8_t *planes, Raster *out)
{
    const size_t count = (size_t)psd->width * psd->height;
    const unsigned colors = color_sample_count(psd->format.model);
    float samples[MOST_PIXEL_SAMPLES] = {0};
    /* Photoshop blends with white and ImageMagick does not, which shows in a pixel too dark. */
    for (size_t pixel = 0; pixel < count && psd->format.alpha == ALPHA_KIND_OVER_WHITE; pixel++) {
        read_pixel(psd, planes, pixel, samples);
        for (unsigned i = 0; i < colors; i++) {
            if (samples[i] + samples[colors] < 0.98f)
                psd->format.alpha = ALPHA_KIND_STRAIGHT;
        }
    }
    for (size_t pixel = 0; pixel < count; pixel++) {
        read_pixel(psd, planes, pixel, samples);
        raster_put_pixel(out, pixel, &psd->format, samples);
    }
}

static bool store_runs(Psd *psd, size_t rows, size_t row_bytes, Raster *out, HelioError *error)
{
    uint8_t *planes = memory_zeroed(rows, row_bytes);
    if (!planes)
        return error_out_of_memory(error);
    bool ok = true;
    for (size_t row = 0; ok && row < rows; row++) {
        Bytes size, packed;
        ok =
            (take(&psd->row_sizes, 2, &size) && take(&psd->pixels, read_be16(size.data), &packed) &&
             expand_runs(packed, planes + row * row_bytes, row_bytes)) ||
            error_set(error, HELIO_BAD_INPUT, "bad PSD: row %zu is truncated or damaged",
                      row % psd->height + 1);
    }
    if (ok)
        store_pixels(psd, planes, out);
    free(planes);
    return ok;
}

bool psd_decode(Bytes encoded, Raster *out, HelioError *error)
{
    Psd psd = {0};
    if (!read_header(encoded, &psd, error))
        return false;
    const size_t row_bytes = (size_t)psd.width * psd.sample_bytes;
    const size_t rows = (size_t)psd.height * pixel_sample_count(&psd.format);
    const SampleType type = (SampleType)(psd.sample_bytes / 2);
    const size_t least_bytes = howmany(rows * row_bytes, psd.has_runs ? BEST_PACKBITS_RATIO : 1U);
    if (!raster_check_header(psd.width, psd.height, type, least_bytes, psd.pixels.size, out,
                             error) ||
        !raster_create(psd.width, psd.height, type, out, error))
        return false;
    if (psd.has_runs)
        return store_runs(&psd, rows, row_bytes, out, error);
    store_pixels(&psd, psd.pixels.data, out);
    return true;
}
