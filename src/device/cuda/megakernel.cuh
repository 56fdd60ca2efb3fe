/* The megakernel schedule: each lane keeps one path in registers. When enough lanes have finished
 * their rays, the warp shades those, refills the lanes whose paths ended, and resumes the other
 * lanes' traversals. */
#pragma once

#include "device/cuda/path_pool.cuh"
#include "device/cuda/warp_work.cuh"

/* These features shade a hit again after a shadow ray. The shadow catcher does too, and always
 * comes with FEATURE_DENOISING. */
#define FEATURES_SHADE_TWICE (FEATURE_WHITTED | FEATURE_DENOISING)

/* Takes a path as far as it can go without another ray. `held` keeps the hit that it is shaded at.
 * Smaller tiers read a cached first hit again instead, so that it takes no registers meanwhile. */
HELIO_KERNEL void advance_path(const KernelScene *scene, Path *path, const Search *search,
                               Hit *held)
{
    if (path->state & PATH_NEEDS_SHADOW) {
        path_take_shadow(scene, path, search);
    } else {
        if (path->state & PATH_NEEDS_HIT)
            *held = search_hit(search);
        else if (!KERNEL_HAS(FEATURES_SHADE_TWICE))
            *held = scene->first_hits[path->pixel];
        path_shade(scene, path, held);
    }
    if (!(path->state & PATH_BUSY))
        path_finish(scene, path);
}

/* The items are the batch's paths or, if a wavefront has left any, the last of its own. */
HELIO_KERNEL void take_path(const GpuScene *scene, const Batch *batch, const Wave *wave,
                            uint32_t item, Path *path, Hit *held)
{
    if (KERNEL_HAS(FEATURES_OF_WAVEFRONTS) && wave->count > 0) {
        pool_load(&wave->pool, item, path);
        if (path->state & PATH_NEEDS_SHADOW)
            pool_load_shadow(&wave->pool, item, &path->shadow);
        if (path->state & PATH_NEEDS_SHADING)
            *held = pool_load_hit(&wave->pool, item);
    } else {
        batch_begin_path(scene, batch, item, path);
        path_recall_first_hit(scene, path, held);
    }
}

HELIO_KERNEL void run_megakernel(const GpuScene *scene, const Batch *batch, const Wave *wave)
{
    TraversalStack stack;
    Traversal traversal = {};
    Hit held;
    Path path;
    path.state = 0;
    WarpQueue queue = {0, 0};
    bool is_tracing = false;
    bool is_retired = lane_index() >= scene->working_lanes;
    uint32_t rays = 0;
    for (;;) {
        if (!is_tracing && (path.state & PATH_BUSY))
            advance_path(traversal_world(&scene->kernel, &traversal), &path, &traversal.search,
                         &held);

        const bool wants_path = !is_retired && !(path.state & PATH_BUSY);
        const uint32_t item = queue_take(&queue, scene, wants_path);
        if (wants_path) {
            is_retired = item >= batch->item_count;
            if (!is_retired) {
                take_path(scene, batch, wave, item, &path, &held);
                if (path.state != 0)
                    traversal.world = path_world(scene, &path);
            }
        }

        const bool starts_ray = !is_tracing && (path.state & (PATH_NEEDS_SHADOW | PATH_NEEDS_HIT));
        if (starts_ray) {
            const bool is_shadow =
                KERNEL_HAS(FEATURE_LIGHT_SAMPLING) && (path.state & PATH_NEEDS_SHADOW);
            const KernelScene *world = traversal_world(&scene->kernel, &traversal);
            const Query query =
                is_shadow ? path_shadow_query(world, &path) : path_hit_query(world, &path);
            traversal_begin(world, &traversal, &query, is_shadow);
            is_tracing = true;
        }
        rays += count_lanes(starts_ray);

        const uint32_t working_lanes = count_lanes(!is_retired);
        if (working_lanes == 0)
            break;
        warp_trace(scene, &traversal, stack, &is_tracing, working_lanes);
    }
    warp_report_rays(scene->counters, rays);
}
