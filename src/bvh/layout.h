/* Packs the builder's wide BVHs into the arrays that one device traverses. */
#pragma once

#include "bvh/mesh_bvh.h"
#include "bvh/wide.h"

/* What a packed BVH takes of each array. */
typedef struct BvhRoom {
    size_t nodes, primitives;
} BvhRoom;

typedef struct BvhLayout {
    BvhCosts costs;
    /* The number of paths per triangle at which spatial splits repay their build time. It is the
     * break-even point in an interior, where they make rays about a tenth faster. */
    double paths_to_repay_splits;
    /* The same for the host's build, against a refit or a GPU's build. For a GPU, it is for a host
     * with one thread, and falls as the square root of their number: on an H100 with 16, Sponza
     * breaks even at 1,200 paths a triangle and the dragon at 2,400. It is about half of that,
     * since a renderer often goes on to another picture. */
    double paths_to_repay_build;
    size_t node_size; /* A packed node works the same wherever in its array it is copied to. */
    size_t most_nodes;
    BvhRoom (*room)(const WideBvh *wide);
    /* `nodes` and `primitives` are the starts of the whole arrays, here and in `refit`. */
    void (*pack)(const WideBvh *wide, ThreadPool *pool, BvhPlace place, void *nodes,
                 Primitive *primitives);
    /* As cpu_bvh_refit. It is NULL if only a device can refit. */
    bool (*refit)(void *nodes, BvhPlace place, const KernelVertex *vertices,
                  const KernelTriangle *triangles, ThreadPool *pool, BvhSummary *out);
} BvhLayout;

extern const BvhLayout cpu_bvh_layout;
extern const BvhLayout gpu_bvh_layout;
