/* The CPU's schedule: each path from start to finish. The build defines CPU_KERNELS. */
#include "device/cpu/traverse.h"
#include "kernel/finish.h"
#include "kernel/stages.h"

static uint32_t follow_path(const CpuScene *scene, Path *path, const Hit *first_hit)
{
    const KernelScene *kernel = &scene->kernel;
    uint32_t rays = 0;
    Hit hit = hit_none(FAR_AWAY);
    if (first_hit) {
        hit = *first_hit;
        path->state = PATH_NEEDS_SHADING;
    }
    while (path->state & PATH_BUSY) {
        if (path->state & PATH_NEEDS_SHADOW) {
            const Query query = path_shadow_query(kernel, path);
            path_take_visibility(path, cpu_search(scene, &query, true).visibility);
            rays++;
            continue;
        }
        if (path->state & PATH_NEEDS_HIT) {
            const Query query = path_hit_query(kernel, path);
            hit = cpu_search(scene, &query, false).best;
            rays++;
        }
        path_shade(kernel, path, &hit);
    }
    return rays;
}

static uint64_t render_pixel(const CpuScene *scene, uint32_t x, uint32_t y, uint32_t first_sample,
                             uint32_t sample_count, const Hit *first_hit)
{
    uint64_t rays = 0;
    for (uint32_t i = 0; i < sample_count; i++) {
        Path path;
        path_begin(&scene->kernel, &path, x, y, first_sample + i);
        rays += follow_path(scene, &path, first_hit);
        path_finish(&scene->kernel, &path);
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
