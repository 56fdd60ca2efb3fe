/* The parallel builder of a binary BVH with one primitive in each leaf. */
#pragma once

#include "base/pool.h"
#include "bvh/reference.h"

/* Its box is padded, so that it holds every hit that the triangle test can report. */
typedef union BinaryNode {
    struct {
        Vec3 min;
        uint32_t index; /* A leaf's tag, or the first of two children, which is even. */
        Vec3 max;
        uint32_t height; /* 0 for a leaf. */
    };
    Box lanes;
} BinaryNode;

typedef struct BinaryBvh {
    BinaryNode *nodes; /* The root is first. Some are unused. */
    size_t node_capacity;
} BinaryBvh;

/* Needs at least one primitive. The result does not depend on the number of threads. */
bool binary_bvh_build(const Primitive *primitives, size_t count, bool spatial_splits,
                      ThreadPool *pool, BinaryBvh *out, HelioError *error);

static inline Box binary_box(const BinaryNode *node)
{
    return box_with_payload_of((Box){0}, node->lanes);
}

static inline BinaryNode binary_node(Box box, uint32_t index, uint32_t height)
{
    const Box numbers = {(Float4)(Int4){0, 0, 0, (int32_t)index},
                         (Float4)(Int4){0, 0, 0, (int32_t)height}};
    return (BinaryNode){.lanes = box_with_payload_of(numbers, box)};
}

static inline BinaryNode binary_leaf(Reference reference)
{
    return binary_node(reference_padded(reference), reference_tag(reference), 0);
}

static inline BinaryNode binary_parent(const BinaryNode *nodes, uint32_t first_child)
{
    const BinaryNode *children = &nodes[first_child];
    return binary_node(box_union(children[0].lanes, children[1].lanes), first_child,
                       1 + max_uint(children[0].height, children[1].height));
}
