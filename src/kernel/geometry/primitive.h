/* What the leaves of a BVH hold. */
#pragma once

#include "kernel/scene_data.h"

/* The most wide nodes between the top-level root and a leaf, those of an instance included. */
#define MAX_BVH_DEPTH 60

/* A triangle, or with OBJECT_SHAPE or OBJECT_INSTANCE a whole object in the box from a to b. In an
 * instanced mesh's own BVH, `object` and `flags` are 0, and the instance supplies them.
 * If the mesh deforms, the corners there are not used either, but fetched at each ray's time.
 * In a mesh of points or lines, `flags` is OBJECT_CAPSULES alone, and a run of capsules that starts
 * at `index` lies in the box from a to b. */
typedef struct Primitive {
    alignas(16) Vec3 a;
    uint32_t index; /* The triangle, or the root of an instance's BVH. */
    Vec3 b;
    union {
        uint32_t object;
        uint32_t capsule_count;
    };
    Vec3 c;
    uint32_t flags; /* The object's. */
} Primitive;

HELIO_KERNEL bool primitive_is_triangle(uint32_t flags)
{
    const uint32_t others =
        OBJECT_SHAPE | OBJECT_INSTANCE | (KERNEL_HAS(FEATURE_CAPSULES) ? OBJECT_CAPSULES : 0);
    return !KERNEL_HAS(FEATURE_SHAPES | FEATURE_INSTANCES) || !(flags & others);
}

HELIO_KERNEL bool primitive_is_capsules(uint32_t flags)
{
    return KERNEL_HAS(FEATURE_CAPSULES) && flags == OBJECT_CAPSULES;
}
