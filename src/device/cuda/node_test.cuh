/* One ray against the eight boxes of a compressed node. An H100's logic unit runs at half the rate
 * of its multiply-add units, so as much of the work as possible is done by those. */
#pragma once

#include "device/cuda/launch.h"

/* In units in the last place of a float. It is at least twice BOX_SLACK. */
#define SLACK_UNITS 64

/* Weights for a slot's two bytes, that move one of them to bits 8 to 15. */
#define TAKE_MINIMUM 0x00000100U
#define TAKE_MAXIMUM 0x01000000U

typedef struct GpuSlabRay {
    Vec3 origin, inverse;
} GpuSlabRay;

/* Where the ray meets one axis's planes. */
typedef struct AxisSlabs {
    uint32_t pairs[4]; /* The planes of two slots each. */
    uint32_t near_side, far_side;
    float slope, offset;
} AxisSlabs;

HELIO_KERNEL AxisSlabs axis_slabs(const GpuSlabRay *ray, uint32_t axis, uint4 planes,
                                  uint32_t anchor, uint32_t span)
{
    const float inverse = vec3_component(ray->inverse, axis);
    const uint32_t near_side = inverse < 0.0f ? TAKE_MAXIMUM : TAKE_MINIMUM;
    return {{planes.x, planes.y, planes.z, planes.w},
            near_side,
            TAKE_MINIMUM + TAKE_MAXIMUM - near_side,
            float_from_bits(span) * inverse,
            (float_from_bits(anchor) - vec3_component(ray->origin, axis)) * inverse};
}

/* One dot product of bytes both picks a plane and makes a float of it. Distances are compared as
 * integers, because Hopper has integer minimum and maximum of three values. The order is the same,
 * because a negative distance counts as 0 or as a miss. */
HELIO_KERNEL int plane_key(const AxisSlabs *slabs, int slot, uint32_t side)
{
    const uint32_t pair = slabs->pairs[slot / 2];
    const uint32_t one = float_to_bits(1.0f);
    const uint32_t place = slot % 2 ? __dp2a_hi(side, pair, one) : __dp2a_lo(side, pair, one);
    return __float_as_int(fmaf(float_from_bits(place), slabs->slope, slabs->offset));
}

/* What a ray has to visit of a node. */
typedef struct NodeVisit {
    uint32_t first_child, primitive_base, occupancy;
    uint32_t met; /* The occupancy bits of the slots that it meets. */
} NodeVisit;

HELIO_KERNEL NodeVisit node_test(const GpuNode *node, const GpuSlabRay *ray, float limit)
{
    const uint4 *words = (const uint4 *)node;
    const uint4 grid = __ldg(words);
    const uint4 links = __ldg(words + 1);
    const AxisSlabs x = axis_slabs(ray, 0, __ldg(words + 2), grid.x, grid.w << 16);
    const AxisSlabs y = axis_slabs(ray, 1, __ldg(words + 3), grid.y, grid.w);
    const AxisSlabs z = axis_slabs(ray, 2, __ldg(words + 4), grid.z, links.w);
    const int farthest = __float_as_int(limit) + SLACK_UNITS;
    uint32_t met = 0;
#pragma unroll
    for (int slot = 0; slot < 8; slot++) {
        const int enter =
            __vimax3_s32_relu(plane_key(&x, slot, x.near_side), plane_key(&y, slot, y.near_side),
                              plane_key(&z, slot, z.near_side));
        const int leave =
            __vimin3_s32(plane_key(&x, slot, x.far_side), plane_key(&y, slot, y.far_side),
                         plane_key(&z, slot, z.far_side));
        /* In C, the compiler would select the bits and then add them. */
        asm("{.reg .pred p; setp.le.s32 p, %1, %2; @p add.u32 %0, %0, %3;}"
            : "+r"(met)
            : "r"(enter), "r"(__viaddmin_s32(leave, SLACK_UNITS, farthest)),
              "r"(1U << slot | 7U << (8 + GPU_LEAF_SIZE * slot)));
    }
    return {links.x, links.y, links.z, met & links.z};
}
