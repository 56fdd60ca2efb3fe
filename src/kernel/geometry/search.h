/* What a traversal does with the primitives that it reaches. Each device traverses its own BVH and
 * passes every candidate hit here, so the result depends on neither the BVH nor the order. */
#pragma once

#include "kernel/geometry/object_list.h"
#include "kernel/geometry/surface.h"
#include "kernel/geometry/triangle.h"
#include "kernel/sample/sampler.h"

typedef struct Search {
    Hit best; /* The closest hit so far. It starts as the query's limit. */
    uint32_t alpha_seed, ignored, passable;
    bool is_shadow;
    uint32_t visibility; /* For a shadow ray. Once it is blocked, the traversal can stop. */
    /* The rest need FEATURE_TRANSMISSION. A shadow ray keeps the farthest pane that it passes. */
    WideBool has_more_panes;
    Hit pane;
    /* Any other ray keeps the two nearest faces of solids that were in a near tie, each below the
     * bits of its distance. */
    uint64_t first_face, second_face;
    float origin_size; /* The largest coordinate of the ray's origin. */
} Search;

/* It fills only the members that this build and search_hit read. */
HELIO_KERNEL void search_begin(Search *search, const Query *query, bool is_shadow)
{
    search->best = query->limit;
    search->alpha_seed = query->alpha_seed;
    search->ignored = query->ignored;
    search->is_shadow = is_shadow;
    search->visibility = VISIBILITY_CLEAR;
    search->second_face = (uint64_t)float_to_bits(INFINITY) << 32;
    search->origin_size = 0.0f;
    if (!KERNEL_HAS(FEATURE_TRANSMISSION))
        return;
    search->passable = query->passable;
    search->has_more_panes = false;
    search->pane = hit_none(0.0f);
    search->first_face = search->second_face;
    search->origin_size = vec3_max_component(vec3_abs(query->ray.origin));
}

/* How far the traversal must look: a little past the closest hit, for a face that touches it. */
HELIO_KERNEL float search_reach(const Search *search)
{
    const float distance = search->best.distance;
    return KERNEL_HAS(FEATURE_TRANSMISSION)
               ? distance + contact_slack(search->origin_size, distance)
               : distance;
}

/* The result of a finished search for the closest hit. */
HELIO_KERNEL Hit search_hit(const Search *search)
{
    Hit hit = search->best;
    const bool has_contact =
        KERNEL_HAS(FEATURE_TRANSMISSION) &&
        float_from_bits((uint32_t)(search->second_face >> 32)) <= search_reach(search);
    hit.contact = has_contact ? (uint32_t)search->second_face : NO_FACE;
    return hit;
}

HELIO_KERNEL bool search_is_over(const Search *search)
{
    return search->visibility == VISIBILITY_BLOCKED;
}

/* `side` is a shape's end, or a triangle's number. */
HELIO_KERNEL bool search_stops_at(const KernelScene *scene, const Search *search, const Hit *hit,
                                  const SurfacePaint *paint, uint32_t side)
{
    const KernelMaterial *material = &scene->materials[scene->objects[hit->object].material];
    const uint32_t bits = hash_pair(hash_pair(search->alpha_seed, hit->object), side);
    const float threshold =
        search->alpha_seed == FIRM_ALPHA ? 0.5f * BELOW_ONE : fraction_from_bits(bits);
    return threshold < surface_opacity(scene, material, paint);
}

HELIO_KERNEL void search_note_pane(Search *search, const Hit *hit)
{
    /* A BVH with spatial splits may offer one triangle twice. */
    const bool is_farther = hit_precedes(&search->pane, hit);
    search->has_more_panes |=
        search->pane.object != NO_INDEX && (is_farther || hit_precedes(hit, &search->pane));
    if (is_farther)
        search->pane = *hit;
}

HELIO_KERNEL void search_note_face(Search *search, const Hit *hit)
{
    const uint32_t face = face_of_object(hit->object, hit_is_front(hit));
    const uint64_t entry = (uint64_t)float_to_bits(hit->distance) << 32 | face;
    const uint64_t later = entry < search->first_face ? search->first_face : entry;
    if (face != (uint32_t)search->first_face && later < search->second_face)
        search->second_face = later;
    if (entry < search->first_face)
        search->first_face = entry;
}

/* Whether a hit may touch the closest one so far. Few do, so only those are looked at further. Of
 * two faces that touch in the end, the later to be offered always passes this test. */
HELIO_KERNEL bool search_is_near_tie(const Search *search, const Hit *hit)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && !search->is_shadow &&
           fabsf(hit->distance - search->best.distance) <=
               contact_slack(search->origin_size, hit->distance) * 2.0f;
}

/* The smallest tier that culls spends nearly all its time in traversal. So it has a second copy of
 * that loop for rays that ignore nothing, and in that copy the compiler drops the test. */
#define SEARCH_HAS_PLAIN_LOOP (KERNEL_FEATURES == FEATURE_CULLING)

HELIO_KERNEL bool search_may_ignore(const Search *search)
{
    return SEARCH_HAS_PLAIN_LOOP ? search->ignored != 0 : KERNEL_HAS(FEATURE_CULLING);
}

