/* From the shadow catcher's sums to its shadow in the picture. The shadow stays a separate layer
 * until the last step, so a denoiser never mixes it with the scene's edges or the background. */
#pragma once

#include "kernel/film/develop.h"
#include "kernel/film/window.h"

/* The denoiser sees the floor as a grey one, of whose light a full shadow takes this share. Noise
 * can take the darkness past 1, and the light must stay positive even then. */
#define SHADOW_CONTRAST 0.5f
#define SHADOW_NOISE_RADIUS 2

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
    const uint32_t samples = film_pixel_samples(&scene->film, pixel, args->samples);
    const ShadowPixel shadow = shadow_of_pixel(&scene->film, pixel, samples);
    args->shadow[pixel] = shadow;
    if (!args->guided)
        return;
    const float light = max_float(1.0f - SHADOW_CONTRAST * shadow.darkness, 0.0f);
    GuidedPixel floor = {0};
    floor.color = vec4(vec3_splat(light * shadow.coverage), shadow.coverage);
    floor.albedo = vec3_splat(0.5f * shadow.coverage);
    floor.noise = SHADOW_CONTRAST * sqrtf(shadow.variance) * shadow.coverage;
    floor.coverage = shadow.coverage;
    floor.normal = vec3(0.0f, 0.0f, shadow.coverage > 0.0f ? 1.0f : 0.0f);
    floor.direct = floor.color.x;
    floor.samples = (float)samples;
    floor.jitter = JITTER_ANTIALIASED;
    args->guided[pixel] = floor;
}

/* Floor with no noise near it is left alone, so that where there is no shadow it stays exactly
 * clear. Its own few samples may agree by chance. */
HELIO_KERNEL void shadow_take_denoised(const KernelScene *scene, const ShadowArgs *args,
                                       uint32_t pixel)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    const Vec4 clean = args->denoised[pixel];
    bool is_noisy = false;
    FOR_WINDOW (SHADOW_NOISE_RADIUS) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        is_noisy |= other != NO_INDEX && args->shadow[other].variance > 0.0f;
    }
    if (is_noisy && clean.w > 0.0f)
        args->shadow[pixel].darkness =
            max_float(1.0f - vec3_mean(vec4_xyz(clean)) / clean.w, 0.0f) / SHADOW_CONTRAST;
}
