#include "bvh/layout_gpu.h"

#include "bvh/layout.h"
#include "bvh/quantize.h"

#define NODES_PER_TASK 512

typedef struct GpuPacker {
    const WideBvh *wide;
    GpuNode *nodes;        /* Those of this BVH. */
    Primitive *primitives; /* The whole array. */
    BvhPlace place;
} GpuPacker;

static void pack_node(const WideNode *wide, GpuNode *node)
{
    *node = (GpuNode){
        .first_child = wide->first_child,
        .primitive_base = wide->first_primitive - (uint32_t)__builtin_popcount(wide->inner_slots),
        .occupancy = wide->inner_slots,
    };
    Aabb whole = aabb_empty();
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        node->occupancy |= gpu_leaf_bits(slot, wide->leaf_sizes[slot]);
        if (wide_slot_is_used(wide, slot))
            whole = aabb_union(whole, wide->boxes[slot]);
    }
    if (node->occupancy == 0)
        return;
    const NodeGrid grid = node_grid(whole);
    node_store_grid(node, &grid);
    for (int slot = 0; slot < BVH_WIDTH; slot++)
        node_store_box(node, &grid, slot,
                       wide_slot_is_used(wide, slot) ? wide->boxes[slot] : whole);
}

static void pack_task(void *context, size_t index)
{
    const GpuPacker *packer = context;
    const WideNode *wide = &packer->wide->nodes.items[index];
    pack_node(wide, &packer->nodes[index]);
    packer->nodes[index].first_child += packer->place.first_node;
    packer->nodes[index].primitive_base += packer->place.first_primitive;
    size_t next = wide->first_primitive;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        for (int i = 0; i < wide->leaf_sizes[slot]; i++, next++)
            packer->primitives[packer->place.first_primitive + next] =
                packer->wide->primitives.items[next];
    }
}

static BvhRoom room(const WideBvh *wide)
{
    return (BvhRoom){wide->nodes.count, wide->primitives.count};
}

static void pack(const WideBvh *wide, ThreadPool *pool, BvhPlace place, void *nodes,
                 Primitive *primitives)
{
    GpuPacker packer = {wide, (GpuNode *)nodes + place.first_node, primitives, place};
    pool_for_small(pool, wide->nodes.count, NODES_PER_TASK, pack_task, &packer);
}

const BvhLayout gpu_bvh_layout = {
    .costs = {.largest_leaf = GPU_LEAF_SIZE, .leaf = 0.0f, .triangle = 0.5f},
    .paths_to_repay_splits = 500.0,
    .paths_to_repay_build = 3600.0,
    .node_size = sizeof(GpuNode),
    .most_nodes = NO_INDEX,
    .room = room,
    .pack = pack,
};
