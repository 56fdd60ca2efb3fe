/* Boxes, for code that runs on the host and on the GPU alike. */
#pragma once

#include "kernel/scene_data.h"

HELIO_KERNEL Aabb aabb_empty(void)
{
    const Aabb box = {vec3_splat(INFINITY), vec3_splat(-INFINITY)};
    return box;
}

HELIO_KERNEL Aabb aabb_union(Aabb a, Aabb b)
{
    const Aabb box = {vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
    return box;
}

/* Half the surface area, or 0 for an empty box. In double precision, no size can overflow it. */
HELIO_KERNEL double aabb_area(Aabb box)
{
    const Vec3 size = vec3_max(vec3_sub(box.max, box.min), vec3_splat(0.0f));
    return size.x * ((double)size.y + size.z) + (double)size.y * size.z;
}
