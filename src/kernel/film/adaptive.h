/* Adaptive sampling, which stops the pixels whose noise is low enough.
 *
 * A pixel that has not yet had one of its rare bright samples looks both smooth and dark, so
 * stopping it on its own variance would darken the picture. Its neighbours, which receive much the
 * same light, must therefore pass the test too. */
#pragma once

#include "kernel/filter/composite.h"

#define ADAPTIVE_RADIUS 4
#define ADAPTIVE_DARK_FLOOR 0.1f /* Added to a pixel's value, so that dark ones can stop too. */

/* The caught shadow's standard error, in the colour that it darkens or the alpha that it adds. */
HELIO_KERNEL float adaptive_shadow_error(const KernelScene *scene, uint32_t pixel, uint32_t samples,
                                         Vec4 mean)
{
    if (!SCENE_USES(scene, FEATURE_SHADOW_CATCHER))
        return 0.0f;
    const ShadowPixel shadow = shadow_of_pixel(&scene->film, pixel, samples);
    const float backdrop = vec3_mean(shadow_backdrop(scene, pixel, samples));
    const float error = sqrtf(shadow.variance) * backdrop;
    const float value =
        fmaf(-backdrop, min_float(shadow.darkness, 1.0f), vec3_mean(vec4_xyz(mean)));
    return scene->environment.hidden ? error
                                     : error / (max_float(value, 0.0f) + ADAPTIVE_DARK_FLOOR);
}

HELIO_KERNEL void adaptive_measure_error(const KernelScene *scene, const AdaptiveArgs *args,
                                         uint32_t pixel)
{
    if (scene->film.stopped_at[pixel])
        return;
    const KernelFilm *film = &scene->film;
    const Vec4 mean = film_resolve(film->radiance[pixel], args->samples, film->scale);
    const float of_color = film_standard_error(film, pixel, args->samples) /
                           (vec3_mean(vec4_xyz(mean)) + ADAPTIVE_DARK_FLOOR);
    const float of_alpha = safe_sqrt(mean.w * (1.0f - mean.w) / (float)args->samples +
                                     untoned_variance(film->through_glass, pixel, args->samples));
    const float of_unlit =
        sqrtf(untoned_variance(film->unlit, pixel, args->samples)) /
        (vec3_mean(untoned_mean(film->unlit, pixel, args->samples)) + ADAPTIVE_DARK_FLOOR);
    const float of_shadow = adaptive_shadow_error(scene, pixel, args->samples, mean);
    args->is_noisy[pixel] =
        max_float(max_float(of_color, of_alpha), max_float(of_unlit, of_shadow)) >= args->threshold;
}

HELIO_KERNEL void adaptive_stop_pixel(const KernelScene *scene, const AdaptiveArgs *args,
                                      uint32_t pixel)
{
    if (scene->film.stopped_at[pixel])
        return;
    const PixelPlace place = place_of_pixel(scene, pixel);
    bool is_clean = true;
    FOR_WINDOW (ADAPTIVE_RADIUS) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        is_clean = is_clean && (other == NO_INDEX || !args->is_noisy[other]);
    }
    if (is_clean)
        scene->film.stopped_at[pixel] = args->samples;
    else
        args->open_pixels[atomic_add_u64(args->open_count, 1)] = pixel;
}
