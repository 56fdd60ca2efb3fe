/* Trees of eight children a node, from which each device's layout is packed. */
#pragma once

#include "base/array.h"
#include "base/pool.h"
#include "kernel/geometry/primitive.h"

#define BVH_WIDTH 8
#define MAX_LEAF_SIZE 4

/* What a device's traversal pays, with a node test as 1. */
typedef struct BvhCosts {
    uint32_t largest_leaf; /* Up to MAX_LEAF_SIZE. */
    float leaf, triangle;
    bool sorts_children; /* By their distances, so that their slots do not matter. */
} BvhCosts;

/* Bit K of a slot's number says that its child lies toward the positive end of axis K, if it is an
 * inner one and that matters. Inner children, and the primitives of leaves, are stored together in
 * the order of their slots. A leaf holds triangles, or one primitive of another kind. */
typedef struct WideNode {
    Aabb boxes[BVH_WIDTH];
    uint8_t leaf_sizes[BVH_WIDTH]; /* 0 for an inner child or an empty slot. */
    uint32_t inner_slots;          /* A bit each. */
    uint32_t first_child, first_primitive, first_leaf;
} WideNode;

/* The trees of a scene's instanced meshes and of its world, numbered as one. */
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

/* With no primitives, the tree is one node with no children. */
bool wide_bvh_add(WideBvh *wide, const Primitive *primitives, size_t count,
                  const BvhOptions *options, BvhRoot *out, HelioError *error);
void wide_bvh_free(WideBvh *wide);

static inline bool wide_slot_is_used(const WideNode *node, int slot)
{
    return node->leaf_sizes[slot] > 0 || (node->inner_slots >> slot & 1);
}
