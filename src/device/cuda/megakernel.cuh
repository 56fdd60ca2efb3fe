/* The megakernel schedule: each lane keeps one path in registers. When enough lanes have finished
 * their rays, the warp shades those, refills the lanes whose paths ended, and resumes the other
 * lanes' traversals. */
#pragma once

#include "device/cuda/warp_work.cuh"

/* These features shade a hit again after a shadow ray. The shadow catcher does too, and always
 * comes with FEATURE_DENOISING. */
#define FEATURES_SHADE_TWICE (FEATURE_WHITTED | FEATURE_DENOISING)

/* Takes a path as far as it can go without another ray. `held` keeps the hit that it is shaded at.
 * Smaller tiers read a cached first hit again instead, so that it takes no registers meanwhile. */
HELIO_KERNEL void advance_path(const GpuScene *scene, Path *path, const Search *search, Hit *held)
{
    if (path->state & PATH_NEEDS_SHADOW) {
        path_take_shadow(&scene->kernel, path, search);
    } else {
        if (path->state & PATH_NEEDS_HIT)
            *held = search_hit(search);
        else if (!KERNEL_HAS(FEATURES_SHADE_TWICE))
            *held = scene->kernel.first_hits[path->pixel];
        path_shade(&scene->kernel, path, held);
    }
    if (!(path->state & PATH_BUSY))
        path_finish(&scene->kernel, path);
}

HELIO_KERNEL void run_megakernel(const GpuScene *scene, const Batch *batch)
{
    TraversalStack stack;
    Traversal traversal = {};
    Hit held;
    Path path;
    path.state = 0;
    WarpQueue queue = {0, 0};
    bool is_tracing = false;
    bool is_retired = false;
    uint32_t rays = 0;
    for (;;) {
        if (!is_tracing && (path.state & PATH_BUSY))
            advance_path(scene, &path, &traversal.search, &held);

        const bool wants_path = !is_retired && !(path.state & PATH_BUSY);
        const uint32_t item = queue_take(&queue, scene->counters, wants_path);
        if (wants_path) {
            is_retired = item >= batch->item_count;
            if (!is_retired) {
                batch_begin_path(scene, batch, item, &path);
                path_recall_first_hit(scene, &path, &held);
            }
        }

        const bool starts_ray = !is_tracing && (path.state & (PATH_NEEDS_SHADOW | PATH_NEEDS_HIT));
        if (starts_ray) {
            const bool is_shadow =
                KERNEL_HAS(FEATURE_LIGHT_SAMPLING) && (path.state & PATH_NEEDS_SHADOW);
            const Query query = is_shadow ? path_shadow_query(&scene->kernel, &path)
                                          : path_hit_query(&scene->kernel, &path);
            traversal_begin(scene, &traversal, &query, is_shadow);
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
