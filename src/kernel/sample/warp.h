/* Maps from the unit square to the shapes that are sampled. Directions are about +z. */
#pragma once

#include "kernel/util/trig.h"

/* Shirley and Chiu's concentric map, which keeps strata compact. */
HELIO_KERNEL Vec2 warp_to_disc(Vec2 u)
{
    const float x = fmaf(u.x, 2.0f, -1.0f);
    const float y = fmaf(u.y, 2.0f, -1.0f);
    const bool is_wide = fabsf(x) > fabsf(y);
    const float radius = is_wide ? x : y;
    const float slope = radius == 0.0f ? 0.0f : (is_wide ? y : x) / radius;
    const Vec2 around = unit_circle_point(0.125f * fabsf(slope));
    const float along = radius * around.x;
    const float across = radius * copysignf(around.y, slope);
    return is_wide ? vec2(along, across) : vec2(across, along);
}

/* Density cos / pi. */
HELIO_KERNEL Vec3 warp_to_cosine_hemisphere(Vec2 u)
{
    const Vec2 disc = warp_to_disc(u);
    return vec3(disc.x, disc.y, safe_sqrt(1.0f - fmaf(disc.x, disc.x, disc.y * disc.y)));
}

/* `drop` is 1 - cos, which keeps its precision near the pole. */
HELIO_KERNEL Vec3 direction_from_drop(float drop, float turn)
{
    const float sine = safe_sqrt(drop * (2.0f - drop));
    const Vec2 around = unit_circle_point(turn);
    return vec3(sine * around.x, sine * around.y, 1.0f - drop);
}

/* Density 1 / (2 pi rim_drop); a `rim_drop` of 2 is the whole sphere. */
HELIO_KERNEL Vec3 warp_to_cone(Vec2 u, float rim_drop)
{
    return direction_from_drop(u.x * rim_drop, u.y);
}

/* Density (exponent + 1) cos^exponent / (2 pi). */
HELIO_KERNEL Vec3 warp_to_power_cosine(Vec2 u, float exponent)
{
    return direction_from_drop(-expm1f(logf(1.0f - u.x) / (exponent + 1.0f)), u.y);
}

/* Uniform barycentric weights, by Heitz's (2019) low-distortion map. */
HELIO_KERNEL Vec3 warp_to_triangle(Vec2 u)
{
    const float half_smaller = 0.5f * min_float(u.x, u.y);
    const float first = u.x - half_smaller;
    const float second = u.y - half_smaller;
    return vec3(first, second, 1.0f - first - second);
}

/* A point in [0, 1) whose pdf runs linearly from `start` to `end`. */
HELIO_KERNEL float warp_to_ramp(float u, float start, float end)
{
    const float sum = start + end;
    if (!(sum > 1e-30f))
        return u;
    const float low = start / sum;
    const float high = end / sum;
    const float divisor = low + sqrtf(mix_float(low * low, high * high, u));
    return divisor > 0.0f ? min_float(u / divisor, BELOW_ONE) : 0.0f;
}

/* Stretches the part of [0, 1) that a choice took back over the whole, so that it serves again. */
HELIO_KERNEL float reuse_choice(float u, float start, float width)
{
    return clamp_float((u - start) / width, 0.0f, BELOW_ONE);
}
