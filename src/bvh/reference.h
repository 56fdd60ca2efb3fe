/* What the builder sorts: a primitive, or the part of one that spatial splits have left. */
#pragma once

#include "bvh/box.h"
#include "kernel/geometry/primitive.h"
#include "kernel/geometry/ray.h"

/* min[3] holds the reference's tag, and max[3] the padding that its primitive's box needs. */
typedef Box Reference;

/* A tag is a primitive's index, with a bit set unless it is a triangle. */
#define MAX_BVH_PRIMITIVES (1U << 28)
#define TAG_NOT_TRIANGLE MAX_BVH_PRIMITIVES

/* A tag is stored with an exponent set, so it is a normal float: SIMD on denormals is slow. */
#define TAG_EXPONENT 0x40000000U

static inline uint32_t tag_primitive(uint32_t tag)
{
    return tag & ~TAG_NOT_TRIANGLE;
}

static inline uint32_t reference_tag(Reference reference)
{
    return float_to_bits(reference.min[3]) - TAG_EXPONENT;
}

static inline Reference reference_create(const Primitive *primitive, uint32_t index)
{
    const bool is_triangle = primitive_is_triangle(primitive->flags);
    const Float4 a = float4_of_point(primitive->a);
    Box box = box_including((Box){a, a}, float4_of_point(primitive->b));
    if (is_triangle)
        box = box_including(box, float4_of_point(primitive->c));
    const Float4 size = box.max - box.min;
    const float margin = BOX_SLACK * max_float(size[0], max_float(size[1], size[2]));
    const uint32_t tag = index | (is_triangle ? 0 : TAG_NOT_TRIANGLE);
    return box_with_payload_of(
        (Reference){float4_splat(float_from_bits(tag + TAG_EXPONENT)), float4_splat(margin)}, box);
}

/* Holds every hit within the reference that the triangle test can report. */
static inline Box reference_padded(Reference reference)
{
    return box_padded(reference, reference.max[3]);
}
