/* The inside of a renderer. */
#pragma once

#include "denoise/denoising.h"
#include "render/checkpoint.h"
#include "render/probe.h"

struct HelioRenderer {
    HelioDeviceOptions device_options;
    uint64_t host_memory_bytes; /* That this process may use. */
    ThreadPool *pool;
    Device *device;
    atomic_bool interrupt;

    const Scene *scene; /* NULL until a load. */
    Scene *unpacked;    /* What `scene` is after a packed load: the lights alone. */
    Scene snapshot;
    CompiledScene compiled;
    HelioRenderOptions geometry_options; /* Its pointers are stale. */
    bool has_geometry;                   /* Compiled for those, and on the device. */

    bool has_view;
    Lighting lighting;
    Sampling sampling;
    float *pass_values; /* On the device; NULL until this view's first pass. */
    Denoising denoising;
    Checkpoint checkpoint;
    double build_seconds, render_seconds;
};

static inline bool renderer_check_view(const HelioRenderer *renderer, HelioError *error)
{
    return (renderer && renderer->has_view) ||
           error_set(error, HELIO_BAD_ARGUMENT, "the renderer has no picture; load a scene first");
}
