/* Dividing a set of primitives in two by the surface area heuristic. */
#pragma once

#include "compile/bvh/box.h"
#include "kernel/primitive.h"

/* A primitive, or the part of one that spatial splits have left. Its index is in min[3]. */
typedef Box Reference;

/* References, followed by room for those that spatial splits add. */
typedef struct Range {
    Box bounds;
    Box centres; /* Of min + max, so twice the true centres. */
    uint32_t begin, end, limit;
    uint32_t depth;
} Range;

typedef struct Splitter {
    const Primitive *primitives;
    Reference *references;
    float least_overlap; /* The area that two halves must share for a spatial split to be tried. */
} Splitter;

/* The index is disguised as an ordinary float, since arithmetic on denormal ones is slow. */
#define REFERENCE_DISGUISE 0x40000000U
#define MAX_TREE_PRIMITIVES (1U << 28)

static inline Reference reference_create(Box box, uint32_t primitive)
{
    box.min[3] = float_from_bits(primitive + REFERENCE_DISGUISE);
    return box;
}

static inline uint32_t reference_primitive(Reference reference)
{
    return float_to_bits(reference.min[3]) - REFERENCE_DISGUISE;
}

static inline void range_include(Range *range, Reference reference)
{
    range->bounds = box_union(range->bounds, reference);
    range->centres = box_including(range->centres, reference.min + reference.max);
}

Box primitive_box(const Primitive *primitive);

/* Divides at least two references into two ranges, neither empty, that share its spare room. */
void range_split(const Splitter *splitter, const Range *range, Range halves[2]);
