/* Decoding rows of texels or blocks into a raster, and giving its channels their meaning. */
#include "image/blocks/texels.h"

#include "base/error.h"

#include <Imath/half.h>
#include <math.h>

static uint32_t white_level(SampleType type)
{
    return type == SAMPLE_UINT8 ? UINT8_MAX : UINT16_MAX;
}

static uint32_t get_level(const Raster *raster, size_t sample)
{
    return raster->type == SAMPLE_UINT8 ? ((const uint8_t *)raster->samples)[sample]
                                        : ((const uint16_t *)raster->samples)[sample];
}

static void set_level(const Raster *raster, size_t sample, uint32_t level)
{
    if (raster->type == SAMPLE_UINT8)
        ((uint8_t *)raster->samples)[sample] = (uint8_t)level;
    else
        ((uint16_t *)raster->samples)[sample] = (uint16_t)level;
}

void raster_put_block(Raster *raster, uint32_t x, uint32_t y, const BlockTexels *block)
{
    const size_t texel_bytes = 4 * sample_size(raster->type), pitch = raster->width * texel_bytes;
    const size_t left = (size_t)x * BLOCK_SIDE, top = (size_t)y * BLOCK_SIDE;
    const size_t columns = raster->width - left < BLOCK_SIDE ? raster->width - left : BLOCK_SIDE;
    const size_t rows = raster->height - top < BLOCK_SIDE ? raster->height - top : BLOCK_SIDE;
    uint8_t *to = (uint8_t *)raster->samples + top * pitch + left * texel_bytes;
    const uint8_t *from = (const uint8_t *)block;
    for (size_t row = 0; row < rows; row++, to += pitch, from += BLOCK_SIDE * texel_bytes) {
        /* The usual size is a constant, which makes the copy one instruction. */
        if (columns * texel_bytes == BLOCK_SIDE * sizeof *block->words)
            memcpy(to, from, BLOCK_SIDE * sizeof *block->words);
        else
            memcpy(to, from, columns * texel_bytes);
    }
}

static bool decode_block_row(const TexelFormat *format, const uint8_t *row, uint32_t y, Raster *out,
                             HelioError *error)
{
    BlockTexels block = {.floats = {{0}}};
    for (uint32_t x = 0; x < blocks_across(out->width); x++, row += format->size) {
        if (!format->decode_block(row, &block))
            return error_set(error, HELIO_BAD_INPUT,
                             "the block at pixel (%u, %u) is damaged; export it again",
                             x * BLOCK_SIDE, y * BLOCK_SIDE);
        raster_put_block(out, x, y, &block);
    }
    return true;
}

static uint32_t read_field(const uint8_t *texel, BitField field)
{
    uint64_t bits = 0;
    for (int at = (field.offset + field.width - 1) / 8; at >= field.offset / 8; at--)
        bits = bits << 8 | texel[at];
    return (uint32_t)(bits >> field.offset % 8 & ((UINT64_C(1) << field.width) - 1));
}

