/* Adding to the film's fixed-point sums, and reading their means. */
#pragma once

#include "kernel/film/film_data.h"
#include "kernel/util/atomics.h"

/* The limit of one sample, chosen so that a pixel's sum always fits in 64 bits. */
#define FILM_SAMPLE_BITS 44
#define FILM_SAMPLE_RANGE ((float)((uint64_t)1 << FILM_SAMPLE_BITS))

/* The film's scale maps a typical radiance to between one and two times this many units, which
 * leaves about as many bits above it as below. */
#define FILM_TYPICAL_UNITS 0x1p21f

/* A NaN counts as 0. */
HELIO_KERNEL uint64_t film_quantize(float radiance, float film_scale)
{
    return (uint64_t)(int64_t)clamp_float(fmaf(radiance, film_scale, 0.5f), 0.0f,
                                          FILM_SAMPLE_RANGE * BELOW_ONE);
}

HELIO_KERNEL void film_add_color(ColorSum *sum, Vec3 color, float film_scale)
{
    add_to_pixel(&sum->red, film_quantize(color.x, film_scale));
    add_to_pixel(&sum->green, film_quantize(color.y, film_scale));
    add_to_pixel(&sum->blue, film_quantize(color.z, film_scale));
}

HELIO_KERNEL void film_add_square(SquareSum *sum, Vec3 color, float film_scale)
{
    const Vec3 units = vec3_clamp(vec3_scale(color, film_scale), 0.0f, FILM_SAMPLE_RANGE * 0.999f);
    const float squared = square(vec3_mean(units));
    const float high = floorf(squared * (1.0f / FILM_SAMPLE_RANGE));
    add_to_pixel(&sum->high, (uint64_t)(int64_t)high);
    add_to_pixel(&sum->low, (uint64_t)(int64_t)fmaf(-high, FILM_SAMPLE_RANGE, squared));
}

HELIO_KERNEL void film_add_untoned(UntonedSum *sum, Vec3 color, bool is_direct)
{
    film_add_color(&sum->color, color, UNTONED_SCALE);
    add_to_pixel(&sum->squares, film_quantize(square(vec3_mean(color)), UNTONED_SCALE));
    add_to_pixel(&sum->direct_samples, is_direct ? 1U : 0U);
}

HELIO_KERNEL Vec3 film_mean_color(ColorSum sum, uint32_t samples, float film_scale)
{
    const double unit = 1.0 / ((double)samples * (double)film_scale);
    return vec3((float)((double)sum.red * unit), (float)((double)sum.green * unit),
                (float)((double)sum.blue * unit));
}

/* The mean of a pixel's samples, with premultiplied alpha. */
HELIO_KERNEL Vec4 film_resolve(FilmPixel sum, uint32_t samples, float film_scale)
{
    const double covered = (double)(samples - sum.transparent_samples) / (double)samples;
    return vec4(film_mean_color(sum.radiance, samples, film_scale), (float)covered);
}

/* The standard error of a pixel's brightness (the mean of its channels), assuming independent
 * samples. They are stratified, so the true error is less. It needs at least two samples. */
HELIO_KERNEL float film_standard_error(const KernelFilm *film, uint32_t pixel, uint32_t samples)
{
    const ColorSum sum = film->radiance[pixel].radiance;
    const SquareSum *squares = &film->squares[pixel];
    const double total = ((double)sum.red + (double)sum.green + (double)sum.blue) / 3.0;
    const double spread = (double)squares->high * (double)FILM_SAMPLE_RANGE + (double)squares->low -
                          total * total / (double)samples;
    return safe_sqrt((float)(spread / ((double)samples * (double)(samples - 1)))) / film->scale;
}
