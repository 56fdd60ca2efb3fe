/* Rounds the boxes of a GpuNode outward to bytes. The host's packer and the GPU's kernels share it.
 */
#pragma once

#include "bvh/aabb.h"
#include "bvh/layout_gpu.h"

/* In quantization steps. It covers the rounding when traversal adds and subtracts 2^15 steps. */
#define PLANE_MARGIN (1.0 / 64.0)

typedef struct NodeGrid {
    float anchors[3], spans[3];
} NodeGrid;

/* The bits of the smallest span whose 255 steps cover a range, however the anchor is rounded. The
 * low 16 bits are `lower_half`, so that two spans can share one word. */
HELIO_KERNEL uint32_t span_bits(double low, double high, uint32_t lower_half)
{
    const double extent = high - low + 4.0 * ROUNDOFF * fabs(low);
    const float least = (float)(GPU_STEPS_A_SPAN * fmax(extent / 254.8, 1e-30));
    return ((float_to_bits(least) - lower_half + 0xffffU) & 0xffff0000U) + lower_half;
}

/* The grid for a node whose children lie in `whole`, which is not empty. */
HELIO_KERNEL NodeGrid node_grid(Aabb whole)
{
    NodeGrid grid;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const double low = vec3_component(whole.min, axis);
        const uint32_t lower_half = axis == 1 ? float_to_bits(grid.spans[0]) >> 16 : 0;
        grid.spans[axis] =
            float_from_bits(span_bits(low, vec3_component(whole.max, axis), lower_half));
        const double span = grid.spans[axis];
        const double highest = low - 2.0 * PLANE_MARGIN * (span / GPU_STEPS_A_SPAN) - span;
        const float anchor = (float)highest;
        grid.anchors[axis] = anchor > highest ? nextafterf(anchor, -INFINITY) : anchor;
    }
    return grid;
}

HELIO_KERNEL void node_store_grid(GpuNode *node, const NodeGrid *grid)
{
    node->anchor = vec3(grid->anchors[0], grid->anchors[1], grid->anchors[2]);
    node->span_xy = float_to_bits(grid->spans[1]);
    node->span_z = grid->spans[2];
}

HELIO_KERNEL void node_store_box(GpuNode *node, const NodeGrid *grid, int slot, Aabb box)
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        const double step = grid->spans[axis] / GPU_STEPS_A_SPAN;
        const double origin = (double)grid->anchors[axis] + grid->spans[axis];
        const double from = (vec3_component(box.min, axis) - origin) / step;
        const double to = (vec3_component(box.max, axis) - origin) / step;
        node->planes[axis][slot][0] = (uint8_t)(int)(from - PLANE_MARGIN);
        node->planes[axis][slot][1] = (uint8_t)((int)(to + PLANE_MARGIN) + 1);
    }
}
