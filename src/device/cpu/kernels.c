/* The CPU's schedule: each path from start to finish. The build defines CPU_KERNELS. */
#include "device/cpu/traverse.h"
#include "kernel/finish.h"
#include "kernel/stages.h"

#ifndef GROUP_PATHS
#define GROUP_PATHS 32U
#endif

static uint32_t trace_paths(const CpuScene *scene, Path *const *paths, Hit *hits, uint32_t count)
{
    uint32_t rays = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (paths[i]->state & PATH_NEEDS_SHADOW) {
            const Query query = path_shadow_query(&scene->kernel, paths[i]);
            path_take_visibility(paths[i], cpu_search(scene, &query, true).visibility);
            rays++;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (paths[i]->state & PATH_NEEDS_HIT) {
            const Query query = path_hit_query(&scene->kernel, paths[i]);
            hits[i] = cpu_search(scene, &query, false).best;
            rays++;
        }
    }
    return rays;
}

static uint32_t shade_paths(const KernelScene *kernel, Path **paths, Hit *hits, uint32_t count)
{
    uint32_t survivors = 0;
    for (uint32_t i = 0; i < count; i++) {
        Path *path = paths[i];
        if (path->state & PATH_BUSY)
            path_shade(kernel, path, &hits[i]);
        if (path->state & PATH_BUSY) {
            hits[survivors] = hits[i];
            paths[survivors++] = path;
        } else {
            path_finish(kernel, path);
        }
    }
    return survivors;
}

static uint64_t render_pixel(const CpuScene *scene, uint32_t x, uint32_t y, uint32_t first_sample,
                             uint32_t sample_count, const Hit *first_hit)
{
    Path storage[GROUP_PATHS];
    Path *paths[GROUP_PATHS];
    Hit hits[GROUP_PATHS];
    uint64_t rays = 0;
    for (uint32_t done = 0; done < sample_count; done += GROUP_PATHS) {
        uint32_t count = min_uint(sample_count - done, GROUP_PATHS);
        for (uint32_t i = 0; i < count; i++) {
            paths[i] = &storage[i];
            path_begin(&scene->kernel, paths[i], x, y, first_sample + done + i);
            if (first_hit) {
                hits[i] = *first_hit;
                paths[i]->state = PATH_NEEDS_SHADING;
            }
        }
        while (count > 0) {
            rays += trace_paths(scene, paths, hits, count);
            count = shade_paths(&scene->kernel, paths, hits, count);
        }
    }
    return rays;
}

static Hit trace_first_hit(const CpuScene *scene, uint32_t x, uint32_t y)
{
    Path path;
    path_begin(&scene->kernel, &path, x, y, 0);
    const Query query = path_hit_query(&scene->kernel, &path);
    return cpu_search(scene, &query, false).best;
}

static void trace(const CpuScene *scene, const Query *queries, size_t count, bool are_shadows,
                  Search *results)
{
    for (size_t i = 0; i < count; i++)
        results[i] = cpu_search(scene, &queries[i], are_shadows);
}

const CpuKernels CPU_KERNELS = {KERNEL_FEATURES, render_pixel, trace_first_hit, trace};
