/* The stages of a path, which the CPU loop, the GPU megakernel and the GPU wavefront all drive:
 *
 *     path_begin
 *     while the path is busy:
 *         PATH_NEEDS_SHADOW:   trace path_shadow_query, then path_take_visibility
 *         PATH_NEEDS_HIT:      trace path_hit_query, then path_shade
 *         PATH_NEEDS_SHADING:  path_shade, with the same hit as last time
 *     path_finish, in finish.h */
#pragma once

#include "kernel/integrator/normals.h"
#include "kernel/integrator/path_tracer.h"
#include "kernel/integrator/radiance_cache.h"
#include "kernel/integrator/shadow_catcher.h"
#include "kernel/integrator/whitted.h"

HELIO_KERNEL uint32_t path_alpha_seed(const KernelScene *scene, const Path *path, uint32_t salt)
{
    if (!SCENE_USES(scene, FEATURE_TEXTURES) || !scene->has_alpha)
        return 0;
    return sampler_hash(path->sampler, path_bounce(path), SAMPLE_ALPHA) ^ salt;
}

HELIO_KERNEL Query path_hit_query(const KernelScene *scene, const Path *path)
{
    const Query query = {path->ray, hit_none(FAR_AWAY), path_alpha_seed(scene, path, 0)};
    return query;
}

HELIO_KERNEL Query path_shadow_query(const KernelScene *scene, const Path *path)
{
    const Shadow *shadow = &path->shadow;
    /* Hashing the direction gives each of the path's shadow rays its own alpha seed. */
    const uint32_t salt = hash_uint(float_to_bits(shadow->direction.x) | 1U);
    const Query query = {{shadow->origin, shadow->direction, path->ray.time},
                         {shadow->distance, 0.0f, 0.0f, shadow->triangle, shadow->object},
                         path_alpha_seed(scene, path, salt)};
    return query;
}

HELIO_KERNEL void path_take_visibility(Path *path, uint32_t visibility)
{
    path->state &= ~PATH_NEEDS_SHADOW;
    if (visibility == VISIBILITY_BLOCKED) {
        if (path_is_on_catcher(path))
            path->catcher.lost += path->catcher.at_stake;
        return;
    }
    if (KERNEL_HAS(FEATURE_DENOISING) && (path->state & PATH_ASKS_CACHE))
        path->state &= ~PATH_NEEDS_SHADING;
    const bool is_weighted = KERNEL_HAS(FEATURE_SHADOWLESS) && visibility == VISIBILITY_CLEAR;
    path->radiance = vec3_add_scaled(path->radiance, path->shadow.contribution,
                                     is_weighted ? path->shadow.clear_weight : 1.0f);
}

/* Returns the path's wavelength. The first call multiplies the throughput by its colour. */
HELIO_KERNEL float path_disperse(const KernelScene *scene, Path *path)
{
    const Wavelength wavelength = wavelength_of_path(scene->tables, path->sampler);
    if (!(path->state & PATH_DISPERSED))
        path->throughput = vec3_mul(path->throughput, wavelength.weight);
    path->state |= PATH_DISPERSED;
    return wavelength.nanometres;
}

/* Whether the path is being shaded a second time at the same hit, after a shadow ray. */
HELIO_KERNEL bool path_has_arrived(const KernelScene *scene, const Path *path)
{
    return (SCENE_USES(scene, FEATURE_WHITTED) && path->light_step != 0) ||
           (KERNEL_HAS(FEATURE_DENOISING) && (path->state & PATH_ASKS_CACHE));
}

/* `sky` is the sky along the ray, if that has been looked up already; otherwise NULL. */
HELIO_KERNEL void path_shade_miss(const KernelScene *scene, Path *path, const Hit *hit,
                                  const EnvironmentValue *sky)
{
    path->state &= ~(PATH_NEEDS_HIT | PATH_NEEDS_SHADING);
    if (!path_is_on_catcher(path)) {
        path_escape(scene, path, sky);
        guides_note_arrival(scene, path, hit);
        path_try_landing(scene, path);
    }
    if (path_is_on_catcher(path))
        path_weigh_catcher(scene, path);
}

/* The steps that the path tracer and Whitted's tracer share: adding the surface's own light, and
 * preparing `shading`. False if the path does not scatter here. */
HELIO_KERNEL bool path_meet_surface(const KernelScene *scene, Path *path,
                                    const KernelObject *object, Surface *surface, const Hit *hit,
                                    Shading *shading)
{
    const KernelMaterial *material = &scene->materials[object->material];
    if (!path_has_arrived(scene, path)) {
        path_arrive(scene, path, object, surface, hit);
        if (material_is_unlit(material))
            path_add_light(scene, path, material_color(scene, material, &surface->paint));
        guides_note_arrival(scene, path, hit);
    }
    if (material_is_unlit(material) || path_bounce(path) >= scene->max_bounces)
        return false;
    if (KERNEL_HAS(FEATURE_DENOISING) && path_ask_cache(scene, path, object, surface, hit))
        return false;
    if (material_has_layer(material, LAYER_DISPERSION))
        surface->wavelength = path_disperse(scene, path);
    shading_prepare(shading, scene, object, surface);
    if (path_owes_guides(scene, path))
        guides_note_surface(scene, path, shading_guide(shading), shading->frame.z);
    return true;
}

/* The CPU's lockstep.c takes the same steps for its commonest hits, and gives the same bits. */
HELIO_KERNEL void path_shade(const KernelScene *scene, Path *path, const Hit *hit)
{
    if (hit->object == NO_INDEX) {
        path_shade_miss(scene, path, hit, NULL);
        return;
    }
    path->state &= ~(PATH_NEEDS_HIT | PATH_NEEDS_SHADING);
    const KernelObject object = scene->objects[hit->object];
    Surface surface = surface_at(scene, &object, &path->ray, hit);
    Shading shading;
    if (scene->integrator == INTEGRATOR_NORMALS)
        normals_shade(scene, path, &object, &surface, hit);
    else if (!path_meet_surface(scene, path, &object, &surface, hit, &shading))
        return;
    else if (SCENE_USES(scene, FEATURE_WHITTED))
        whitted_shade(scene, path, &object, &surface, &shading);
    else
        path_tracer_shade(scene, path, &object, &surface, &shading);
}
