/* From the film's sums to a picture, and to the guided pixels that the denoisers take. */
#pragma once

#include "kernel/film/guides.h"
#include "kernel/pixel_kernel_data.h"

HELIO_KERNEL uint32_t developed_samples(const DevelopArgs *args, uint32_t pixel)
{
    const bool has_stopped = args->stopped_at && args->stopped_at[pixel];
    return has_stopped ? args->stopped_at[pixel] : args->samples;
}

HELIO_KERNEL void develop_pixel(const KernelScene *scene, const DevelopArgs *args, uint32_t pixel)
{
    const KernelFilm *film = &scene->film;
    const uint32_t samples = developed_samples(args, pixel);
    const Vec4 color = film_resolve(film->sums[pixel], samples, film->scale);
    args->picture[pixel] = color;
    if (!args->guided)
        return;
    const GuideSum *sum = &film->guides[pixel];
    GuidedPixel out = {0};
    out.color = color;
    out.albedo = film_mean_color(sum->albedo, samples, GUIDE_SCALE);
    out.seen = film_mean_color(sum->seen, samples, film->scale);
    /* One sample is taken to be as noisy as it is bright. */
    out.noise =
        samples > 1 ? film_standard_error(film, pixel, samples) : vec3_mean(guided_scattered(&out));
    out.coverage = (float)sum->hits / (float)samples;
    out.mirrored = (float)sum->mirrored / (float)samples;
    out.frames = 1.0f;
    if (sum->surfaces > 0)
        out.normal = vec3_sub(film_mean_color(sum->normal, (uint32_t)sum->surfaces, GUIDE_SCALE),
                              vec3_splat(GUIDE_NORMAL_OFFSET));
    if (sum->hits > 0)
        out.log_depth = (float)((double)sum->log_depth / ((double)sum->hits * (double)GUIDE_SCALE) -
                                (double)GUIDE_LOG_DEPTH_OFFSET);
    args->guided[pixel] = out;
}
