/* BVHs with eight children in a node, from which each device's layout is packed. */
#pragma once

#include "base/array.h"
#include "base/pool.h"
#include "kernel/geometry/primitive.h"

#define BVH_WIDTH 8
#define MAX_LEAF_SIZE 4

/* The SAH costs of a device's traversal, relative to one node test. */
typedef struct BvhCosts {
    uint32_t largest_leaf; /* Up to MAX_LEAF_SIZE. */
    float leaf, triangle;
    bool sorts_children; /* Traversal sorts children by distance, so slots do not matter. */
} BvhCosts;

/* Unless the device sorts children, bit K of an inner child's slot says that it lies toward the
 * positive end of axis K. Inner children, and the primitives of leaves, are stored contiguously in
 * slot order. A leaf holds triangles, or one primitive of another kind. */
typedef struct WideNode {
    Aabb boxes[BVH_WIDTH];
    uint8_t leaf_sizes[BVH_WIDTH]; /* 0 for an inner child or an empty slot. */
    uint32_t inner_slots;          /* One bit for each slot that holds an inner child. */
    uint32_t first_child, first_primitive, first_leaf;
} WideNode;

/* The BVHs of a scene's instanced meshes and its top-level BVH, in shared arrays. */
typedef struct WideBvh {
    ARRAY(WideNode) nodes;
    ARRAY(Primitive) primitives;
    uint32_t leaf_count;
} WideBvh;

typedef struct BvhOptions {
    BvhCosts costs;
    bool spatial_splits;
    ThreadPool *pool;
} BvhOptions;

typedef struct BvhRoot {
    uint32_t node;
    uint32_t depth;
} BvhRoot;

/* Builds a BVH and appends it to `wide`. With no primitives, it is one node with no children. */
bool wide_bvh_add(WideBvh *wide, const Primitive *primitives, size_t count,
                  const BvhOptions *options, BvhRoot *out, HelioError *error);
void wide_bvh_free(WideBvh *wide);

static inline bool wide_slot_is_used(const WideNode *node, int slot)
{
    return node->leaf_sizes[slot] > 0 || (node->inner_slots >> slot & 1);
}
