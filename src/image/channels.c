#include "image/channels.h"

#include <math.h>
#include <string.h>

/* A steeper normal would lose precision, because its z would be small. */
#define STEEPEST_STORED_SLOPE 1.5f

/* The square of a slope that stands in for the steepest when heights are all alike. */
#define LEAST_SQUARED_SLOPE 1e-20f

static size_t pixel_count(const TextureImage *image)
{
    return (size_t)image->width * image->height;
}

static size_t pixel_at(const TextureImage *image, uint32_t x, uint32_t y)
{
    return (size_t)y * image->width + x;
}

static float white_of(const TextureImage *image)
{
    return image->type == SAMPLE_UINT8 ? UINT8_MAX : image->type == SAMPLE_UINT16 ? UINT16_MAX : 1;
}

/* Samples are read and written as they are stored, where white_of gives the value of white. */
static inline float read_sample(const TextureImage *image, size_t pixel, ImageChannel channel)
{
    const size_t index = 4 * pixel + channel;
    if (image->type == SAMPLE_UINT8)
        return image->pixels[index];
    if (image->type == SAMPLE_UINT16)
        return ((const uint16_t *)image->pixels)[index];
    return ((const float *)image->pixels)[index];
}

/* An integer sample drops the fraction, and `value` must be in its range. */
static inline void write_sample(TextureImage *image, size_t pixel, ImageChannel channel,
                                float value)
{
    const size_t index = 4 * pixel + channel;
    if (image->type == SAMPLE_UINT8)
        image->pixels[index] = (uint8_t)value;
    else if (image->type == SAMPLE_UINT16)
        ((uint16_t *)image->pixels)[index] = (uint16_t)value;
    else
        ((float *)image->pixels)[index] = value;
}

bool texture_is_opaque(const TextureImage *image)
{
    for (size_t i = 0; i < pixel_count(image); i++) {
        if (read_sample(image, i, CHANNEL_ALPHA) < white_of(image))
            return false;
    }
    return true;
}

/* Alpha is the top byte of a little-endian word, and whole words are what compilers vectorise. */
static AlphaRange alpha_range_of_bytes(const TextureImage *image)
{
    uint32_t least = UINT32_MAX;
    uint32_t greatest = 0;
    for (size_t i = 0, count = pixel_count(image); i < count; i++) {
        uint32_t word;
        memcpy(&word, image->pixels + 4 * i, sizeof word);
        least = word < least ? word : least;
        greatest = word > greatest ? word : greatest;
    }
    return (AlphaRange){(float)(least >> 24) / UINT8_MAX, (float)(greatest >> 24) / UINT8_MAX};
}

AlphaRange image_alpha_range(const TextureImage *image)
{
    if (image->type == SAMPLE_UINT8)
        return alpha_range_of_bytes(image);
    AlphaRange range = {1.0f, 0.0f};
    for (size_t i = 0; i < pixel_count(image); i++) {
        const float alpha = read_sample(image, i, CHANNEL_ALPHA) / white_of(image);
        range = (AlphaRange){fminf(range.least, alpha), fmaxf(range.greatest, alpha)};
    }
    return range;
}

bool image_is_opaque(const ByteImage *image)
{
    return texture_is_opaque(
        &(TextureImage){image->width, image->height, image->pixels, .type = SAMPLE_UINT8});
}

void image_whiten(TextureImage *image)
{
    memset(image->pixels, UINT8_MAX, image_byte_count(image));
    for (size_t i = 0; image->type == SAMPLE_FLOAT && i < 4 * pixel_count(image); i++)
        ((float *)image->pixels)[i] = 1.0f;
}

/* Grey uses the Rec. 709 luma weights, in 256ths. */
static inline float channel_of(const TextureImage *image, size_t pixel, ImageChannel channel)
{
    if (channel != CHANNEL_GREY)
        return read_sample(image, pixel, channel);
    if (image->type == SAMPLE_UINT8) {
        const uint8_t *rgb = image->pixels + 4 * pixel;
        return (float)((54 * rgb[0] + 183 * rgb[1] + 19 * rgb[2] + 128) >> 8);
    }
    return (float)((54.0 * read_sample(image, pixel, CHANNEL_RED) +
                    183.0 * read_sample(image, pixel, CHANNEL_GREEN) +
                    19.0 * read_sample(image, pixel, CHANNEL_BLUE)) /
                   256.0);
}

/* The two source texels on either side of a destination texel's centre, and the second's weight. */
typedef struct SourceTexels {
    uint32_t first, second;
    float share;
} SourceTexels;

static SourceTexels find_source_texels(uint32_t index, uint32_t size, uint32_t from_size)
{
    const double exact = (index + 0.5) * from_size / size - 0.5;
    const double place = exact > 0.0 ? exact : 0.0;
    const uint32_t first = (uint32_t)place;
    return (SourceTexels){first, first + 1 < from_size ? first + 1 : first, (float)(place - first)};
}

static float sample_row(const TextureImage *image, ImageChannel channel, SourceTexels x, uint32_t y)
{
    const float left = channel_of(image, pixel_at(image, x.first, y), channel);
    const float right = channel_of(image, pixel_at(image, x.second, y), channel);
    return left + x.share * (right - left);
}

static float resample(const TextureImage *from, ImageChannel channel, SourceTexels x,
                      SourceTexels y)
{
    const float upper = sample_row(from, channel, x, y.first);
    const float lower = sample_row(from, channel, x, y.second);
    return upper + y.share * (lower - upper);
}

