/* Uniform sampling of a rectangle's solid angle, after Urena, Fajardo and King (2013). Unlike a
 * pair of spherical triangles, it stays accurate when the rectangle fills nearly a hemisphere. */
#pragma once

#include "kernel/sample/warp.h"

/* In steradians. Below it, sampling by area is as good and faster, and rounding begins to show. */
#define LEAST_SPHERICAL_RECTANGLE 0.03f

/* The viewer is at the origin, and the rectangle's sides run along x and y. */
typedef struct SphericalRectangle {
    Vec2 low, high;    /* Two opposite corners. */
    float height;      /* The distance to its plane, which is positive. */
    float start;       /* The signed solid angle of the band between x = 0 and its low side. */
    float solid_angle; /* 0 when the rectangle is better sampled by area. */
} SphericalRectangle;

/* The signed solid angle of the rectangle from (0, 0) to (x, y). */
HELIO_KERNEL float corner_solid_angle(float x, float y, float height)
{
    return TWO_PI * turn_of_point(height * vec3_length(vec3(x, y, height)), x * y);
}

HELIO_KERNEL SphericalRectangle spherical_rectangle(Vec2 low, Vec2 high, float height)
{
    SphericalRectangle seen = {low, high, height, 0.0f, 0.0f};
    const Vec3 nearest =
        vec3(clamp_float(0.0f, low.x, high.x), clamp_float(0.0f, low.y, high.y), height);
    if ((high.x - low.x) * (high.y - low.y) <
        LEAST_SPHERICAL_RECTANGLE * vec3_dot(nearest, nearest))
        return seen;
    seen.start =
        corner_solid_angle(low.x, high.y, height) - corner_solid_angle(low.x, low.y, height);
    const float end =
        corner_solid_angle(high.x, high.y, height) - corner_solid_angle(high.x, low.y, height);
    seen.solid_angle = end - seen.start > LEAST_SPHERICAL_RECTANGLE ? end - seen.start : 0.0f;
    return seen;
}

/* The sine of the angle at which `offset` along a line is seen, from `distance` away from it. */
HELIO_KERNEL float sine_of_offset(float offset, float distance)
{
    return offset * inverse_sqrt(max_float(fmaf(offset, offset, square(distance)), 1e-36f));
}

/* The inverse of that. */
HELIO_KERNEL float offset_of_sine(float sine, float distance)
{
    return distance * sine * inverse_sqrt(max_float(fmaf(-sine, sine, 1.0f), 1e-12f));
}

/* Returns a point of the rectangle. `u.x` cuts off a band, and `u.y` picks a point on the cut. */
HELIO_KERNEL Vec2 spherical_rectangle_sample(const SphericalRectangle *seen, Vec2 u)
{
    /* With s the sine of x's offset, the band's solid angle is asin(s high) - asin(s low). */
    const float low = sine_of_offset(seen->low.y, seen->height);
    const float high = sine_of_offset(seen->high.y, seen->height);
    const float band = fmaf(u.x, seen->solid_angle, seen->start);
    const Vec2 around = unit_circle_point(fabsf(band) * (1.0f / TWO_PI));
    const float divisor_squared = square(fmaf(-low, around.x, high)) + square(low * around.y);
    const float sine = copysignf(around.y, band) * inverse_sqrt(max_float(divisor_squared, 1e-20f));
    const float x = clamp_float(offset_of_sine(sine, seen->height), seen->low.x, seen->high.x);

    const float to_cut = sqrtf(fmaf(x, x, square(seen->height)));
    const float along =
        mix_float(sine_of_offset(seen->low.y, to_cut), sine_of_offset(seen->high.y, to_cut), u.y);
    return vec2(x, clamp_float(offset_of_sine(along, to_cut), seen->low.y, seen->high.y));
}
