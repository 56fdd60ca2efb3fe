/* The wavefront schedule: paths wait in device memory, and each stage is a kernel of its own. */
#pragma once

#include "device/cuda/path_pool.cuh"
#include "device/cuda/warp_work.cuh"

/* The first items are the paths' own rays, and the rest are their shadow rays. */
HELIO_KERNEL bool wave_start_ray(const GpuScene *scene, const Wave *wave, uint32_t item,
                                 Traversal *traversal)
{
    const bool is_shadow = item >= wave->count;
    const uint32_t slot = is_shadow ? item - wave->count : item;
    Path path;
    pool_load(&wave->pool, slot, &path);
    if (!(path.state & (is_shadow ? PATH_NEEDS_SHADOW : PATH_NEEDS_HIT)))
        return false;
    const KernelScene *world = path_world(scene, &path);
    Query query = path_hit_query(world, &path);
    if (is_shadow) {
        pool_load_shadow(&wave->pool, slot, &path.shadow);
        query = path_shadow_query(world, &path);
    }
    traversal_begin(world, traversal, &query, is_shadow);
    return true;
}

HELIO_KERNEL void run_wave_trace(const GpuScene *scene, const Wave *wave)
{
    const bool has_shadows =
        SCENE_USES(&scene->kernel, FEATURE_LIGHT_SAMPLING | FEATURE_WHITTED | FEATURE_DENOISING);
    const uint32_t item_count = wave->count * (has_shadows ? 2 : 1);
    TraversalStack stack;
    Traversal traversal = {};
    WarpQueue queue = {0, 0};
    uint32_t item = 0;
    bool is_tracing = false;
    bool is_retired = lane_index() >= scene->working_lanes;
    uint32_t rays = 0;
    for (;;) {
        const bool wants_ray = !is_tracing && !is_retired;
        const uint32_t next_item = queue_take(&queue, scene, wants_ray);
        if (wants_ray) {
            item = next_item;
            is_retired = item >= item_count;
            is_tracing = !is_retired && wave_start_ray(scene, wave, item, &traversal);
        }
        rays += count_lanes(wants_ray && is_tracing);
        const uint32_t working_lanes = count_lanes(!is_retired);
        if (working_lanes == 0)
            break;

        const bool had_ray = is_tracing;
        warp_trace(scene, &traversal, stack, &is_tracing, working_lanes);
        if (!had_ray || is_tracing)
            continue;
        if (item < wave->count)
            pool_store_hit(&wave->pool, item, search_hit(&traversal.search));
        else
            pool_store_visibility(&wave->pool, item - wave->count, &traversal.search);
    }
    warp_report_rays(scene->counters, rays);
}

/* Dims the shadow rays that met panes. It is a kernel of its own, so that shading holds only one
 * copy of the materials' code, and a scene with no panes never runs it. */
HELIO_KERNEL void run_wave_pass_panes(const GpuScene *scene, const Wave *wave)
{
    const PathPool *pool = &wave->pool;
    const uint32_t slot = thread_index();
    uint32_t rays = 0;
    if (slot < wave->count && (pool_result(pool, slot)->visibility & POOL_HAS_PANE) &&
        (pool_state(pool, slot) & PATH_NEEDS_SHADOW)) {
        Path path;
        pool_load(pool, slot, &path);
        pool_load_shadow(pool, slot, &path.shadow);
        Search search = pool_load_pane(pool, slot);
        const KernelScene *world = path_world(scene, &path);
        for (; path_pass_pane(world, &path, &search); rays++) {
            const Query query = path_shadow_query(world, &path);
            search = traversal_search(&scene->kernel, world, &query, true);
        }
        *pool_field(pool, POOL_SHADOW_LIGHT, slot) =
            vec4(path.shadow.contribution, path.shadow.clear_weight);
    }
    warp_report_lanes_rays(scene->counters, rays);
}

HELIO_KERNEL void wave_take_visibility(const KernelScene *scene, const PathPool *pool,
                                       uint32_t slot, Path *path)
{
    if (path->state & PATH_NEEDS_SHADOW) {
        pool_load_shadow(pool, slot, &path->shadow);
        path_take_visibility(scene, path,
                             pool_result(pool, slot)->visibility & POOL_VISIBILITY_BITS);
    }
}

/* Ends an older path that has no surface to shade, and is true for one that has. In the open, most
 * scattered rays escape, and would leave the shading kernel's warps nearly empty. */
