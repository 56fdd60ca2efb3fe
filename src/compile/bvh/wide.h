/* Trees of eight children a node, from which each device's layout is packed. */
#pragma once

#include "base/array.h"
#include "base/pool.h"
#include "kernel/primitive.h"

#define TREE_WIDTH 8
#define MAX_LEAF_SIZE 4

/* What a device's traversal pays, with a node test as 1. */
typedef struct TreeCosts {
    uint32_t largest_leaf; /* Up to MAX_LEAF_SIZE. */
    float leaf, triangle;
    bool sorts_children; /* By their distances, so that their slots do not matter. */
} TreeCosts;

/* Bit K of a slot's number says that its child lies toward the positive end of axis K, if it is an
 * inner one and that matters. Inner children, and the primitives of leaves, are stored together in
 * the order of their slots. A leaf holds triangles, or one primitive of another kind. */
typedef struct WideNode {
    Aabb boxes[TREE_WIDTH];
    uint8_t leaf_sizes[TREE_WIDTH]; /* 0 for an inner child or an empty slot. */
    uint32_t inner_slots;           /* A bit each. */
    uint32_t first_child, first_primitive, first_leaf;
} WideNode;

/* The trees of a scene's instanced meshes and of its world, numbered as one. */
typedef struct Forest {
    ARRAY(WideNode) nodes;
    ARRAY(Primitive) primitives;
    uint32_t leaf_count;
} Forest;

typedef struct TreeOptions {
    TreeCosts costs;
    bool spatial_splits;
    ThreadPool *pool;
} TreeOptions;

typedef struct TreeRoot {
    uint32_t node;
    uint32_t depth;
} TreeRoot;

/* With no primitives, the tree is one node with no children. */
bool forest_add_tree(Forest *forest, const Primitive *primitives, size_t count,
                     const TreeOptions *options, TreeRoot *out, HelioError *error);
void forest_free(Forest *forest);

static inline bool wide_slot_is_used(const WideNode *node, int slot)
{
    return node->leaf_sizes[slot] > 0 || (node->inner_slots >> slot & 1);
}
