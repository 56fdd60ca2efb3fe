/* BVHs over triangles that a device builds or refits by itself, where the scene already is. */
#pragma once

#include "bvh/aabb.h"
#include "kernel/geometry/primitive.h"

/* Adjacent triangles, and the `object` and `flags` of their primitives. */
typedef struct TriangleRun {
    uint32_t first_triangle, count;
    uint32_t object, flags;
} TriangleRun;

/* Where one packed BVH lies among the nodes and the primitives. Its root is its first node. In the
 * CPU's layout, the leaves follow the nodes in the same buffer, and there are no primitives. */
typedef struct BvhPlace {
    uint32_t first_node, node_count;
    uint32_t first_primitive, primitive_count;
} BvhPlace;

typedef struct BvhSummary {
    Aabb box;
    /* The summed areas of all the children's boxes, over that of `box`. It grows as refitting makes
     * a tree worse. */
    float cost;
} BvhSummary;

HELIO_KERNEL BvhSummary bvh_summary(Aabb box, double summed_areas)
{
    const double area = aabb_area(box);
    const BvhSummary summary = {box, area > 0.0 ? (float)(summed_areas / area) : 1.0f};
    return summary;
}

/* A BVH that has been built, and is waiting for its place. */
typedef struct BuiltBvh {
    uint32_t node_count, primitive_count;
    uint32_t depth; /* In wide nodes, as in BvhRoot. */
    BvhSummary summary;
} BuiltBvh;
