/* Sums of samples, in fixed point: integer sums do not depend on their order, so neither does the
 * picture on threads, schedules or where a render was resumed. */
#pragma once

#include "kernel/vec.h"

/* One sample's ceiling, which lets the most samples that a pixel can take fit in 64 bits. */
#define FILM_SAMPLE_BITS 44

typedef struct FilmPixel {
    uint64_t red, green, blue;
    uint64_t transparent_samples;
} FilmPixel;

/* A NaN counts as 0. */
HELIO_KERNEL uint64_t film_quantize(float radiance, float film_scale)
{
    const float ceiling = (float)((uint64_t)1 << FILM_SAMPLE_BITS) * BELOW_ONE;
    return (uint64_t)(int64_t)clamp_float(fmaf(radiance, film_scale, 0.5f), 0.0f, ceiling);
}

/* The mean of a pixel's samples, with premultiplied alpha. */
HELIO_KERNEL Vec4 film_resolve(FilmPixel sum, uint32_t samples, float film_scale)
{
    const double unit = 1.0 / ((double)samples * (double)film_scale);
    const double covered = (double)(samples - sum.transparent_samples) / (double)samples;
    return vec4(vec3((float)((double)sum.red * unit), (float)((double)sum.green * unit),
                     (float)((double)sum.blue * unit)),
                (float)covered);
}
