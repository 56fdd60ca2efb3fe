/* Collapses a binary tree into a wide one, a level at a time. */
#include "bvh/wide.h"

#include "base/error.h"
#include "base/large_array.h"
#include "bvh/plan.h"
#include "bvh/reinsert.h"
#include "bvh/slots.h"

#define NODES_PER_TASK 128
#define USUAL_PRIMITIVES_PER_NODE 6 /* On the low side. */

/* How many inner nodes are rearranged: by the square root of the primitives, and then in
 * proportion. */
#define FORKS_PER_ROOT 3.0
#define PRIMITIVES_PER_FORK 16

/* The binary nodes that become one wide node's children. */
typedef struct Family {
    uint32_t source;
    uint32_t members[BVH_WIDTH]; /* By slot. */
} Family;

typedef struct Collapser {
    const Primitive *primitives;
    CollapsePlan plan;
    bool needs_slots;
    WideBvh *wide;
    ARRAY(Family) families; /* Beside this tree's wide nodes. */
    size_t root, level_begin, level_end;
} Collapser;

static WideNode *level_node(const Collapser *collapser, size_t index)
{
    return &collapser->wide->nodes.items[collapser->root + collapser->level_begin + index];
}

static void form_node_task(void *context, size_t index)
{
    const Collapser *collapser = context;
    const CollapsePlan *plan = &collapser->plan;
    Family *family = &collapser->families.items[collapser->level_begin + index];
    uint32_t children[BVH_WIDTH];
    const int count = plan_children(plan, family->source, children);
    Box inner_boxes[BVH_WIDTH];
    uint8_t leaf_sizes[BVH_WIDTH];
    int inner_count = 0;
    for (int i = 0; i < count; i++) {
        leaf_sizes[i] = plan_leaf_size(plan, &plan->nodes[children[i]]);
        inner_boxes[inner_count] = binary_box(&plan->nodes[children[i]]);
        inner_count += leaf_sizes[i] == 0;
    }
    uint8_t slots[BVH_WIDTH];
    slots_assign(inner_boxes, collapser->needs_slots ? inner_count : 0, slots);

    WideNode *node = level_node(collapser, index);
    *node = (WideNode){0};
    int next[2] = {0, inner_count}; /* In `slots`, for inner children and for leaves. */
    for (int i = 0; i < count; i++) {
        const int slot = slots[next[leaf_sizes[i] > 0]++];
        const BinaryNode *child = &plan->nodes[children[i]];
        family->members[slot] = children[i];
        node->boxes[slot] = (Aabb){child->min, child->max};
        node->leaf_sizes[slot] = leaf_sizes[i];
        node->inner_slots |= (uint32_t)(leaf_sizes[i] == 0) << slot;
    }
}

static uint32_t *list_primitives(const BinaryNode *nodes, uint32_t index, uint32_t *out)
{
    const BinaryNode *node = &nodes[index];
    if (node->height > 0)
        return list_primitives(nodes, node->index + 1, list_primitives(nodes, node->index, out));
    *out = tag_primitive(node->index);
    return out + 1;
}

static void fill_leaves_task(void *context, size_t index)
{
    const Collapser *collapser = context;
    const Family *family = &collapser->families.items[collapser->level_begin + index];
    const WideNode *node = level_node(collapser, index);
    uint32_t sources[BVH_WIDTH * MAX_LEAF_SIZE]; /* Listed first, to be fetched together. */
    uint32_t *end = sources;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        if (node->leaf_sizes[slot] > 0)
            end = list_primitives(collapser->plan.nodes, family->members[slot], end);
    }
    Primitive *out = collapser->wide->primitives.items + node->first_primitive;
    for (const uint32_t *source = sources; source < end; source++)
        *out++ = collapser->primitives[*source];
}

/* Numbers the level's leaves, and queues its inner children as the next level. */
static bool number_level(Collapser *collapser)
{
    WideBvh *wide = collapser->wide;
    for (size_t i = collapser->level_begin; i < collapser->level_end; i++) {
        WideNode *node = &wide->nodes.items[collapser->root + i];
        node->first_child = (uint32_t)(collapser->root + collapser->families.count);
        node->first_primitive = (uint32_t)wide->primitives.count;
        node->first_leaf = wide->leaf_count;
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            wide->primitives.count += node->leaf_sizes[slot];
            wide->leaf_count += node->leaf_sizes[slot] > 0;
            const Family child = {.source = collapser->families.items[i].members[slot]};
            if ((node->inner_slots >> slot & 1) && !array_push(&collapser->families, child))
                return false;
        }
    }
    return true;
}

static bool collapse(Collapser *collapser, ThreadPool *pool, BvhRoot *root)
{
    WideBvh *wide = collapser->wide;
    const size_t references = collapser->plan.reference_count;
    const size_t usual_nodes = references / USUAL_PRIMITIVES_PER_NODE + 1;
    if (!array_reserve_large(&wide->primitives, wide->primitives.count + references) ||
        !array_reserve_large(&wide->nodes, wide->nodes.count + usual_nodes) ||
        !array_reserve_large(&collapser->families, usual_nodes) ||
        !array_push(&collapser->families, (Family){.source = 0}))
        return false;
    for (; collapser->level_end < collapser->families.count; root->depth++) {
        collapser->level_begin = collapser->level_end;
        collapser->level_end = collapser->families.count;
        if (!array_reserve(&wide->nodes, collapser->root + collapser->level_end))
            return false;
        wide->nodes.count = collapser->root + collapser->level_end;
        const size_t level_size = collapser->level_end - collapser->level_begin;
        pool_for_small(pool, level_size, NODES_PER_TASK, form_node_task, collapser);
        if (!number_level(collapser))
            return false;
        pool_for_small(pool, level_size, NODES_PER_TASK, fill_leaves_task, collapser);
    }
    return true;
}

/* The first few gain the most, so even a quick build has those. */
static uint32_t forks_to_rearrange(size_t count, const BvhOptions *options)
{
    const size_t first_few = (size_t)(FORKS_PER_ROOT * sqrt((double)count));
    return (uint32_t)(first_few + (options->spatial_splits ? count / PRIMITIVES_PER_FORK : 0));
}

bool wide_bvh_add(WideBvh *wide, const Primitive *primitives, size_t count,
                  const BvhOptions *options, BvhRoot *out, HelioError *error)
{
    *out = (BvhRoot){.node = (uint32_t)wide->nodes.count};
    if (count == 0)
        return array_push(&wide->nodes, (WideNode){0}) || error_out_of_memory(error);
    BinaryBvh tree;
    if (!binary_bvh_build(primitives, count, options->spatial_splits, options->pool, &tree, error))
        return false;
    Collapser collapser = {.primitives = primitives,
                           .needs_slots = !options->costs.sorts_children,
                           .wide = wide,
                           .root = out->node};
    const bool ok = binary_bvh_reinsert(&tree, forks_to_rearrange(count, options), options->pool) &&
                    plan_create(&tree, options->costs, options->pool, &collapser.plan) &&
                    collapse(&collapser, options->pool, out);
    array_free(&collapser.families);
    free(collapser.plan.fates);
    free(tree.nodes);
    return ok || error_out_of_memory(error);
}

void wide_bvh_free(WideBvh *wide)
{
    array_free(&wide->nodes);
    array_free(&wide->primitives);
    wide->leaf_count = 0;
}
