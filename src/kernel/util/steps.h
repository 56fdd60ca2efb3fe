/* Motion as values at even steps through the shutter interval, which are interpolated linearly. */
#pragma once

#include "kernel/util/vec.h"

/* A vertex or a light at one time. */
typedef struct KernelStep {
    alignas(8) Vec3 position;
    Vec3 direction; /* A vertex's normal, or a light's axis. It need not be unit. */
} KernelStep;

static_assert(sizeof(KernelStep) == 24, "C and CUDA must lay this out alike");

/* A time lies `share` of the way from step `index` to the next. */
typedef struct StepSpan {
    uint32_t index;
    float share;
} StepSpan;

/* There are two steps or more. `time` is in [0, 1). */
HELIO_KERNEL StepSpan step_span(uint32_t count, float time)
{
    const float place = time * (float)(count - 1);
    const uint32_t index = min_uint((uint32_t)place, count - 2);
    const StepSpan span = {index, place - (float)index};
    return span;
}

HELIO_KERNEL Vec3 steps_position(const KernelStep *steps, StepSpan span)
{
    return vec3_mix(steps[span.index].position, steps[span.index + 1].position, span.share);
}

/* The result is unit, unless it is the fallback. */
HELIO_KERNEL Vec3 steps_direction(const KernelStep *steps, StepSpan span, Vec3 fallback)
{
    return vec3_normalize_or(
        vec3_mix(steps[span.index].direction, steps[span.index + 1].direction, span.share),
        fallback);
}
