/* The stages of a path, which the CPU loop, the GPU megakernel and the GPU wavefront all drive:
 *
 *     path_begin
 *     while the path is busy:
 *         PATH_NEEDS_SHADOW:   trace path_shadow_query, then path_take_shadow; maybe again
 *         PATH_NEEDS_HIT:      trace path_hit_query, then path_shade
 *         PATH_NEEDS_SHADING:  path_shade, with the same hit as last time
 *     path_finish, in finish.h */
#pragma once

#include "kernel/camera/sight.h"
#include "kernel/integrator/normals.h"
#include "kernel/integrator/path_tracer.h"
#include "kernel/integrator/radiance_cache.h"
#include "kernel/integrator/visibility.h"
#include "kernel/integrator/whitted.h"

HELIO_KERNEL Query path_hit_query(const KernelScene *scene, const Path *path)
{
    /* The camera ray itself may still meet the front of an object whose back it has passed. */
    const Query query = {path->ray, hit_none(FAR_AWAY), path_alpha_seed(scene, path, 0),
                         path_depth(path) > 0 ? path->culled : scene->unseen_flag, 0};
    return query;
}

/* For a schedule that finds a new path's hit apart from the others. */
HELIO_KERNEL void path_take_first_hit(Path *path)
{
    path->state = (path->state & ~PATH_NEEDS_HIT) | PATH_NEEDS_SHADING;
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

/* Adds the lamps along the ray, unless the path has been shaded at its end already. */
HELIO_KERNEL void path_pass_lamps(const KernelScene *scene, Path *path, float reach)
{
    if (SCENE_USES(scene, FEATURE_LAMPS) && !path_has_arrived(scene, path) &&
        !path_is_on_catcher(path))
        path_cross_lamps(scene, path, reach);
}

HELIO_KERNEL void path_leave_scene(const KernelScene *scene, Path *path,
                                   const EnvironmentValue *sky)
{
    path->state &= ~(PATH_NEEDS_HIT | PATH_NEEDS_SHADING);
    if (!path_is_on_catcher(path)) {
        const Vec3 behind = path_escape(scene, path, sky);
        const Hit miss = hit_none(FAR_AWAY);
        guides_note_arrival(scene, path, &miss);
        path_try_landing(scene, path, behind);
    }
    if (path_is_on_catcher(path))
        path_weigh_catcher(scene, path);
}

/* `sky` is the sky along the ray, if that has been looked up already; otherwise NULL. */
HELIO_KERNEL void path_shade_miss(const KernelScene *scene, Path *path, const EnvironmentValue *sky)
{
    path_pass_lamps(scene, path, FAR_AWAY);
    path_leave_scene(scene, path, sky);
}

/* The steps that the path tracer and Whitted's tracer share: adding the surface's own light, and
 * preparing `shading`. False if the path does not scatter here. */
HELIO_KERNEL bool path_meet_surface(const KernelScene *scene, Path *path,
                                    const KernelObject *object, Surface *surface, const Hit *hit,
                                    Shading *shading)
{
    const KernelMaterial *material = &scene->materials[object->material];
    if (!path_has_arrived(scene, path)) {
        path_absorb(scene, path, hit->distance);
        path_add_emission(scene, path, object, surface, hit);
        if (material_is_unlit(material))
            path_add_unlit(scene, path, material_color(scene, material, &surface->paint));
        guides_note_arrival(scene, path, hit);
    }
    /* With no bounces left, the path tracer can still go straight through a surface. */
    const bool may_cross = !surface_is_opaque(surface) && !SCENE_USES(scene, FEATURE_WHITTED);
    if (material_is_unlit(material) ||
        (path_depth(path) >= path_depth_limit(scene, path) && !may_cross))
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

/* The hit must be on an object. */
HELIO_KERNEL Sight path_sight(const KernelScene *scene, const Path *path, const Hit *hit)
{
    const Sight seen = {SIGHT_SEEN, 0.0f};
    const bool is_fresh = path_bounce(path) == 0 && !(path->state & PATH_RESTARTED);
    return path_depth(path) > 0 ? seen
                                : sight_of_hit(scene, path->pixel, &path->ray, hit,
                                               scene->objects[hit->object].flags, is_fresh);
}

/* Begins the camera ray again, beyond what it does not see.
 *
 * If that is an object's back, the path ignores the object from now on. Otherwise the inside of a
 * room or of a toon outline, which is now in view, would be dark. A closed object has only been
 * seen into through its alpha, and so it keeps its shadow. */
HELIO_KERNEL void path_restart(const KernelScene *scene, Path *path, Sight sight, uint32_t object)
{
    if (sight.kind == SIGHT_CULLED && !(scene->objects[object].flags & OBJECT_CLOSED) &&
        !object_list_has(scene, path->culled, object)) {
        const uint32_t walls = scene->views[place_of_pixel(scene, path->pixel).view].walls;
        path->culled = object_list_has(scene, walls, object)
                           ? walls
                           : (uint32_t)object_list_add(scene, path->culled, object,
                                                       32 - 32 % scene->object_bits);
    }
    path_absorb(scene, path, sight.advance);
    path->ray.origin = vec3_add_scaled(path->ray.origin, path->ray.direction, sight.advance);
    path->state |= PATH_NEEDS_HIT | PATH_RESTARTED;
}

/* The CPU's lockstep.c takes the same steps for its commonest hits, and gives the same bits. */
HELIO_KERNEL void path_shade(const KernelScene *scene, Path *path, const Hit *hit)
{
    path->state &= ~(PATH_NEEDS_HIT | PATH_NEEDS_SHADING);
    Sight sight = {SIGHT_TOO_FAR, 0.0f};
    if (hit->object != NO_INDEX)
        sight = path_sight(scene, path, hit);
    const float clear = sight.kind == SIGHT_SEEN ? hit->distance : sight.advance;
    path_pass_lamps(scene, path, sight.kind == SIGHT_TOO_FAR ? FAR_AWAY : clear);
    if (sight.kind != SIGHT_SEEN) {
        if (sight.kind == SIGHT_TOO_FAR)
            path_leave_scene(scene, path, NULL);
        else
            path_restart(scene, path, sight, hit->object);
        return;
    }
    const KernelObject object = scene->objects[hit->object];
    Surface surface = surface_at(scene, &object, &path->ray, hit);
    const Crossing crossing = path_find_crossing(scene, path, &object, &surface, hit);
    Shading shading;
    if (scene->integrator == INTEGRATOR_NORMALS)
        normals_shade(scene, path, &object, &surface, hit);
    else if (!path_meet_surface(scene, path, &object, &surface, hit, &shading))
        return;
    else if (SCENE_USES(scene, FEATURE_WHITTED))
        whitted_shade(scene, path, &scene->materials[object.material], &crossing, &surface,
                      &shading);
    else
        path_tracer_shade(scene, path, &crossing, &surface, &shading);
}
