/* Chooses how to collapse a binary BVH into the wide BVH of least SAH cost, by the dynamic
 * programming of Ylitie, Karras and Laine (2017). */
#pragma once

#include "bvh/binary.h"
#include "bvh/wide.h"

/* How an inner binary node is collapsed. */
typedef struct CollapseChoice {
    uint8_t leaf_size; /* If it fills one slot: its size as a leaf, or 0 for a wide node. */
    /* Indexed by the slots that it may fill, less two. The value is the number of slots that its
     * first child gets, or 0 if the node is not opened and fills one slot. */
    uint8_t lower_slots[BVH_WIDTH - 1];
} CollapseChoice;

typedef struct CollapsePlan {
    const BinaryNode *nodes;
    CollapseChoice *choices; /* By half the index of a node's first child. Free it with free(). */
    uint32_t reference_count;
} CollapsePlan;

/* False if memory runs out. */
bool plan_create(const BinaryBvh *bvh, BvhCosts costs, ThreadPool *pool, CollapsePlan *out);

/* Lists the binary nodes that become children of the wide node for `node`. Returns their count. */
int plan_children(const CollapsePlan *plan, uint32_t node, uint32_t children[BVH_WIDTH]);

/* The leaf size of such a child, or 0 if it becomes a wide node. */
static inline uint8_t plan_leaf_size(const CollapsePlan *plan, const BinaryNode *child)
{
    return child->height == 0 ? 1 : plan->choices[child->index / 2].leaf_size;
}
