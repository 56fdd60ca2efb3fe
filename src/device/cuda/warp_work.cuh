/* How warps share out work, and where a path starts and ends. Blocks hold whole warps. */
#pragma once

#include "device/cuda/threads.cuh"
#include "device/cuda/traverse.cuh"
#include "kernel/film/window.h"
#include "kernel/integrator/finish.h"
#include "kernel/integrator/stages.h"

HELIO_KERNEL uint32_t count_lanes(bool condition)
{
    return __popc(__ballot_sync(ALL_LANES, condition));
}

/* This lane's place among `lanes`. */
HELIO_KERNEL uint32_t rank_in(uint32_t lanes)
{
    return __popc(lanes & ((1U << lane_index()) - 1));
}

/* One atomic for all of `lanes`, which must all call it. */
HELIO_KERNEL uint32_t add_for_lanes(uint32_t lanes, uint32_t *counter, uint32_t amount)
{
    const uint32_t leader = __ffs(lanes) - 1;
    const uint32_t before = lane_index() == leader ? atomicAdd(counter, amount) : 0;
    return __shfl_sync(lanes, before, leader);
}

/* Gives each of `lanes` its own place at the end of a list of `*length` items. */
HELIO_KERNEL uint32_t take_places(uint32_t lanes, uint32_t *length)
{
    return add_for_lanes(lanes, length, __popc(lanes)) + rank_in(lanes);
}

/* The whole block calls this, once in a kernel. It adds each warp's `amount` to the counter, and
 * returns the counter's value before this warp's part, unless the amount is 0. One address takes an
 * atomic only about every 4 ns, which is longer than some warps take, so a block makes just one. */
HELIO_KERNEL uint64_t add_for_block(uint64_t *counter, uint64_t amount)
{
    __shared__ uint64_t amounts[MOST_BLOCK_THREADS / WARP_SIZE];
    __shared__ uint64_t block_start;
    const uint32_t warp = threadIdx.x / WARP_SIZE;
    if (lane_index() == 0)
        amounts[warp] = amount;
    __syncthreads();
    uint64_t before = 0;
#pragma unroll 1
    for (uint32_t other = 0; other < warp; other++)
        before += amounts[other];
    if (threadIdx.x == blockDim.x - 1)
        block_start = before + amount != 0 ? atomic_add_u64(counter, before + amount) : 0;
    __syncthreads();
    return block_start + before;
}

/* The items that a warp has fetched and not yet handed to a lane. */
typedef struct WarpQueue {
    uint32_t next, end;
} WarpQueue;

/* The whole warp calls this. Each lane that wants one gets an item, perhaps past the last. */
HELIO_KERNEL uint32_t queue_take(WarpQueue *queue, const GpuScene *scene, bool wants_item)
{
    const uint32_t takers = __ballot_sync(ALL_LANES, wants_item);
    uint32_t item = queue->next + rank_in(takers);
    queue->next += __popc(takers);
    if (queue->next > queue->end) {
        const uint32_t fetched =
            add_for_lanes(ALL_LANES, &scene->counters->next_item, scene->items_per_fetch);
        item += item >= queue->end ? fetched - queue->end : 0;
        queue->next += fetched - queue->end;
        queue->end = fetched + scene->items_per_fetch;
    }
    return item;
}

/* The whole warp calls this. It traverses until enough lanes are idle, or none has a ray. */
HELIO_KERNEL void warp_trace(const GpuScene *scene, Traversal *traversal, TraversalStack stack,
                             bool *is_tracing, uint32_t working_lanes)
{
    const uint32_t enough_left = working_lanes - min(scene->idle_lanes, working_lanes);
    if (SEARCH_HAS_PLAIN_LOOP && !__any_sync(ALL_LANES, search_may_ignore(&traversal->search))) {
        traversal->search.ignored = 0; /* It is already, but the compiler cannot know. */
        while (count_lanes(traversal_is_under_way(traversal)) > enough_left)
            traversal_step(&scene->kernel, traversal, stack);
    } else {
        while (count_lanes(traversal_is_under_way(traversal)) > enough_left)
            traversal_step(&scene->kernel, traversal, stack);
    }
    *is_tracing = traversal_is_under_way(traversal);
}

