/* Refitting a BVH over triangles in the CPU's layout. */
#pragma once

#include "base/pool.h"
#include "bvh/layout_cpu.h"
#include "bvh/mesh_bvh.h"

/* Reads each triangle's corners again by its index, and redoes the boxes. `nodes` is the start of
 * the whole buffer. False if memory runs out. */
bool cpu_bvh_refit(void *nodes, BvhPlace place, const KernelVertex *vertices,
                   const KernelTriangle *triangles, ThreadPool *pool, BvhSummary *out);
