/* The path tracer: at each hit it samples one light and one direction of the BSDF, and weighs the
 * two by multiple importance sampling. */
#pragma once

#include "kernel/integrator/path.h"

HELIO_KERNEL void path_tracer_shade(const KernelScene *scene, Path *path,
                                    const KernelObject *object, const Surface *surface,
                                    const Shading *shading)
{
    if (shading_wants_light(scene, shading)) {
        Receiver receiver = shading_receiver(scene, shading, surface);
        const LightSample light =
            light_sample(scene, surface, &receiver, path->ray.time, path_light_bits(path));
        path_connect_light(scene, path, object, surface, shading, receiver, light);
    }
    const Scattering scattering =
        shading_sample(shading, surface, path->sampler, path_bounce(path));
    path_scatter(scene, path, object, surface, &scattering);
}
