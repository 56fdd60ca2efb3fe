/* The first image of a TIFF or BigTIFF file, through libtiff. Its RGBA interface keeps only 8 bits
 * and premultiplies them, so that serves only for YCbCr that no codec converts. */
#include "base/error.h"
#include "image/primaries.h"
#include "image/raster.h"
#include "image/tiff_stream.h"

#include <Imath/half.h>
#include <sys/param.h>

#define MOST_STORED_SAMPLES 32

/* A tile may be larger than its image, as when an icon has the usual 256x256 tiles. */
#define MOST_SPARE_TILE_PIXELS (1U << 20)

/* A block is a strip or a tile. */
typedef struct TiffLayout {
    uint32_t width, height, block_width, block_height;
    uint16_t bits, samples, number_format, compression, photometric, orientation;
    bool is_planar;
    bool needs_rgba_interface;
    unsigned sources[MOST_PIXEL_SAMPLES]; /* The stored sample for each of `format`'s. */
    PixelFormat format;
} TiffLayout;

static uint16_t short_field(TIFF *tiff, uint32_t tag, uint16_t fallback)
{
    TIFFGetField(tiff, tag, &fallback);
    return fallback;
}

static bool read_palette(TIFF *tiff, TiffLayout *layout)
{
    uint16_t *levels[3];
    if (layout->bits > 8 || layout->number_format != SAMPLEFORMAT_UINT ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, &levels[0], &levels[1], &levels[2]))
        return false;
    const unsigned count = 1U << layout->bits;
    int shift = 0; /* Some old programs wrote levels of 8 bits, not 16. */
    for (unsigned i = 0; i < 3 * count; i++)
        shift = levels[i % 3][i / 3] > UINT8_MAX ? 8 : shift;
    for (unsigned i = 0; i < 3 * count; i++)
        layout->format.palette[i / 3][i % 3] = (uint8_t)(levels[i % 3][i / 3] >> shift);
    layout->format.last_index = count - 1;
    return true;
}