HELIO_KERNEL bool search_wants(const KernelScene *scene, const Search *search, const Hit *hit,
                               uint32_t object_flags)
{
    const bool precedes = hit_precedes(hit, &search->best);
    const bool is_tie = search_is_near_tie(search, hit);
    const bool is_heeded =
        !search_may_ignore(search) || !(object_list_has(scene, search->ignored, hit->object) |
                                        (search->ignored & object_flags & OBJECT_UNSEEN));
    const bool is_near_enough = precedes | is_tie;
    return is_near_enough & is_heeded;
}

HELIO_KERNEL void search_note_tie(const KernelScene *scene, Search *search, const Hit *hit,
                                  uint32_t object_flags)
{
    const Hit *best = &search->best;
    if (object_flags & OBJECT_SOLID)
        search_note_face(search, hit);
    if (best->object != NO_INDEX && (scene->objects[best->object].flags & OBJECT_SOLID))
        search_note_face(search, best);
}

/* Traversal runs this at nearly every step of a warp, so all that is rare shares one branch. */
HELIO_KERNEL void search_accept(const KernelScene *scene, Search *search, const Hit *hit,
                                uint32_t object_flags)
{
    const bool is_shadowless = KERNEL_HAS(FEATURE_SHADOWLESS) && (object_flags & OBJECT_SHADOWLESS);
    const bool is_pane =
        KERNEL_HAS(FEATURE_TRANSMISSION) && (object_flags & search->passable) && !is_shadowless;
    const bool is_tie = search_is_near_tie(search, hit);
    if (is_pane | is_tie) {
        if (is_pane)
            search_note_pane(search, hit);
        else
            search_note_tie(scene, search, hit, object_flags);
    }
    if (!search->is_shadow && (!is_tie || hit_precedes(hit, &search->best)))
        search->best = *hit;
    if (search->is_shadow && !is_pane)
        search->visibility = is_shadowless ? max_uint(search->visibility, VISIBILITY_CROSSED)
                                           : (uint32_t)VISIBILITY_BLOCKED;
}

HELIO_KERNEL bool has_alpha(uint32_t object_flags)
{
    return KERNEL_HAS(FEATURE_TEXTURES) && (object_flags & OBJECT_ALPHA);
}

HELIO_KERNEL void search_offer_triangle(const KernelScene *scene, Search *search, const Hit *hit,
                                        uint32_t object_flags)
{
    if (!search_wants(scene, search, hit, object_flags))
        return;
    if (has_alpha(object_flags)) {
        const SurfacePaint paint = triangle_paint(scene, object_flags, hit);
        const uint32_t side =
            hit->triangle + (scene->alpha_offsets ? scene->alpha_offsets[hit->object] : 0);
        if (!search_stops_at(scene, search, hit, &paint, side))
            return;
    }
    search_accept(scene, search, hit, object_flags);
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
        Hit hit = hit_none(0.0f);
        hit.object = object_index;
        if (!span_end(&span, end == 0 && span.enter > 0.0f, object.flags, &hit) ||
            !search_wants(scene, search, &hit, object.flags))
            return;
        if (has_alpha(object.flags)) {
            const ShapePoint point = shape_point_of_hit(object.geometry, &local, &hit);
            const SurfacePaint paint = shape_paint(object.geometry, &point);
            if (!search_stops_at(scene, search, &hit, &paint, end))
                continue;
        }
        search_accept(scene, search, &hit, object.flags);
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

/* `local` is the ray in the object's space. */
HELIO_KERNEL_RARE void search_capsules(const KernelScene *scene, Search *search, const Ray *local,
                                       uint32_t object_index, uint32_t first, uint32_t count)
{
    const uint32_t flags = scene->objects[object_index].flags;
    for (uint32_t index = first; index < first + count && !search_is_over(search); index++) {
        const Capsule capsule = capsule_at(scene, index);
        Hit hit = hit_none(0.0f);
        hit.object = object_index;
        hit.triangle = index;
        if (capsule_intersect(&capsule, local, flags, &hit))
            search_offer_triangle(scene, search, &hit, flags);
    }
}

HELIO_KERNEL void search_whole_mesh(const KernelScene *scene, Search *search, const Ray *ray,
                                    uint32_t object_index)
{
    const KernelObject object = scene->objects[object_index];
    const Ray local = ray_for_object(scene, &object, ray);
    if (object_has_capsules(object.flags)) {
        search_capsules(scene, search, &local, object_index, object.first_triangle,
                        object.triangle_count);
        return;
    }
    const RayShear shear = ray_shear(local.direction);
    for (uint32_t i = 0; i < object.triangle_count && !search_is_over(search); i++) {
        Hit hit = hit_none(0.0f);
        hit.object = object_index;
        hit.triangle = object.first_triangle + i;
        if (triangle_intersect_indexed(scene, &object, &shear, &local, &hit))
            search_offer_triangle(scene, search, &hit, object.flags);
    }
}

HELIO_KERNEL void search_loose_objects(const KernelScene *scene, Search *search, const Ray *ray)
{
    const uint32_t count = KERNEL_HAS(FEATURE_SHAPES | FEATURE_NO_BVH) ? scene->loose_count : 0;
    for (uint32_t i = 0; i != count && !search_is_over(search); i++) {
        if (scene->loose_bounds &&
            !ray_meets_box(ray, &scene->loose_bounds[i], search_reach(search)))
            continue;
        const uint32_t object_index = scene->loose_objects[i];
        if (object_is_shape(&scene->objects[object_index]))
            search_shape(scene, search, ray, object_index);
        else if (KERNEL_HAS(FEATURE_NO_BVH))
            search_whole_mesh(scene, search, ray, object_index);
    }
}