HELIO_KERNEL void warp_report_rays(GpuCounters *counters, uint32_t rays)
{
    if (lane_index() == 0)
        atomicAdd(&counters->rays, (unsigned long long)rays);
}

/* The whole warp calls this, each lane with its own count. */
HELIO_KERNEL void warp_report_lanes_rays(GpuCounters *counters, uint32_t rays)
{
    for (uint32_t reach = WARP_SIZE / 2; reach > 0; reach /= 2)
        rays += __shfl_down_sync(ALL_LANES, rays, reach);
    if (rays != 0)
        warp_report_rays(counters, rays);
}

HELIO_KERNEL uint32_t divide(uint32_t number, Divisor divisor)
{
    return (uint32_t)__umul64hi((uint64_t)number + 1, divisor.inverse);
}

HELIO_KERNEL const KernelScene *tier_world(const GpuScene *scene, uint32_t view)
{
    const KernelScene *kernel = &scene->kernel;
    return TIER_HAS_WORLDS ? &kernel->worlds[__ldg(&kernel->views[view].world)] : kernel;
}

/* The scene that the path's stages are to be given. The path must not be idle. */
HELIO_KERNEL const KernelScene *path_world(const GpuScene *scene, const Path *path)
{
    return tier_world(scene, divide(path->pixel, scene->view_pixels));
}

/* Pixels are in Morton order, so that the few which a warp takes many samples of are close. */
HELIO_KERNEL uint2 place_in_tile(uint32_t pixel)
{
    static_assert(WARP_TILE_WIDTH == 8 && WARP_TILE_HEIGHT == 4);
    return make_uint2((pixel & 1) | (pixel >> 1 & 2) | (pixel >> 2 & 4),
                      (pixel >> 1 & 1) | (pixel >> 2 & 2));
}

/* Leaves the path idle when its pixel is off the picture. */
HELIO_KERNEL void batch_begin_path(const GpuScene *scene, const Batch *batch, uint32_t item,
                                   Path *path)
{
    const uint32_t pixel = divide(item, batch->samples);
    const uint32_t sample = item - pixel * batch->samples.value;
    const uint32_t tile = pixel / WARP_SIZE;
    const uint32_t row = divide(tile, batch->tiles_across);
    const uint32_t column = tile - row * batch->tiles_across.value;
    uint32_t view = divide(row, batch->tiles_down);
    const uint2 in_tile = place_in_tile(pixel);
    uint32_t x = column * WARP_TILE_WIDTH + in_tile.x;
    uint32_t y = (row - view * batch->tiles_down.value) * WARP_TILE_HEIGHT + in_tile.y;
    const KernelScene *kernel = &scene->kernel;
    if (KERNEL_HAS(FEATURE_DENOISING) && kernel->film.open_pixels) {
        const bool is_listed = pixel < kernel->film.open_count;
        const PixelPlace place =
            place_of_pixel(kernel, is_listed ? kernel->film.open_pixels[pixel] : 0);
        x = is_listed ? (uint32_t)place.x : kernel->width;
        y = (uint32_t)place.y;
        view = place.view;
    }
    path_begin(tier_world(scene, view), &kernel->views[view], path, x, y,
               batch->first_sample + sample);
    if (x >= kernel->width || y >= kernel->height)
        path->state = 0;
}

/* Gives a new path its hit from the first-bounce cache, if there is one. */
HELIO_KERNEL void path_recall_first_hit(const GpuScene *scene, Path *path, Hit *hit)
{
    if (scene->kernel.first_hits && path->state != 0) {
        *hit = scene->kernel.first_hits[path->pixel];
        path_take_first_hit(path);
    }
}
