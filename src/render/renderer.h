/* The inside of a renderer. */
#pragma once

#include "render/cleaning.h"
#include "render/probe.h"

struct HelioRenderer {
    HelioDeviceOptions device_options;
    ThreadPool *pool;
    Device *device;
    atomic_bool interrupt;

    const Scene *scene; /* NULL until a load. */
    Scene *unpacked;    /* What `scene` is after a packed load: the lights alone. */
    Scene snapshot;
    CompiledScene compiled;
    bool has_geometry;                   /* Compiled and on the device, for these: */
    HelioRenderOptions geometry_options; /* Its pointers are stale. */

    bool has_view;
    Lighting lighting;
    Sampling sampling;
    Cleaning cleaning;
    float *pass_values; /* On the device; NULL until this view's first pass. */
    double build_seconds, render_seconds;
};

static inline bool renderer_check_view(const HelioRenderer *renderer, HelioError *error)
{
    return (renderer && renderer->has_view) ||
           error_set(error, HELIO_BAD_ARGUMENT, "the renderer has no picture; load a scene first");
}
