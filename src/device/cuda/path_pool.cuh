/* Paths in device memory, between the kernels of a wavefront. */
#pragma once

#include "device/cuda/launch.h"
#include "kernel/integrator/visibility.h"

HELIO_KERNEL Vec4 *pool_field(const PathPool *pool, PoolField field, uint32_t slot)
{
    return pool->fields + (size_t)field * pool->capacity + slot;
}

/* The pool is far larger than the GPU's cache. These two mark its lines to be evicted first, so
 * that the scene stays there. Unlike __ldcs, this load is dropped when its value is unused. */
HELIO_KERNEL Vec4 pool_read(const PathPool *pool, PoolField field, uint32_t slot)
{
    Vec4 value;
    asm("ld.global.cs.v4.f32 {%0, %1, %2, %3}, [%4];"
        : "=f"(value.x), "=f"(value.y), "=f"(value.z), "=f"(value.w)
        : "l"(pool_field(pool, field, slot)));
    return value;
}

HELIO_KERNEL void pool_write(const PathPool *pool, PoolField field, uint32_t slot, Vec4 value)
{
    __stcs((float4 *)pool_field(pool, field, slot),
           make_float4(value.x, value.y, value.z, value.w));
}

/* Different threads write a slot's hit and its visibility, so this field is accessed by words. */
typedef struct PoolResult {
    uint32_t hit_object, visibility, light_triangle, hit_contact;
} PoolResult;

HELIO_KERNEL PoolResult *pool_result(const PathPool *pool, uint32_t slot)
{
    return (PoolResult *)pool_field(pool, POOL_RESULT, slot);
}

/* Above the visibility in its word are these flags, and then the pane's object. */
#define POOL_VISIBILITY_BITS 0x3U
#define POOL_HAS_PANE 0x4U
#define POOL_HAS_MORE_PANES 0x8U
#define POOL_PANE_SHIFT 4

/* The field for paths that are in a solid or beyond a pane. No other path stores it. */
typedef struct PoolGlass {
    alignas(16) ObjectList solids;
    uint32_t material;
    float travelled;
} PoolGlass;

HELIO_KERNEL bool state_has_glass(uint32_t state)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && (state & (PATH_IN_SOLID | PATH_BEYOND_PANE));
}

HELIO_KERNEL uint32_t pool_state(const PathPool *pool, uint32_t slot)
{
    return float_to_bits(pool_field(pool, POOL_DIRECTION, slot)->w);
}

HELIO_KERNEL uint32_t pool_pixel(const PathPool *pool, uint32_t slot)
{
    return float_to_bits(pool_field(pool, POOL_SAMPLER, slot)->x);
}

HELIO_KERNEL void pool_store_idle(const PathPool *pool, uint32_t slot)
{
    pool_write(pool, POOL_DIRECTION, slot, vec4(vec3_splat(0.0f), 0.0f));
}

HELIO_KERNEL Vec4 hit_place(const Hit *hit)
{
    return vec4(vec3(hit->distance, hit->u, hit->v), float_from_bits(hit->triangle));
}

HELIO_KERNEL Hit hit_at_place(Vec4 place, uint32_t object, uint32_t contact)
{
    const Hit hit = {place.x, place.y, place.z, float_to_bits(place.w), object, contact};
    return hit;
}

HELIO_KERNEL void pool_store_hit(const PathPool *pool, uint32_t slot, Hit hit)
{
    pool_write(pool, POOL_HIT, slot, hit_place(&hit));
    pool_result(pool, slot)->hit_object = hit.object;
    if (KERNEL_HAS(FEATURE_TRANSMISSION))
        pool_result(pool, slot)->hit_contact = hit.contact;
}

HELIO_KERNEL Hit pool_load_hit(const PathPool *pool, uint32_t slot)
{
    const PoolResult *result = pool_result(pool, slot);
    return hit_at_place(pool_read(pool, POOL_HIT, slot), result->hit_object,
                        KERNEL_HAS(FEATURE_TRANSMISSION) ? result->hit_contact : NO_FACE);
}

/* A new path is stored as only its first hit and this, which takes the place of its PoolResult.
 * Shading begins it again from its item, which is quicker than loading it. */
typedef struct PoolNewPath {
    alignas(16) uint32_t hit_object;
    uint32_t pixel, item, hit_contact;
} PoolNewPath;

HELIO_KERNEL PoolNewPath *pool_new_path(const PathPool *pool, uint32_t slot)
{
    return (PoolNewPath *)pool_field(pool, POOL_RESULT, slot);
}

HELIO_KERNEL void pool_store_new(const PathPool *pool, uint32_t slot, uint32_t item, uint32_t pixel,
                                 const Hit *hit)
{
    pool_write(pool, POOL_HIT, slot, hit_place(hit));
    *pool_new_path(pool, slot) = {hit->object, pixel, item, hit->contact};
}

HELIO_KERNEL void pool_store_visibility(const PathPool *pool, uint32_t slot, const Search *search)
{
    uint32_t word = search->visibility;
    if (search_found_pane(search)) {
        pool_write(pool, POOL_PANE, slot, hit_place(&search->pane));
        word |= POOL_HAS_PANE | (search->has_more_panes ? POOL_HAS_MORE_PANES : 0U) |
                search->pane.object << POOL_PANE_SHIFT;
    }
    pool_result(pool, slot)->visibility = word;
}

