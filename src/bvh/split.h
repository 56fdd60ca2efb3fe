/* Dividing a set of references in two. */
#pragma once

#include "bvh/bins.h"

/* Deeper ranges are split in the middle, which bounds the height of the BVH. */
#define MAX_HEURISTIC_DEPTH 48U

typedef struct Extent {
    Box bounds;
    Box centres; /* The bounds of min + max, which is twice the centroid. */
} Extent;

/* References, followed by room for those that spatial splits add. */
typedef struct ReferenceRange {
    Extent extent;
    uint32_t begin, end, limit;
    uint32_t depth;
} ReferenceRange;

typedef struct Splitter {
    const Primitive *primitives;
    Reference *references;
    float least_overlap; /* The area that two halves must share for a spatial split to be tried. */
} Splitter;

/* How a range is to be divided. */
typedef struct Division {
    BinMap map;
    Split split;
    bool is_spatial;
} Division;

static inline Extent extent_empty(void)
{
    return (Extent){box_empty(), box_empty()};
}

static inline Extent extent_including(Extent extent, Reference reference)
{
    return (Extent){box_union(extent.bounds, reference),
                    box_including(extent.centres, reference.min + reference.max)};
}

static inline uint32_t range_size(const ReferenceRange *range)
{
    return range->end - range->begin;
}

/* For at least two references. `pool` may be NULL, and never changes the result. */
Division range_choose_division(const Splitter *splitter, const ReferenceRange *range,
                               ThreadPool *pool);

/* Makes two ranges, neither empty, that share the spare room. */
void range_divide(const Splitter *splitter, const ReferenceRange *range, const Division *division,
                  ReferenceRange halves[2]);
