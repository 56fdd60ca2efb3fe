#include "bvh/layout_gpu.h"

#include "bvh/box.h"
#include "bvh/layout.h"

#define NODES_PER_TASK 512

/* In quantization steps. It covers the rounding when traversal adds and subtracts 2^15 steps. */
#define PLANE_MARGIN (1.0 / 64.0)

typedef struct GpuPacker {
    const WideBvh *wide;
    GpuNode *nodes;
    uint32_t first_node, first_primitive; /* Their numbers in the whole buffers. */
} GpuPacker;

/* The bits of the smallest span whose 255 steps cover the box, however the anchor is rounded. The
 * low 16 bits are `lower_half`, so that two spans can share one word. */
static uint32_t span_bits(Aabb whole, uint32_t axis, uint32_t lower_half)
{
    const double low = vec3_component(whole.min, axis);
    const double extent = vec3_component(whole.max, axis) - low + 4.0 * ROUNDOFF * fabs(low);
    const float least = (float)(GPU_STEPS_A_SPAN * fmax(extent / 254.8, 1e-30));
    return ((float_to_bits(least) - lower_half + 0xffffU) & 0xffff0000U) + lower_half;
}

/* Returns the anchor. */
static float quantize_axis(const WideNode *wide, Aabb whole, uint32_t axis, double span,
                           uint8_t planes[8][2])
{
    const double step = span / GPU_STEPS_A_SPAN;
    const double highest = vec3_component(whole.min, axis) - 2.0 * PLANE_MARGIN * step - span;
    float anchor = (float)highest;
    if (anchor > highest)
        anchor = nextafterf(anchor, -INFINITY);
    const double origin = anchor + span;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        const Aabb box = wide_slot_is_used(wide, slot) ? wide->boxes[slot] : whole;
        const double from = (vec3_component(box.min, axis) - origin) / step;
        const double to = (vec3_component(box.max, axis) - origin) / step;
        planes[slot][0] = (uint8_t)(int)(from - PLANE_MARGIN);
        planes[slot][1] = (uint8_t)((int)(to + PLANE_MARGIN) + 1);
    }
    return anchor;
}

static void pack_node(const WideNode *wide, GpuNode *node)
{
    *node = (GpuNode){
        .first_child = wide->first_child,
        .primitive_base = wide->first_primitive - (uint32_t)__builtin_popcount(wide->inner_slots),
        .occupancy = wide->inner_slots,
    };
    Aabb whole = aabb_empty();
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        node->occupancy |= ((1U << wide->leaf_sizes[slot]) - 1) << (8 + GPU_LEAF_SIZE * slot);
        if (wide_slot_is_used(wide, slot))
            whole = aabb_union(whole, wide->boxes[slot]);
    }
    if (node->occupancy == 0)
        return;
    const uint32_t span_x = span_bits(whole, 0, 0);
    node->span_xy = span_bits(whole, 1, span_x >> 16);
    node->span_z = float_from_bits(span_bits(whole, 2, 0));
    node->anchor =
        vec3(quantize_axis(wide, whole, 0, float_from_bits(span_x), node->planes[0]),
             quantize_axis(wide, whole, 1, float_from_bits(node->span_xy), node->planes[1]),
             quantize_axis(wide, whole, 2, node->span_z, node->planes[2]));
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
