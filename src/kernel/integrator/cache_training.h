/* Filling the radiance cache from complete, unbiased paths. None of them reads the cache, so its
 * errors cannot accumulate, and the result does not depend on the order of the steps. */
#pragma once

#include "kernel/geometry/tracer.h"
#include "kernel/integrator/stages.h"
#include "kernel/pixel_kernel_data.h"

/* Training uses the sample indices from here on, which no picture uses. */
#define FIRST_TRAINING_SAMPLE 0x80000000U

/* A claim is a bid for a slot. From the top, its bits are the cell's fingerprint, the cosine at
 * which a record's ray met the surface, and the index of that record. */
#define CLAIM_RECORD_BITS 24

/* Each slot keeps the largest claim that reaches it, and passes the loser on unless it is for the
 * same cell. So a bucket ends up the same in any order (Shun and Blelloch 2014). */
HELIO_KERNEL void cache_claim(const KernelCache *cache, uint32_t bucket, uint64_t claim)
{
    uint64_t *slots = cache->buckets[bucket & cache->bucket_mask].claims;
    for (uint32_t i = 0; i < CACHE_BUCKET_SLOTS && claim != 0; i++) {
        const uint64_t held = atomic_max_u64(&slots[i], claim);
        if (held >> 32 == claim >> 32)
            return;
        claim = held < claim ? held : claim;
    }
}

/* Records all of the hit except its radiance, if a path could end in the cache there. */
HELIO_KERNEL bool cache_open_record(const KernelScene *scene, const CacheArgs *args,
                                    const Path *path, const Hit *hit, uint32_t index)
{
    if (hit->object == NO_INDEX || path_depth(path) >= path_depth_limit(scene, path))
        return false;
    const KernelObject object = scene->objects[hit->object];
    const Surface surface = surface_at(scene, &object, &path->ray, hit);
    const CacheKey key = cache_key(scene, &args->cache, path, &object, &surface, hit);
    if (!key.is_blurred)
        return false;
    CacheRecord *record = &args->records[index];
    record->position = surface_ray_origin(&surface, surface.geometric_normal);
    record->fingerprint = key.fingerprint;
    record->bucket = key.bucket;
    record->time = path->ray.time;
    /* A point on the incoming ray is certainly in free space, and on this side of any wall. */
    record->anchor = vec3_add_scaled(surface.position, path->ray.direction,
                                     -0.5f * min_float(key.cell_size, hit->distance));
    if (args->claims_cells) {
        const float cosine = -vec3_dot(surface.geometric_normal, path->ray.direction);
        const uint32_t squareness = (uint32_t)(255.0f * clamp_float(cosine, 0.0f, 1.0f));
        cache_claim(&args->cache, key.bucket,
                    (uint64_t)key.fingerprint << 32 | squareness << CLAIM_RECORD_BITS | index);
    }
    return true;
}

/* For each recorded vertex: the radiance that leaves it so far, and the throughput from it. */
typedef struct TrainingVertices {
    uint32_t count;
    Vec3 radiances[CACHE_RECORDS_PER_PATH], weights[CACHE_RECORDS_PER_PATH];
} TrainingVertices;

/* Credits the path's radiance to the recorded vertices, and resets it. */
HELIO_KERNEL void training_collect(TrainingVertices *vertices, Path *path)
{
    for (uint32_t i = 0; i < vertices->count; i++)
        vertices->radiances[i] =
            vec3_add(vertices->radiances[i], vec3_mul(vertices->weights[i], path->radiance));
    path->radiance = vec3_splat(0.0f);
}

/* A training path's throughput is only its last bounce's, which the usual roulette would spare. */
HELIO_KERNEL void training_roulette(const KernelScene *scene, Path *path)
{
    const float chance = sqrtf(vec3_max_component(path->throughput));
    if (!scene->roulette || path_bounce(path) <= ROULETTE_FIRST_BOUNCE || chance >= 1.0f)
        return;
    path->throughput = vec3_scale(path->throughput, 1.0f / chance);
    if (sampler_2d(path->sampler, path_bounce(path), SAMPLE_ROULETTE).y >= chance)
        path->state &= ~PATH_NEEDS_HIT;
}

