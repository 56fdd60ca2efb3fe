#include "bvh/layout_gpu.h"

#include "bvh/layout.h"
#include "bvh/quantize.h"

#define NODES_PER_TASK 512

typedef struct GpuPacker {
    const WideBvh *wide;
    GpuNode *nodes;
    uint32_t first_node, first_primitive; /* Their numbers in the whole buffers. */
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
    pack_node(&packer->wide->nodes.items[index], &packer->nodes[index]);
    packer->nodes[index].first_child += packer->first_node;
    packer->nodes[index].primitive_base += packer->first_primitive;
}

static bool pack(WideBvh *wide, ThreadPool *pool, Buffer *nodes, Buffer *leaves,
                 uint32_t *first_node)
{
    *first_node = (uint32_t)(nodes->size / sizeof(GpuNode));
    GpuPacker packer = {
        wide, buffer_replace_tail(nodes, nodes->size, wide->nodes.count * sizeof(GpuNode)),
        *first_node, (uint32_t)(leaves->size / sizeof(Primitive))};
    if (!packer.nodes)
        return false;
    pool_for_small(pool, wide->nodes.count, NODES_PER_TASK, pack_task, &packer);
    if (leaves->size == 0) {
        buffer_take_array(leaves, &wide->primitives);
        return true;
    }
    const size_t size = wide->primitives.count * sizeof(Primitive);
    void *room = buffer_replace_tail(leaves, leaves->size, size);
    if (room && size > 0)
        memcpy(room, wide->primitives.items, size);
    return room != NULL;
}

const BvhLayout gpu_bvh_layout = {
    .costs = {.largest_leaf = GPU_LEAF_SIZE, .leaf = 0.0f, .triangle = 0.5f},
    .paths_to_repay_splits = 500.0,
    .node_size = sizeof(GpuNode),
    .pack = pack,
};
