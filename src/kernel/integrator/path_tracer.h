/* The path tracer: at each hit it samples one light and one direction of the BSDF, and weighs the
 * two by multiple importance sampling. */
#pragma once

#include "kernel/integrator/lamp_light.h"

HELIO_KERNEL void path_tracer_shade(const KernelScene *scene, Path *path, const Crossing *crossing,
                                    const Surface *surface, const Shading *shading)
{
    const bool may_bounce =
        surface_is_opaque(surface) || path_depth(path) < path_depth_limit(scene, path);
    const uint32_t last_receiver_word = path->receiver_word;
    const WideBool glints = path_sees_glints(scene, path);
    if (may_bounce && shading_wants_light(scene, shading, glints)) {
        Receiver receiver = shading_receiver(scene, shading, surface);
        const LightSample light = light_sample_with_lamps(scene, surface, &receiver, path->ray.time,
                                                          path_light_bits(path));
        path_connect_light(scene, path, crossing, surface, shading, receiver, light, glints);
        path_skip_empty_shadow(scene, path);
    }
    const Scattering scattering =
        shading_sample(shading, surface, path->sampler, path_bounce(path));
    if (scattering_is_straight(&scattering, surface))
        path->receiver_word = last_receiver_word;
    else if (!may_bounce)
        return;
    path_scatter(scene, path, crossing, surface, &scattering);
}
