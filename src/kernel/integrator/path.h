/* The state of one path between stages, and the steps that every integrator takes with it. */
#pragma once

#include "kernel/bsdf/shading.h"
#include "kernel/camera/camera.h"
#include "kernel/light/light.h"
#include "kernel/medium/absorption.h"

/* A path with none of the first three flags is finished. A pending shadow ray is traced first. */
#define PATH_NEEDS_SHADOW 0x1U
#define PATH_NEEDS_HIT 0x2U
#define PATH_NEEDS_SHADING 0x4U /* It has its hit already. */
#define PATH_BUSY (PATH_NEEDS_SHADOW | PATH_NEEDS_HIT | PATH_NEEDS_SHADING)
#define PATH_TRANSPARENT 0x8U /* Its camera ray met a transparent background. */
#define PATH_DISPERSED 0x10U  /* It has been narrowed to one wavelength. */
#define PATH_GUIDED 0x20U     /* It has given the denoiser its albedo and normal. */
#define PATH_ASKS_CACHE 0x40U /* Its shadow ray is to a cell of the radiance cache. */
#define PATH_ON_CATCHER 0x80U /* Its camera ray landed on the shadow catcher. */
#define PATH_BOUNCE_SHIFT 8

/* Russian roulette spares the first bounce, which carries most of the light, and then keeps a
 * path's throughput from falling below the second value. Both gave the least error in equal time,
 * in bright and in dark rooms. */
#define ROULETTE_FIRST_BOUNCE 2U
#define ROULETTE_THROUGHPUT 0.3f

typedef struct Shadow {
    Vec3 origin, direction;
    float distance;
    uint32_t triangle, object; /* With `distance`, these identify the hit on the light. */
    Vec3 contribution;
    /* The MIS weight if nothing is in the way. Behind an object that casts no shadow the weight is
     * 1, because no BSDF-sampled ray can find the light there. */
    float clear_weight;
} Shadow;

/* The irradiance that a path on the shadow catcher has found so far, as a mean of channels. */
typedef struct CatcherTally {
    float light, lost; /* The unshadowed light, and the part that the scene blocks. */
    float at_stake;    /* Added to `lost` if the pending shadow ray is blocked. */
} CatcherTally;

typedef struct Path {
    uint32_t state; /* PATH_ flags, with the count of scattering events above them. */
    uint32_t pixel; /* In the film, counting through all its layers. */
    Sampler sampler;
    Ray ray;
    Vec3 throughput, radiance;
    float scatter_pdf;      /* Of `ray`; 0 when light sampling could not have made it. */
    uint32_t medium;        /* The material that `ray` is inside, or NO_INDEX. */
    uint32_t light_step;    /* How far Whitted or the shadow catcher is through the lights. */
    uint32_t receiver_word; /* Receiver.word at the origin of `ray`. */
    Shadow shadow;
    CatcherTally catcher; /* Set only with PATH_ON_CATCHER. */
} Path;

HELIO_KERNEL void path_begin(const KernelScene *scene, const KernelView *view, Path *path,
                             uint32_t x, uint32_t y, uint32_t sample)
{
    path->state = PATH_NEEDS_HIT;
    path->pixel = view->first_pixel + y * scene->width + x;
    path->sampler = sampler_create(view->seed, y * scene->width + x, sample);
    path->ray = camera_ray(scene, &view->camera, x, y, path->sampler);
    path->throughput = vec3_splat(1.0f);
    path->radiance = vec3_splat(0.0f);
    path->scatter_pdf = 0.0f;
    path->medium = NO_INDEX;
    path->light_step = 0;
    path->receiver_word = 0;
}

HELIO_KERNEL uint32_t path_bounce(const Path *path)
{
    return path->state >> PATH_BOUNCE_SHIFT;
}

