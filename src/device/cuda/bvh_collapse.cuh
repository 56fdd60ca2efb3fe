/* Collapses the binary BVH into a wide one, with a launch for each level, and writes that out. */
#pragma once

#include "device/cuda/bvh_plan.cuh"
#include "device/cuda/bvh_slots.cuh"

/* One member's child of a wide node. If it has none, the box is empty. */
typedef struct WideChild {
    uint32_t node;
    Aabb box;
    uint32_t leaf_size;
    bool is_inner;
} WideChild;

HELIO_KERNEL WideChild wide_child(const BvhBuild *build, uint32_t source)
{
    const uint32_t node = planned_child(build, source);
    if (node == NO_INDEX)
        return {node, aabb_empty(), 0, false};
    const uint32_t leaf_size = field_of(choices_of(build, node), FIELD_LEAF_SIZE);
    return {node, cluster_box(build->nodes[node]), leaf_size, leaf_size == 0};
}

HELIO_KERNEL uint32_t team_occupancy(const WideChild *child, uint32_t slot)
{
    return team_sum((uint32_t)child->is_inner << slot | gpu_leaf_bits((int)slot, child->leaf_size));
}

/* Numbers a wide node's children and primitives, and queues the inner children in the next level.
 * Returns the area of this member's child. */
HELIO_KERNEL double collapse_node(const BvhBuild *build, uint32_t index, uint32_t level_end)
{
    BvhTotals *totals = build->totals;
    const uint32_t source = index == 0 ? totals->root : build->recipes[index].source;
    const WideChild child = wide_child(build, source);
    const uint32_t slot = team_assign_slots(child.box, child.is_inner);
    const uint32_t slots = team_sum(as_field(slot, team_member()));
    const uint32_t occupancy = team_occupancy(&child, slot);
    const uint32_t inner_count = __popc(occupancy & GPU_INNER_BITS);
    uint32_t first_child = level_end;
    __syncwarp(team_lanes()); /* Every member has read the recipe. */
    if (team_member() == 0) {
        if (inner_count > 0)
            first_child +=
                atomicAdd(&totals->levels[(build->level + 1) % 3].node_count, inner_count);
        const uint32_t first_primitive =
            atomicAdd(&totals->primitive_count, __popc(occupancy) - inner_count);
        build->recipes[index] = {source, first_child, first_primitive, slots};
    }
    first_child = team_read(first_child, 0);
    if (child.is_inner)
        build->recipes[first_child + __popc(occupancy & ((1U << slot) - 1))].source = child.node;
    return aabb_area(child.box);
}

/* Any number of threads will do. Past the last level, it only passes on the count of nodes. */
static __global__ void collapse(const __grid_constant__ BvhBuild build)
{
    BvhTotals *totals = build.totals;
    const WideLevel level = totals->levels[build.level % 3];
    const uint32_t end = level.first_node + level.node_count;
    if (thread_index() == 0) {
        totals->levels[(build.level + 1) % 3].first_node = end;
        totals->levels[(build.level + 2) % 3].node_count = 0;
        totals->depth += level.node_count > 0;
    }
    double area = 0.0;
    for (uint32_t index = level.first_node + thread_index() / TEAM_SIZE; index < end;
         index += gridDim.x * blockDim.x / TEAM_SIZE)
        area += collapse_node(&build, index, end);
    totals_add_area(totals, area);
}

static __global__ void place(const __grid_constant__ BvhBuild build)
{
    const uint32_t index = thread_index() / TEAM_SIZE;
    if (index >= build.place.node_count)
        return;
    const WideRecipe recipe = build.recipes[index];
    const WideChild child = wide_child(&build, recipe.source);
    const uint32_t slot = field_of(recipe.slots, team_member());
    const uint32_t occupancy = team_occupancy(&child, slot);
    const uint32_t primitive_base =
        build.place.first_primitive + recipe.first_primitive - __popc(occupancy & GPU_INNER_BITS);
    GpuNode *node = &build.geometry.nodes[build.place.first_node + index];
    team_store_boxes(node, slot, child.box);
    if (team_member() == 0) {
        node->first_child = build.place.first_node + recipe.first_child;
        node->primitive_base = primitive_base;
        node->occupancy = occupancy;
    }
    const uint32_t first = gpu_first_primitive(primitive_base, occupancy, (int)slot);
    for (uint32_t i = 0; i < child.leaf_size; i++) {
        const ClusterNode leaf = planned_leaf(&build, child.node, i);
        const TriangleRun *run = &build.runs[leaf.run].run;
        build.geometry.primitives[first + i] =
            primitive_of_triangle(&build.geometry, leaf.triangle, run->object, run->flags);
    }
}
