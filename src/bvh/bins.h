/* Finding where to divide a set of references, by the surface area heuristic over bins. */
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
    /* A spatial split cuts the references that cross its plane. Otherwise each goes whole by
     * min + max, which is twice its centre. */
    bool is_spatial;
    const Primitive *primitives;
    float least_clipped_area; /* Smaller references are judged by their boxes alone. */
    const Reference *references;
    uint32_t count;
    uint32_t stride; /* A power of two. Above 1, only a sample of whole references is judged. */
    uint32_t room;   /* The most references that both sides may come to. */
} Binning;

typedef struct Split {
    float cost; /* Infinite when there is none. */
    int axis;
    int bin;      /* The first on the upper side. */
    Box boxes[2]; /* These two are found only where there is room for a spatial split. */
    uint32_t counts[2];
} Split;

static inline BinMap bin_map(Box over, int count)
{
    const Float4 size = over.max - over.min;
    const Int4 is_wide = (size > float4_splat(1e-30f)) & (Int4){-1, -1, -1, 0};
    const Float4 scale = (float)count / float4_max(size, float4_splat(1e-30f));
    return (BinMap){over.min, (Float4)((Int4)scale & is_wide), count};
}

/* A point's bin on each axis is the whole part of this, or the last. */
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
