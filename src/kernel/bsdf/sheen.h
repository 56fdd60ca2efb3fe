/* The "Charlie" sheen of Conty and Kulla (2017), as KHR_materials_sheen gives it. Directions are as
 * in microfacet.h, and `alpha` is the square of the roughness. */
#pragma once

#include "kernel/util/vec.h"

/* Smoother fibres reflect only within a degree of the horizon, where no sampler finds them. */
#define LEAST_SHEEN_ROUGHNESS 0.07f

/* `base` must not be negative. This compiles to far less code than powf. */
HELIO_KERNEL float positive_power(float base, float exponent)
{
    return exp2f(exponent * log2f(max_float(base, 1e-30f)));
}

/* The paper's fit to the logarithm of Smith's Lambda. */
HELIO_KERNEL float sheen_masking_fit(float cosine, float alpha)
{
    const float smoothness = square(1.0f - alpha);
    const float power = positive_power(cosine, mix_float(0.19823f, 0.16801f, smoothness));
    const float line = fmaf(mix_float(-1.97760f, -1.27393f, smoothness), cosine,
                            mix_float(-4.32054f, -4.85967f, smoothness));
    return line + mix_float(21.5473f, 25.3245f, smoothness) /
                      fmaf(mix_float(3.82987f, 3.32435f, smoothness), power, 1.0f);
}

HELIO_KERNEL float sheen_lambda(float cosine, float alpha)
{
    const float fit = sheen_masking_fit(min_float(cosine, 1.0f - cosine), alpha);
    return expf(cosine < 0.5f ? fit : 2.0f * sheen_masking_fit(0.5f, alpha) - fit);
}

/* The BRDF of white fibres times wi.z, which is positive. `lambda_out` is that of `wo`. */
HELIO_KERNEL float sheen_reflectance(Vec3 wo, Vec3 wi, float alpha, float lambda_out)
{
    const Vec3 sum = vec3_add(wo, wi);
    const float sine_squared = fmaf(sum.x, sum.x, sum.y * sum.y) / vec3_dot(sum, sum);
    const float distribution =
        (2.0f + 1.0f / alpha) * (1.0f / TWO_PI) * positive_power(sine_squared, 0.5f / alpha);
    return distribution / (4.0f * wo.z * (1.0f + lambda_out + sheen_lambda(wi.z, alpha)));
}
