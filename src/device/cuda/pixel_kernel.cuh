/* Pixel kernels on a GPU: a thread for each step, which traces any rays by itself. */
#pragma once

#include "device/cuda/warp_work.cuh"
#include "kernel/pixel_kernel.h"

[[maybe_unused]] static __device__ __noinline__ Search search_to_the_end(const KernelScene *scene,
                                                                         const Query *query,
                                                                         bool is_shadow)
{
    return traversal_search(scene, scene, query, is_shadow);
}

HELIO_KERNEL Search trace_query(const KernelScene *scene, const Query *query, bool is_shadow)
{
#ifdef PASS_KERNEL
    return traversal_search(scene, scene, query, is_shadow);
#else
    return search_to_the_end(scene, query, is_shadow);
#endif
}

/* Gives each warp a tile, whose rays are more alike than those of a row, if tiles fit the film. */
HELIO_KERNEL uint32_t tiled_pixel(uint32_t index, uint32_t width, uint32_t count)
{
    const uint32_t band = width * WARP_TILE_HEIGHT;
    const uint32_t start = index - index % band;
    if (width % WARP_TILE_WIDTH != 0 || count - start < band)
        return index;
    const uint2 in_tile = place_in_tile(index);
    return start + in_tile.y * width + (index - start) / WARP_SIZE * WARP_TILE_WIDTH + in_tile.x;
}

#ifdef PASS_KERNEL
#define REGISTER_LIMIT __maxnreg__(PASS_REGISTERS)
#else
#define REGISTER_LIMIT
#endif

template <uint32_t kind>
static __global__ void REGISTER_LIMIT pixel_kernel(const __grid_constant__ GpuScene scene,
                                                   const __grid_constant__ PixelKernel args)
{
    const bool has_step = thread_index() < args.count;
    if constexpr (kind < FIRST_TRACING_KERNEL) {
        if (has_step)
            pixel_kernel_plain_step(&scene.kernel, &args, kind, thread_index());
    } else {
        uint32_t rays = 0;
        const uint32_t index = kind == PIXEL_TRACE_PASS
                                   ? tiled_pixel(thread_index(), scene.kernel.width, args.count)
                                   : thread_index();
        if (has_step)
            rays = pixel_kernel_tracing_step(&scene.kernel, &args, kind, index);
        warp_report_lanes_rays(scene.counters, rays);
    }
}
