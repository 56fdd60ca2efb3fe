/* Sending a path on from a surface, or through it. */
#pragma once

#include "kernel/bsdf/shading.h"
#include "kernel/integrator/path.h"

/* Russian roulette spares the first bounce, which carries most of the light, and then keeps a
 * path's throughput from falling below the second value. Both gave the least error in equal time,
 * in bright and in dark rooms. */
#define ROULETTE_FIRST_BOUNCE 2U
#define ROULETTE_THROUGHPUT 0.3f

/* What a path needs to know in order to pass through a surface. Only builds with
 * FEATURE_TRANSMISSION read it. */
typedef struct Crossing {
    uint32_t object_flags;
    float distance;    /* To the hit. */
    Boundary boundary; /* Set only for a solid. */
} Crossing;

/* This also sets the surface's relative index of refraction. */
HELIO_KERNEL Crossing path_find_crossing(const KernelScene *scene, Path *path,
                                         const KernelObject *object, Surface *surface,
                                         const Hit *hit)
{
    Crossing crossing = {object->flags, hit->distance, {media_none(), NO_INDEX}};
    if (!KERNEL_HAS(FEATURE_TRANSMISSION) || !(object->flags & OBJECT_SOLID))
        return crossing;
    /* The back of a solid is met only from inside it, however the path got there. */
    if (!surface->from_front && !path_is_in_solid(path))
        path_set_media(path, media_of_one(hit->object, object->material));
    crossing.boundary = boundary_of_solid(scene, path_media(path), hit, object->material,
                                          surface->from_front, &surface->eta);
    return crossing;
}

HELIO_KERNEL bool direction_crosses(const Surface *surface, Vec3 direction)
{
    return !surface_is_opaque(surface) && !(surface_side(surface, direction) > 0.0f);
}

/* Whether a ray that went through this surface could still show the backdrop. */
HELIO_KERNEL bool path_stays_in_view(const Path *path, const Crossing *crossing)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && (crossing->object_flags & OBJECT_GLASS) &&
           path_is_in_view(path);
}

HELIO_KERNEL WideBool path_survives_roulette(const KernelScene *scene, Path *path, Vec3 *throughput)
{
    const uint32_t bounce = path_bounce(path);
    if (!scene->roulette || path_depth(path) < ROULETTE_FIRST_BOUNCE)
        return true;
    /* Paths that may show the backdrop are short, and their noise would be in the alpha. */
    if (path_is_through_glass(path) && scene->film.through_glass)
        return true;
    float strength = vec3_max_component(*throughput);
    /* Refraction scaled the throughput down on entry, and will scale it up again on exit. */
    if (path_is_in_solid(path))
        strength *= square(medium_ior(scene, path->media.material));
    const float chance = strength * (1.0f / ROULETTE_THROUGHPUT);
    if (chance >= 1.0f)
        return true;
    *throughput = vec3_scale(*throughput, 1.0f / chance);
    return sampler_1d(path->sampler, bounce, SAMPLE_ROULETTE) < chance;
}

/* The origin of a ray that has crossed a surface. It starts beyond a face that touches it too. */
HELIO_KERNEL Vec3 path_origin_beyond(const Path *path, const Crossing *crossing,
                                     const Surface *surface)
{
    const Vec3 origin = surface_far_side(surface);
    if (crossing->boundary.touched == NO_INDEX)
        return origin;
    const float slack =
        contact_slack(vec3_max_component(vec3_abs(path->ray.origin)), crossing->distance);
    return vec3_add_scaled(origin, surface->geometric_normal,
                           slack * vec3_dot(surface->geometric_normal, path->ray.direction));
}

/* Sends the path on, unless it is absorbed. */
/* Sees that a crossing uses up no bounce, if it is straight or one of the free refractions. A path
 * of depth 0 is taken for a camera ray, so its first refraction adds to the depth and the limit. */
HELIO_KERNEL void path_count_crossing(const KernelScene *scene, Path *path, bool is_straight)
{
    const uint32_t crossings = path_crossings(path);
    if (is_straight ? crossings == PATH_MOST_CROSSINGS
                    : crossings + path_spare_bounces(path) >= scene->free_refractions)
        return;
    path->state +=
        is_straight || path_depth(path) > 0 ? 1U << PATH_CROSSING_SHIFT : PATH_SPARE_BOUNCE;
}

HELIO_KERNEL void path_scatter(const KernelScene *scene, Path *path, const Crossing *crossing,
                               const Surface *surface, const Scattering *scattering)
{
    const bool is_straight = scattering_is_straight(scattering, surface);
    const bool crosses = is_straight || direction_crosses(surface, scattering->direction);
    Vec3 throughput = vec3_mul(path->throughput, scattering->weight);
    if (crosses && crossing->boundary.touched != NO_INDEX)
        throughput = vec3_mul(throughput, scene->materials[crossing->boundary.touched].color);
    if (!(vec3_max_component(throughput) > 0.0f))
        return;
    /* Past a pane, the ray keeps the pdf that it was scattered with. Light sampling can reach the
     * same lights, so the two are still weighed against each other. */
    const bool passes_pane = is_straight && (crossing->object_flags & OBJECT_PANE);
    uint32_t flags = scattering->pdf > 0.0f ? PATH_BLURRED : 0U;
    if (crosses) {
        flags |= (path_stays_in_view(path, crossing) ? PATH_THROUGH_GLASS : 0U) |
                 (passes_pane ? PATH_BEYOND_PANE : 0U);
        path->travelled = path_travelled(path) + crossing->distance;
        if (crossing->object_flags & OBJECT_SOLID)
            path_set_media(path, crossing->boundary.beyond);
    }
    path->state = (path->state & ~(PATH_THROUGH_GLASS | PATH_BEYOND_PANE)) | flags;
    if (KERNEL_HAS(FEATURE_TRANSMISSION) && crosses)
        path_count_crossing(scene, path, is_straight);
    path->state += 1U << PATH_BOUNCE_SHIFT;
    if (!path_survives_roulette(scene, path, &throughput))
        return;
    path->throughput = throughput;
    path->ray.origin = crosses ? path_origin_beyond(path, crossing, surface)
                               : surface_ray_origin(surface, scattering->direction);
    path->ray.direction = scattering->direction;
    path->scatter_pdf = passes_pane ? path->scatter_pdf : scattering->pdf;
    path->state |= PATH_NEEDS_HIT;
}
