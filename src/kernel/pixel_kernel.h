/* One step of any pixel kernel. The device that includes this defines trace_query. */
#pragma once

#include "kernel/film/adaptive.h"
#include "kernel/film/develop.h"
#include "kernel/film/passes.h"
#include "kernel/film/rgba8.h"
#include "kernel/filter/composite.h"
#include "kernel/filter/network_pyramid.h"
#include "kernel/filter/oidn_images.h"
#include "kernel/filter/temporal.h"
#include "kernel/integrator/cache_training.h"

/* Traces a pixel's camera ray once for all its samples, whose camera rays must all be the same. */
HELIO_KERNEL uint32_t trace_first_hit(const KernelScene *scene, const FirstHitArgs *args,
                                      uint32_t pixel)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    Path path;
    path_begin(scene, &scene->views[place.view], &path, (uint32_t)place.x, (uint32_t)place.y, 0);
    const Query query = path_hit_query(scene, &path);
    args->hits[pixel] = trace_closest(scene, &query);
    return 1;
}

#define RUN_PLAIN_STEP(NAME, function, member)                                                     \
    if (kind == PIXEL_##NAME)                                                                      \
        function(scene, &args->of.member, index);

#define RUN_TRACING_STEP(NAME, function, member)                                                   \
    if (kind == PIXEL_##NAME)                                                                      \
        return function(scene, &args->of.member, index);

/* In both functions `kind` equals `args->kind`. It is separate so that it can be a constant.
 * Each step is given its pixel's world. Only the radiance cache's steps are not pixels, and a film
 * with that cache has one view, and so no worlds. */
HELIO_KERNEL void pixel_kernel_plain_step(const KernelScene *scene, const PixelKernel *args,
                                          uint32_t kind, uint32_t index)
{
    if (kind >= FIRST_DENOISING_KERNEL) {
        DENOISING_KERNELS(RUN_PLAIN_STEP);
        return;
    }
    scene = world_of_pixel(scene, index);
    PLAIN_PIXEL_KERNELS(RUN_PLAIN_STEP);
}

/* Returns the number of rays traced. */
HELIO_KERNEL uint32_t pixel_kernel_tracing_step(const KernelScene *scene, const PixelKernel *args,
                                                uint32_t kind, uint32_t index)
{
    scene = world_of_pixel(scene, index);
    TRACING_PIXEL_KERNELS(RUN_TRACING_STEP)
    return cache_train_path(scene, &args->of.cache, index);
}
