/* From the shadow catcher's sums to its shadow in the picture. The shadow stays a separate layer
 * until the last step, so a denoiser never mixes it with the scene's edges or the background. */
#pragma once

#include "kernel/film/develop.h"
#include "kernel/filter/denoise.h"
#include "kernel/filter/shadow_fade.h"

/* Each is the amount that divides a tap's weight by e. They are fitted to a sun and the studio. */
#define SHADOW_BEND_TOLERANCE 4.0f /* The squared second difference, in variances. */
#define SHADOW_EDGE_STEP 0.3f      /* A difference in darkness, given many samples. */
#define SHADOW_ROUGH_STEP 2.0f     /* Added to that, after division by the sample count. */

HELIO_KERNEL ShadowPixel shadow_of_pixel(const KernelFilm *film, uint32_t pixel, uint32_t samples)
{
    const CatcherSum *sum = &film->catcher[pixel];
    ShadowPixel shadow = {0.0f, 0.0f, (float)sum->samples / (float)samples};
    if (sum->light == 0)
        return shadow;
    const double count = (double)sum->samples;
    const double light = (double)sum->light;
    const double lost = (double)sum->lost;
    /* With only one sample, the noise is assumed to equal the darkness. */
    const double spread =
        count > 1.0 ? ((double)sum->lost_squares * (double)CATCHER_SCALE * count - lost * lost) /
                          (count - 1.0)
                    : lost * lost;
    shadow.darkness = (float)(lost / light);
    shadow.variance = max_float((float)(spread / (light * light)), 0.0f);
    return shadow;
}

/* What the shadow can darken, averaged over the whole pixel: the environment's light, or else a
 * share of the backdrop. */
HELIO_KERNEL Vec3 shadow_backdrop(const KernelScene *scene, uint32_t pixel, uint32_t samples)
{
    const CatcherSum *sum = &scene->film.catcher[pixel];
    if (!scene->environment.hidden)
        return film_mean_color(sum->backdrop, samples, scene->film.scale);
    if (!scene->film.glass_shadow)
        return vec3_splat((float)sum->samples / (float)samples);
    const GlassShadowSum *glass = &scene->film.glass_shadow[pixel];
    return vec3_add(vec3_splat((float)(sum->samples - glass->samples) / (float)samples),
                    film_mean_color(glass->backdrop, samples, UNTONED_SCALE));
}

HELIO_KERNEL void shadow_develop(const KernelScene *scene, const ShadowArgs *args, uint32_t pixel)
{
    args->to[pixel] = shadow_of_pixel(&scene->film, pixel,
                                      film_pixel_samples(&scene->film, pixel, args->samples));
    shadow_fade(scene, pixel, &args->to[pixel]);
}

/* A pixel's few samples may agree by chance, so it gets at least its neighbours' variance. */
HELIO_KERNEL void shadow_pool_variance(const KernelScene *scene, const ShadowArgs *args,
                                       uint32_t pixel)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    float weights = 1e-20f;
    float variance = 0.0f;
    FOR_WINDOW (DENOISE_RADIUS) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        if (other == NO_INDEX)
            continue;
        const float weight = spline_weight(dx) * spline_weight(dy) * args->from[other].coverage;
        weights += weight;
        variance = fmaf(weight, args->from[other].variance, variance);
    }
    ShadowPixel pooled = args->from[pixel];
    pooled.variance = max_float(pooled.variance, variance / weights);
    args->to[pixel] = pooled;
}

HELIO_KERNEL ShadowPixel shadow_tap(const KernelScene *scene, const ShadowArgs *args,
                                    PixelPlace place, int32_t dx, int32_t dy)
{
    const uint32_t pixel = pixel_beside(scene, place, dx * args->stride, dy * args->stride);
    const ShadowPixel none = {0.0f, 0.0f, 0.0f};
    return pixel == NO_INDEX ? none : args->from[pixel];
}

/* The denoiser's wavelet filter, for a flat floor. Opposite taps are compared by their mean, so
 * that a shadow's gradient does not stop the filter. A pixel with no variance is left alone, so
 * unshadowed floor stays exactly clear. */
HELIO_KERNEL void shadow_filter(const KernelScene *scene, const ShadowArgs *args, uint32_t pixel)
{
    const ShadowPixel own = args->from[pixel];
    args->to[pixel] = own;
    if (own.coverage == 0.0f || own.variance == 0.0f)
        return;
    const PixelPlace place = place_of_pixel(scene, pixel);
    const float edge = square(SHADOW_EDGE_STEP) + square(SHADOW_ROUGH_STEP / (float)args->samples);
    float weights = 0.0f;
    float darkness = 0.0f;
    float variance = 0.0f;
    FOR_WINDOW (DENOISE_RADIUS) {
        const ShadowPixel tap = shadow_tap(scene, args, place, dx, dy);
        const ShadowPixel opposite = shadow_tap(scene, args, place, -dx, -dy);
        const float between =
            opposite.coverage > 0.0f ? 0.5f * (tap.darkness + opposite.darkness) : tap.darkness;
        const float noise = own.variance + min_float(tap.variance, own.variance);
        const float distance =
            square(between - own.darkness) / fmaf(SHADOW_BEND_TOLERANCE, noise, 1e-30f) +
            square(tap.darkness - own.darkness) / (edge + noise);
        const float weight =
            spline_weight(dx) * spline_weight(dy) * tap.coverage * falloff(distance);
        weights += weight;
        darkness = fmaf(weight, tap.darkness, darkness);
        variance = fmaf(square(weight), tap.variance, variance);
    }
    const ShadowPixel filtered = {darkness / weights, variance / square(weights), own.coverage};
    args->to[pixel] = filtered;
}
