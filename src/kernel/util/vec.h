/* Vectors and colours. Floating-point contraction is off in every build, so that an expression
 * rounds the same way wherever it is inlined. Fused operations are written out with fmaf. */
#pragma once

#include "kernel/util/compat.h"

#define PI 3.14159265358979323846f
#define TWO_PI 6.28318530717958647692f
#define INV_PI 0.31830988618379067154f
#define ROUNDOFF 0x1p-24f        /* The largest relative error of one float operation. */
#define BELOW_ONE 0x1.fffffep-1f /* The largest float under 1. */

typedef struct Vec2 {
    float x, y;
} Vec2;

typedef struct Vec3 {
    float x, y, z;
} Vec3;

typedef struct Vec4 {
    alignas(16) float x;
    float y, z, w;
} Vec4;

HELIO_KERNEL float square(float x)
{
    return x * x;
}

HELIO_KERNEL float clamp_float(float x, float low, float high)
{
    return min_float(max_float(x, low), high);
}

HELIO_KERNEL float mix_float(float from, float to, float share)
{
    return fmaf(share, to - from, from);
}

HELIO_KERNEL float smooth_ramp(float from, float to, float x)
{
    const float share = clamp_float((x - from) / (to - from), 0.0f, 1.0f);
    return share * share * fmaf(share, -2.0f, 3.0f);
}

HELIO_KERNEL float safe_sqrt(float x)
{
    return sqrtf(max_float(x, 0.0f));
}

HELIO_KERNEL uint32_t min_uint(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

HELIO_KERNEL uint32_t max_uint(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* a * b - c * d to within 1.5 ulp (Kahan), so its sign is always right. */
HELIO_KERNEL float difference_of_products(float a, float b, float c, float d)
{
    const float product = c * d;
    return fmaf(a, b, -product) + fmaf(-c, d, product);
}

HELIO_KERNEL Vec2 vec2(float x, float y)
{
    const Vec2 result = {x, y};
    return result;
}

HELIO_KERNEL Vec3 vec3(float x, float y, float z)
{
    const Vec3 result = {x, y, z};
    return result;
}

HELIO_KERNEL Vec3 vec3_splat(float value)
{
    return vec3(value, value, value);
}

HELIO_KERNEL Vec4 vec4(Vec3 v, float w)
{
    const Vec4 result = {v.x, v.y, v.z, w};
    return result;
}

HELIO_KERNEL Vec3 vec4_xyz(Vec4 v)
{
    return vec3(v.x, v.y, v.z);
}

HELIO_KERNEL float vec3_component(Vec3 v, uint32_t axis)
{
    if (axis == 0)
        return v.x;
    return axis == 1 ? v.y : v.z;
}

HELIO_KERNEL bool points_coincide(Vec3 a, Vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

HELIO_KERNEL Vec3 vec3_add(Vec3 a, Vec3 b)
{
    return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

HELIO_KERNEL Vec3 vec3_sub(Vec3 a, Vec3 b)
{
    return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

HELIO_KERNEL Vec3 vec3_mul(Vec3 a, Vec3 b)
{
    return vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

HELIO_KERNEL Vec3 vec3_scale(Vec3 v, float factor)
{
    return vec3(v.x * factor, v.y * factor, v.z * factor);
}

HELIO_KERNEL Vec3 vec3_negate(Vec3 v)
{
    return vec3(-v.x, -v.y, -v.z);
}

/* base + v * factor. */
HELIO_KERNEL Vec3 vec3_add_scaled(Vec3 base, Vec3 v, float factor)
{
    return vec3(fmaf(v.x, factor, base.x), fmaf(v.y, factor, base.y), fmaf(v.z, factor, base.z));
}

HELIO_KERNEL Vec3 vec3_mix(Vec3 from, Vec3 to, float share)
{
    return vec3_add_scaled(from, vec3_sub(to, from), share);
}

/* a * weights.x + b * weights.y + c * weights.z. */
HELIO_KERNEL Vec3 vec3_combine(Vec3 a, Vec3 b, Vec3 c, Vec3 weights)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(a, weights.x), b, weights.y), c, weights.z);
}

HELIO_KERNEL Vec3 vec3_abs(Vec3 v)
{
    return vec3(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

HELIO_KERNEL Vec3 vec3_min(Vec3 a, Vec3 b)
{
    return vec3(min_float(a.x, b.x), min_float(a.y, b.y), min_float(a.z, b.z));
}

HELIO_KERNEL Vec3 vec3_max(Vec3 a, Vec3 b)
{
    return vec3(max_float(a.x, b.x), max_float(a.y, b.y), max_float(a.z, b.z));
}

HELIO_KERNEL Vec3 vec3_clamp(Vec3 v, float low, float high)
{
    return vec3_min(vec3_max(v, vec3_splat(low)), vec3_splat(high));
}

HELIO_KERNEL float vec3_max_component(Vec3 v)
{
    return max_float(v.x, max_float(v.y, v.z));
}

HELIO_KERNEL float vec3_min_component(Vec3 v)
{
    return min_float(v.x, min_float(v.y, v.z));
}

HELIO_KERNEL uint32_t vec3_largest_axis(Vec3 v)
{
    /* This is branchless, because the CPU cannot predict a ray's largest axis. */
    const uint32_t is_x = (uint32_t)(v.x > v.y) & (uint32_t)(v.x > v.z);
    return (2U - (uint32_t)(v.y > v.z)) & (is_x - 1U);
}

HELIO_KERNEL float vec3_mean(Vec3 v)
{
    return (v.x + v.y + v.z) * (1.0f / 3.0f);
}

HELIO_KERNEL float vec3_dot(Vec3 a, Vec3 b)
{
    return fmaf(a.x, b.x, fmaf(a.y, b.y, a.z * b.z));
}

HELIO_KERNEL Vec3 vec3_cross(Vec3 a, Vec3 b)
{
    return vec3(difference_of_products(a.y, b.z, a.z, b.y),
                difference_of_products(a.z, b.x, a.x, b.z),
                difference_of_products(a.x, b.y, a.y, b.x));
}

HELIO_KERNEL float vec3_length(Vec3 v)
{
    return sqrtf(vec3_dot(v, v));
}

HELIO_KERNEL Vec3 vec3_normalize(Vec3 v)
{
    return vec3_scale(v, inverse_sqrt(vec3_dot(v, v)));
}

/* Normalizes a vector of any size, and gives `fallback` for a zero or non-finite one. */
HELIO_KERNEL Vec3 vec3_normalize_or(Vec3 v, Vec3 fallback)
{
    const float size = fabsf(v.x) + fabsf(v.y) + fabsf(v.z);
    if (!(size > 1e-36f && size < 1e36f))
        return fallback;
    /* Prescale by a power of two near 1 / size, which needs no division and is exact. */
    const float scale = float_from_bits(0x7f000000U - (float_to_bits(size) & 0x7f800000U));
    return vec3_normalize(vec3_scale(v, scale));
}

/* Mirrors `outgoing` about `normal`; both point away from the surface. */
HELIO_KERNEL Vec3 vec3_reflect(Vec3 outgoing, Vec3 normal)
{
    return vec3_add_scaled(vec3_negate(outgoing), normal, 2.0f * vec3_dot(outgoing, normal));
}
