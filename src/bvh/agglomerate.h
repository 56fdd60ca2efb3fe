/* Builds the bottom of a binary BVH by merging the closest pairs, which is cheaper than binning. */
#pragma once

#include "bvh/binary.h"

#define MAX_AGGLOMERATED 4U

/* Finds the two nodes whose union has the least area. Returns first * MAX_AGGLOMERATED + second. */
static inline uint32_t closest_pair(const BinaryNode *parts, uint32_t count)
{
    if (count == 2)
        return 1;
    uint64_t least = UINT64_MAX;
    for (uint32_t second = 1; second < count; second++) {
        for (uint32_t first = 0; first < second; first++) {
            const Box both = box_union(binary_box(&parts[first]), binary_box(&parts[second]));
            const uint64_t key =
                (uint64_t)float_to_bits(box_area(both)) << 32 | (first * MAX_AGGLOMERATED + second);
            least = key < least ? key : least;
        }
    }
    return (uint32_t)least;
}

/* Writes the root to nodes[root], and the other 2 (count - 1) nodes from nodes[first_free] on. */
static inline void agglomerate(const Reference *references, uint32_t count, BinaryNode *nodes,
                               uint32_t root, uint32_t first_free)
{
    BinaryNode parts[MAX_AGGLOMERATED];
    for (uint32_t i = 0; i < count; i++)
        parts[i] = binary_leaf(references[i]);
    for (; count > 1; count--, first_free += 2) {
        const uint32_t pair = closest_pair(parts, count);
        nodes[first_free] = parts[pair / MAX_AGGLOMERATED];
        nodes[first_free + 1] = parts[pair % MAX_AGGLOMERATED];
        parts[pair / MAX_AGGLOMERATED] = binary_parent(nodes, first_free);
        parts[pair % MAX_AGGLOMERATED] = parts[count - 1];
    }
    nodes[root] = parts[0];
}
