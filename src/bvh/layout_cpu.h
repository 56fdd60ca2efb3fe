/* The CPU's BVH, with eight boxes or four triangles side by side for SIMD. The nodes and then the
 * leaves share one buffer, so that either can be prefetched without a branch. */
#pragma once

#include "kernel/geometry/primitive.h"
#include "kernel/util/float4.h"

#define CPU_LINE_SIZE 64U

#define CPU_CHILD_LEAF 0x80000000U
#define CPU_CHILD_OBJECT 0x40000000U /* The leaf's first lane is not a triangle. */
#define CPU_CHILD_LINE 0x3fffffffU   /* The child's offset in the buffer, in cache lines. */

typedef struct CpuNode {
    /* By axis, then minimum or maximum. An unused slot has an empty, inverted box. */
    alignas(CPU_LINE_SIZE) float planes[3][2][8];
    uint32_t children[8];
} CpuNode;

typedef struct CpuLeaf {
    alignas(CPU_LINE_SIZE) Float4 coordinates[3][3]; /* By axis, then vertex; NaN when unused. */
    /* The rest are as in Primitive. */
    uint32_t index[4];
    union {
        uint32_t object[4], capsule_count[4];
    };
    uint32_t flags[4];
} CpuLeaf;

static inline uint32_t cpu_node_child(uint32_t node)
{
    return node * (uint32_t)(sizeof(CpuNode) / CPU_LINE_SIZE);
}

static inline const void *cpu_child_address(const char *bvh, uint32_t child)
{
    return bvh + (size_t)(child & CPU_CHILD_LINE) * CPU_LINE_SIZE;
}