/* Scales scattered light down to the film's clamp, which keeps its hue. */
HELIO_KERNEL Vec3 film_limit(const KernelScene *scene, Vec3 light)
{
    if (!KERNEL_HAS(FEATURE_DENOISING) || scene->film.clamp == 0.0f)
        return light;
    return vec3_scale(light, min_float(scene->film.clamp / vec3_max_component(light), 1.0f));
}

HELIO_KERNEL void path_add_light(const KernelScene *scene, Path *path, Vec3 radiance)
{
    const Vec3 light = vec3_mul(path->throughput, radiance);
    path->radiance =
        vec3_add(path->radiance, path_bounce(path) > 0 ? film_limit(scene, light) : light);
}

/* Veach's power heuristic, as a ratio so that huge pdfs do not overflow. */
HELIO_KERNEL float power_heuristic(float pdf, float other_pdf)
{
    return 1.0f / (1.0f + square(min_float(other_pdf / pdf, 1e18f)));
}

/* Whether the light that the path's ray finds could have been found by light sampling too. */
HELIO_KERNEL bool path_shares_light(const KernelScene *scene, const Path *path)
{
    return SCENE_USES(scene, FEATURE_LIGHT_SAMPLING) && scene->lights.balanced &&
           path->scatter_pdf > 0.0f;
}

HELIO_KERNEL bool path_would_see_background(const KernelScene *scene, const Path *path)
{
    return scene->environment.hidden && path_bounce(path) == 0;
}

HELIO_KERNEL void path_escape(const KernelScene *scene, Path *path, const EnvironmentValue *known)
{
    if (path_would_see_background(scene, path)) {
        path_add_light(scene, path, scene->environment.background);
        path->state |= scene->environment.transparent ? PATH_TRANSPARENT : 0U;
        return;
    }
    const EnvironmentValue sky = known ? *known : environment_evaluate(scene, path->ray.direction);
    float weight = 1.0f;
    if (path_shares_light(scene, path)) {
        const float chance = light_environment_probability(scene, path->receiver_word);
        weight = power_heuristic(path->scatter_pdf, chance * sky.pdf);
    }
    path_add_light(scene, path, vec3_scale(sky.radiance, weight));
}

HELIO_KERNEL bool hit_is_dark(const KernelScene *scene, const KernelObject *object, const Hit *hit)
{
    return KERNEL_HAS(FEATURE_TEXTURES) && !object_is_shape(object) &&
           scene->triangles[hit->triangle].is_dark;
}

/* Applies absorption along the ray, and adds the hit's emission. */
HELIO_KERNEL void path_arrive(const KernelScene *scene, Path *path, const KernelObject *object,
                              const Surface *surface, const Hit *hit)
{
    const KernelMaterial *material = &scene->materials[object->material];
    if (KERNEL_HAS(FEATURE_TRANSMISSION)) {
        /* The back of a solid is met only from inside it, however the path got there. */
        if (material->solid && !surface->from_front)
            path->medium = object->material;
        path->throughput =
            vec3_mul(path->throughput, medium_transmittance(scene, path->medium, hit->distance));
    }
    if (!(object->flags & OBJECT_EMITS) || hit_is_dark(scene, object, hit))
        return;
    const Vec3 emission = surface_emission(scene, material, surface);
    float weight = 1.0f;
    if (path_shares_light(scene, path) && vec3_max_component(emission) > 0.0f)
        weight = power_heuristic(path->scatter_pdf, light_pdf_of_hit(scene, object, &path->ray, hit,
                                                                     surface, path->receiver_word));
    path_add_light(scene, path, vec3_scale(emission, weight));
}

HELIO_KERNEL uint32_t path_medium_toward(const KernelScene *scene, const Path *path,
                                         const KernelObject *object, const Surface *surface,
                                         Vec3 direction)
{
    if (!KERNEL_HAS(FEATURE_TRANSMISSION))
        return NO_INDEX;
    if (vec3_dot(surface->geometric_normal, direction) > 0.0f ||
        !scene->materials[object->material].solid)
        return path->medium;
    return surface->from_front ? object->material : NO_INDEX;
}

