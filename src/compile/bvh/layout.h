/* The step from the builder's wide trees to the arrays that one device traverses. */
#pragma once

#include "compile/buffer.h"
#include "compile/bvh/wide.h"

typedef struct TreeLayout {
    TreeCosts costs;
    /* How many paths, for each triangle, repay the time that spatial splits take to build. It is
     * the break-even in an interior, where they make rays about a tenth faster. */
    double paths_to_repay_splits;
    /* Keeps the numbering of the nodes. May take the forest's arrays. False without memory. */
    bool (*pack)(Forest *forest, ThreadPool *pool, Buffer *nodes, Buffer *leaves);
} TreeLayout;

extern const TreeLayout cpu_tree_layout;
extern const TreeLayout gpu_tree_layout;
