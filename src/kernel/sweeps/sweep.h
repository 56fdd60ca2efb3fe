/* One step of any sweep. The device that includes this defines tracer_search. */
#pragma once

#include "kernel/sweeps/adaptive.h"
#include "kernel/sweeps/cache_training.h"
#include "kernel/sweeps/denoise.h"
#include "kernel/sweeps/develop.h"
#include "kernel/sweeps/ground_shadow.h"
#include "kernel/sweeps/passes.h"
#include "kernel/sweeps/temporal.h"

/* Of the kinds below FIRST_TRACING_SWEEP. */
HELIO_KERNEL void sweep_plain_step(const KernelScene *scene, const Sweep *sweep, uint32_t kind,
                                   uint32_t index)
{
    switch (kind) {
    case SWEEP_MEASURE_ERROR:
        adaptive_measure_error(scene, &sweep->of.adaptive, index);
        break;
    case SWEEP_STOP_PIXELS:
        adaptive_stop_pixel(scene, &sweep->of.adaptive, index);
        break;
    case SWEEP_DEVELOP:
        develop_pixel(scene, &sweep->of.develop, index);
        break;
    case SWEEP_REPROJECT:
        temporal_reproject(scene, &sweep->of.temporal, index);
        break;
    case SWEEP_BLEND:
        temporal_blend(scene, &sweep->of.temporal, index);
        break;
    case SWEEP_DEMODULATE:
        denoise_demodulate(scene, &sweep->of.denoise, index);
        break;
    case SWEEP_ESTIMATE_NOISE:
        denoise_estimate_noise(scene, &sweep->of.denoise, index);
        break;
    case SWEEP_FILTER:
        denoise_filter(scene, &sweep->of.denoise, index);
        break;
    case SWEEP_REMODULATE:
        denoise_remodulate(scene, &sweep->of.denoise, index);
        break;
    case SWEEP_DEVELOP_SHADOW:
        shadow_develop(scene, &sweep->of.shadow, index);
        break;
    case SWEEP_POOL_SHADOW:
        shadow_pool_variance(scene, &sweep->of.shadow, index);
        break;
    case SWEEP_FILTER_SHADOW:
        shadow_filter(scene, &sweep->of.shadow, index);
        break;
    case SWEEP_LAY_SHADOW:
        shadow_lay(scene, &sweep->of.shadow, index);
        break;
    default:
        cache_anchor_cell(&sweep->of.cache, index);
        break;
    }
}

/* `kind` is the sweep's, given apart so that it can be a constant. Returns the rays traced. */
HELIO_KERNEL uint32_t sweep_step(const Tracer *tracer, const KernelScene *scene, const Sweep *sweep,
                                 uint32_t kind, uint32_t index)
{
    if (kind < FIRST_TRACING_SWEEP) {
        sweep_plain_step(scene, sweep, kind, index);
        return 0;
    }
    switch (kind) {
    case SWEEP_FIND_ORIGINS:
        return temporal_find_origin(tracer, scene, &sweep->of.temporal, index);
    case SWEEP_ALBEDO_PASS:
        return pass_trace_albedo(tracer, scene, &sweep->of.pass, index);
    case SWEEP_NORMAL_PASS:
        return pass_trace_normal(tracer, scene, &sweep->of.pass, index);
    case SWEEP_POINT_PASS:
        return pass_trace_point(tracer, scene, &sweep->of.pass, index);
    case SWEEP_TRAIN_CACHE:
        return cache_train_path(tracer, scene, &sweep->of.cache, index);
    default:
        return cache_fill_cell(tracer, scene, &sweep->of.cache, index);
    }
}
