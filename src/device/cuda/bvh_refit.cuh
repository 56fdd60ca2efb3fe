/* Refits a wide BVH from the bottom up. A team starts at each node that has only leaves, and the
 * last team to finish one of a node's children goes on to that node, so none ever waits. */
#pragma once

#include "device/cuda/bvh_team.cuh"

/* It has a thread for each primitive and for each node. Nodes do not know their parents, so it
 * finds those too. */
static __global__ void begin_refit(const __grid_constant__ BvhRefit refit)
{
    const uint32_t index = thread_index();
    if (index == 0)
        *refit.totals = {};
    if (index < refit.place.primitive_count) {
        Primitive *primitive = &refit.geometry.primitives[refit.place.first_primitive + index];
        *primitive = primitive_of_triangle(&refit.geometry, primitive->index, primitive->object,
                                           primitive->flags);
    }
    if (index < refit.place.node_count) {
        const GpuNode *node = &refit.geometry.nodes[refit.place.first_node + index];
        const uint32_t inner_count = __popc(node->occupancy & GPU_INNER_BITS);
        refit.nodes[index].waiting = inner_count;
        for (uint32_t i = 0; i < inner_count; i++)
            refit.nodes[node->first_child - refit.place.first_node + i].parent = index;
    }
}

HELIO_KERNEL Aabb slot_box(const BvhRefit *refit, const GpuNode *node, uint32_t slot)
{
    const uint32_t occupancy = node->occupancy;
    if (occupancy >> slot & 1) {
        const uint32_t child = node->first_child + __popc(occupancy & ((1U << slot) - 1));
        return refit->nodes[child - refit->place.first_node].box;
    }
    const uint32_t first = gpu_first_primitive(node->primitive_base, occupancy, (int)slot);
    const uint32_t size = __popc(occupancy & gpu_leaf_bits((int)slot, GPU_LEAF_SIZE));
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < size; i++)
        box = aabb_union(box, padded_triangle_box(refit->geometry.primitives[first + i]));
    return box;
}

/* Records a node's box. Returns its parent if that is now ready, and otherwise NO_INDEX. */
HELIO_KERNEL uint32_t finish_node(const BvhRefit *refit, uint32_t index, Aabb box)
{
    if (index == 0) {
        refit->totals->box = box;
        return NO_INDEX;
    }
    const uint32_t parent = refit->nodes[index].parent;
    refit->nodes[index].box = box;
    __threadfence();
    if (atomicSub(&refit->nodes[parent].waiting, 1) > 1)
        return NO_INDEX;
    __threadfence();
    return parent;
}

static __global__ void refit(const __grid_constant__ BvhRefit refit)
{
    GpuNode *nodes = refit.geometry.nodes + refit.place.first_node;
    uint32_t index = thread_index() / TEAM_SIZE;
    if (index >= refit.place.node_count || (nodes[index].occupancy & GPU_INNER_BITS))
        index = NO_INDEX;
    double area = 0.0;
    while (index != NO_INDEX) {
        const Aabb box = slot_box(&refit, &nodes[index], team_member());
        const Aabb whole = team_store_boxes(&nodes[index], team_member(), box);
        area += aabb_area(box);
        if (team_member() == 0)
            index = finish_node(&refit, index, whole);
        __syncwarp(team_lanes()); /* The others may now read the children's boxes too. */
        index = team_read(index, 0);
    }
    totals_add_area(refit.totals, area);
}
