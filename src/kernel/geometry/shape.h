/* Analytic shapes, each in its own space. */
#pragma once

#include "kernel/geometry/ray.h"
#include "kernel/util/trig.h"

#define BOX_EDGE_MARGIN 0x1p-18f

/* The interval of a ray that is inside a solid. Both ends are the same on a flat shape. */
typedef struct ShapeSpan {
    float enter, leave;
    uint32_t enter_face, leave_face; /* For a box: twice the axis, plus 1 on the positive side. */
} ShapeSpan;

/* This starts from the ray's closest point to the centre, which keeps a distant sphere precise
 * (Haines et al., Ray Tracing Gems, chapter 7). */
HELIO_KERNEL bool sphere_span(const Ray *ray, ShapeSpan *span)
{
    const float inverse_speed_squared = 1.0f / vec3_dot(ray->direction, ray->direction);
    const float to_nearest = -vec3_dot(ray->origin, ray->direction) * inverse_speed_squared;
    const Vec3 nearest = vec3_add_scaled(ray->origin, ray->direction, to_nearest);
    const float half_chord_squared = 0.25f - vec3_dot(nearest, nearest);
    if (!(half_chord_squared > 0.0f))
        return false;
    const float half_chord = sqrtf(half_chord_squared * inverse_speed_squared);
    const float farther = to_nearest + copysignf(half_chord, to_nearest);
    /* Use the product of the roots, since a difference cancels for a ray that starts on the
     * sphere. */
    const float nearer =
        (vec3_dot(ray->origin, ray->origin) - 0.25f) * inverse_speed_squared / farther;
    span->enter = min_float(nearer, farther);
    span->leave = max_float(nearer, farther);
    return true;
}

HELIO_KERNEL bool box_span(const Ray *ray, ShapeSpan *span)
{
    const Vec3 inverse = ray_inverse_direction(ray->direction);
    const Vec3 ahead =
        vec3(copysignf(0.5f, inverse.x), copysignf(0.5f, inverse.y), copysignf(0.5f, inverse.z));
    const Vec3 enter = vec3_mul(vec3_sub(vec3_negate(ahead), ray->origin), inverse);
    const Vec3 leave = vec3_mul(vec3_sub(ahead, ray->origin), inverse);
    const uint32_t enter_axis = vec3_largest_axis(enter);
    const uint32_t leave_axis = vec3_largest_axis(vec3_negate(leave));
    span->enter = vec3_max_component(enter);
    span->leave = vec3_min_component(leave);
    span->enter_face = 2 * enter_axis + (vec3_component(ahead, enter_axis) < 0.0f ? 1U : 0U);
    span->leave_face = 2 * leave_axis + (vec3_component(ahead, leave_axis) > 0.0f ? 1U : 0U);
    return span->enter <= span->leave;
}

HELIO_KERNEL bool flat_span(uint32_t geometry, const Ray *ray, ShapeSpan *span)
{
    const float distance = -ray->origin.y / ray->direction.y;
    const Vec3 point = vec3_add_scaled(ray->origin, ray->direction, distance);
    /* A hit from behind counts as leaving the shape, with no entry. */
    span->enter = ray->direction.y < 0.0f ? distance : 0.0f;
    span->leave = distance;
    if (geometry == GEOMETRY_RECTANGLE)
        return fabsf(point.x) <= 0.5f && fabsf(point.z) <= 0.5f;
    if (geometry == GEOMETRY_DISC)
        return fmaf(point.x, point.x, point.z * point.z) <= 0.25f;
    return fabsf(point.x) + fabsf(point.z) < 1e15f; /* Keeps squared distances finite. */
}

HELIO_KERNEL bool shape_span(uint32_t geometry, const Ray *ray, ShapeSpan *span)
{
    span->enter_face = span->leave_face = 0;
    if (geometry == GEOMETRY_SPHERE)
        return sphere_span(ray, span);
    if (geometry == GEOMETRY_BOX)
        return box_span(ray, span);
    return flat_span(geometry, ray, span);
}

/* Fills the distance and face of one end of a span. False when that end is behind the ray. */
HELIO_KERNEL bool span_end(const ShapeSpan *span, bool entering, uint32_t object_flags, Hit *hit)
{
    const float distance = entering ? span->enter : span->leave;
    hit->distance = distance * fmaf(hit_rank(entering, object_flags), 16.0f * ROUNDOFF, 1.0f);
    hit->u = entering ? 0.0f : -0.0f;
    hit->v = 0.0f;
    hit->triangle = entering ? span->enter_face : span->leave_face;
    return distance > 0.0f;
}

typedef struct ShapePoint {
    Vec3 position, normal;
    Vec3 tangent; /* The direction of increasing u. The image's top is toward normal x tangent. */
} ShapePoint;

HELIO_KERNEL Vec3 box_face_normal(uint32_t face)
{
    const float side = (face & 1) ? 1.0f : -1.0f;
    return vec3(face / 2 == 0 ? side : 0.0f, face / 2 == 1 ? side : 0.0f,
                face / 2 == 2 ? side : 0.0f);
}

/* Moves a point that rounding left near the surface onto it. */
HELIO_KERNEL ShapePoint shape_point(uint32_t geometry, uint32_t face, Vec3 near)
{
    ShapePoint point = {vec3(near.x, 0.0f, near.z), vec3(0.0f, 1.0f, 0.0f), vec3(1.0f, 0.0f, 0.0f)};
    if (geometry == GEOMETRY_SPHERE) {
        point.normal = vec3_normalize_or(near, point.normal);
        point.position = vec3_scale(point.normal, 0.5f);
        point.tangent = vec3(point.normal.z, 0.0f, -point.normal.x);
    } else if (geometry == GEOMETRY_BOX) {
        point.normal = box_face_normal(face);
        const Vec3 beyond = vec3_add(near, point.normal);
        /* Stay away from the edges, where a ray could slip out through the neighbouring face. */
        const Vec3 inset = vec3_clamp(beyond, BOX_EDGE_MARGIN - 0.5f, 0.5f - BOX_EDGE_MARGIN);
        point.position = vec3_add_scaled(inset, point.normal, BOX_EDGE_MARGIN);
        if (point.normal.y == 0.0f)
            point.tangent = vec3(point.normal.z, 0.0f, -point.normal.x);
    }
    return point;
}

/* A sphere maps an equirectangular image centred on +Z. Each flat face maps a whole image. */
HELIO_KERNEL Vec2 shape_uv(uint32_t geometry, const ShapePoint *point)
{
    const Vec3 normal = point->normal;
    if (geometry == GEOMETRY_SPHERE)
        return vec2(0.5f + turn_of_point(normal.z, normal.x),
                    2.0f * turn_of_point(normal.y, vec3_length(point->tangent)));
    return vec2(0.5f + vec3_dot(point->position, point->tangent),
                0.5f - vec3_dot(point->position, vec3_cross(normal, point->tangent)));
}