/* Floats of 10 and 11 bits are halves without their sign and their lowest bits. */
static float float_of_field(uint32_t bits, unsigned width)
{
    if (width <= 16)
        return imath_half_to_float((uint16_t)(width == 16 ? bits : bits << (15 - width)));
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void decode_plain_row(const TexelFormat *format, unsigned channel, const uint8_t *row,
                             uint32_t y, Raster out)
{
    const BitField field = format->fields[channel];
    const uint64_t largest = (UINT64_C(1) << field.width) - 1, white = white_level(out.type);
    const uint32_t sign = format->numbers == NUMBER_SIGNED ? 1U << (field.width - 1) : 0;
    const size_t stride = format->size, first = (size_t)4 * y * out.width + channel;
    const size_t end = first + (size_t)4 * out.width;
    if (out.type == SAMPLE_FLOAT) {
        for (size_t i = first; i < end; i += 4, row += stride)
            ((float *)out.samples)[i] = float_of_field(read_field(row, field), field.width);
    } else if (out.type == SAMPLE_UINT8 && field.width == 8 && field.offset % 8 == 0) {
        for (size_t i = first; i < end; i += 4, row += stride)
            set_level(&out, i, row[field.offset / 8] ^ sign);
    } else {
        for (size_t i = first; i < end; i += 4, row += stride)
            set_level(
                &out, i,
                (uint32_t)(((read_field(row, field) ^ sign) * white + largest / 2) / largest));
    }
}

bool texels_decode(const TexelFormat *format, const uint8_t *rows, size_t pitch, Raster *out,
                   HelioError *error)
{
    for (uint32_t y = 0; y < texel_format_row_count(format, out->height); y++) {
        if (format->decode_block && !decode_block_row(format, rows + y * pitch, y, out, error))
            return false;
        for (unsigned channel = 0; channel < 4; channel++) {
            if (format->fields[channel].width > 0)
                decode_plain_row(format, channel, rows + y * pitch, y, *out);
        }
    }
    return true;
}

/* 0 to 3 are the channels, and 4 and 5 the constants. */
static size_t source_index(char source)
{
    static const char sources[] = "rgba01";
    return (size_t)(strchr(sources, source) - sources);
}

static bool is_channel(char source)
{
    return source_index(source) < 4;
}

Swizzle swizzle_then(Swizzle first, Swizzle second)
{
    for (unsigned i = 0; i < 4; i++) {
        if (is_channel(second.from[i]))
            second.from[i] = first.from[source_index(second.from[i])];
    }
    return second;
}

/* It is inlined for each `size` of sample, so that the copies are single moves. */
static inline void swizzle_samples(Raster raster, Swizzle swizzle, const void *one, size_t size)
{
    uint8_t sources[6 * sizeof(float)] = {0};
    memcpy(sources + 5 * size, one, size);
    size_t offsets[4];
    for (unsigned i = 0; i < 4; i++)
        offsets[i] = source_index(swizzle.from[i]) * size;
    uint8_t *texel = raster.samples;
    for (size_t left = raster_sample_count(&raster); left > 0; left -= 4, texel += 4 * size) {
        memcpy(sources, texel, 4 * size);
        for (size_t i = 0; i < 4; i++)
            memcpy(texel + i * size, sources + offsets[i], size);
    }
}

static void apply_swizzle(Raster raster, Swizzle swizzle)
{
    if (strcmp(swizzle.from, "rgba") == 0)
        return;
    if (raster.type == SAMPLE_UINT8)
        swizzle_samples(raster, swizzle, &(uint8_t){UINT8_MAX}, sizeof(uint8_t));
    else if (raster.type == SAMPLE_UINT16)
        swizzle_samples(raster, swizzle, &(uint16_t){UINT16_MAX}, sizeof(uint16_t));
    else
        swizzle_samples(raster, swizzle, &(float){1.0f}, sizeof(float));
}

static void rebuild_normal_z(Raster raster)
{
    const float half = 0.5f * (float)white_level(raster.type);
    for (size_t i = 0, count = raster_sample_count(&raster); i < count; i += 4) {
        const float x = (float)get_level(&raster, i) - half;
        const float y = (float)get_level(&raster, i + 1) - half;
        const float z_squared = half * half - x * x - y * y;
        /* The sum is positive, so adding a half and dropping the fraction rounds it. */
        const float rounding_zero = half + 0.5f;
        set_level(&raster, i + 2,
                  (uint32_t)(rounding_zero + (z_squared > 0.0f ? sqrtf(z_squared) : 0.0f)));
    }
}

static void unpremultiply_levels(Raster raster)
{
    const uint32_t white = white_level(raster.type);
    for (size_t i = 0, count = raster_sample_count(&raster); i < count; i += 4) {
        const uint32_t alpha = get_level(&raster, i + 3);
        for (size_t channel = i; channel < i + 3 && alpha > 0 && alpha < white; channel++) {
            const uint32_t level = (get_level(&raster, channel) * white + alpha / 2) / alpha;
            set_level(&raster, channel, level < white ? level : white);
        }
    }
}

/* image_prepare_colors undoes this, so a clear texel keeps its colour. */
static void premultiply_floats(Raster raster)
{
    float *texel = raster.samples;
    for (size_t left = raster_sample_count(&raster); left > 0; left -= 4, texel += 4) {
        for (int channel = 0; channel < 3 && texel[3] > 0.0f && texel[3] < 1.0f; channel++)
            texel[channel] *= texel[3];
    }
}

void texels_finish(Raster *raster, Swizzle channels, bool is_premultiplied)
{
    char *from = channels.from;
    if (from[1] == '0' && from[2] == '0')
        from[1] = from[2] = from[0];
    apply_swizzle(*raster, channels);
    if (raster->type == SAMPLE_FLOAT) {
        if (!is_premultiplied)
            premultiply_floats(*raster);
        return;
    }
    if (is_channel(from[0]) && is_channel(from[1]) && from[2] == '0')
        rebuild_normal_z(*raster);
    if (is_premultiplied)
        unpremultiply_levels(*raster);
}

bool texels_refuse_shape(const char *container, const char *shape, HelioError *error)
{
    return error_set(error, HELIO_BAD_INPUT,
                     "a %s %s, and not one picture; save a single 2D image, or for an environment "
                     "an equirectangular one",
                     container, shape);
}