/* False if the model is not one of raster.h's, even with the help of its codec. */
static bool choose_model(TIFF *tiff, TiffLayout *layout)
{
    ColorModel *model = &layout->format.model;
    *model = MODEL_RGB;
    switch (layout->photometric) {
    case PHOTOMETRIC_MINISWHITE:
        *model = MODEL_INVERTED_GREY;
        return true;
    case PHOTOMETRIC_MINISBLACK:
        *model = MODEL_GREY;
        return true;
    case PHOTOMETRIC_PALETTE:
        *model = MODEL_PALETTE;
        return read_palette(tiff, layout);
    case PHOTOMETRIC_SEPARATED:
        *model = MODEL_CMYK;
        return short_field(tiff, TIFFTAG_INKSET, INKSET_CMYK) == INKSET_CMYK;
    case PHOTOMETRIC_YCBCR:
        return layout->compression == COMPRESSION_JPEG && !layout->is_planar &&
               TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    case PHOTOMETRIC_LOGLUV: /* This decodes to XYZ. */
        layout->bits = 32;
        layout->number_format = SAMPLEFORMAT_IEEEFP;
        return TIFFSetField(tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
    default:
        return layout->photometric == PHOTOMETRIC_RGB;
    }
}

/* Other extra samples are such things as Photoshop's saved selections. */
static void find_alpha(const TiffStream *stream, TiffLayout *layout)
{
    const unsigned colors = color_sample_count(layout->format.model);
    for (unsigned i = 0; i <= colors; i++)
        layout->sources[i] = i;
    /* OpenCV writes RGBA without saying what the fourth sample is. */
    if (stream->has_unlabelled_samples && layout->samples == colors + 1)
        layout->format.alpha = ALPHA_KIND_STRAIGHT;
    uint16_t count = 0;
    uint16_t *kinds = NULL;
    TIFFGetField(stream->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    for (unsigned i = 0; !layout->format.alpha && i < count && colors + i < layout->samples; i++) {
        layout->sources[colors] = colors + i;
        if (kinds[i] != EXTRASAMPLE_UNSPECIFIED)
            layout->format.alpha =
                kinds[i] == EXTRASAMPLE_ASSOCALPHA ? ALPHA_KIND_PREMULTIPLIED : ALPHA_KIND_STRAIGHT;
    }
}

static bool has_known_numbers(const TiffLayout *layout)
{
    const unsigned bits = layout->bits;
    if (layout->number_format == SAMPLEFORMAT_IEEEFP)
        return bits == 16 || bits == 32 || bits == 64;
    if (layout->number_format == SAMPLEFORMAT_INT)
        return bits == 8 || bits == 16 || bits == 32;
    return layout->number_format == SAMPLEFORMAT_UINT && ((bits > 0 && bits <= 16) || bits == 32);
}

static bool read_layout(const TiffStream *stream, TiffLayout *layout, HelioError *error)
{
    TIFF *tiff = stream->tiff;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &layout->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &layout->height);
    layout->block_width = layout->width;
    layout->block_height = layout->height;
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &layout->block_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &layout->block_height);
    } else if (TIFFGetField(tiff, TIFFTAG_ROWSPERSTRIP, &layout->block_height)) {
        layout->block_height = MIN(layout->block_height, layout->height);
    }
    layout->bits = short_field(tiff, TIFFTAG_BITSPERSAMPLE, 1);
    layout->samples = short_field(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    layout->number_format = short_field(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    layout->compression = short_field(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    layout->orientation = short_field(tiff, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
    layout->is_planar = short_field(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    layout->photometric = short_field(
        tiff, TIFFTAG_PHOTOMETRIC, layout->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    layout->needs_rgba_interface = !choose_model(tiff, layout);
    find_alpha(stream, layout);

    char reason[1024]; /* The size is libtiff's. */
    if (!TIFFIsCODECConfigured(layout->compression) || !has_known_numbers(layout) ||
        layout->samples < color_sample_count(layout->format.model) ||
        layout->samples > MOST_STORED_SAMPLES ||
        (layout->needs_rgba_interface &&
         (layout->photometric != PHOTOMETRIC_YCBCR || !TIFFRGBAImageOK(tiff, reason))))
        return error_set(error, HELIO_BAD_INPUT,
                         "a TIFF of an unusual kind (%u samples of %u bits, colour model %u, "
                         "compression %u); save it as RGB with LZW or ZIP",
                         layout->samples, layout->bits, layout->photometric, layout->compression);
    if (!image_check_size(layout->width, layout->height, error) ||
        !image_check_size(layout->block_width, layout->block_height, error))
        return false;
    return layout->block_width * layout->block_height <=
               layout->width * layout->height + MOST_SPARE_TILE_PIXELS ||
           error_set(error, HELIO_BAD_INPUT, "bad TIFF: its tiles are far larger than it is");
}

static size_t block_row_bytes(const TiffLayout *layout)
{
    const size_t samples = layout->is_planar ? 1 : layout->samples;
    return (layout->block_width * samples * layout->bits + 7) / 8;
}

/* The most bytes that one byte can give. Zstandard's serves for the rarer codecs too. */
static uint64_t best_ratio(const TiffLayout *layout)
{
    switch (layout->compression) {
    case COMPRESSION_NONE:
        return layout->photometric == PHOTOMETRIC_YCBCR ? 3 : 1;
    case COMPRESSION_PACKBITS:
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
        return 2048;
    default:
        return 32768;
    }
}

/* The size of the smallest file that could hold the pixels, and that holds every block. */
static uint64_t least_file_bytes(const TiffStream *stream, const TiffLayout *layout)
{
    TIFF *tiff = stream->tiff;
    const uint64_t size = stream->bytes.size;
    const uint64_t rows = (uint64_t)howmany(layout->width, layout->block_width) * layout->height *
                          (layout->is_planar ? layout->samples : 1);
    const uint32_t blocks = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t i = 0; i < blocks; i++) {
        const uint64_t start = TIFFGetStrileOffset(tiff, i);
        const uint64_t count = TIFFGetStrileByteCount(tiff, i);
        if (count == 0 || start > size || count > size - start)
            return UINT64_MAX;
    }
    return rows * block_row_bytes(layout) / best_ratio(layout);
}

/* libtiff gives whole bytes in the machine's order, and packs other sizes from the highest bit. */
static float read_sample(const TiffLayout *layout, const uint8_t *row, size_t index)
{
    const unsigned bits = layout->bits;
    if (layout->number_format == SAMPLEFORMAT_IEEEFP)
        return bits == 16   ? imath_half_to_float(((const uint16_t *)row)[index])
               : bits == 32 ? ((const float *)row)[index]
                            : (float)((const double *)row)[index];
    uint32_t code = 0;
    if (bits == 8 || bits == 16 || bits == 32) {
        code = bits == 8    ? row[index]
               : bits == 16 ? ((const uint16_t *)row)[index]
                            : ((const uint32_t *)row)[index];
    } else {
        for (size_t bit = index * bits; bit < (index + 1) * bits; bit++)
            code = code << 1 | (row[bit / 8] >> (7 - bit % 8) & 1U);
    }
    const uint64_t white = (1ULL << (bits - (layout->number_format == SAMPLEFORMAT_INT))) - 1;
    return code > white ? 0.0f : (float)code / (float)white; /* Negative numbers are black. */
}

typedef struct TiffBlock {
    uint32_t left, top;
    size_t plane_bytes;
    uint8_t *planes; /* One, or in a planar file one for each sample of the pixel format. */
} TiffBlock;

static unsigned plane_count(const TiffLayout *layout)
{
    return layout->is_planar ? pixel_sample_count(&layout->format) : 1;
}

static bool read_block(TIFF *tiff, const TiffLayout *layout, const TiffBlock *block, Raster *out)
{
    const uint32_t rows = MIN(layout->block_height, layout->height - block->top);
    const uint32_t columns = MIN(layout->block_width, layout->width - block->left);
    const size_t row_bytes = block_row_bytes(layout);
    for (unsigned i = 0; i < plane_count(layout); i++) {
        uint8_t *plane = block->planes + i * block->plane_bytes;
        const uint16_t sample = (uint16_t)layout->sources[i];
        const tmsize_t room = (tmsize_t)block->plane_bytes;
        const tmsize_t size =
            TIFFIsTiled(tiff)
                ? TIFFReadEncodedTile(
                      tiff, TIFFComputeTile(tiff, block->left, block->top, 0, sample), plane, room)
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, block->top, sample), plane,
                                       room);
        if (size < (tmsize_t)(rows * row_bytes))
            return false;
    }
    const unsigned count = pixel_sample_count(&layout->format);
    float samples[MOST_PIXEL_SAMPLES] = {0};
    for (size_t y = 0; y < rows; y++) {
        const uint8_t *row = block->planes + y * row_bytes;
        for (size_t x = 0; x < columns; x++) {
            for (unsigned i = 0; i < count; i++)
                samples[i] =
                    layout->is_planar
                        ? read_sample(layout, row + i * block->plane_bytes, x)
                        : read_sample(layout, row, x * layout->samples + layout->sources[i]);
            raster_put_pixel(out, (block->top + y) * out->width + block->left + x, &layout->format,
                             samples);
        }
    }
    return true;
}

static bool read_pixels(TiffStream *stream, const TiffLayout *layout, Raster *out,
                        HelioError *error)
{
    stream->complaint[0] = '\0';
    if (layout->needs_rgba_interface) {
        /* Asking for the file's own orientation leaves the pixels in their stored order. */
        const bool ok = TIFFReadRGBAImageOriented(stream->tiff, out->width, out->height,
                                                  out->samples, layout->orientation, true);
        return (ok && !stream->complaint[0]) || tiff_stream_fail(stream, error);
    }
    TiffBlock block = {.plane_bytes = block_row_bytes(layout) * layout->block_height};
    block.planes = memory_zeroed(plane_count(layout), block.plane_bytes);
    if (!block.planes)
        return error_out_of_memory(error);
    bool ok = true;
    for (; ok && block.top < layout->height; block.top += layout->block_height) {
        for (block.left = 0; ok && block.left < layout->width; block.left += layout->block_width)
            ok = read_block(stream->tiff, layout, &block, out) && !stream->complaint[0];
    }
    free(block.planes);
    return ok || tiff_stream_fail(stream, error);
}

static bool read_image(TiffStream *stream, Raster *out, HelioError *error)
{
    TiffLayout layout = {0};
    if (!read_layout(stream, &layout, error))
        return false;
    const SampleType type = layout.needs_rgba_interface || layout.bits <= 8 ? SAMPLE_UINT8
                            : layout.number_format == SAMPLEFORMAT_IEEEFP   ? SAMPLE_FLOAT
                                                                            : SAMPLE_UINT16;
    if (!raster_check_header(layout.width, layout.height, type, least_file_bytes(stream, &layout),
                             stream->bytes.size, out, error) ||
        !raster_create(layout.width, layout.height, type, out, error) ||
        !read_pixels(stream, &layout, out, error))
        return false;
    if (layout.photometric == PHOTOMETRIC_LOGLUV && type == SAMPLE_FLOAT) {
        traits_set_primaries(&out->traits, &xyz_primaries, &xyz_primaries.white);
        colors_to_rec709(&out->traits, out->samples, (size_t)out->width * out->height);
    }
    /* The first pixel's corner goes clockwise from the top left, for rows and then for columns. */
    const unsigned corner = (layout.orientation - 1U) % 4;
    const ScanOrder order = {.by_columns = layout.orientation >= ORIENTATION_LEFTTOP,
                             .bottom_first = corner >= 2,
                             .right_first = corner == 1 || corner == 2};
    return raster_orient(out, order, error);
}

bool tiff_decode(Bytes encoded, Raster *out, HelioError *error)
{
    TiffStream stream = {.bytes = encoded};
    if (!tiff_stream_open(&stream, error))
        return false;
    const bool ok = read_image(&stream, out, error);
    TIFFClose(stream.tiff);
    return ok;
}
