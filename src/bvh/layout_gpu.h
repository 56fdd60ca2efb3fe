/* The GPU's tree: a compressed 8-wide BVH after Ylitie, Karras and Laine (2017). Its leaves are an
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
    uint32_t span_xy; /* As a float it is y's; shifted up by 16 bits, x's. */
    uint32_t first_child;
    uint32_t primitive_base; /* Plus the occupancy bits below a primitive's, gives its index. */
    /* Bit S: slot S is an inner node. Bits 8 + 3 S to 10 + 3 S: the primitives of slot S. */
    uint32_t occupancy;
    float span_z;
    uint8_t planes[3][8][2]; /* By axis, slot, then minimum or maximum. */
} GpuNode;

static_assert(sizeof(GpuNode) == 80 && sizeof(Primitive) == 48, "whole 16-byte loads");