/* Fills only what path_pass_pane reads. */
HELIO_KERNEL Search pool_load_pane(const PathPool *pool, uint32_t slot)
{
    const uint32_t word = pool_result(pool, slot)->visibility;
    Search search = {};
    search.visibility = word & POOL_VISIBILITY_BITS;
    search.has_more_panes = word & POOL_HAS_MORE_PANES;
    search.pane = hit_at_place(pool_read(pool, POOL_PANE, slot), word >> POOL_PANE_SHIFT, NO_FACE);
    return search;
}

HELIO_KERNEL void pool_store(const PathPool *pool, uint32_t slot, const Path *path, const Hit *hit)
{
    pool_write(pool, POOL_ORIGIN, slot, vec4(path->ray.origin, path->ray.time));
    pool_write(pool, POOL_DIRECTION, slot, vec4(path->ray.direction, float_from_bits(path->state)));
    pool_write(pool, POOL_THROUGHPUT, slot, vec4(path->throughput, path->scatter_pdf));
    pool_write(pool, POOL_RADIANCE, slot, vec4(path->radiance, float_from_bits(path->culled)));
    if (state_has_glass(path->state))
        *(PoolGlass *)pool_field(pool, POOL_GLASS, slot) = {path->media.solids,
                                                            path->media.material, path->travelled};
    /* The two share a word: a path is partway through the lights only while it has no next ray. */
    const uint32_t lighting =
        (path->state & PATH_NEEDS_SHADING) ? path->light_step : path->receiver_word;
    __stcs(
        (uint4 *)pool_field(pool, POOL_SAMPLER, slot),
        make_uint4(path->pixel, path->sampler.pixel_seed, path->sampler.reversed_index, lighting));
    if (path_is_on_catcher(path))
        *(CatcherTally *)pool_field(pool, POOL_CATCHER, slot) = path->catcher;
    if (path->state & PATH_NEEDS_SHADING)
        pool_store_hit(pool, slot, *hit);
    if (!(path->state & PATH_NEEDS_SHADOW))
        return;
    const Shadow *shadow = &path->shadow;
    pool_write(pool, POOL_SHADOW_ORIGIN, slot, vec4(shadow->origin, shadow->distance));
    pool_write(pool, POOL_SHADOW_DIRECTION, slot,
               vec4(shadow->direction, float_from_bits(shadow->object)));
    pool_write(pool, POOL_SHADOW_LIGHT, slot, vec4(shadow->contribution, shadow->clear_weight));
    pool_result(pool, slot)->light_triangle = shadow->triangle;
}

/* The compiler drops the loads whose values a kernel does not use. */
HELIO_KERNEL void pool_load(const PathPool *pool, uint32_t slot, Path *path)
{
    const Vec4 origin = pool_read(pool, POOL_ORIGIN, slot);
    const Vec4 direction = pool_read(pool, POOL_DIRECTION, slot);
    const Vec4 throughput = pool_read(pool, POOL_THROUGHPUT, slot);
    const Vec4 radiance = pool_read(pool, POOL_RADIANCE, slot);
    const Vec4 sampler = pool_read(pool, POOL_SAMPLER, slot);
    path->state = float_to_bits(direction.w);
    path->pixel = float_to_bits(sampler.x);
    path->sampler.pixel_seed = float_to_bits(sampler.y);
    path->sampler.reversed_index = float_to_bits(sampler.z);
    const bool is_partway = path->state & PATH_NEEDS_SHADING;
    path->light_step = is_partway ? float_to_bits(sampler.w) : 0;
    path->receiver_word = is_partway ? 0 : float_to_bits(sampler.w);
    path->ray.origin = vec4_xyz(origin);
    path->ray.direction = vec4_xyz(direction);
    path->ray.time = origin.w;
    path->throughput = vec4_xyz(throughput);
    path->scatter_pdf = throughput.w;
    path->radiance = vec4_xyz(radiance);
    /* The condition spares the tracing kernel this field, which it otherwise has no use for. */
    path->culled = 0;
    if (path->state & PATH_RESTARTED)
        path->culled = float_to_bits(pool_field(pool, POOL_RADIANCE, slot)->w);
    PoolGlass glass = {};
    if (state_has_glass(path->state))
        glass = *(const PoolGlass *)pool_field(pool, POOL_GLASS, slot);
    path->media = {glass.solids, glass.material};
    path->travelled = glass.travelled;
    if (path_is_on_catcher(path))
        path->catcher = *(const CatcherTally *)pool_field(pool, POOL_CATCHER, slot);
}

HELIO_KERNEL void pool_load_shadow(const PathPool *pool, uint32_t slot, Shadow *shadow)
{
    const Vec4 origin = pool_read(pool, POOL_SHADOW_ORIGIN, slot);
    const Vec4 direction = pool_read(pool, POOL_SHADOW_DIRECTION, slot);
    const Vec4 light = pool_read(pool, POOL_SHADOW_LIGHT, slot);
    shadow->origin = vec4_xyz(origin);
    shadow->distance = origin.w;
    shadow->direction = vec4_xyz(direction);
    shadow->object = float_to_bits(direction.w);
    shadow->contribution = vec4_xyz(light);
    shadow->clear_weight = light.w;
    shadow->triangle = pool_result(pool, slot)->light_triangle;
}