/* The scene must have one view, and neither a cache nor any film buffer attached. */
HELIO_KERNEL uint32_t cache_train_path(const KernelScene *scene, const CacheArgs *args,
                                       uint32_t index)
{
    const uint32_t serial = args->first_path + index;
    /* Steps of the golden ratio spread any run of paths evenly over the picture. */
    const uint32_t along = serial * 0x9e3779b9U;
    const uint32_t pixel = (uint32_t)((uint64_t)along * scene->width * scene->height >> 32);
    Path path = {0};
    path_begin(scene, scene->views, &path, pixel % scene->width, pixel / scene->width,
               FIRST_TRAINING_SAMPLE | serial);
    const uint32_t first_record = index * CACHE_RECORDS_PER_PATH;
    TrainingVertices vertices;
    vertices.count = 0;
    Vec3 to_first_record = vec3_splat(1.0f);
    uint32_t rays = 0;
    while (path.state & PATH_NEEDS_HIT) {
        const Query query = path_hit_query(scene, &path);
        const Hit hit = trace_closest(scene, &query);
        const bool is_recorded =
            vertices.count < CACHE_RECORDS_PER_PATH &&
            cache_open_record(scene, args, &path, &hit, first_record + vertices.count);
        path.throughput = vec3_splat(1.0f);
        path_shade(scene, &path, &hit);
        training_collect(&vertices, &path); /* A cell leaves out what its surface emits. */
        if (is_recorded) {
            vertices.radiances[vertices.count] = vec3_splat(0.0f);
            vertices.weights[vertices.count++] = vec3_splat(1.0f);
        }
        rays++;
        while (vertices.count > 0 && (path.state & PATH_NEEDS_SHADOW)) {
            const Query shadow = path_shadow_query(scene, &path);
            const Search search = trace_query(scene, &shadow, true);
            path_take_shadow(scene, &path, &search);
            training_collect(&vertices, &path);
            rays++;
        }
        path.state &= ~PATH_NEEDS_SHADOW;
        training_roulette(scene, &path);
        for (uint32_t i = 0; i < vertices.count; i++)
            vertices.weights[i] = vec3_mul(vertices.weights[i], path.throughput);
        if (vertices.count == 0)
            to_first_record = vec3_mul(to_first_record, path.throughput);
    }
    if (vertices.count > 0 && args->claims_cells) {
        const float gain = vec3_max_component(vec3_mul(to_first_record, vertices.radiances[0]));
        atomic_add_u64(args->total_gain, film_quantize(gain, scene->film.scale));
    }
    for (uint32_t i = 0; i < CACHE_RECORDS_PER_PATH; i++) {
        if (i < vertices.count)
            args->records[first_record + i].radiance = vertices.radiances[i];
        else
            args->records[first_record + i].fingerprint = 0;
    }
    return rays;
}

/* Runs for each slot, after all claims have been made. */
HELIO_KERNEL void cache_anchor_cell(const KernelScene *scene, const CacheArgs *args, uint32_t slot)
{
    (void)scene;
    const uint64_t claim =
        args->cache.buckets[slot / CACHE_BUCKET_SLOTS].claims[slot % CACHE_BUCKET_SLOTS];
    CacheCell cell = {0};
    if (claim != 0)
        cell.anchor = args->records[claim & ((1U << CLAIM_RECORD_BITS) - 1)].anchor;
    args->cache.cells[slot] = cell;
}

/* Runs for each record, and adds it to its cell if it can see the cell's anchor. */
HELIO_KERNEL uint32_t cache_fill_cell(const KernelScene *scene, const CacheArgs *args,
                                      uint32_t index)
{
    const CacheRecord *record = &args->records[index];
    CacheCell *cell =
        record->fingerprint ? cache_find(&args->cache, record->bucket, record->fingerprint) : NULL;
    if (!cell)
        return 0;
    const Shadow line = cache_sight_line(record->position, cell, record->radiance);
    const Query query = {{line.origin, line.direction, record->time},
                         hit_none(line.distance),
                         hash_pair(record->bucket, index),
                         0,
                         0};
    if (trace_query(scene, &query, true).visibility != VISIBILITY_BLOCKED) {
        atomic_add_u64(&cell->radiance.red, film_quantize(record->radiance.x, scene->film.scale));
        atomic_add_u64(&cell->radiance.green, film_quantize(record->radiance.y, scene->film.scale));
        atomic_add_u64(&cell->radiance.blue, film_quantize(record->radiance.z, scene->film.scale));
        atomic_add_u64(&cell->samples, 1);
    }
    return 1;
}
