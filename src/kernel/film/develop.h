/* From the film's sums to a picture, and to the guided pixels that the denoisers take. */
#pragma once

#include "kernel/film/guides.h"
#include "kernel/pixel_kernel_data.h"

/* A pixel's number of samples, given the number that the open pixels have. */
HELIO_KERNEL uint32_t film_pixel_samples(const KernelFilm *film, uint32_t pixel, uint32_t samples)
{
    return film->stopped_at && film->stopped_at[pixel] ? film->stopped_at[pixel] : samples;
}

HELIO_KERNEL float view_jitter(const KernelScene *scene, uint32_t pixel)
{
    if (camera_of_pixel(scene, pixel)->aperture > 0.0f || (scene->features & FEATURE_MOTION) ||
        scene->alpha_offsets)
        return JITTER_BLURRED;
    return scene->filter == FILTER_CENTRE ? JITTER_NONE : JITTER_ANTIALIASED;
}

HELIO_KERNEL void develop_pixel(const KernelScene *scene, const DevelopArgs *args, uint32_t pixel)
{
    const KernelFilm *film = &scene->film;
    const uint32_t samples = film_pixel_samples(film, pixel, args->samples);
    const Vec4 color = film_resolve(film->radiance[pixel], samples, film->scale);
    args->picture[pixel] = color;
    if (!args->guided)
        return;
    const GuideSum *sum = &film->guides[pixel];
    GuidedPixel out = {0};
    out.color = color;
    out.albedo = film_mean_color(sum->albedo, samples, GUIDE_SCALE);
    out.seen = film_mean_color(sum->seen, samples, film->scale);
    /* With only one sample, the noise is assumed to equal the brightness. */
    out.noise =
        samples > 1 ? film_standard_error(film, pixel, samples) : vec3_mean(guided_scattered(&out));
    out.coverage = (float)sum->hits / (float)samples;
    out.mirrored = (float)sum->mirrored / (float)samples;
    out.frames = 1.0f;
    out.samples = (float)samples;
    out.jitter = view_jitter(scene, pixel);
    if (sum->surfaces > 0)
        out.normal = vec3_sub(film_mean_color(sum->normal, (uint32_t)sum->surfaces, GUIDE_SCALE),
                              vec3_splat(GUIDE_NORMAL_OFFSET));
    if (sum->hits > 0)
        out.log_depth = (float)((double)sum->log_depth / ((double)sum->hits * (double)GUIDE_SCALE) -
                                (double)GUIDE_LOG_DEPTH_OFFSET);
    args->guided[pixel] = out;
}
