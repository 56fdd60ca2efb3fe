/* Uniform sampling of a polygon's solid angle. This is Arvo's (1995) method, in the form with half
 * angles that Peters (2021) showed to be stable in floats. */
#pragma once

#include "kernel/sample/warp.h"

/* Below either threshold, sampling by area is as good and faster. The first is a cheap test of two
 * squared sides over the squared distance. The second is the tangent of half the solid angle. */
#define LEAST_SPHERICAL_SIZE 0.6f
#define LEAST_SPHERICAL_TANGENT 0.03f

typedef struct SphericalTriangle {
    Vec3 a, b, c;      /* Unit, when there is a solid angle. */
    float volume;      /* The absolute triple product of a, b and c. */
    float solid_angle; /* 0 when the triangle is better sampled by area. */
} SphericalTriangle;

/* The arguments are the vectors from the shading point to the triangle's vertices. */
HELIO_KERNEL SphericalTriangle spherical_triangle(Vec3 to_a, Vec3 to_b, Vec3 to_c)
{
    SphericalTriangle triangle = {to_a, to_b, to_c, 0.0f, 0.0f};
    const Vec3 side = vec3_sub(to_a, to_b);
    const Vec3 other_side = vec3_sub(to_c, to_b);
    if (vec3_dot(side, side) + vec3_dot(other_side, other_side) <
        LEAST_SPHERICAL_SIZE * vec3_dot(to_b, to_b))
        return triangle;
    const Vec3 a = triangle.a = vec3_normalize(to_a);
    const Vec3 b = triangle.b = vec3_normalize(to_b);
    const Vec3 c = triangle.c = vec3_normalize(to_c);
    triangle.volume = fabsf(vec3_dot(a, vec3_cross(b, c)));
    const Vec3 cosines = vec3(vec3_dot(a, b), vec3_dot(b, c), vec3_dot(c, a));
    const float base = 1.0f + cosines.x + cosines.y + cosines.z;
    /* Near an edge or the triangle's plane, rounding error dominates. NaN also fails this test. */
    if (triangle.volume > max_float(LEAST_SPHERICAL_TANGENT * base, 1e-3f) &&
        vec3_min_component(cosines) > -0.999f)
        triangle.solid_angle = 2.0f * TWO_PI * turn_of_point(base, triangle.volume);
    return triangle;
}

/* `u.x` cuts off a part of the triangle with an arc from b, and `u.y` picks a point on that arc. */
HELIO_KERNEL Vec3 spherical_triangle_sample(const SphericalTriangle *triangle, Vec2 u)
{
    const Vec3 a = triangle->a;
    const Vec3 b = triangle->b;
    const Vec3 c = triangle->c;
    const Vec2 half = unit_circle_point(u.x * triangle->solid_angle * (0.5f / TWO_PI));
    const float toward_a = triangle->volume * half.x - (vec3_dot(a, c) + vec3_dot(b, c)) * half.y;
    const float toward_c = (1.0f + vec3_dot(a, b)) * half.y;
    const Vec3 midway = vec3_normalize(vec3_add_scaled(vec3_scale(a, toward_a), c, toward_c));
    const Vec3 chord = vec3_sub(vec3_reflect(a, midway), b);
    const float end_one_minus_cos =
        0.5f * vec3_dot(chord, chord); /* 1 - cos, without the cancellation. */
    const float one_minus_cos = u.y * end_one_minus_cos;
    const float sine_ratio = sqrtf(u.y * (2.0f - one_minus_cos) / (2.0f - end_one_minus_cos));
    return vec3_add_scaled(vec3_scale(b, 1.0f - one_minus_cos + sine_ratio * end_one_minus_cos),
                           chord, sine_ratio);
}

/* A parallelogram, as two triangles that share a corner so that stratification is kept. */
typedef struct SphericalQuad {
    SphericalTriangle first, second;
    float solid_angle; /* 0 when the parallelogram is better sampled by area. */
} SphericalQuad;

HELIO_KERNEL SphericalQuad spherical_quad(Vec3 to_corner, Vec3 side, Vec3 other_side)
{
    const Vec3 to_opposite = vec3_add(to_corner, vec3_add(side, other_side));
    SphericalQuad quad = {
        spherical_triangle(vec3_add(to_corner, side), to_corner, to_opposite),
        spherical_triangle(to_opposite, to_corner, vec3_add(to_corner, other_side)), 0.0f};
    if (quad.first.solid_angle > 0.0f && quad.second.solid_angle > 0.0f)
        quad.solid_angle = quad.first.solid_angle + quad.second.solid_angle;
    return quad;
}

HELIO_KERNEL Vec3 spherical_quad_sample(const SphericalQuad *quad, Vec2 u)
{
    const float angle = u.x * quad->solid_angle;
    const bool is_first = angle < quad->first.solid_angle;
    const SphericalTriangle half = is_first ? quad->first : quad->second;
    u.x = remap_sample(angle, is_first ? 0.0f : quad->first.solid_angle, half.solid_angle);
    return spherical_triangle_sample(&half, u);
}
