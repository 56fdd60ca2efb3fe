/* The light that a path takes from lamps: by aiming at one, and by crossing them. */
#pragma once

#include "kernel/integrator/visibility.h"
#include "kernel/light/lamp.h"

/* As light_sample, but it may choose a lamp. */
HELIO_KERNEL LightSample light_sample_with_lamps(const KernelScene *scene, const Surface *surface,
                                                 Receiver *receiver, float time, SampleBits bits)
{
    if (!KERNEL_HAS(FEATURE_LAMPS))
        return light_sample(scene, surface, receiver, time, bits);
    const bool has_lamps = SCENE_USES(scene, FEATURE_LAMPS);
    LampChoice choice = {{0, 0.0f, 0.0f}, 1.0f};
    if (has_lamps)
        choice = lamp_choose(&scene->lamps, receiver, &bits);
    LightSample sample = light_sample_none(surface, time);
    if (!has_lamps || scene->lamps.other_irradiance > 0.0f) {
        /* Even if a lamp was chosen, the receiver's word must be filled in for MIS. */
        const Choice own = light_choose(scene, receiver, bits);
        if (choice.lamp.probability == 0.0f)
            sample = light_sample_chosen(scene, surface, receiver, time, bits, own);
    }
    if (has_lamps)
        lamp_choice_apply(&sample, &scene->lamps, choice, surface, time, bits);
    return sample;
}

/* Call this after shading, so that a lamp with no shadow costs no ray. */
HELIO_KERNEL void path_skip_empty_shadow(const KernelScene *scene, Path *path)
{
    if (SCENE_USES(scene, FEATURE_LAMPS) && scene->lamps.skips_empty_rays &&
        (path->state & PATH_NEEDS_SHADOW) && path->shadow.distance == 0.0f)
        path_take_visibility(scene, path, VISIBILITY_CLEAR);
}

/* Whether the path's ray, which is clear for `reach`, is lit by a lamp that it would meet at
 * `distance` from where it was scattered. */
HELIO_KERNEL bool path_reaches_lamp(const Path *path, const KernelLamp *lamp, float distance,
                                    float reach)
{
    const float travelled = path_travelled(path);
    /* The light of a lamp with no shadow comes straight to every rough surface. It is not counted
     * again past glass, and so gives no caustics. */
    if (!lamp->casts_shadow && (path->state & PATH_BLURRED))
        return path->scatter_pdf > 0.0f && travelled == 0.0f;
    const float ahead = fmaf(distance, LAMP_NEARNESS, -travelled);
    return ahead >= 0.0f && ahead < reach;
}

/* Adds the lamps that the path's ray crosses within `reach`. A camera ray sees none. */
HELIO_KERNEL void path_cross_lamps(const KernelScene *scene, Path *path, float reach)
{
    if (path_bounce(path) == 0)
        return;
    Ray ray = path->ray;
    ray.origin = vec3_add_scaled(ray.origin, ray.direction, -path_travelled(path));
    for (uint32_t i = 0; i < scene->lamps.count; i++) {
        const KernelLamp *lamp = &scene->lamps.items[i];
        const float distance = lamp_distance(lamp, &ray);
        if (!(distance > 0.0f) || !path_reaches_lamp(path, lamp, distance, reach))
            continue;
        Vec3 radiance = lamp_radiance(lamp, &ray);
        if (path_shares_light(scene, path)) {
            const Receiver receiver = {ray.origin, path->receiver_word};
            const float pdf =
                lamp_probability(&scene->lamps, i, &receiver) * lamp_pdf(lamp, &ray, distance);
            radiance = vec3_scale(radiance, power_heuristic(path->scatter_pdf, pdf));
        }
        if (path_is_in_solid(path) && lamp->casts_shadow && lamp->shape != LAMP_SUN)
            radiance = vec3_mul(radiance, medium_transmittance(scene, path->media.material,
                                                               distance - path_travelled(path)));
        path_add_light(scene, path, radiance);
    }
}
