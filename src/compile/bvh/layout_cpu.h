/* The CPU's tree: eight boxes, or four triangles, side by side for SIMD. */
#pragma once

#include "base/float4.h"
#include "kernel/primitive.h"

#define CPU_CHILD_LEAF 0x80000000U
#define CPU_CHILD_OBJECT 0x40000000U /* Beside that: its first lane is a shape or an instance. */
#define CPU_CHILD_INDEX 0x3fffffffU

typedef struct CpuNode {
    alignas(64) float planes[3][2]
                            [8]; /* By axis, then minimum or maximum. Unused slots are inverted. */
    uint32_t children[8];
    /* The slots from far to near: three bits for each octant of directions, whose bit K is set when
     * the ray runs down axis K. A stored order spares traversal a sort (Fuetterling et al. 2017).
     */
    uint32_t order[8];
} CpuNode;

typedef struct CpuLeaf {
    alignas(64) Float4 coordinates[3][3];   /* By axis, then vertex. NaN in unused lanes. */
    uint32_t index[4], object[4], flags[4]; /* As in Primitive. */
} CpuLeaf;

static_assert(sizeof(CpuNode) == 256 && sizeof(CpuLeaf) == 192, "whole cache lines");
