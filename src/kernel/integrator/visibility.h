/* A path's shadow ray, and what its result adds to the path.
 *
 * A traversal reports only the farthest pane in the way. The ray is dimmed by that one, and if
 * there are others it is cut short there and traced again. So each pane counts once, in a fixed
 * order, whatever the BVH. */
#pragma once

#include "kernel/geometry/search.h"
#include "kernel/integrator/shadow_catcher.h"

HELIO_KERNEL uint32_t path_alpha_seed(const KernelScene *scene, const Path *path, uint32_t salt)
{
    if (!SCENE_USES(scene, FEATURE_TEXTURES) || !scene->has_alpha)
        return 0;
    return sampler_hash(path->sampler, path_bounce(path), SAMPLE_ALPHA) ^ salt;
}

HELIO_KERNEL bool search_found_pane(const Search *search)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && search->pane.object != NO_INDEX &&
           !search_is_over(search);
}

HELIO_KERNEL Query path_shadow_query(const KernelScene *scene, const Path *path)
{
    const Shadow *shadow = &path->shadow;
    /* Hashing the direction gives each of the path's shadow rays its own alpha seed. */
    const uint32_t salt = hash_uint(float_to_bits(shadow->direction.x) | 1U);
    Query query = {{shadow->origin, shadow->direction, path->ray.time},
                   {shadow->distance, 0.0f, 0.0f, shadow->triangle, shadow->object, NO_FACE},
                   path_alpha_seed(scene, path, salt),
                   path->culled,
                   (path->state & PATH_ASKS_CACHE) ? 0 : OBJECT_PANE};
    if (path_is_on_catcher(path)) {
        query.ignored = 0;
        query.passable = scene->film.glass_shadow ? OBJECT_GLASS : 0;
    }
    return query;
}

/* The shadow catcher's rays go straight through any glass. They meet both sides of a solid as if
 * from outside, and are absorbed from its front to the face that was passed last. */
HELIO_KERNEL_RARE Vec3 pane_transmittance(const KernelScene *scene, Ray ray, Hit pane, float limit,
                                          bool is_for_catcher)
{
    const KernelObject object = scene->objects[pane.object];
    Surface surface = surface_at(scene, &object, &ray, &pane);
    const bool is_solid = object.flags & OBJECT_SOLID;
    surface.eta = is_solid ? scene->materials[object.material].ior : 0.0f;
    Shading shading;
    shading_prepare(&shading, scene, &object, &surface);
    const Vec3 passed = shading_transmittance(&shading, is_for_catcher);
    if (!is_solid || !surface.from_front || limit == FAR_AWAY)
        return passed;
    return vec3_mul(passed, medium_transmittance(scene, object.material, limit - pane.distance));
}

/* Dims the shadow ray by the pane that its search found, if any. True if it must be traced again.
 */
HELIO_KERNEL bool path_pass_pane(const KernelScene *scene, Path *path, const Search *search)
{
    if (!search_found_pane(search))
        return false;
    Shadow *shadow = &path->shadow;
    const Ray ray = {shadow->origin, shadow->direction, path->ray.time};
    const Vec3 passed =
        pane_transmittance(scene, ray, search->pane, shadow->distance, path_is_on_catcher(path));
    shadow->contribution = vec3_mul(shadow->contribution, passed);
    shadow->distance = search->pane.distance;
    shadow->triangle = search->pane.triangle;
    shadow->object = search->pane.object;
    if (search->visibility == VISIBILITY_CROSSED)
        shadow->clear_weight = 1.0f;
    return search->has_more_panes && vec3_max_component(shadow->contribution) > 0.0f;
}

HELIO_KERNEL void path_take_visibility(const KernelScene *scene, Path *path, uint32_t visibility)
{
    const Shadow *shadow = &path->shadow;
    const bool is_blocked = visibility == VISIBILITY_BLOCKED;
    path->state &= ~PATH_NEEDS_SHADOW;
    if (path_is_on_catcher(path)) {
        catcher_take_light(scene, path, is_blocked ? vec3_splat(0.0f) : shadow->contribution);
        return;
    }
    if (is_blocked)
        return;
    if (KERNEL_HAS(FEATURE_DENOISING) && (path->state & PATH_ASKS_CACHE))
        path->state &= ~PATH_NEEDS_SHADING;
    const bool is_weighted = KERNEL_HAS(FEATURE_SHADOWLESS) && visibility == VISIBILITY_CLEAR;
    path->radiance = vec3_add_scaled(path->radiance, shadow->contribution,
                                     is_weighted ? shadow->clear_weight : 1.0f);
}

/* The path may still need its shadow ray afterward. */
HELIO_KERNEL void path_take_shadow(const KernelScene *scene, Path *path, const Search *search)
{
    if (!path_pass_pane(scene, path, search))
        path_take_visibility(scene, path, search->visibility);
}
