/* What a traversal does with the primitives that it reaches. Each device traverses its own BVH and
 * passes every candidate hit here, so the result depends on neither the BVH nor the order. */
#pragma once

#include "kernel/geometry/surface.h"
#include "kernel/geometry/triangle.h"
#include "kernel/sample/sampler.h"

typedef struct Search {
    Hit best; /* The closest hit so far. It starts as the query's limit. */
    uint32_t alpha_seed;
    bool is_shadow;
    uint8_t visibility; /* For a shadow ray. Once it is blocked, the traversal can stop. */
} Search;

HELIO_KERNEL Search search_begin(const Query *query, bool is_shadow)
{
    const Search search = {query->limit, query->alpha_seed, is_shadow, VISIBILITY_CLEAR};
    return search;
}

HELIO_KERNEL bool search_is_over(const Search *search)
{
    return search->visibility == VISIBILITY_BLOCKED;
}

HELIO_KERNEL bool search_stops_at(const KernelScene *scene, const Search *search, const Hit *hit,
                                  const SurfacePaint *paint, uint32_t side)
{
    const KernelMaterial *material = &scene->materials[scene->objects[hit->object].material];
    const uint32_t bits = hash_pair(hash_pair(search->alpha_seed, hit->object), side);
    const float threshold = scene->has_firm_alpha ? 0.5f * BELOW_ONE : fraction_from_bits(bits);
    return threshold < surface_opacity(scene, material, paint);
}

HELIO_KERNEL void search_accept(Search *search, const Hit *hit, uint32_t object_flags)
{
    if (!search->is_shadow)
        search->best = *hit;
    else if (!KERNEL_HAS(FEATURE_SHADOWLESS) || !(object_flags & OBJECT_SHADOWLESS))
        search->visibility = VISIBILITY_BLOCKED;
    else if (search->visibility == VISIBILITY_CLEAR)
        search->visibility = VISIBILITY_CROSSED;
}

HELIO_KERNEL bool has_alpha(uint32_t object_flags)
{
    return KERNEL_HAS(FEATURE_TEXTURES) && (object_flags & OBJECT_ALPHA);
}

HELIO_KERNEL void search_offer_triangle(const KernelScene *scene, Search *search, const Hit *hit,
                                        uint32_t object_flags)
{
    if (!hit_precedes(hit, &search->best))
        return;
    if (has_alpha(object_flags)) {
        const SurfacePaint paint = triangle_paint(scene, object_flags, hit);
        if (!search_stops_at(scene, search, hit, &paint, hit->triangle))
            return;
    }
    search_accept(search, hit, object_flags);
}

HELIO_KERNEL void search_shape(const KernelScene *scene, Search *search, const Ray *ray,
                               uint32_t object_index)
{
    const KernelObject object = scene->objects[object_index];
    const Affine to_local = object_to_local(scene, &object, ray->time);
    const Ray local = ray_to_local(ray, &to_local);
    ShapeSpan span;
    if (!shape_span(object.geometry, &local, &span))
        return;
    const bool has_two_ends = span.enter > 0.0f && span.leave > span.enter;
    for (uint32_t end = 0; end < (has_two_ends ? 2U : 1U); end++) {
        Hit hit;
        hit.object = object_index;
        if (!span_end(&span, end == 0 && span.enter > 0.0f, object.flags, &hit) ||
            !hit_precedes(&hit, &search->best))
            return;
        if (has_alpha(object.flags)) {
            const ShapePoint point = shape_point_of_hit(object.geometry, &local, &hit);
            const SurfacePaint paint = shape_paint(object.geometry, &point);
            if (!search_stops_at(scene, search, &hit, &paint, end))
                continue;
        }
        search_accept(search, &hit, object.flags);
        return;
    }
}

/* The ray in the space that the object's vertices are in. */
HELIO_KERNEL Ray ray_for_object(const KernelScene *scene, const KernelObject *object,
                                const Ray *ray)
{
    if (!object_is_posed(object))
        return *ray;
    const Affine to_local = object_to_local(scene, object, ray->time);
    return ray_to_local(ray, &to_local);
}

HELIO_KERNEL void search_whole_mesh(const KernelScene *scene, Search *search, const Ray *ray,
                                    uint32_t object_index)
{
    const KernelObject object = scene->objects[object_index];
    const Ray local = ray_for_object(scene, &object, ray);
    const RayShear shear = ray_shear(local.direction);
    for (uint32_t i = 0; i < object.triangle_count && !search_is_over(search); i++) {
        Hit hit;
        hit.object = object_index;
        hit.triangle = object.first_triangle + i;
        if (triangle_intersect_indexed(scene, &shear, local.origin, object.flags, &hit))
            search_offer_triangle(scene, search, &hit, object.flags);
    }
}

HELIO_KERNEL void search_loose_objects(const KernelScene *scene, Search *search, const Ray *ray)
{
    const uint32_t count = KERNEL_HAS(FEATURE_SHAPES | FEATURE_NO_BVH) ? scene->loose_count : 0;
    for (uint32_t i = 0; i != count && !search_is_over(search); i++) {
        if (scene->loose_bounds &&
            !ray_meets_box(ray, &scene->loose_bounds[i], search->best.distance))
            continue;
        const uint32_t object_index = scene->loose_objects[i];
        if (object_is_shape(&scene->objects[object_index]))
            search_shape(scene, search, ray, object_index);
        else if (KERNEL_HAS(FEATURE_NO_BVH))
            search_whole_mesh(scene, search, ray, object_index);
    }
}
