/* One step of any pixel kernel. The device that includes this defines tracer_search. */
#pragma once

#include "kernel/film/adaptive.h"
#include "kernel/film/develop.h"
#include "kernel/film/passes.h"
#include "kernel/filter/caught_shadow.h"
#include "kernel/filter/denoise.h"
#include "kernel/filter/temporal.h"
#include "kernel/integrator/cache_training.h"

#define RUN_PLAIN_STEP(NAME, function, member)                                                     \
    if (kind == PIXEL_##NAME)                                                                      \
        function(scene, &args->of.member, index);

#define RUN_TRACING_STEP(NAME, function, member)                                                   \
    if (kind == PIXEL_##NAME)                                                                      \
        return function(tracer, scene, &args->of.member, index);

/* In both, `kind` is that of `args`. It is given apart so that it can be a constant. */
HELIO_KERNEL void pixel_kernel_plain_step(const KernelScene *scene, const PixelKernel *args,
                                          uint32_t kind,
                                          uint32_t index){PLAIN_PIXEL_KERNELS(RUN_PLAIN_STEP)}

/* Returns the number of rays traced. */
HELIO_KERNEL uint32_t
    pixel_kernel_tracing_step(const Tracer *tracer, const KernelScene *scene,
                              const PixelKernel *args, uint32_t kind, uint32_t index)
{
    TRACING_PIXEL_KERNELS(RUN_TRACING_STEP)
    return cache_train_path(tracer, scene, &args->of.cache, index);
}
