#include "bvh/layout_cpu.h"

#include "bvh/box.h"
#include "bvh/layout.h"
#include "bvh/refit_cpu.h"

#define NODES_PER_TASK 512

typedef struct CpuPacker {
    const WideBvh *wide;
    CpuNode *nodes;
    uint32_t first_node; /* The number of `nodes[0]` in the whole buffer. */
    CpuLeaf *leaves;
} CpuPacker;

static void pack_leaf(const Primitive *primitives, uint32_t count, CpuLeaf *leaf)
{
    const Primitive unused = {.a = vec3_splat(NAN), .b = vec3_splat(NAN), .c = vec3_splat(NAN)};
    for (uint32_t lane = 0; lane < 4; lane++) {
        const Primitive *primitive = lane < count ? &primitives[lane] : &unused;
        for (uint32_t axis = 0; axis < 3; axis++) {
            leaf->coordinates[axis][0][lane] = vec3_component(primitive->a, axis);
            leaf->coordinates[axis][1][lane] = vec3_component(primitive->b, axis);
            leaf->coordinates[axis][2][lane] = vec3_component(primitive->c, axis);
        }
        leaf->index[lane] = primitive->index;
        leaf->object[lane] = primitive->object;
        leaf->flags[lane] = primitive->flags;
    }
}

static void pack_node(const CpuPacker *packer, const WideNode *wide, CpuNode *node)
{
    uint32_t child = packer->first_node + wide->first_child;
    uint32_t leaf = wide->first_leaf;
    uint32_t primitive = wide->first_primitive;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        const Aabb box = wide_slot_is_used(wide, slot) ? wide->boxes[slot] : aabb_empty();
        for (uint32_t axis = 0; axis < 3; axis++) {
            node->planes[axis][0][slot] = vec3_component(box.min, axis);
            node->planes[axis][1][slot] = vec3_component(box.max, axis);
        }
        node->children[slot] = (wide->inner_slots >> slot & 1) ? cpu_node_child(child++) : 0;
        if (wide->leaf_sizes[slot] == 0)
            continue;
        const Primitive *first = &packer->wide->primitives.items[primitive];
        pack_leaf(first, wide->leaf_sizes[slot], &packer->leaves[leaf]);
        const size_t offset = (size_t)((char *)&packer->leaves[leaf] - (char *)packer->nodes);
        node->children[slot] =
            (cpu_node_child(packer->first_node) + (uint32_t)(offset / CPU_LINE_SIZE)) |
            CPU_CHILD_LEAF | (primitive_is_triangle(first->flags) ? 0 : CPU_CHILD_OBJECT);
        primitive += wide->leaf_sizes[slot];
        leaf++;
    }
}

static void pack_task(void *context, size_t index)
{
    const CpuPacker *packer = context;
    pack_node(packer, &packer->wide->nodes.items[index], &packer->nodes[index]);
}

static BvhRoom room(const WideBvh *wide)
{
    const size_t leaf_bytes = wide->leaf_count * sizeof(CpuLeaf);
    return (BvhRoom){.nodes =
                         wide->nodes.count + (leaf_bytes + sizeof(CpuNode) - 1) / sizeof(CpuNode)};
}

static void pack(const WideBvh *wide, ThreadPool *pool, BvhPlace place, void *nodes,
                 Primitive *primitives)
{
    (void)primitives;
    CpuNode *packed = (CpuNode *)nodes + place.first_node;
    CpuPacker packer = {wide, packed, place.first_node, (CpuLeaf *)(packed + wide->nodes.count)};
    pool_for_small(pool, wide->nodes.count, NODES_PER_TASK, pack_task, &packer);
}

const BvhLayout cpu_bvh_layout = {
    .costs = {.largest_leaf = 4, .leaf = 1.0f, .triangle = 0.02f, .sorts_children = true},
    .paths_to_repay_splits = 20.0,
    .paths_to_repay_build = 3.0,
    .node_size = sizeof(CpuNode),
    .most_nodes = CPU_CHILD_LINE / (sizeof(CpuNode) / CPU_LINE_SIZE),
    .room = room,
    .pack = pack,
    .refit = cpu_bvh_refit,
};
