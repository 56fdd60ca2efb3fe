/* The wavefront schedule: paths wait in device memory, and each stage is a kernel of its own. */
#pragma once

#include "device/cuda/path_pool.cuh"
#include "device/cuda/warp_work.cuh"

/* The whole warp calls this. Its camera rays are alike, so no lane waits long for the others. */
HELIO_KERNEL void wave_trace_camera_ray(const GpuScene *scene, Path *path, Hit *hit)
{
    const bool has_ray = path->state & PATH_NEEDS_HIT;
    warp_report_rays(scene->counters, count_lanes(has_ray));
    if (!has_ray)
        return;
    const Query query = path_hit_query(&scene->kernel, path);
    const Search search = traversal_search(scene, &query, false);
    *hit = search_hit(&search);
    path_take_first_hit(path);
}

/* Around a single object most camera rays miss. Those paths end here, and are never stored. */
HELIO_KERNEL void run_wave_begin(const GpuScene *scene, const Batch *batch, const Wave *wave)
{
    const uint32_t slot = wave->first_new + thread_index();
    Path path;
    Hit hit;
    path.state = 0;
    if (slot < wave->count)
        batch_begin_path(scene, batch, wave->first_item + thread_index(), &path);
    path_recall_first_hit(scene, &path, &hit);
    wave_trace_camera_ray(scene, &path, &hit);
    if (path.state != 0 && hit.object == NO_INDEX &&
        !SCENE_USES(&scene->kernel, FEATURE_SHADOW_CATCHER)) {
        path_shade_miss(&scene->kernel, &path, NULL);
        path_finish(&scene->kernel, &path);
        path.state = 0;
    }
    if (path.state != 0)
        pool_store(&wave->pool, slot, &path, &hit);
    else if (slot < wave->count)
        pool_store_idle(&wave->pool, slot);
}

/* The first items are the older paths' own rays, and the rest are their shadow rays. */
HELIO_KERNEL bool wave_start_ray(const GpuScene *scene, const Wave *wave, uint32_t item,
                                 Traversal *traversal)
{
    const bool is_shadow = item >= wave->first_new;
    const uint32_t slot = is_shadow ? item - wave->first_new : item;
    Path path;
    pool_load(&wave->pool, slot, &path);
    if (!(path.state & (is_shadow ? PATH_NEEDS_SHADOW : PATH_NEEDS_HIT)))
        return false;
    Query query = path_hit_query(&scene->kernel, &path);
    if (is_shadow) {
        pool_load_shadow(&wave->pool, slot, &path.shadow);
        query = path_shadow_query(&scene->kernel, &path);
    }
    traversal_begin(scene, traversal, &query, is_shadow);
    return true;
}

HELIO_KERNEL void run_wave_trace(const GpuScene *scene, const Wave *wave)
{
    const bool has_shadows =
        SCENE_USES(&scene->kernel, FEATURE_LIGHT_SAMPLING | FEATURE_WHITTED | FEATURE_DENOISING);
    const uint32_t item_count = wave->first_new * (has_shadows ? 2 : 1);
    TraversalStack stack;
    Traversal traversal = {};
    WarpQueue queue = {0, 0};
    uint32_t item = 0;
    bool is_tracing = false;
    bool is_retired = false;
    uint32_t rays = 0;
    for (;;) {
        const bool wants_ray = !is_tracing && !is_retired;
        const uint32_t next_item = queue_take(&queue, scene->counters, wants_ray);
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
        if (item < wave->first_new)
            pool_store_hit(&wave->pool, item, search_hit(&traversal.search));
        else
            pool_store_visibility(&wave->pool, item - wave->first_new, &traversal.search);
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
    if (slot < wave->first_new && (pool_result(pool, slot)->visibility & POOL_HAS_PANE) &&
        (pool_state(pool, slot) & PATH_NEEDS_SHADOW)) {
        Path path;
        pool_load(pool, slot, &path);
        pool_load_shadow(pool, slot, &path.shadow);
        Search search = pool_load_pane(pool, slot);
        for (; path_pass_pane(&scene->kernel, &path, &search); rays++) {
            const Query query = path_shadow_query(&scene->kernel, &path);
            search = traversal_search(scene, &query, true);
        }
        *pool_field(pool, POOL_SHADOW_LIGHT, slot) =
            vec4(path.shadow.contribution, path.shadow.clear_weight);
    }
    warp_report_lanes_rays(scene->counters, rays);
}

HELIO_KERNEL void wave_shade_path(const GpuScene *scene, const PathPool *pool, uint32_t slot,
                                  Path *path, Hit *hit)
{
    if (path->state & PATH_NEEDS_SHADOW) {
        pool_load_shadow(pool, slot, &path->shadow);
        path_take_visibility(&scene->kernel, path,
                             pool_result(pool, slot)->visibility & POOL_VISIBILITY_BITS);
    }
    if (path->state & PATH_BUSY) {
        *hit = pool_load_hit(pool, slot);
        path_shade(&scene->kernel, path, hit);
    }
    if (!(path->state & PATH_BUSY))
        path_finish(&scene->kernel, path);
}

/* Stream compaction is part of shading: each survivor is written straight to its packed place. */
HELIO_KERNEL void run_wave_shade(const GpuScene *scene, const Wave *wave)
{
    uint32_t slot = thread_index();
    Path path;
    Hit hit;
    path.state = 0;
    if (slot < wave->count) {
        slot = wave->order ? wave->order[slot] : slot;
        /* Older paths are seldom idle, so they are loaded without first checking their state. */
        if (slot < wave->first_new || (pool_state(&wave->pool, slot) & PATH_BUSY))
            pool_load(&wave->pool, slot, &path);
    }
    const bool was_busy = path.state & PATH_BUSY;
    if (was_busy)
        wave_shade_path(scene, &wave->pool, slot, &path, &hit);

    const bool survives = path.state & PATH_BUSY;
    const uint32_t survivors = __ballot_sync(ALL_LANES, survives);
    const bool compacts = wave->survivors.fields != wave->pool.fields;
    if (survives) {
        const uint32_t first =
            add_for_lanes(survivors, &scene->counters->survivors, __popc(survivors));
        slot = compacts ? first + rank_in(survivors) : slot;
    }
    if (compacts ? survives : was_busy)
        pool_store(&wave->survivors, slot, &path, &hit);
}
