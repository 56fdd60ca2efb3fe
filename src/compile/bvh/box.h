/* Boxes in SIMD registers, for the builder's inner loops. The fourth lanes mean nothing. */
#pragma once

#include "base/float4.h"
#include "kernel/scene_data.h"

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

static inline bool box_is_empty(Box box)
{
    return (float4_lanes(box.min > box.max) & 7) != 0;
}

/* Half the surface area; 0 when empty. */
static inline float box_area(Box box)
{
    const Float4 size = float4_max(box.max - box.min, float4_splat(0.0f));
    return size[0] * (size[1] + size[2]) + size[1] * size[2];
}

static inline Aabb box_to_aabb(Box box)
{
    return (Aabb){vec3(box.min[0], box.min[1], box.min[2]),
                  vec3(box.max[0], box.max[1], box.max[2])};
}

static inline Aabb aabb_union(Aabb a, Aabb b)
{
    return (Aabb){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}

static inline Aabb aabb_empty(void)
{
    return box_to_aabb(box_empty());
}

static inline float aabb_area(Aabb box)
{
    return box_area((Box){float4_of_point(box.min), float4_of_point(box.max)});
}

/* Widens a box by `margin`, and by the rounding of its own coordinates. */
static inline Aabb aabb_padded(Aabb box, float margin)
{
    const Vec3 magnitude = vec3_max(vec3_abs(box.min), vec3_abs(box.max));
    const Vec3 pad = vec3_add(vec3_splat(margin), vec3_scale(magnitude, 4.0f * ROUNDOFF));
    return (Aabb){vec3_sub(box.min, pad), vec3_add(box.max, pad)};
}
