#include "compile/bvh/layout_gpu.h"

#include "compile/bvh/box.h"
#include "compile/bvh/layout.h"

#define NODES_PER_TASK 512

/* In steps. Covers what traversal loses by adding and taking away 2^15 steps. */
#define PLANE_MARGIN (1.0 / 64.0)

typedef struct Packer {
    const Forest *forest;
    GpuNode *nodes;
} Packer;

/* Returns the step, as a float whose lower 16 bits are zero. */
static float quantize_axis(const WideNode *wide, Aabb whole, uint32_t axis, float *origin,
                           uint8_t planes[2][8])
{
    const double low = vec3_component(whole.min, axis);
    const double high = vec3_component(whole.max, axis);
    *origin = nextafterf((float)(low - (high - low) / 4096.0), -INFINITY);
    const float least_step = (float)fmax((high - *origin) / 254.9, 1e-30);
    const float step = float_from_bits((float_to_bits(least_step) + 0xffffU) & 0xffff0000U);
    for (int slot = 0; slot < TREE_WIDTH; slot++) {
        const Aabb box = wide_slot_is_used(wide, slot) ? wide->boxes[slot] : whole;
        const double from = ((double)vec3_component(box.min, axis) - *origin) / step;
        const double to = ((double)vec3_component(box.max, axis) - *origin) / step;
        planes[0][slot] = (uint8_t)(int)(from - PLANE_MARGIN);
        planes[1][slot] = (uint8_t)((int)(to + PLANE_MARGIN) + 1);
    }
    return step * GPU_STEP_SCALE;
}

static void pack_node(const WideNode *wide, GpuNode *node)
{
    *node = (GpuNode){
        .first_child = wide->first_child,
        .primitive_base = wide->first_primitive - (uint32_t)__builtin_popcount(wide->inner_slots),
        .occupancy = wide->inner_slots,
    };
    Aabb whole = aabb_empty();
    for (int slot = 0; slot < TREE_WIDTH; slot++) {
        node->occupancy |= ((1U << wide->leaf_sizes[slot]) - 1) << (8 + GPU_LEAF_SIZE * slot);
        if (wide_slot_is_used(wide, slot))
            whole = aabb_union(whole, wide->boxes[slot]);
    }
    if (node->occupancy == 0)
        return;
    const float step_x = quantize_axis(wide, whole, 0, &node->origin.x, node->planes[0]);
    const float step_y = quantize_axis(wide, whole, 1, &node->origin.y, node->planes[1]);
    node->step_z = quantize_axis(wide, whole, 2, &node->origin.z, node->planes[2]);
    node->step_xy = float_to_bits(step_x) >> 16 | float_to_bits(step_y);
}

static void pack_task(void *context, size_t index)
{
    const Packer *packer = context;
    pack_node(&packer->forest->nodes.items[index], &packer->nodes[index]);
}

static bool pack(Forest *forest, ThreadPool *pool, Buffer *nodes, Buffer *leaves)
{
    Packer packer = {forest, buffer_allocate(nodes, forest->nodes.count, sizeof(GpuNode))};
    if (!packer.nodes)
        return false;
    pool_for_small(pool, forest->nodes.count, NODES_PER_TASK, pack_task, &packer);
    buffer_take_array(leaves, &forest->primitives);
    return true;
}

const TreeLayout gpu_tree_layout = {
    .costs = {.largest_leaf = GPU_LEAF_SIZE, .leaf = 0.0f, .triangle = 0.5f},
    .paths_to_repay_splits = 125.0,
    .pack = pack,
};
