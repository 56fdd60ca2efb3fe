/* A glint, such as the sun on a curved glossy surface, is far brighter than its surroundings and
 * has a huge variance. The filter would spread it into a white patch, so it is left unfiltered. On
 * a flat surface or among noise, such a pixel is more likely a firefly, which should be spread. */
#pragma once

#include "kernel/film/window.h"

#define GLINT_CONTRAST 48.0f /* A glint's brightness over that of its surroundings. */
#define GLINT_REMAINDER 3.0f /* The part that is still filtered, in the same measure. */
#define CLEAN_SAMPLES 30.0f  /* The effective samples at which surroundings are trusted. */
#define LEAST_BENDING 1e-3f  /* The squared change of normal, summed over the neighbours. */
#define SURROUND_RADIUS 3

typedef struct Surroundings {
    float light, variance; /* The mean light, and the variance of that mean. */
} Surroundings;

/* Measures one side of a square round the pixel. Its light is infinite if it has no surface. */
HELIO_KERNEL Surroundings glint_survey_side(const KernelScene *scene, const GuidedPixel *guided,
                                            PixelPlace place, int32_t side, float unit)
{
    const int32_t out = (side & 1) ? -SURROUND_RADIUS : SURROUND_RADIUS;
    Surroundings sum = {0.0f, 0.0f};
    float coverage = 0.0f;
    for (int32_t along = -SURROUND_RADIUS; along <= SURROUND_RADIUS; along++) {
        const uint32_t other = (side & 2) ? pixel_beside(scene, place, along, out)
                                          : pixel_beside(scene, place, out, along);
        if (other == NO_INDEX)
            continue;
        sum.light += vec3_mean(guided_scattered(&guided[other])) / unit;
        sum.variance += square(guided[other].noise / unit);
        coverage += guided[other].coverage;
    }
    const Surroundings mean = {coverage > 0.0f ? sum.light / coverage : INFINITY,
                               sum.variance / square(max_float(coverage, 1e-9f))};
    return mean;
}

HELIO_KERNEL bool surface_bends_at(const KernelScene *scene, const GuidedPixel *guided,
                                   uint32_t pixel)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    float bending = 0.0f;
    FOR_WINDOW (1) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        const Vec3 turn =
            vec3_sub(guided[other == NO_INDEX ? pixel : other].normal, guided[pixel].normal);
        bending += vec3_dot(turn, turn);
    }
    return bending > LEAST_BENDING;
}

/* The share of a pixel's scattered light that is a glint. `unit` is a typical radiance. */
HELIO_KERNEL float glint_share(const KernelScene *scene, const GuidedPixel *guided, uint32_t pixel,
                               float unit)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    /* A streak can cross two sides, so the second dimmest represents the surroundings. */
    Surroundings dimmest = {INFINITY, 0.0f};
    Surroundings second = dimmest;
    for (int32_t side = 0; side < 4; side++) {
        const Surroundings next = glint_survey_side(scene, guided, place, side, unit);
        if (next.light < second.light)
            second = next.light < dimmest.light ? dimmest : next;
        if (next.light < dimmest.light)
            dimmest = next;
    }
    const float own = vec3_mean(guided_scattered(&guided[pixel])) / unit;
    const bool is_glint = own > GLINT_CONTRAST * second.light &&
                          square(second.light) > CLEAN_SAMPLES * second.variance &&
                          surface_bends_at(scene, guided, pixel);
    return is_glint ? 1.0f - GLINT_REMAINDER * second.light / own : 0.0f;
}
