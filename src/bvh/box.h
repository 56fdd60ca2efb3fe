/* Boxes in SIMD registers, for the builder's inner loops. The fourth lanes are spare. */
#pragma once

#include "bvh/aabb.h"
#include "kernel/util/float4.h"

typedef struct Box {
    Float4 min, max;
} Box;

static inline Box box_empty(void)
{
    return (Box){float4_splat(INFINITY), float4_splat(-INFINITY)};
}

static inline Float4 float4_of_point(Vec3 point)
{
    return (Float4){point.x, point.y, point.z, 0.0f};
}

static inline Box box_union(Box a, Box b)
{
    return (Box){float4_min(a.min, b.min), float4_max(a.max, b.max)};
}

static inline Box box_including(Box box, Float4 point)
{
    return box_union(box, (Box){point, point});
}

static inline Box box_intersection(Box a, Box b)
{
    return (Box){float4_max(a.min, b.min), float4_min(a.max, b.max)};
}

/* `box` with the fourth lanes of `carrier`. */
static inline Box box_with_payload_of(Box carrier, Box box)
{
    const Int4 is_axis = {-1, -1, -1, 0};
    return (Box){float4_select(is_axis, box.min, carrier.min),
                 float4_select(is_axis, box.max, carrier.max)};
}

static inline bool box_is_empty(Box box)
{
    return (float4_lanes(box.min > box.max) & 7) != 0;
}

/* Half the surface area of a box that is not empty. */
static inline float box_area(Box box)
{
    const Float4 size = box.max - box.min;
    return size[0] * (size[1] + size[2]) + size[1] * size[2];
}

/* The same for three boxes at once, in the first three lanes. */
static inline Float4 box_areas(Box a, Box b, Box c)
{
    const Float4 of_a = a.max - a.min;
    const Float4 of_b = b.max - b.min;
    const Float4 of_c = c.max - c.min;
    const Float4 xy = FLOAT4_PICK(of_a, of_b, 0, 4, 1, 5);
    const Float4 x = FLOAT4_PICK(xy, of_c, 0, 1, 4, 4);
    const Float4 y = FLOAT4_PICK(xy, of_c, 2, 3, 5, 5);
    const Float4 z = FLOAT4_PICK(FLOAT4_PICK(of_a, of_b, 2, 6, 3, 7), of_c, 0, 1, 6, 6);
    return x * (y + z) + y * z;
}

static inline Aabb box_to_aabb(Box box)
{
    return (Aabb){vec3(box.min[0], box.min[1], box.min[2]),
                  vec3(box.max[0], box.max[1], box.max[2])};
}

static inline Box box_from_aabb(Aabb box)
{
    return (Box){float4_of_point(box.min), float4_of_point(box.max)};
}

/* Widens a box by `margin`, and by the rounding of its own coordinates. */
static inline Box box_padded(Box box, float margin)
{
    const Float4 pad = margin + float4_max(-box.min, box.max) * (4.0f * ROUNDOFF);
    return (Box){box.min - pad, box.max + pad};
}

static inline Aabb aabb_padded(Aabb box, float margin)
{
    return box_to_aabb(box_padded(box_from_aabb(box), margin));
}
