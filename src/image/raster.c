#include "image/raster.h"

#include "base/error.h"

#include <inttypes.h>
#include <sys/param.h>

/* A canvas may have this many pixels, or else this many for each that its file stores. */
#define FREE_CANVAS_PIXELS (1 << 25)
#define CANVAS_RATIO 64

static float color_of(const PixelFormat *format, const float *samples, int channel)
{
    switch (format->model) {
    case MODEL_GREY:
        return samples[0];
    case MODEL_INVERTED_GREY:
        return 1.0f - samples[0];
    case MODEL_PALETTE:
        return format->palette[(uint8_t)(long)(samples[0] * format->last_index + 0.25f)][channel] /
               255.0f;
    case MODEL_CMYK:
        return (1.0f - samples[channel]) * (1.0f - samples[3]);
    case MODEL_INVERTED_CMYK:
        return samples[channel] * samples[3];
    default:
        return samples[channel];
    }
}

static unsigned quantise(float value, unsigned white)
{
    return value >= 1.0f ? white : value > 0.0f ? (unsigned)(value * 2.0f * white + 1.0f) / 2 : 0;
}

void raster_put_pixel(Raster *raster, size_t index, const PixelFormat *format,
                      const float samples[MOST_PIXEL_SAMPLES])
{
    const bool is_straight = format->alpha <= ALPHA_KIND_STRAIGHT;
    const float alpha = format->alpha ? samples[color_sample_count(format->model)] : 1.0f;
    float pixel[4] = {[3] = alpha};
    for (int i = 0; i < 3; i++) {
        pixel[i] = color_of(format, samples, i);
        if (format->alpha == ALPHA_KIND_OVER_WHITE)
            pixel[i] -= 1.0f - alpha;
        if (raster->type == SAMPLE_FLOAT && is_straight)
            pixel[i] *= alpha;
        else if (raster->type != SAMPLE_FLOAT && !is_straight && alpha > 0.0f)
            pixel[i] /= alpha;
    }
    for (size_t i = 0; i < 4; i++) {
        if (raster->type == SAMPLE_UINT8)
            ((uint8_t *)raster->samples)[4 * index + i] = quantise(pixel[i], UINT8_MAX);
        else if (raster->type == SAMPLE_UINT16)
            ((uint16_t *)raster->samples)[4 * index + i] = quantise(pixel[i], UINT16_MAX);
        else
            ((float *)raster->samples)[4 * index + i] = pixel[i];
    }
}

static uint8_t *pixel_at(const Raster *raster, size_t x, size_t y)
{
    return (uint8_t *)raster->samples + (y * raster->width + x) * 4 * sample_size(raster->type);
}

void raster_replace(Raster *raster, Raster pixels)
{
    free(raster->samples);
    pixels.traits = raster->traits;
    pixels.projection = raster->projection;
    *raster = pixels;
}

bool raster_orient(Raster *raster, ScanOrder order, HelioError *error)
{
    if (!order.by_columns && !order.bottom_first && !order.right_first)
        return true;
    const uint32_t width = order.by_columns ? raster->height : raster->width;
    const uint32_t height = order.by_columns ? raster->width : raster->height;
    Raster upright;
    if (!raster_create(width, height, raster->type, &upright, error))
        return false;
    for (uint32_t y = 0; y < height; y++) {
        const uint32_t down = order.bottom_first ? height - 1 - y : y;
        for (uint32_t x = 0; x < width; x++) {
            const uint32_t across = order.right_first ? width - 1 - x : x;
            memcpy(pixel_at(&upright, x, y),
                   order.by_columns ? pixel_at(raster, down, across)
                                    : pixel_at(raster, across, down),
                   4 * sample_size(raster->type));
        }
    }
    raster_replace(raster, upright);
    return true;
}

bool raster_check_canvas(const Raster *stored, Canvas canvas, Raster *out, HelioError *error)
{
    if (!image_check_size(MAX(canvas.width, 0), MAX(canvas.height, 0), error))
        return false;
    if (canvas.left >= canvas.width || canvas.left + stored->width <= 0 ||
        canvas.top >= canvas.height || canvas.top + stored->height <= 0)
        return error_set(error, HELIO_BAD_INPUT,
                         "all its pixels lie outside its display window; save it again");
    const int64_t allowed = (int64_t)stored->width * stored->height * CANVAS_RATIO;
    if (canvas.width * canvas.height > MAX(allowed, FREE_CANVAS_PIXELS))
        return error_set(error, HELIO_BAD_INPUT,
                         "it holds only %ux%u of the %" PRId64 "x%" PRId64
                         " pixels that its header promises; save it uncropped",
                         stored->width, stored->height, canvas.width, canvas.height);
    return raster_check_header(canvas.width, canvas.height, stored->type, 0, 0, out, error);
}

bool raster_place(Raster *raster, Canvas canvas, HelioError *error)
{
    if (canvas.left == 0 && canvas.top == 0 && canvas.width == raster->width &&
        canvas.height == raster->height)
        return true;
    Raster placed;
    if (!raster_create(canvas.width, canvas.height, raster->type, &placed, error))
        return false;
    const int64_t left = MAX(canvas.left, 0);
    const int64_t right = MIN(canvas.left + raster->width, canvas.width);
    const int64_t bottom = MIN(canvas.top + raster->height, canvas.height);
    for (int64_t y = MAX(canvas.top, 0); y < bottom; y++)
        memcpy(pixel_at(&placed, left, y), pixel_at(raster, left - canvas.left, y - canvas.top),
               (right - left) * 4 * sample_size(raster->type));
    raster_replace(raster, placed);
    raster->traits.differs_from_v1 = true;
    return true;
}
