/* Improves a finished binary BVH by reinserting its largest subtrees where they cost least. */
#pragma once

#include "bvh/binary.h"

/* Rearranges at most `inner_count` inner nodes. The result does not depend on the number of
 * threads. False if memory runs out. */
bool binary_bvh_reinsert(BinaryBvh *bvh, uint32_t inner_count, ThreadPool *pool);
