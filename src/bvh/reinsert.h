/* Improving a finished binary tree by moving its largest subtrees to where they cost least. */
#pragma once

#include "bvh/binary.h"

/* Rearranges at most `fork_count` inner nodes. The result does not depend on the number of threads.
 * False without memory. */
bool binary_bvh_reinsert(BinaryBvh *tree, uint32_t fork_count, ThreadPool *pool);
