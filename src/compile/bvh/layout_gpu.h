/* The GPU's tree: a compressed 8-wide BVH after Ylitie, Karras and Laine (2017). Its leaves are an
 * array of Primitive. */
#pragma once

#include "kernel/primitive.h"

#define GPU_LEAF_SIZE 3
#define GPU_INNER_BITS 0xffU

/* Traversal drops a plane's byte into bits 8 to 15 of the float 1.0, which gives 1 + byte / 2^15
 * with no conversion instruction. So steps are stored multiplied by 2^15. */
#define GPU_STEP_SCALE 32768.0f

typedef struct GpuNode {
    alignas(16) Vec3 origin;
    uint32_t step_xy; /* The upper halves of two floats, x's in the lower half of the word. */
    uint32_t first_child;
    uint32_t primitive_base; /* Plus the occupancy bits below a primitive's, gives its index. */
    /* Bit S: slot S is an inner node. Bits 8 + 3 S to 10 + 3 S: the primitives of slot S. */
    uint32_t occupancy;
    float step_z;
    uint8_t planes[3][2][8]; /* By axis, then minimum or maximum: steps from the origin. */
} GpuNode;

static_assert(sizeof(GpuNode) == 80 && sizeof(Primitive) == 48, "whole 16-byte loads");
