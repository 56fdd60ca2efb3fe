/* Which binary nodes become the wide tree of least cost, by the dynamic programming of Ylitie,
 * Karras and Laine (2017). */
#pragma once

#include "bvh/binary.h"
#include "bvh/wide.h"

/* What becomes of an inner binary node. */
typedef struct Fate {
    uint8_t leaf_size; /* When in one piece; 0 for a wide node. */
    /* By the slots that it may fill, less two: those that its first child gets, or 0 to stay in
     * one piece. */
    uint8_t lower_slots[BVH_WIDTH - 1];
} Fate;

typedef struct CollapsePlan {
    const BinaryNode *nodes;
    Fate *fates; /* By half the index of a node's first child. Free it with free(). */
    uint32_t reference_count;
} CollapsePlan;

/* False without memory. */
bool plan_create(const BinaryBvh *tree, BvhCosts costs, ThreadPool *pool, CollapsePlan *out);

/* Lists the binary nodes that are the children of the wide one made from `node`, and counts them.
 */
int plan_children(const CollapsePlan *plan, uint32_t node, uint32_t children[BVH_WIDTH]);

/* For such a child; 0 if it is a wide node itself. */
static inline uint8_t plan_leaf_size(const CollapsePlan *plan, const BinaryNode *child)
{
    return child->height == 0 ? 1 : plan->fates[child->index / 2].leaf_size;
}
