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

/* The pdf is cos / pi. */
HELIO_KERNEL Vec3 warp_to_cosine_hemisphere(Vec2 u)
{
    const Vec2 disc = warp_to_disc(u);
    return vec3(disc.x, disc.y, safe_sqrt(1.0f - fmaf(disc.x, disc.x, disc.y * disc.y)));
}

/* It takes 1 - cos(theta), because that keeps its precision near the pole. */
HELIO_KERNEL Vec3 direction_from_one_minus_cos(float one_minus_cos, float turn)
{
    const float sine = safe_sqrt(one_minus_cos * (2.0f - one_minus_cos));
    const Vec2 around = unit_circle_point(turn);
    return vec3(sine * around.x, sine * around.y, 1.0f - one_minus_cos);
}

/* The pdf is 1 / (2 pi one_minus_cos_max). A value of 2 gives the whole sphere. */
HELIO_KERNEL Vec3 warp_to_cone(Vec2 u, float one_minus_cos_max)
{
    return direction_from_one_minus_cos(u.x * one_minus_cos_max, u.y);
}

/* The pdf is (exponent + 1) cos^exponent / (2 pi). */
HELIO_KERNEL Vec3 warp_to_power_cosine(Vec2 u, float exponent)
{
    return direction_from_one_minus_cos(-expm1f(logf(1.0f - u.x) / (exponent + 1.0f)), u.y);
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

/* Remaps the interval that a discrete choice took to [0, 1), so that `u` can be used again. */
HELIO_KERNEL float remap_sample(float u, float start, float width)
{
    return clamp_float((u - start) / width, 0.0f, BELOW_ONE);
}

/* A step of reservoir sampling, which adds `weight` to `total`. True if the new candidate replaces
 * the former. `u` stays uniform, and stratified. */
HELIO_KERNEL bool reservoir_takes(float *total, float *u, float weight)
{
    if (!(weight > 0.0f))
        return false;
    const float kept = *total / (*total + weight);
    *total += weight;
    const bool keeps = *u < kept;
    *u = keeps ? remap_sample(*u, 0.0f, kept) : remap_sample(*u, kept, 1.0f - kept);
    return !keeps;
}
