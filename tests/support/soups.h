/* Triangles as the kernel's arrays, and the host's BVH over them, for tests of building and
 * refitting. */
#pragma once

#include "base/buffer.h"
#include "bvh/layout.h"
#include "bvh/mesh_bvh.h"
#include "support/props.h"

typedef enum SoupKind {
    SOUP_MIXED,       /* Every size, in a cube. */
    SOUP_FLAT,        /* In one plane. */
    SOUP_HUGE,        /* About 1e14 across. */
    SOUP_TINY,        /* About 1e-14 across. */
    SOUP_DENORMAL,    /* Too small to hit, or to have an area in single precision. */
    SOUP_FAR,         /* So far from the origin that many corners coincide. */
    SOUP_EXPONENTIAL, /* In a row, with sizes and places from 2^-40 to 2^40. */
    SOUP_EQUAL,       /* Copies of one triangle. */
    SOUP_COLLAPSED,   /* Every corner is the origin. */
    SOUP_KIND_COUNT,
} SoupKind;

typedef struct Soup {
    KernelVertex *vertices; /* Three for each triangle, though not in their order. */
    KernelTriangle *triangles;
    uint32_t count;
} Soup;

/* Soups of the same count differ only in their positions. */
Soup soup_create(SoupKind kind, uint32_t count, Random *random);
void soup_free(Soup *soup);

Primitive soup_primitive(const Soup *soup, uint32_t index);

/* The box that the host's builder gives a triangle. */
Aabb soup_box(const Soup *soup, uint32_t index);

/* Builds the host's BVH, and appends it to the buffers. */
BvhPlace soup_pack_bvh(const Soup *soup, const BvhLayout *layout, bool spatial_splits,
                       ThreadPool *pool, Buffer *nodes, Buffer *leaves);
