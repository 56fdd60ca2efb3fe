/* The GPU's BVH, compressed and 8 wide, after Ylitie, Karras and Laine (2017). Its leaves are an
 * array of Primitive. */
#pragma once

#include "kernel/geometry/primitive.h"

#define GPU_LEAF_SIZE 3
#define GPU_INNER_BITS 0xffU

/* Traversal adds a plane's byte to bits 8 to 15 of the float 1.0, which gives 1 + byte / 2^15 with
 * no conversion instruction. So the plane is at anchor + span * (1 + byte / 2^15). */
#define GPU_STEPS_A_SPAN 32768.0

typedef struct GpuNode {
    alignas(16) Vec3 anchor;
    uint32_t span_xy; /* Read as a float, the span of y. Shifted left by 16 bits, that of x. */
    uint32_t first_child;
    /* Add the count of occupancy bits below a primitive's for its index. */
    uint32_t primitive_base;
    /* Bit S: slot S is an inner node. Bits 8 + 3 S to 10 + 3 S: the primitives of slot S. */
    uint32_t occupancy;
    float span_z;
    uint8_t planes[3][8][2]; /* By axis, slot, then minimum or maximum. */
} GpuNode;

static_assert(sizeof(GpuNode) == 80 && sizeof(Primitive) == 48, "whole 16-byte loads");

/* The occupancy bits of a leaf of `size` primitives. */
HELIO_KERNEL uint32_t gpu_leaf_bits(int slot, uint32_t size)
{
    return ((1U << size) - 1) << (8 + GPU_LEAF_SIZE * slot);
}
