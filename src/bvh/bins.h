/* Finds where to split a set of references, by the binned surface area heuristic (SAH). */
#pragma once

#include "base/pool.h"
#include "bvh/reference.h"

#define MAX_BINS 32

/* Equal bins along each axis of a box. */
typedef struct BinMap {
    Float4 origin, scale;
    int count;
} BinMap;

typedef struct Binning {
    BinMap map;
    /* A spatial split clips the references that cross its plane. An object split bins each whole
     * reference by min + max, which is twice its centroid. */
    bool is_spatial;
    const Primitive *primitives;
    /* For smaller references only the box is clipped, not the triangle. */
    float least_clipped_area;
    const Reference *references;
    uint32_t count;
    uint32_t stride; /* A power of two. An object split bins only one in this many references. */
    uint32_t room;   /* The most references that the two sides may have together. */
} Binning;

typedef struct Split {
    float cost; /* Infinite when there is none. */
    int axis;
    int bin;      /* The first bin on the upper side. */
    Box boxes[2]; /* This and `counts` are set only when there is room for a spatial split. */
    uint32_t counts[2];
} Split;

static inline BinMap bin_map(Box over, int count)
{
    const Float4 size = over.max - over.min;
    const Int4 is_wide = (size > float4_splat(1e-30f)) & (Int4){-1, -1, -1, 0};
    const Float4 scale = (float)count / float4_max(size, float4_splat(1e-30f));
    return (BinMap){over.min, (Float4)((Int4)scale & is_wide), count};
}

/* A point's bin on each axis is the integer part of this, clamped to the last bin. */
static inline Float4 bin_places(const BinMap *map, Float4 point)
{
    return (point - map->origin) * map->scale;
}

static inline float bin_boundary(const BinMap *map, int axis, int bin)
{
    return map->origin[axis] + (float)bin / map->scale[axis];
}

/* Shares the work among the threads of `pool`, which may be NULL and never changes the result. */
Split binning_best_split(const Binning *binning, ThreadPool *pool);
