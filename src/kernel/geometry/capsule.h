/* Lines are drawn as capsules, which are cylinders with round ends. A point is one of no length. */
#pragma once

#include "kernel/geometry/shape.h"

typedef struct Capsule {
    Vec3 start, axis; /* The axis leads to the other end. */
    float radius;
} Capsule;

HELIO_KERNEL bool object_has_capsules(uint32_t object_flags)
{
    return KERNEL_HAS(FEATURE_CAPSULES) && (object_flags & OBJECT_CAPSULES);
}

HELIO_KERNEL Capsule capsule_at(const KernelScene *scene, uint32_t index)
{
    const KernelTriangle entry = scene->triangles[index];
    const Vec3 start = scene->vertices[entry.vertices[0]].position;
    const Vec3 end = scene->vertices[entry.vertices[1]].position;
    const Capsule capsule = {start, vec3_sub(end, start), entry.radius};
    return capsule;
}

HELIO_KERNEL bool capsule_is_point(const Capsule *capsule)
{
    return points_coincide(capsule->axis, vec3_splat(0.0f));
}

/* How far along the axis the point at `offset` from the start lies, from 0 at the start to 1. */
HELIO_KERNEL float capsule_share(const Capsule *capsule, Vec3 offset)
{
    return vec3_dot(offset, capsule->axis) /
           max_float(vec3_dot(capsule->axis, capsule->axis), 1e-37f);
}

/* The distances at which a line is `radius` from zero. Without any, x is above y. */
HELIO_KERNEL Vec2 ball_interval(Vec3 origin, Vec3 direction, float radius)
{
    const float inverse_speed_squared = 1.0f / vec3_dot(direction, direction);
    const float to_nearest = -vec3_dot(origin, direction) * inverse_speed_squared;
    const Vec3 nearest = vec3_add_scaled(origin, direction, to_nearest);
    const float half_chord_squared = fmaf(radius, radius, -vec3_dot(nearest, nearest));
    if (!(half_chord_squared > 0.0f))
        return vec2(INFINITY, -INFINITY);
    const float half_chord = sqrtf(half_chord_squared * inverse_speed_squared);
    return vec2(to_nearest - half_chord, to_nearest + half_chord);
}

/* A capsule is convex, so a line is inside it from its first entry into any of the three parts to
 * its last exit. Seen along the axis, the cylinder is a ball too. */
HELIO_KERNEL Vec2 capsule_interval(const Capsule *capsule, Vec3 offset, Vec3 direction)
{
    const Vec2 first = ball_interval(offset, direction, capsule->radius);
    if (capsule_is_point(capsule))
        return first;
    const Vec2 second = ball_interval(vec3_sub(offset, capsule->axis), direction, capsule->radius);
    const float share = capsule_share(capsule, offset);
    const float rate = capsule_share(capsule, direction);
    const Vec2 side =
        ball_interval(vec3_add_scaled(offset, capsule->axis, -share),
                      vec3_add_scaled(direction, capsule->axis, -rate), capsule->radius);
    const bool enters_side = fabsf(fmaf(side.x, rate, share) - 0.5f) <= 0.5f;
    const bool leaves_side = fabsf(fmaf(side.y, rate, share) - 0.5f) <= 0.5f;
    return vec2(enters_side ? side.x : min_float(first.x, second.x),
                leaves_side ? side.y : max_float(first.y, second.y));
}

/* Fills the distance, and the weights of the two ends. `ray` is in the capsule's space.
 *
 * Only a solid is hit from inside. The points of a cloud overlap, so a ray that leaves one often
 * starts just within its neighbour, and it must be free to go on. */
HELIO_KERNEL bool capsule_intersect(const Capsule *capsule, const Ray *ray, uint32_t object_flags,
                                    Hit *hit)
{
    const Vec3 offset = vec3_sub(ray->origin, capsule->start);
    const Vec2 interval = capsule_interval(capsule, offset, ray->direction);
    const bool enters = interval.x > 0.0f;
    const ShapeSpan span = {interval.x, interval.y, hit->triangle, hit->triangle};
    if (!(interval.x <= interval.y) || !(enters || (object_flags & OBJECT_SOLID)) ||
        !span_end(&span, enters, object_flags, hit))
        return false;
    const float share =
        capsule_share(capsule, vec3_add_scaled(offset, ray->direction, hit->distance));
    hit->u = copysignf(clamp_float(share, 0.0f, 1.0f), hit->u);
    return true;
}
