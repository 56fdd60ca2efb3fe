/* Changes of basis: orthonormal frames, and the poses of objects. */
#pragma once

#include "kernel/util/steps.h"

typedef struct Frame {
    Vec3 x, y, z;
} Frame;

/* Any frame whose z is the unit vector given (Duff et al. 2017). */
HELIO_KERNEL Frame frame_around(Vec3 z)
{
    const float sign = copysignf(1.0f, z.z);
    const float a = -1.0f / (sign + z.z);
    const float b = z.x * z.y * a;
    const Frame frame = {vec3(fmaf(sign * z.x, z.x * a, 1.0f), sign * b, -sign * z.x),
                         vec3(b, fmaf(z.y, z.y * a, sign), -z.y), z};
    return frame;
}

/* The frame whose x is nearest to `tangent`, which may be of any length. */
HELIO_KERNEL Frame frame_with_tangent(Vec3 z, Vec3 tangent)
{
    const Vec3 y = vec3_normalize_or(vec3_cross(z, tangent), frame_around(z).y);
    const Frame frame = {vec3_cross(y, z), y, z};
    return frame;
}

HELIO_KERNEL Vec3 frame_to_local(const Frame *frame, Vec3 v)
{
    return vec3(vec3_dot(frame->x, v), vec3_dot(frame->y, v), vec3_dot(frame->z, v));
}

HELIO_KERNEL Vec3 frame_to_world(const Frame *frame, Vec3 v)
{
    return vec3_combine(frame->x, frame->y, frame->z, v);
}

/* The three rows of a matrix. Each w holds one coordinate of the object's world position. */
typedef struct Affine {
    Vec4 x, y, z;
} Affine;

HELIO_KERNEL Vec3 affine_origin(const Affine *map)
{
    return vec3(map->x.w, map->y.w, map->z.w);
}

HELIO_KERNEL Vec3 affine_direction(const Affine *map, Vec3 v)
{
    return vec3(vec3_dot(vec4_xyz(map->x), v), vec3_dot(vec4_xyz(map->y), v),
                vec3_dot(vec4_xyz(map->z), v));
}

HELIO_KERNEL Vec3 affine_point_to_world(const Affine *to_world, Vec3 point)
{
    return vec3_add(affine_direction(to_world, point), affine_origin(to_world));
}

/* Transforms a normal to world space with the world-to-object map. The result is not unit. */
HELIO_KERNEL Vec3 affine_normal_to_world(const Affine *to_local, Vec3 normal)
{
    return vec3_combine(vec4_xyz(to_local->x), vec4_xyz(to_local->y), vec4_xyz(to_local->z),
                        normal);
}

/* Subtracts the origin first, so that the error does not grow with the object's distance from 0. */
HELIO_KERNEL Vec3 affine_point_to_local(const Affine *to_local, Vec3 point)
{
    return affine_direction(to_local, vec3_sub(point, affine_origin(to_local)));
}

/* The half extents of the box that bounds a transformed box whose half extents are `size`. */
HELIO_KERNEL Vec3 affine_reach(const Affine *map, Vec3 size)
{
    return vec3(vec3_dot(vec3_abs(vec4_xyz(map->x)), size),
                vec3_dot(vec3_abs(vec4_xyz(map->y)), size),
                vec3_dot(vec3_abs(vec4_xyz(map->z)), size));
}

HELIO_KERNEL float affine_determinant(const Affine *map)
{
    return vec3_dot(vec4_xyz(map->x), vec3_cross(vec4_xyz(map->y), vec4_xyz(map->z)));
}

/* Inverts the matrix and keeps the origin. */
HELIO_KERNEL Affine affine_invert(const Affine *map)
{
    const Vec3 x = vec3(map->x.x, map->y.x, map->z.x);
    const Vec3 y = vec3(map->x.y, map->y.y, map->z.y);
    const Vec3 z = vec3(map->x.z, map->y.z, map->z.z);
    const float scale = 1.0f / vec3_dot(x, vec3_cross(y, z));
    const Affine inverse = {vec4(vec3_scale(vec3_cross(y, z), scale), map->x.w),
                            vec4(vec3_scale(vec3_cross(z, x), scale), map->y.w),
                            vec4(vec3_scale(vec3_cross(x, y), scale), map->z.w)};
    return inverse;
}

HELIO_KERNEL Vec4 vec4_mix(Vec4 from, Vec4 to, float share)
{
    return vec4(vec3_mix(vec4_xyz(from), vec4_xyz(to), share), mix_float(from.w, to.w, share));
}

/* Interpolates two or more maps that are evenly spaced in time. `time` is in [0, 1). */
HELIO_KERNEL Affine affine_at_time(const Affine *steps, uint32_t count, float time)
{
    const StepSpan span = step_span(count, time);
    const float share = span.share;
    const Affine from = steps[span.index];
    const Affine to = steps[span.index + 1];
    const Affine mixed = {vec4_mix(from.x, to.x, share), vec4_mix(from.y, to.y, share),
                          vec4_mix(from.z, to.z, share)};
    return mixed;
}