HELIO_KERNEL bool wave_sift_path(const GpuScene *scene, const PathPool *pool, uint32_t slot)
{
    Path path;
    pool_load(pool, slot, &path);
    const bool has_hit = pool_result(pool, slot)->hit_object != NO_INDEX;
    if ((path.state & PATH_NEEDS_SHADING) || ((path.state & PATH_NEEDS_HIT) && has_hit))
        return true;
    const KernelScene *world = path_world(scene, &path);
    wave_take_visibility(world, pool, slot, &path);
    if (path.state & PATH_NEEDS_HIT)
        path_shade_miss(world, &path, NULL);
    path_finish(world, &path);
    return false;
}

/* Traces a new path's camera ray, and is true if the path goes on. A warp's rays are alike, so no
 * lane waits long for the others. Around a single object most miss, and those paths end here. */
HELIO_KERNEL bool wave_begin_path(const GpuScene *scene, const Batch *batch, uint32_t item,
                                  Path *path, Hit *hit)
{
    batch_begin_path(scene, batch, item, path);
    path_recall_first_hit(scene, path, hit);
    const bool has_ray = path->state & PATH_NEEDS_HIT;
    const uint32_t untraced = count_lanes(!has_ray);
    if (untraced != 0 && lane_index() == 0)
        atomicAdd(&scene->counters->untraced, untraced);
    if (path->state == 0)
        return false;
    const KernelScene *world = path_world(scene, path);
    if (has_ray) {
        const Query query = path_hit_query(world, path);
        const Search search = traversal_search(&scene->kernel, world, &query, false);
        *hit = search_hit(&search);
    }
    if (hit->object != NO_INDEX || SCENE_USES(&scene->kernel, FEATURE_SHADOW_CATCHER))
        return true;
    path_shade_miss(world, path, NULL);
    path_finish(world, path);
    return false;
}

/* Each thread sifts an older path and begins a new one. The first job mostly waits for memory and
 * the second mostly computes, so together they take little longer than the second alone. */
HELIO_KERNEL void run_wave_begin(const GpuScene *scene, const Batch *batch, const Wave *wave)
{
    const uint32_t index = thread_index();
    const bool is_listed =
        wave->sifts && index < wave->count && wave_sift_path(scene, &wave->pool, index);
    const uint32_t listed = __ballot_sync(ALL_LANES, is_listed);
    const uint32_t item = wave->first_item + index;
    Path path;
    Hit hit;
    const bool is_begun =
        index < wave->new_count && wave_begin_path(scene, batch, item, &path, &hit);
    const uint32_t begun = __ballot_sync(ALL_LANES, is_begun);

    const uint64_t first = add_for_block((uint64_t *)&scene->counters->listed,
                                         (uint64_t)__popc(begun) << 32 | __popc(listed));
    if (is_listed)
        wave->order[(uint32_t)first + rank_in(listed)] = index;
    if (is_begun)
        pool_store_new(&wave->pool, wave->count + (uint32_t)(first >> 32) + rank_in(begun), item,
                       path.pixel, &hit);
}

/* The slot that this thread is to shade, or NO_INDEX. */
HELIO_KERNEL uint32_t wave_slot_to_shade(const GpuScene *scene, const Wave *wave)
{
    const uint32_t index = thread_index();
    const uint32_t older = wave->sifts ? scene->counters->listed : wave->count;
    if (index >= older + scene->counters->begun)
        return NO_INDEX;
    if (wave->sifts && index >= older)
        return wave->count + index - older;
    return wave->order ? wave->order[index] : index;
}

/* Stream compaction is part of shading: each survivor is written straight to its packed place. */
HELIO_KERNEL void run_wave_shade(const GpuScene *scene, const Batch *batch, const Wave *wave)
{
    const PathPool *pool = &wave->pool;
    const uint32_t slot = wave_slot_to_shade(scene, wave);
    Path path;
    Hit hit;
    path.state = 0;
    if (slot != NO_INDEX) {
        hit = pool_load_hit(pool, slot);
        if (slot < wave->count)
            pool_load(pool, slot, &path);
        else
            batch_begin_path(scene, batch, pool_new_path(pool, slot)->item, &path);
    }
    const bool was_busy = path.state & PATH_BUSY;
    if (was_busy) {
        const KernelScene *world = path_world(scene, &path);
        wave_take_visibility(world, pool, slot, &path);
        if (path.state & PATH_BUSY)
            path_shade(world, &path, &hit);
        if (!(path.state & PATH_BUSY))
            path_finish(world, &path);
    }

    const bool survives = path.state & PATH_BUSY;
    const uint32_t survivors = __ballot_sync(ALL_LANES, survives);
    const bool compacts = wave->survivors.fields != pool->fields;
    if (survives) {
        const uint32_t place = take_places(survivors, &scene->counters->survivors);
        pool_store(&wave->survivors, compacts ? place : slot, &path, &hit);
    } else if (was_busy && !compacts) {
        pool_store_idle(pool, slot);
    }
}
