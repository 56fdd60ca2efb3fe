/* Fresnel terms and the GGX distribution. Directions are unit, in a frame whose z is the normal.
 * `wo` points back along the path and has wo.z > 0. `eta` is the far side's IOR over the near's. */
#pragma once

#include "kernel/util/trig.h"

/* Below this alpha a surface is a perfect mirror. */
#define SMOOTH_ALPHA 1e-3f

/* The squared cosine of the refracted ray; not positive past the critical angle. */
HELIO_KERNEL float refracted_cosine_squared(float cosine, float eta)
{
    return 1.0f - fmaf(-cosine, cosine, 1.0f) / (eta * eta);
}

/* The exact reflectance of unpolarised light. */
HELIO_KERNEL float fresnel_dielectric(float cosine, float eta)
{
    const float refracted_squared = refracted_cosine_squared(cosine, eta);
    if (refracted_squared <= 0.0f)
        return 1.0f;
    const float refracted = sqrtf(refracted_squared);
    const float across = fmaf(-eta, refracted, cosine) / fmaf(eta, refracted, cosine);
    const float along = fmaf(eta, cosine, -refracted) / fmaf(eta, cosine, refracted);
    return 0.5f * fmaf(across, across, along * along);
}

HELIO_KERNEL float fresnel_f0(float eta)
{
    return square((eta - 1.0f) / (eta + 1.0f));
}

/* The reflectance remapped from [F0, 1] to [0, 1], so that a tinted F0 can replace the true one. */
HELIO_KERNEL float fresnel_dielectric_rise(float cosine, float eta)
{
    const float f0 = fresnel_f0(eta);
    return (fresnel_dielectric(cosine, eta) - f0) / (1.0f - f0);
}

HELIO_KERNEL Vec3 fresnel_schlick(Vec3 f0, float cosine)
{
    const float grazing = clamp_float(1.0f - cosine, 0.0f, 1.0f);
    return vec3_mix(f0, vec3_splat(1.0f), square(square(grazing)) * grazing);
}

/* There must be no total internal reflection. */
HELIO_KERNEL Vec3 refract_through(Vec3 wo, Vec3 normal, float eta)
{
    const float cosine = vec3_dot(wo, normal);
    const float refracted = safe_sqrt(refracted_cosine_squared(cosine, eta));
    return vec3_add_scaled(vec3_scale(wo, -1.0f / eta), normal, cosine / eta - refracted);
}

HELIO_KERNEL float ggx_distribution(Vec3 normal, float alpha)
{
    const float alpha_squared = alpha * alpha;
    const float sine_squared = fmaf(normal.x, normal.x, normal.y * normal.y);
    return alpha_squared / (PI * square(fmaf(alpha_squared, normal.z * normal.z, sine_squared)));
}

/* |cos| (1 + 2 Lambda). In this form Smith's terms have no singularity at the horizon. */
HELIO_KERNEL float ggx_projected_area(Vec3 w, float alpha)
{
    return sqrtf(fmaf(alpha * alpha, fmaf(w.x, w.x, w.y * w.y), w.z * w.z));
}

/* The pdf of ggx_sample_visible_normal, divided by dot(wo, normal). */
HELIO_KERNEL float ggx_visible_pdf(Vec3 wo, Vec3 normal, float alpha)
{
    return 2.0f * ggx_distribution(normal, alpha) / (wo.z + ggx_projected_area(wo, alpha));
}

/* The share of the microfacets visible from `wo` that `wi` sees too: G2 / G1 (Heitz 2014). */
HELIO_KERNEL float ggx_shadowing(Vec3 wo, Vec3 wi, float alpha)
{
    const float area_out = ggx_projected_area(wo, alpha);
    const float cosine_in = fabsf(wi.z);
    return cosine_in * (wo.z + area_out) /
           fmaf(cosine_in, area_out, wo.z * ggx_projected_area(wi, alpha));
}

/* Anisotropic GGX is isotropic GGX on a surface that is stretched along the unit `axis`. This
 * scales the component of a normal or a direction along that axis. */
HELIO_KERNEL Vec3 stretch_along(Vec3 v, Vec2 axis, float factor)
{
    const float along = factor * fmaf(v.x, axis.x, v.y * axis.y);
    const float across = fmaf(v.y, axis.x, -v.x * axis.y);
    return vec3(fmaf(along, axis.x, -across * axis.y), fmaf(along, axis.y, across * axis.x), v.z);
}

/* At roughness 1, mirrored rays fill a spherical cap evenly (Dupuy and Benyoub 2023): stretch to
 * that case, pick a point on the cap, take the half vector and stretch back. */
HELIO_KERNEL Vec3 ggx_sample_visible_normal(Vec3 wo, float alpha, Vec2 u)
{
    const Vec3 view = vec3_normalize(vec3(alpha * wo.x, alpha * wo.y, wo.z));
    const float one_minus_cos = u.y * (1.0f + view.z);
    const float radius = safe_sqrt(one_minus_cos * (2.0f - one_minus_cos));
    const Vec2 around = unit_circle_point(u.x);
    const Vec3 mid =
        vec3_add(view, vec3(radius * around.x, radius * around.y, 1.0f - one_minus_cos));
    return vec3_normalize(vec3(alpha * mid.x, alpha * mid.y, max_float(mid.z, 1e-9f)));
}