HELIO_KERNEL Shadow shadow_toward(const LightSample *light, Vec3 contribution, float clear_weight)
{
    const Shadow shadow = {light->ray.origin,     light->ray.direction, light->limit.distance,
                           light->limit.triangle, light->limit.object,  contribution,
                           clear_weight};
    return shadow;
}

/* `reflected` is what the surface would send along the path if the light were seen. */
HELIO_KERNEL bool path_queue_shadow(const KernelScene *scene, Path *path,
                                    const KernelObject *object, const Surface *surface,
                                    const LightSample *light, Vec3 reflected, float clear_weight)
{
    Vec3 contribution = vec3_mul(path->throughput, reflected);
    if (light->limit.distance < FAR_AWAY) {
        const uint32_t medium =
            path_medium_toward(scene, path, object, surface, light->ray.direction);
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

/* Queues the shadow ray toward a light that was drawn for `receiver`. */
HELIO_KERNEL void path_connect_light(const KernelScene *scene, Path *path,
                                     const KernelObject *object, const Surface *surface,
                                     const Shading *shading, Receiver receiver, LightSample light)
{
    if (KERNEL_HAS(FEATURE_LIGHT_TREE))
        path->receiver_word = receiver.word;
    if (!(light.pdf > 0.0f))
        return;
    const BsdfValue bsdf = shading_evaluate(shading, surface, light.ray.direction);
    float weight = 1.0f;
    if (!light.is_punctual)
        weight = scene->lights.balanced ? power_heuristic(light.replayed_pdf, bsdf.pdf) : 0.0f;
    const Vec3 reflected = vec3_scale(vec3_mul(bsdf.value, light.radiance), 1.0f / light.pdf);
    path_queue_shadow(scene, path, object, surface, &light, reflected, weight);
}

HELIO_KERNEL bool shading_wants_light(const KernelScene *scene, const Shading *shading)
{
    return SCENE_USES(scene, FEATURE_LIGHT_SAMPLING) && mixture_has_non_delta(&shading->mixture);
}

HELIO_KERNEL WideBool path_survives_roulette(const KernelScene *scene, Path *path, Vec3 *throughput)
{
    const uint32_t bounce = path_bounce(path);
    if (!scene->roulette || bounce < ROULETTE_FIRST_BOUNCE)
        return true;
    float strength = vec3_max_component(*throughput);
    /* Refraction scaled the throughput down on entry, and will scale it up again on exit. */
    if (KERNEL_HAS(FEATURE_TRANSMISSION) && path->medium != NO_INDEX)
        strength *= square(scene->materials[path->medium].ior);
    const float chance = strength * (1.0f / ROULETTE_THROUGHPUT);
    if (chance >= 1.0f)
        return true;
    *throughput = vec3_scale(*throughput, 1.0f / chance);
    return sampler_1d(path->sampler, bounce, SAMPLE_ROULETTE) < chance;
}

/* Sends the path on, unless it is absorbed. */
HELIO_KERNEL void path_scatter(const KernelScene *scene, Path *path, const KernelObject *object,
                               const Surface *surface, const Scattering *scattering)
{
    Vec3 throughput = vec3_mul(path->throughput, scattering->weight);
    if (!(vec3_max_component(throughput) > 0.0f))
        return;
    path->medium = path_medium_toward(scene, path, object, surface, scattering->direction);
    path->state += 1U << PATH_BOUNCE_SHIFT;
    if (!path_survives_roulette(scene, path, &throughput))
        return;
    path->throughput = throughput;
    path->ray.origin = surface_ray_origin(surface, scattering->direction);
    path->ray.direction = scattering->direction;
    path->scatter_pdf = scattering->pdf;
    path->state |= PATH_NEEDS_HIT;
}
