#include "image/channels.h"

#include <math.h>

/* A steeper normal would lose precision, because its z would be small. */
#define STEEPEST_STORED_SLOPE 1.5f

static size_t pixel_count(const ByteImage *image)
{
    return (size_t)image->width * image->height;
}

static uint8_t *pixel_at(const ByteImage *image, uint32_t x, uint32_t y)
{
    return image->pixels + 4 * ((size_t)y * image->width + x);
}

bool image_is_opaque(const ByteImage *image)
{
    for (size_t i = 0; i < pixel_count(image); i++) {
        if (image->pixels[4 * i + CHANNEL_ALPHA] != UINT8_MAX)
            return false;
    }
    return true;
}

/* Grey uses the Rec. 709 luma weights, in 256ths. */
static uint8_t channel_of(const uint8_t *pixel, ImageChannel channel)
{
    if (channel != CHANNEL_GREY)
        return pixel[channel];
    return (uint8_t)((54 * pixel[0] + 183 * pixel[1] + 19 * pixel[2] + 128) >> 8);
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

static float sample_row(const ByteImage *image, ImageChannel channel, SourceTexels x, uint32_t y)
{
    const float left = channel_of(pixel_at(image, x.first, y), channel);
    const float right = channel_of(pixel_at(image, x.second, y), channel);
    return left + x.share * (right - left);
}

void image_copy_channel(const ByteImage *from, ImageChannel channel, const uint8_t levels[256],
                        ByteImage *to, ImageChannel to_channel)
{
    if (channel == CHANNEL_MASK)
        channel = image_is_opaque(from) ? CHANNEL_GREY : CHANNEL_ALPHA;
    if (from->width == to->width && from->height == to->height) {
        for (size_t i = 0; i < pixel_count(to); i++)
            to->pixels[4 * i + to_channel] = levels[channel_of(from->pixels + 4 * i, channel)];
        return;
    }
    for (uint32_t y = 0; y < to->height; y++) {
        const SourceTexels rows = find_source_texels(y, to->height, from->height);
        for (uint32_t x = 0; x < to->width; x++) {
            const SourceTexels columns = find_source_texels(x, to->width, from->width);
            const float upper = sample_row(from, channel, columns, rows.first);
            const float lower = sample_row(from, channel, columns, rows.second);
            pixel_at(to, x, y)[to_channel] = levels[lrintf(upper + rows.share * (lower - upper))];
        }
    }
}

bool image_looks_like_normal_map(const ByteImage *image)
{
    uint64_t sums[3] = {0};
    for (size_t i = 0; i < pixel_count(image); i++) {
        for (size_t channel = 0; channel < 3; channel++)
            sums[channel] += image->pixels[4 * i + channel];
    }
    const double white = 255.0 * (double)pixel_count(image);
    return fabs((double)sums[0] / white - 0.5) < 0.15 &&
           fabs((double)sums[1] / white - 0.5) < 0.15 && (double)sums[2] / white > 0.7;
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
    int right, up;
} HeightSlope;

static HeightSlope slope_at(const ByteImage *image, uint32_t x, uint32_t y, bool repeats)
{
    const uint8_t *left = pixel_at(image, neighbour(x, -1, image->width, repeats), y);
    const uint8_t *right = pixel_at(image, neighbour(x, 1, image->width, repeats), y);
    const uint8_t *above = pixel_at(image, x, neighbour(y, -1, image->height, repeats));
    const uint8_t *below = pixel_at(image, x, neighbour(y, 1, image->height, repeats));
    return (HeightSlope){left[CHANNEL_ALPHA] - right[CHANNEL_ALPHA],
                         below[CHANNEL_ALPHA] - above[CHANNEL_ALPHA]};
}

static float steepest_slope(const ByteImage *image, bool repeats)
{
    int largest_square = 1;
    for (uint32_t y = 0; y < image->height; y++) {
        for (uint32_t x = 0; x < image->width; x++) {
            const HeightSlope slope = slope_at(image, x, y, repeats);
            const int square = slope.right * slope.right + slope.up * slope.up;
            largest_square = square > largest_square ? square : largest_square;
        }
    }
    return sqrtf((float)largest_square);
}

float image_normals_from_heights(ByteImage *image, float depth, bool repeats)
{
    const float stored_slope = STEEPEST_STORED_SLOPE / steepest_slope(image, repeats);
    for (uint32_t y = 0; y < image->height; y++) {
        for (uint32_t x = 0; x < image->width; x++) {
            const HeightSlope slope = slope_at(image, x, y, repeats);
            const float right = stored_slope * (float)slope.right;
            const float up = stored_slope * (float)slope.up;
            const float scale = 127.0f / sqrtf(right * right + up * up + 1.0f);
            uint8_t *pixel = pixel_at(image, x, y);
            pixel[0] = (uint8_t)(128.5f + scale * right);
            pixel[1] = (uint8_t)(128.5f + scale * up);
            pixel[2] = (uint8_t)(128.5f + scale);
        }
    }
    const uint32_t longer_side = image->width > image->height ? image->width : image->height;
    return depth * (float)longer_side / (2.0f * 255.0f) / stored_slope;
}
