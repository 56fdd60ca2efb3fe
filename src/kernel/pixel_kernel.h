/* One step of any pixel kernel. The device that includes this defines tracer_search. */
#pragma once

#include "kernel/film/adaptive.h"
#include "kernel/film/develop.h"
#include "kernel/film/passes.h"
#include "kernel/filter/caught_shadow.h"
#include "kernel/filter/denoise.h"
#include "kernel/filter/temporal.h"
#include "kernel/integrator/cache_training.h"

/* Of the kinds below FIRST_TRACING_KERNEL. */
HELIO_KERNEL void pixel_kernel_plain_step(const KernelScene *scene, const PixelKernel *args,
                                          uint32_t kind, uint32_t index)
{
    switch (kind) {
    case PIXEL_MEASURE_ERROR:
        adaptive_measure_error(scene, &args->of.adaptive, index);
        break;
    case PIXEL_STOP_PIXELS:
        adaptive_stop_pixel(scene, &args->of.adaptive, index);
        break;
    case PIXEL_DEVELOP:
        develop_pixel(scene, &args->of.develop, index);
        break;
    case PIXEL_REPROJECT:
        temporal_reproject(scene, &args->of.temporal, index);
        break;
    case PIXEL_BLEND:
        temporal_blend(scene, &args->of.temporal, index);
        break;
    case PIXEL_DEMODULATE:
        denoise_demodulate(scene, &args->of.denoise, index);
        break;
    case PIXEL_ESTIMATE_NOISE:
        denoise_estimate_noise(scene, &args->of.denoise, index);
        break;
    case PIXEL_FILTER:
        denoise_filter(scene, &args->of.denoise, index);
        break;
    case PIXEL_REMODULATE:
        denoise_remodulate(scene, &args->of.denoise, index);
        break;
    case PIXEL_DEVELOP_SHADOW:
        shadow_develop(scene, &args->of.shadow, index);
        break;
    case PIXEL_POOL_SHADOW:
        shadow_pool_variance(scene, &args->of.shadow, index);
        break;
    case PIXEL_FILTER_SHADOW:
        shadow_filter(scene, &args->of.shadow, index);
        break;
    case PIXEL_LAY_SHADOW:
        shadow_lay(scene, &args->of.shadow, index);
        break;
    default:
        cache_anchor_cell(&args->of.cache, index);
        break;
    }
}

/* `kind` is the pixel kernel's, given apart so that it can be a constant. Returns the rays traced.
 */
HELIO_KERNEL uint32_t pixel_kernel_step(const Tracer *tracer, const KernelScene *scene,
                                        const PixelKernel *args, uint32_t kind, uint32_t index)
{
    if (kind < FIRST_TRACING_KERNEL) {
        pixel_kernel_plain_step(scene, args, kind, index);
        return 0;
    }
    switch (kind) {
    case PIXEL_FIND_ORIGINS:
        return temporal_find_origin(tracer, scene, &args->of.temporal, index);
    case PIXEL_ALBEDO_PASS:
        return pass_trace_albedo(tracer, scene, &args->of.pass, index);
    case PIXEL_NORMAL_PASS:
        return pass_trace_normal(tracer, scene, &args->of.pass, index);
    case PIXEL_POINT_PASS:
        return pass_trace_point(tracer, scene, &args->of.pass, index);
    case PIXEL_TRAIN_CACHE:
        return cache_train_path(tracer, scene, &args->of.cache, index);
    default:
        return cache_fill_cell(tracer, scene, &args->of.cache, index);
    }
}
