/* How warps share out work, and where a path starts and ends. Blocks hold whole warps. */
#pragma once

#include "device/cuda/traverse.cuh"
#include "kernel/film/window.h"
#include "kernel/integrator/finish.h"
#include "kernel/integrator/stages.h"

#define ALL_LANES 0xffffffffU
#define ITEMS_PER_FETCH 64U

HELIO_KERNEL uint32_t thread_index(void)
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

HELIO_KERNEL uint32_t lane_index(void)
{
    return threadIdx.x % WARP_SIZE;
}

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

/* The items that a warp has fetched and not yet handed to a lane. */
typedef struct WarpQueue {
    uint32_t next, end;
} WarpQueue;

/* The whole warp calls this. Each lane that wants one gets an item, perhaps past the last. */
HELIO_KERNEL uint32_t queue_take(WarpQueue *queue, GpuCounters *counters, bool wants_item)
{
    const uint32_t takers = __ballot_sync(ALL_LANES, wants_item);
    uint32_t item = queue->next + rank_in(takers);
    queue->next += __popc(takers);
    if (queue->next > queue->end) {
        const uint32_t fetched = add_for_lanes(ALL_LANES, &counters->next_item, ITEMS_PER_FETCH);
        item += item >= queue->end ? fetched - queue->end : 0;
        queue->next += fetched - queue->end;
        queue->end = fetched + ITEMS_PER_FETCH;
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
            traversal_step(scene, traversal, stack);
    } else {
        while (count_lanes(traversal_is_under_way(traversal)) > enough_left)
            traversal_step(scene, traversal, stack);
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

/* Leaves the path idle when its pixel is off the picture. */
HELIO_KERNEL void batch_begin_path(const GpuScene *scene, const Batch *batch, uint32_t item,
                                   Path *path)
{
    const uint32_t tile = divide(item / WARP_SIZE, batch->samples);
    const uint32_t sample = item / WARP_SIZE - tile * batch->samples.value;
    const uint32_t row = divide(tile, batch->tiles_across);
    const uint32_t column = tile - row * batch->tiles_across.value;
    uint32_t view = divide(row, batch->tiles_down);
    uint32_t x = column * WARP_TILE_WIDTH + item % WARP_TILE_WIDTH;
    uint32_t y = (row - view * batch->tiles_down.value) * WARP_TILE_HEIGHT +
                 item / WARP_TILE_WIDTH % WARP_TILE_HEIGHT;
    const KernelScene *kernel = &scene->kernel;
    if (KERNEL_HAS(FEATURE_DENOISING) && kernel->film.open_pixels) {
        const uint32_t entry = tile * WARP_SIZE + item % WARP_SIZE;
        const bool is_listed = entry < kernel->film.open_count;
        const PixelPlace place =
            place_of_pixel(kernel, is_listed ? kernel->film.open_pixels[entry] : 0);
        x = is_listed ? (uint32_t)place.x : kernel->width;
        y = (uint32_t)place.y;
        view = place.view;
    }
    path_begin(kernel, &kernel->views[view], path, x, y, batch->first_sample + sample);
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
