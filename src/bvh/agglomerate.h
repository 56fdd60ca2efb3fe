/* The bottom of a binary tree, where joining the closest pairs costs less than setting up bins. */
#pragma once

#include "bvh/binary.h"

#define MAX_AGGLOMERATED 4U

/* The two parts that have the least area together, as the digits of a number in base
 * MAX_AGGLOMERATED. */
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

/* The root goes to `root`, and the rest to the places from `first_free` on: a pair for each
 * reference but the first. */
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
