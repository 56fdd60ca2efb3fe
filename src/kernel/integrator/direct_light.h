/* Queuing a shadow ray toward a light that has been sampled. */
#pragma once

#include "kernel/bsdf/delta_lobes.h"
#include "kernel/integrator/arrival.h"
#include "kernel/integrator/scatter.h"

HELIO_KERNEL Shadow shadow_toward(const LightSample *light, Vec3 contribution, float clear_weight)
{
    const Shadow shadow = {light->ray.origin,     light->ray.direction, light->limit.distance,
                           light->limit.triangle, light->limit.object,  contribution,
                           clear_weight};
    return shadow;
}

/* `reflected` is what the surface would send along the path if the light were seen. */
HELIO_KERNEL bool path_queue_shadow(const KernelScene *scene, Path *path, const Crossing *crossing,
                                    const Surface *surface, const LightSample *light,
                                    Vec3 reflected, float clear_weight)
{
    Vec3 contribution = vec3_mul(path->throughput, reflected);
    if (KERNEL_HAS(FEATURE_TRANSMISSION) && light->limit.distance < FAR_AWAY) {
        const bool changes_media = (crossing->object_flags & OBJECT_SOLID) &&
                                   direction_crosses(surface, light->ray.direction);
        const uint32_t medium =
            changes_media ? crossing->boundary.beyond.material : path_media(path).material;
        contribution =
            vec3_mul(contribution, medium_transmittance(scene, medium, light->limit.distance));
    }
    if (!(vec3_max_component(contribution) > 0.0f))
        return false;
    const bool weighs_later = SCENE_USES(scene, FEATURE_SHADOWLESS);
    path->shadow = shadow_toward(
        light,
        film_limit(scene, weighs_later ? contribution : vec3_scale(contribution, clear_weight)),
        weighs_later ? clear_weight : 1.0f);
    path->state |= PATH_NEEDS_SHADOW;
    return true;
}

/* Light from behind the shading normal counts only where it can pass through, or where a coat
 * with a normal of its own can reflect it. */
HELIO_KERNEL Receiver shading_receiver(const KernelScene *scene, const Shading *shading,
                                       const Surface *surface)
{
    const bool transmits =
        !surface_is_opaque(surface) || clearcoat_has_non_delta(&shading->mixture.parts[0]);
    return receiver_at(scene, surface, shading->frame.z, transmits);
}

HELIO_KERNEL SampleBits path_light_bits(const Path *path)
{
    return sampler_bits(path->sampler, path_bounce(path), SAMPLE_LIGHT);
}

/* Glints are shown only to paths that are still sharp. After a diffuse bounce they would be
 * caustics, which this would find only as rare and very bright samples. */
HELIO_KERNEL WideBool path_sees_glints(const KernelScene *scene, const Path *path)
{
    return SCENE_USES(scene, FEATURE_PUNCTUAL_LIGHTS) ? ~path->state & PATH_BLURRED : 0;
}

/* Queues the shadow ray toward a light that was drawn for `receiver`. */
HELIO_KERNEL void path_connect_light(const KernelScene *scene, Path *path, const Crossing *crossing,
                                     const Surface *surface, const Shading *shading,
                                     Receiver receiver, LightSample light, WideBool glints)
{
    if (KERNEL_HAS(FEATURE_LIGHT_TREE))
        path->receiver_word = receiver.word;
    if (!(light.pdf > 0.0f))
        return;
    const Vec3 direction = light.ray.direction;
    const bool has_no_object = !light.is_punctual && light.limit.object == NO_INDEX;
    /* Behind rough glass, as behind smooth, the backdrop takes the sky's place. */
    if (path_stays_in_view(path, crossing) && has_no_object && scene->film.through_glass &&
        !(KERNEL_HAS(FEATURE_LAMPS) && light.is_lamp) && direction_crosses(surface, direction))
        return;
    BsdfValue bsdf = shading_evaluate(shading, surface, direction);
    float weight = 1.0f;
    if (light.is_punctual) {
        if (glints && !direction_crosses(surface, direction))
            bsdf.value = vec3_add(bsdf.value, shading_glint(shading, direction));
    } else if (!KERNEL_HAS(FEATURE_SAMPLED_EMITTERS) || has_no_object ||
               !object_list_has(scene, path->culled, light.limit.object)) {
        /* An emitter that the path ignores keeps a weight of 1: no scattered ray can find it. */
        weight = scene->lights.balanced ? power_heuristic(light.replayed_pdf, bsdf.pdf) : 0.0f;
    }
    const Vec3 reflected = vec3_scale(vec3_mul(bsdf.value, light.radiance), 1.0f / light.pdf);
    path_queue_shadow(scene, path, crossing, surface, &light, reflected, weight);
}

HELIO_KERNEL WideBool shading_wants_light(const KernelScene *scene, const Shading *shading,
                                          WideBool glints)
{
    if (!SCENE_USES(scene, FEATURE_LIGHT_SAMPLING))
        return false;
    return glints | (WideBool)mixture_has_non_delta(&shading->mixture);
}
