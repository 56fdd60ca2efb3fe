/* The step from the builder's wide trees to the arrays that one device traverses. */
#pragma once

#include "base/buffer.h"
#include "bvh/wide.h"

typedef struct BvhLayout {
    BvhCosts costs;
    /* How many paths, for each triangle, repay the time that spatial splits take to build. It is
     * the break-even in an interior, where they make rays about a tenth faster. */
    double paths_to_repay_splits;
    /* Keeps the numbering of the nodes. May take the forest's arrays. False without memory. */
    bool (*pack)(WideBvh *wide, ThreadPool *pool, Buffer *nodes, Buffer *leaves);
} BvhLayout;

extern const BvhLayout cpu_bvh_layout;
extern const BvhLayout gpu_bvh_layout;
