/* Pixel kernels on a GPU: a thread for each step, which traces any rays by itself. */
#pragma once

#include "device/cuda/warp_work.cuh"
#include "kernel/pixel_kernel.h"

[[maybe_unused]] static __device__ __noinline__ Search search_to_the_end(const GpuScene *scene,
                                                                         const Query *query,
                                                                         bool is_shadow)
{
    return traversal_search(scene, query, is_shadow);
}

HELIO_KERNEL Search trace_query(const KernelScene *scene, const Query *query, bool is_shadow)
{
    return search_to_the_end((const GpuScene *)scene, query, is_shadow);
}

template <uint32_t kind>
static __global__ void pixel_kernel(const __grid_constant__ GpuScene scene,
                                    const __grid_constant__ PixelKernel args)
{
    const bool has_step = thread_index() < args.count;
    if constexpr (kind < FIRST_TRACING_KERNEL) {
        if (has_step)
            pixel_kernel_plain_step(&scene.kernel, &args, kind, thread_index());
    } else {
        uint32_t rays = 0;
        if (has_step)
            rays = pixel_kernel_tracing_step(&scene.kernel, &args, kind, thread_index());
        warp_report_lanes_rays(scene.counters, rays);
    }
}
