/* Packs the builder's wide BVHs into the arrays that one device traverses. */
#pragma once

#include "base/buffer.h"
#include "bvh/wide.h"

typedef struct BvhLayout {
    BvhCosts costs;
    /* The number of paths per triangle at which spatial splits repay their build time. It is the
     * break-even point in an interior, where they make rays about a tenth faster. */
    double paths_to_repay_splits;
    /* Keeps the nodes' numbering, and may take the arrays of `wide`. False if memory runs out. */
    bool (*pack)(WideBvh *wide, ThreadPool *pool, Buffer *nodes, Buffer *leaves);
} BvhLayout;

extern const BvhLayout cpu_bvh_layout;
extern const BvhLayout gpu_bvh_layout;
