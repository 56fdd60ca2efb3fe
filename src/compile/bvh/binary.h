/* The parallel builder of a binary tree with one primitive a leaf. */
#pragma once

#include "base/pool.h"
#include "kernel/primitive.h"

typedef struct BinaryNode {
    Aabb box;       /* Padded, so that it holds every hit that the triangle test can report. */
    uint32_t index; /* A leaf's primitive, or the first of two children, which is even. */
    uint32_t count; /* Of the leaves under it; 1 for a leaf. */
} BinaryNode;

typedef struct BinaryTree {
    BinaryNode *nodes; /* The root is first. Some are unused. */
    size_t node_capacity;
} BinaryTree;

/* Needs at least one primitive. The tree does not depend on the number of threads. */
bool binary_tree_build(const Primitive *primitives, size_t count, bool spatial_splits,
                       ThreadPool *pool, BinaryTree *out, HelioError *error);
