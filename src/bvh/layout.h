/* Packs the builder's wide BVHs into the arrays that one device traverses. */
#pragma once

#include "base/buffer.h"
#include "bvh/wide.h"

typedef struct BvhLayout {
    BvhCosts costs;
    /* The number of paths per triangle at which spatial splits repay their build time. It is the
     * break-even point in an interior, where they make rays about a tenth faster. */
    double paths_to_repay_splits;
    size_t node_size; /* A packed node works the same wherever in its buffer it is copied to. */
    /* Appends the packed BVHs to the buffers, and may take the arrays of `wide`. Node N of `wide`
     * becomes node `*first_node` + N. False if memory runs out. */
    bool (*pack)(WideBvh *wide, ThreadPool *pool, Buffer *nodes, Buffer *leaves,
                 uint32_t *first_node);
} BvhLayout;

extern const BvhLayout cpu_bvh_layout;
extern const BvhLayout gpu_bvh_layout;
