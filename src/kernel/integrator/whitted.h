/* Whitted's ray tracer: ambient light, every light in turn, then one specular bounce. A path holds
 * only one shadow ray, so it is shaded again at the same hit after each. */
#pragma once

#include "kernel/integrator/direct_light.h"
#include "kernel/light/lamp.h"

/* Phong's terms for a Whitted material. Other materials use their BSDF, in the same units. */
HELIO_KERNEL Vec3 whitted_response(const KernelMaterial *material, const Shading *shading,
                                   const Surface *surface, Vec3 direction)
{
    if (material->kind != MATERIAL_WHITTED)
        return vec3_scale(shading_evaluate(shading, surface, direction).value, PI);
    const Vec3 wi = frame_to_local(&shading->frame, direction);
    if (wi.z <= 0.0f || !sides_agree(surface, direction, wi))
        return vec3_splat(0.0f);
    const float alignment = min_float(vec3_dot(mirror_direction(shading->mixture.wo), wi), 1.0f);
    const float highlight = alignment > 0.0f ? powf(alignment, material->exponent) : 0.0f;
    return vec3_add_scaled(vec3_scale(shading->mixture.parts[0].color, wi.z),
                           material->specular_color, highlight);
}

HELIO_KERNEL Vec3 whitted_ambient(const KernelMaterial *material, const Mixture *mixture)
{
    if (material->kind == MATERIAL_WHITTED)
        return material->ambient;
    Vec3 sum = vec3_splat(0.0f);
    for (uint32_t i = 0; i < mixture_count(mixture); i++) {
        const Bsdf *part = &mixture->parts[i];
        const float weight = mixture->chances[i] * mixture->total_weight;
        if (bsdf_is_classic(part))
            sum = vec3_add_scaled(sum, part->color, classic_has_non_delta(part) ? weight : 0.0f);
        else if (principled_has_facets(part) && part->alpha >= SMOOTH_ALPHA)
            sum = vec3_add_scaled(sum, part->color, weight);
        else
            sum = vec3_add_scaled(sum, part->diffuse, weight);
    }
    return sum;
}

/* Each punctual light is a group, and all the emitters together are one more. */
HELIO_KERNEL uint32_t whitted_own_groups(const KernelLights *lights)
{
    return lights->first_emitter - FIRST_PUNCTUAL_LIGHT +
           (lights->count > lights->first_emitter ? 1 : 0);
}

/* Steps run through each group's samples, and then each lamp's. The sample's pdf is scaled so that
 * the steps sum to the whole. */
HELIO_KERNEL LightSample whitted_next_light(const KernelScene *scene, Path *path,
                                            const Surface *surface, const Shading *shading)
{
    const KernelLights *lights = &scene->lights;
    const uint32_t count = lights->whitted_samples;
    const uint32_t index = path->light_step / count;
    Sampler sampler = sampler_split(path->sampler, path->light_step % count, count);
    sampler.pixel_seed = hash_pair(sampler.pixel_seed, index);
    path->light_step++;

    LightSample sample = light_sample_none(surface, path->ray.time);
    if (KERNEL_HAS(FEATURE_LAMPS) && index >= whitted_own_groups(lights)) {
        sample = lamp_sample(&scene->lamps.items[index - whitted_own_groups(lights)], surface,
                             path->ray.time, sampler_2d(sampler, path_bounce(path), SAMPLE_LIGHT));
        sample.pdf *= PI * (float)count;
        return sample;
    }
    if (index + FIRST_PUNCTUAL_LIGHT == lights->first_emitter) {
        Receiver receiver = shading_receiver(scene, shading, surface);
        sample = light_sample(scene, surface, &receiver, path->ray.time,
                              sampler_bits(sampler, path_bounce(path), SAMPLE_LIGHT));
        sample.pdf *= PI * (float)count;
        return sample;
    }
    const KernelPunctual *light = &lights->punctuals[index];
    punctual_sample(&sample, lights, light, surface,
                    sampler_2d(sampler, path_bounce(path), SAMPLE_LIGHT));
    if (light->radius > 0.0f)
        sample.pdf *= (float)count;
    else
        path->light_step += count - 1;
    return sample;
}

HELIO_KERNEL void whitted_shade(const KernelScene *scene, Path *path,
                                const KernelMaterial *material, const Crossing *crossing,
                                const Surface *surface, const Shading *shading)
{
    const KernelLights *lights = &scene->lights;
    if (path->light_step == 0)
        path_add_light(scene, path,
                       vec3_mul(lights->ambient, whitted_ambient(material, &shading->mixture)));

    const uint32_t groups =
        whitted_own_groups(lights) + (KERNEL_HAS(FEATURE_LAMPS) ? scene->lamps.count : 0);
    while (path->light_step < groups * lights->whitted_samples) {
        const LightSample light = whitted_next_light(scene, path, surface, shading);
        if (!(light.pdf > 0.0f))
            continue;
        const Vec3 response = whitted_response(material, shading, surface, light.ray.direction);
        const Vec3 reflected = vec3_scale(vec3_mul(response, light.radiance), 1.0f / light.pdf);
        if (path_queue_shadow(scene, path, crossing, surface, &light, reflected, 1.0f)) {
            path->state |= PATH_NEEDS_SHADING;
            return;
        }
    }
    path->light_step = 0;

    Scattering specular = {frame_to_world(&shading->frame, mirror_direction(shading->mixture.wo)),
                           material->reflection, 0.0f, false};
    if (material->kind != MATERIAL_WHITTED)
        specular = shading_sample(shading, surface, path->sampler, path_bounce(path));
    if (specular.pdf == 0.0f)
        path_scatter(scene, path, crossing, surface, &specular);
}
