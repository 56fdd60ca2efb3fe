/* A device's traversal, for pixel kernels that trace one ray at a time. */
#pragma once

#include "kernel/geometry/search.h"

/* Each device defines this. `scene` must be the one that the pixel kernel was given, and not a
 * copy: it is the first member of the device's own scene, which also holds the BVH. */
HELIO_KERNEL Search trace_query(const KernelScene *scene, const Query *query, bool is_shadow);

HELIO_KERNEL Hit trace_closest(const KernelScene *scene, const Query *query)
{
    const Search search = trace_query(scene, query, false);
    return search_hit(&search);
}
