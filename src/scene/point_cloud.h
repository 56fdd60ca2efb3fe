/* Sorting points in space, and measuring how far apart they are. */
#pragma once

#include "base/pool.h"
#include "kernel/kinds.h"
#include "kernel/util/vec.h"

typedef struct CloudPoint {
    float position[3];
    uint32_t vertex;
} CloudPoint;

static inline uint32_t cloud_run_count(uint32_t point_count)
{
    return (point_count + CAPSULE_RUN - 1) / CAPSULE_RUN;
}

/* Puts the points in the order of a k-d tree's leaves, so that each aligned run of CAPSULE_RUN of
 * them, or of a larger power of two, lies close together. Unless `spacings` is NULL, it gets for
 * each such run the typical distance to a point's fourth nearest neighbour, or 0 if there is none.
 * The result does not depend on the number of threads. False without memory. */
bool cloud_sort(CloudPoint *points, uint32_t count, ThreadPool *pool, float *spacings);
