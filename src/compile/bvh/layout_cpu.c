#include "compile/bvh/layout_cpu.h"

#include "compile/bvh/box.h"
#include "compile/bvh/layout.h"

#define NODES_PER_TASK 512

typedef struct Packer {
    const Forest *forest;
    CpuNode *nodes;
    CpuLeaf *leaves;
} Packer;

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

/* Ranks the children by their centres along each diagonal. Opposite octants take reverse orders. */
static void order_children(const WideNode *wide, CpuNode *node)
{
    memset(node->order, 0, sizeof node->order);
    for (uint32_t octant = 0; octant < 4; octant++) {
        float along[TREE_WIDTH];
        for (int slot = 0; slot < TREE_WIDTH; slot++) {
            const Vec3 centre = vec3_add(wide->boxes[slot].min, wide->boxes[slot].max);
            along[slot] = ((octant & 1) ? -centre.x : centre.x) +
                          ((octant & 2) ? -centre.y : centre.y) + centre.z;
        }
        for (uint32_t slot = 0; slot < TREE_WIDTH; slot++) {
            uint32_t farther = 0;
            for (uint32_t other = 0; other < TREE_WIDTH; other++)
                farther +=
                    (along[other] > along[slot]) | ((along[other] == along[slot]) & (other > slot));
            node->order[farther] |= slot << (3 * octant);
            node->order[TREE_WIDTH - 1 - farther] |= slot << (3 * (7 - octant));
        }
    }
}

static void pack_node(const Packer *packer, const WideNode *wide, CpuNode *node)
{
    uint32_t child = wide->first_child;
    uint32_t leaf = wide->first_leaf;
    uint32_t primitive = wide->first_primitive;
    for (int slot = 0; slot < TREE_WIDTH; slot++) {
        const Aabb box = wide_slot_is_used(wide, slot) ? wide->boxes[slot] : aabb_empty();
        for (uint32_t axis = 0; axis < 3; axis++) {
            node->planes[axis][0][slot] = vec3_component(box.min, axis);
            node->planes[axis][1][slot] = vec3_component(box.max, axis);
        }
        node->children[slot] = (wide->inner_slots >> slot & 1) ? child++ : 0;
        if (wide->leaf_sizes[slot] == 0)
            continue;
        const Primitive *first = &packer->forest->primitives.items[primitive];
        pack_leaf(first, wide->leaf_sizes[slot], &packer->leaves[leaf]);
        node->children[slot] =
            leaf | CPU_CHILD_LEAF | (primitive_is_triangle(first->flags) ? 0 : CPU_CHILD_OBJECT);
        primitive += wide->leaf_sizes[slot];
        leaf++;
    }
    order_children(wide, node);
}

static void pack_task(void *context, size_t index)
{
    const Packer *packer = context;
    const size_t begin = index * NODES_PER_TASK;
    for (size_t i = begin; i < begin + NODES_PER_TASK && i < packer->forest->nodes.count; i++)
        pack_node(packer, &packer->forest->nodes.items[i], &packer->nodes[i]);
}

static bool pack(Forest *forest, ThreadPool *pool, Buffer *nodes, Buffer *leaves)
{
    Packer packer = {forest, buffer_allocate(nodes, forest->nodes.count, sizeof(CpuNode)),
                     buffer_allocate(leaves, forest->leaf_count, sizeof(CpuLeaf))};
    if (!packer.nodes || !packer.leaves)
        return false;
    pool_for(pool, (forest->nodes.count + NODES_PER_TASK - 1) / NODES_PER_TASK, pack_task, &packer);
    return true;
}

const TreeLayout cpu_tree_layout = {
    .costs = {.largest_leaf = 4, .leaf = 1.0f, .triangle = 0.02f},
    .paths_to_repay_splits = 20.0,
    .pack = pack,
};
