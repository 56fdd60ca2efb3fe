#include "thumbnails.h"

#include <stdlib.h>

#define BACKDROP 0.5f /* Both black and white assets stand out against it. */

enum {
    LONGEST_SIDE = 128,
    MOST_THUMBNAILS = 8, /* Of one asset. */
};

static HelioPath thumbnail_path(const char *folder, uint32_t index)
{
    return path_format("%s/.heliograph-thumbnail-%u.jpg", folder, index);
}

/* Averages squares of `step` pixels a side. NULL without memory. */
static float *shrink(const HelioImage *picture, const float *values, uint32_t step, HelioImage size)
{
    float *sums = calloc((size_t)size.width * size.height, 4 * sizeof *sums);
    for (uint32_t y = 0; sums && y < picture->height; y++) {
        const uint32_t rows = y / step + 1 < size.height ? step : picture->height - y / step * step;
        const float *from = values + (size_t)4 * y * picture->width;
        float *to = sums + (size_t)4 * (y / step) * size.width;
        for (uint32_t x = 0; x < picture->width; x += step, to += 4) {
            const uint32_t columns = picture->width - x < step ? picture->width - x : step;
            const float weight = 1.0f / (float)(rows * columns);
            for (uint32_t i = 0; i < columns; i++, from += 4)
                for (int channel = 0; channel < 4; channel++)
                    to[channel] += weight * from[channel];
        }
    }
    return sums;
}

/* JPEG has no alpha. This leaves the 8-bit colours, over the backdrop, in `pixels`. */
static bool flatten(HelioImage *image, const HelioFinishOptions *finish, HelioError *error)
{
    uint8_t bytes[4 * LONGEST_SIDE * LONGEST_SIDE];
    if (!helio_image_tone_map(image, finish, bytes, error))
        return false;
    for (size_t i = 0; i < (size_t)4 * image->width * image->height; i += 4) {
        const float alpha = (float)bytes[i + 3] / 255.0f;
        for (size_t at = i; at < i + 3; at++)
            image->pixels[at] = alpha * (float)bytes[at] / 255.0f + (1.0f - alpha) * BACKDROP;
        image->pixels[i + 3] = 1.0f;
    }
    return true;
}

bool thumbnail_write(const Shoot *shoot, uint32_t view, const HelioImage *picture,
                     const HelioFinishOptions *finish, const char *folder, HelioError *error)
{
    const uint32_t spacing = (shoot->views.count + MOST_THUMBNAILS - 1) / MOST_THUMBNAILS;
    if (shoot->plan->request->batch.packing == PACKING_NONE || view % spacing != 0)
        return true;
    const uint32_t side = picture->width > picture->height ? picture->width : picture->height;
    const uint32_t step = (side + LONGEST_SIDE - 1) / LONGEST_SIDE;
    HelioImage small = {(picture->width + step - 1) / step,
                        .height = (picture->height + step - 1) / step};
    small.pixels = shrink(picture, picture->pixels, step, small);
    small.untoned = picture->untoned ? shrink(picture, picture->untoned, step, small) : NULL;
    const bool ok =
        ((small.pixels && (small.untoned || !picture->untoned)) || fail_out_of_memory(error)) &&
        flatten(&small, finish, error) &&
        helio_image_write(&(HelioImage){small.width, small.height, .pixels = small.pixels},
                          thumbnail_path(folder, view / spacing).text,
                          &(HelioFinishOptions){HELIO_TONEMAP_NONE, .gamma = 1.0f}, error);
    free(small.pixels);
    free(small.untoned);
    return ok;
}
