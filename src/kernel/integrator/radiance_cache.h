/* The radiance cache stores the mean radiance that leaves each cell of a hashed grid. A path can
 * stop and take that in place of its remaining bounces.
 *
 * A path does so only when its ray's footprint is larger than a cell, so that cells are not
 * visible. A shadow ray must also reach the cell's anchor, so that light cannot cross a wall. */
#pragma once

#include "kernel/film/film.h"
#include "kernel/film/guides.h"
#include "kernel/integrator/arrival.h"

#define CACHE_LEAST_CELLS_IN_FOOTPRINT 1.5f
#define CACHE_WIDE_LOBE_PDF 1.0f
#define CACHE_LEAST_SURVIVAL 0.15f
#define CACHE_LEAST_SAMPLES 8U
#define CACHE_LEAST_METAL_ROUGHNESS 0.35f

/* Paths with at least this many bounces left share cells, since more would add little light. */
#define CACHE_AMPLE_BOUNCES 12U

typedef struct CacheKey {
    uint32_t bucket;      /* Before it is masked. */
    uint32_t fingerprint; /* 0 when the hit does not suit the cache. */
    float cell_size;
    bool is_blurred; /* If false, the cell may drive roulette, but may not end the path. */
} CacheKey;

/* A cell's radiance does not depend on direction, so it cannot represent a mirror or glass. */
HELIO_KERNEL bool cache_suits_material(const KernelMaterial *material)
{
    if (material->kind != MATERIAL_PRINCIPLED)
        return material->kind == MATERIAL_OREN_NAYAR;
    return material->transmission == 0.0f &&
           (material->metallic < 0.5f || material->roughness >= CACHE_LEAST_METAL_ROUGHNESS);
}

HELIO_KERNEL void cache_key_add(CacheKey *key, uint32_t value)
{
    key->bucket = hash_pair(key->bucket, value);
    key->fingerprint = hash_uint(key->fingerprint ^ value) + key->bucket;
}

/* Cells are told apart by place, size, the side that they face, material and bounces left. */
HELIO_KERNEL CacheKey cache_key(const KernelScene *scene, const KernelCache *cache,
                                const Path *path, const KernelObject *object,
                                const Surface *surface, const Hit *hit)
{
    const Vec3 from_eye = vec3_sub(surface->position, cache->eye);
    const float remoteness = max_float(vec3_length(from_eye) / cache->near_distance, 1.0f);
    const uint32_t level = float_to_bits(remoteness) & 0x7f800000U; /* Its power of two. */
    CacheKey key = {0, 0, cache->cell_size * float_from_bits(level), false};

    if (!(path->scatter_pdf > 0.0f) || path->culled != 0 || path_is_in_solid(path) ||
        !cache_suits_material(&scene->materials[object->material]))
        return key;
    /* The ray's footprint is a solid angle of 1 / pdf, and must cover more than a cell. */
    key.is_blurred = square(hit->distance / key.cell_size) >
                     CACHE_LEAST_CELLS_IN_FOOTPRINT * max_float(path->scatter_pdf, INV_PI);
    if (!key.is_blurred && path->scatter_pdf > CACHE_WIDE_LOBE_PDF)
        return key;

    const Vec3 place = vec3_scale(from_eye, 1.0f / key.cell_size);
    const uint32_t axis = vec3_largest_axis(vec3_abs(surface->geometric_normal));
    const uint32_t side = 2 * axis + (vec3_component(surface->geometric_normal, axis) < 0.0f);
    const uint32_t bounces_left =
        min_uint(path_depth_limit(scene, path) - path_depth(path), CACHE_AMPLE_BOUNCES);
    cache_key_add(&key, level | side << 8 | bounces_left);
    cache_key_add(&key, object->material);
    cache_key_add(&key, float_to_bits(floorf(place.x) + 0.5f));
    cache_key_add(&key, float_to_bits(floorf(place.y) + 0.5f));
    cache_key_add(&key, float_to_bits(floorf(place.z) + 0.5f));
    key.fingerprint |= 1U;
    return key;
}

/* NULL when the cell has no slot. */
HELIO_KERNEL CacheCell *cache_find(const KernelCache *cache, uint32_t bucket, uint32_t fingerprint)
{
    const size_t index = bucket & cache->bucket_mask;
    const CacheBucket slots = cache->buckets[index];
    CacheCell *found = NULL;
    for (uint32_t i = 0; i < CACHE_BUCKET_SLOTS; i++) {
        if ((uint32_t)(slots.claims[i] >> 32) == fingerprint)
            found = &cache->cells[index * CACHE_BUCKET_SLOTS + i];
    }
    return found;
}

/* The shadow ray from a point to a cell's anchor. */
HELIO_KERNEL Shadow cache_sight_line(Vec3 origin, const CacheCell *cell, Vec3 contribution)
{
    const Vec3 span = vec3_sub(cell->anchor, origin);
    const Vec3 direction = vec3_normalize_or(span, vec3(0.0f, 1.0f, 0.0f));
    const Shadow shadow = {origin,       direction, vec3_dot(span, direction), NO_INDEX, NO_INDEX,
                           contribution, 1.0f};
    return shadow;
}

/* Russian roulette by the path's expected contribution (Vorba and Krivanek 2016). It adds no bias,
 * and saves most of the rays where a few bright surfaces give most of the light. */
HELIO_KERNEL bool path_is_worth_going_on(const KernelScene *scene, Path *path, Vec3 radiance)
{
    const float gain = vec3_max_component(vec3_mul(path->throughput, radiance));
    if (gain >= scene->cache.ample_gain)
        return true;
    const float chance = max_float(gain / scene->cache.ample_gain, CACHE_LEAST_SURVIVAL);
    path->throughput = vec3_scale(path->throughput, 1.0f / chance);
    return sampler_2d(path->sampler, path_bounce(path), SAMPLE_ROULETTE).y < chance;
}

/* True if the path has ended, or has queued a shadow ray to a cell's anchor. If that ray is
 * blocked, the path is shaded as usual. */
HELIO_KERNEL bool path_ask_cache(const KernelScene *scene, Path *path, const KernelObject *object,
                                 const Surface *surface, const Hit *hit)
{
    const bool was_refused = path->state & PATH_ASKS_CACHE;
    path->state &= ~PATH_ASKS_CACHE;
    if (!scene->cache.cells || was_refused || path_owes_guides(scene, path))
        return false;
    const CacheKey key = cache_key(scene, &scene->cache, path, object, surface, hit);
    const CacheCell *cell =
        key.fingerprint ? cache_find(&scene->cache, key.bucket, key.fingerprint) : NULL;
    if (!cell || cell->samples < CACHE_LEAST_SAMPLES)
        return false;
    const Vec3 sum = vec3((float)(int64_t)cell->radiance.red, (float)(int64_t)cell->radiance.green,
                          (float)(int64_t)cell->radiance.blue);
    const Vec3 mean = vec3_scale(sum, 1.0f / ((float)(uint32_t)cell->samples * scene->film.scale));
    if (!path_is_worth_going_on(scene, path, mean))
        return true;
    if (!key.is_blurred)
        return false;
    path->shadow = cache_sight_line(surface_ray_origin(surface, surface->geometric_normal), cell,
                                    film_limit(scene, vec3_mul(path->throughput, mean)));
    path->state |= PATH_ASKS_CACHE | PATH_NEEDS_SHADOW | PATH_NEEDS_SHADING;
    return true;
}