/* From a value of `from` to a sample of `to`. */
static float apply_levels(const ChannelLevels *levels, const TextureImage *from, float stored,
                          const TextureImage *to)
{
    float value = levels->base + levels->gain * stored / white_of(from);
    if (levels->curve)
        value = levels->curve(value * levels->curve_scale);
    if (to->type == SAMPLE_FLOAT)
        return finite_sample(value);
    return rintf(white_of(to) * fminf(fmaxf(value, 0.0f), 1.0f));
}

void image_copy_channel(const TextureImage *from, ImageChannel channel, const ChannelLevels *levels,
                        TextureImage *to, ImageChannel to_channel)
{
    if (channel == CHANNEL_MASK)
        channel = texture_is_opaque(from) ? CHANNEL_GREY : CHANNEL_ALPHA;
    float byte_levels[UINT8_MAX + 1]; /* Most maps have 8 bits, and a table is faster. */
    for (int stored = 0; stored <= UINT8_MAX; stored++)
        byte_levels[stored] = apply_levels(levels, from, (float)stored, to);
    const bool is_same_size = from->width == to->width && from->height == to->height;
    for (uint32_t y = 0; y < to->height; y++) {
        const SourceTexels rows = find_source_texels(y, to->height, from->height);
        for (uint32_t x = 0; x < to->width; x++) {
            const size_t pixel = pixel_at(to, x, y);
            const float stored =
                is_same_size
                    ? channel_of(from, pixel, channel)
                    : resample(from, channel, find_source_texels(x, to->width, from->width), rows);
            write_sample(to, pixel, to_channel,
                         from->type == SAMPLE_UINT8 ? byte_levels[lrintf(stored)]
                                                    : apply_levels(levels, from, stored, to));
        }
    }
}

bool image_looks_like_normal_map(const TextureImage *image)
{
    double sums[3] = {0};
    for (size_t i = 0; i < pixel_count(image); i++) {
        for (ImageChannel channel = CHANNEL_RED; channel <= CHANNEL_BLUE; channel++)
            sums[channel] += read_sample(image, i, channel);
    }
    const double white = white_of(image) * (double)pixel_count(image);
    return fabs(sums[0] / white - 0.5) < 0.15 && fabs(sums[1] / white - 0.5) < 0.15 &&
           sums[2] / white > 0.7;
}

static uint32_t neighbour(uint32_t index, int step, uint32_t size, bool repeats)
{
    const int64_t place = (int64_t)index + step;
    if (place >= 0 && place < size)
        return (uint32_t)place;
    return repeats ? size - 1 - index : index;
}

/* The negated central differences of the height, toward the image's right and top. */
typedef struct HeightSlope {
    float right, up;
} HeightSlope;

static inline float height_at(const TextureImage *image, uint32_t x, uint32_t y)
{
    return read_sample(image, pixel_at(image, x, y), CHANNEL_ALPHA);
}

static inline HeightSlope slope_at(const TextureImage *image, uint32_t x, uint32_t y, bool repeats)
{
    const float left = height_at(image, neighbour(x, -1, image->width, repeats), y);
    const float right = height_at(image, neighbour(x, 1, image->width, repeats), y);
    const float above = height_at(image, x, neighbour(y, -1, image->height, repeats));
    const float below = height_at(image, x, neighbour(y, 1, image->height, repeats));
    return (HeightSlope){left - right, below - above};
}

static float steepest_slope(const TextureImage *image, bool repeats)
{
    float largest_square = LEAST_SQUARED_SLOPE;
    for (uint32_t y = 0; y < image->height; y++) {
        for (uint32_t x = 0; x < image->width; x++) {
            const HeightSlope slope = slope_at(image, x, y, repeats);
            const float square = slope.right * slope.right + slope.up * slope.up;
            largest_square = square > largest_square ? square : largest_square;
        }
    }
    return sqrtf(largest_square);
}

float image_normals_from_heights(TextureImage *image, float depth, bool repeats)
{
    /* An integer's zero includes a half, so that dropping the fraction rounds it. */
    static const struct {
        float zero, unit;
    } encodings[] = {
        [SAMPLE_UINT8] = {128.5f, 127.0f},
        [SAMPLE_UINT16] = {32768.0f, 32767.0f},
        [SAMPLE_FLOAT] = {0.5f, 0.5f},
    };
    const float zero = encodings[image->type].zero;
    const float stored_slope = STEEPEST_STORED_SLOPE / steepest_slope(image, repeats);
    for (uint32_t y = 0; y < image->height; y++) {
        for (uint32_t x = 0; x < image->width; x++) {
            const HeightSlope slope = slope_at(image, x, y, repeats);
            const float right = stored_slope * slope.right;
            const float up = stored_slope * slope.up;
            const float scale = encodings[image->type].unit / sqrtf(right * right + up * up + 1.0f);
            const size_t pixel = pixel_at(image, x, y);
            write_sample(image, pixel, CHANNEL_RED, zero + scale * right);
            write_sample(image, pixel, CHANNEL_GREEN, zero + scale * up);
            write_sample(image, pixel, CHANNEL_BLUE, zero + scale);
        }
    }
    const uint32_t longer_side = image->width > image->height ? image->width : image->height;
    return depth * (float)longer_side / (2.0f * white_of(image)) / stored_slope;
}
