/* Collapses a binary BVH into a wide one, level by level. */
#include "bvh/wide.h"

#include "base/error.h"
#include "base/large_array.h"
#include "bvh/plan.h"
#include "bvh/reinsert.h"
#include "bvh/slots.h"

#define NODES_PER_TASK 128
#define USUAL_PRIMITIVES_PER_NODE 6 /* An underestimate, for reserving memory. */

/* The number of inner nodes to reinsert has one term in the square root of the primitive count, and
 * one in proportion to it. */
#define REINSERTIONS_PER_SQRT 3.0
#define PRIMITIVES_PER_REINSERTION 16

/* The binary nodes that become one wide node (`source`) and its children. */
typedef struct NodeOrigin {
    uint32_t source;
    uint32_t children[BVH_WIDTH]; /* By slot. */
} NodeOrigin;

typedef struct Collapser {
    const Primitive *primitives;
    CollapsePlan plan;
    bool needs_slots;
    WideBvh *wide;
    ARRAY(NodeOrigin) origins; /* One for each wide node of this BVH. */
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
    NodeOrigin *origin = &collapser->origins.items[collapser->level_begin + index];
    uint32_t children[BVH_WIDTH];
    const int count = plan_children(plan, origin->source, children);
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
        origin->children[slot] = children[i];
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
    const NodeOrigin *origin = &collapser->origins.items[collapser->level_begin + index];
    const WideNode *node = level_node(collapser, index);
    uint32_t sources[BVH_WIDTH * MAX_LEAF_SIZE]; /* Listed first, to be fetched together. */
    uint32_t *end = sources;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        if (node->leaf_sizes[slot] > 0)
            end = list_primitives(collapser->plan.nodes, origin->children[slot], end);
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
        node->first_child = (uint32_t)(collapser->root + collapser->origins.count);
        node->first_primitive = (uint32_t)wide->primitives.count;
        node->first_leaf = wide->leaf_count;
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            wide->primitives.count += node->leaf_sizes[slot];
            wide->leaf_count += node->leaf_sizes[slot] > 0;
            const NodeOrigin child = {.source = collapser->origins.items[i].children[slot]};
            if ((node->inner_slots >> slot & 1) && !array_push(&collapser->origins, child))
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
        !array_reserve_large(&collapser->origins, usual_nodes) ||
        !array_push(&collapser->origins, (NodeOrigin){.source = 0}))
        return false;
    for (; collapser->level_end < collapser->origins.count; root->depth++) {
        collapser->level_begin = collapser->level_end;
        collapser->level_end = collapser->origins.count;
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

/* The first few reinsertions gain the most, so even a quick build does them. */
static uint32_t nodes_to_reinsert(size_t count, const BvhOptions *options)
{
    const size_t first_few = (size_t)(REINSERTIONS_PER_SQRT * sqrt((double)count));
    return (uint32_t)(first_few +
                      (options->spatial_splits ? count / PRIMITIVES_PER_REINSERTION : 0));
}

bool wide_bvh_add(WideBvh *wide, const Primitive *primitives, size_t count,
                  const BvhOptions *options, BvhRoot *out, HelioError *error)
{
    *out = (BvhRoot){.node = (uint32_t)wide->nodes.count};
    if (count == 0)
        return array_push(&wide->nodes, (WideNode){0}) || error_out_of_memory(error);
    BinaryBvh bvh;
    if (!binary_bvh_build(primitives, count, options->spatial_splits, options->pool, &bvh, error))
        return false;
    Collapser collapser = {.primitives = primitives,
                           .needs_slots = !options->costs.sorts_children,
                           .wide = wide,
                           .root = out->node};
    const bool ok = binary_bvh_reinsert(&bvh, nodes_to_reinsert(count, options), options->pool) &&
                    plan_create(&bvh, options->costs, options->pool, &collapser.plan) &&
                    collapse(&collapser, options->pool, out);
    array_free(&collapser.origins);
    free(collapser.plan.choices);
    free(bvh.nodes);
    return ok || error_out_of_memory(error);
}

void wide_bvh_free(WideBvh *wide)
{
    array_free(&wide->nodes);
    array_free(&wide->primitives);
    wide->leaf_count = 0;
}
