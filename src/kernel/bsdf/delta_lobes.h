/* What light sampling needs to know of delta lobes: how much light passes straight through one, and
 * the glint that one shows of a light with no size. */
#pragma once

#include "kernel/bsdf/shading.h"

/* No ray can hit a punctual light, so a perfect mirror would never show one. It is reflected in a
 * lobe of this width instead, which has the same energy and about the size of the sun's image. */
#define GLINT_ALPHA 0.004f

/* The lobe fades out by this squared sine of the half vector's tilt. That loses under 0.3% of its
 * light, and spares a shadow ray wherever there is no glint to be seen. */
#define GLINT_WIDEST_TILT 0.05f

/* The value of that lobe times the cosine, for a reflectance of 1. It is so narrow that it needs no
 * masking term. */
HELIO_KERNEL float glint_about(Vec3 normal, Vec3 wo, Vec3 wi)
{
    const Vec3 half = vec3_add(wo, wi);
    const Vec3 across = vec3_cross(half, normal);
    const float tilt = vec3_dot(across, across) / max_float(vec3_dot(half, half), 1e-20f);
    const float fade = max_float(1.0f - tilt * (1.0f / GLINT_WIDEST_TILT), 0.0f);
    const float distribution = square(GLINT_ALPHA) / (PI * square(square(GLINT_ALPHA) + tilt));
    const float cosine = max_float(vec3_dot(wo, normal), GLINT_ALPHA);
    return vec3_dot(wi, normal) > 0.0f ? 0.25f * fade * distribution / cosine : 0.0f;
}

HELIO_KERNEL Vec3 bsdf_glint(const Bsdf *bsdf, Vec3 wo, Vec3 wi, float glint)
{
    if (bsdf_is_classic(bsdf))
        return vec3_scale(bsdf->color, bsdf->kind == MATERIAL_MIRROR ? glint : 0.0f);
    Vec3 sum = vec3_splat(0.0f);
    if (glint > 0.0f && principled_has_facets(bsdf) && bsdf->alpha < SMOOTH_ALPHA)
        sum = vec3_scale(principled_facet(bsdf, wo.z).reflected, glint);
    const BsdfLayers *layers = &bsdf->layers;
    if (bsdf_has_layer(bsdf, LAYER_CLEARCOAT) && !clearcoat_has_non_delta(bsdf))
        sum = vec3_add(sum, vec3_splat(layers->coat * glint_about(layers->coat_normal, wo, wi)));
    return sum;
}

/* What the delta lobes add to shading_evaluate for a punctual light. */
HELIO_KERNEL Vec3 shading_glint(const Shading *shading, Vec3 direction)
{
    const Mixture *mixture = &shading->mixture;
    const Vec3 wi = frame_to_local(&shading->frame, direction);
    const float glint = glint_about(vec3(0.0f, 0.0f, 1.0f), mixture->wo, wi);
    if (mixture_skips_loop(mixture))
        return bsdf_glint(&mixture->parts[0], mixture->wo, wi, glint);
    Vec3 sum = vec3_splat(0.0f);
    uint32_t i = 0;
    do {
        sum = vec3_add_scaled(sum, bsdf_glint(&mixture->parts[i], mixture->wo, wi, glint),
                              mixture->chances[i] * mixture->total_weight);
    } while (++i < mixture_count(mixture));
    return sum;
}

/* The share of the light that a pane lets through undeflected. This is the mean weight of the
 * scattered rays that do so. With `counts_deflected`, all that any glass transmits counts. */
HELIO_KERNEL Vec3 shading_transmittance(const Shading *shading, bool counts_deflected)
{
    const Mixture *mixture = &shading->mixture;
    Vec3 sum = vec3_splat(0.0f);
    for (uint32_t i = 0; i < mixture_count(mixture); i++) {
        const Bsdf *part = &mixture->parts[i];
        const float weight = mixture->chances[i] * mixture->total_weight;
        if (bsdf_is_classic(part)) {
            if (counts_deflected && part->kind == MATERIAL_REFRACTION)
                sum = vec3_add_scaled(sum, part->color, weight);
        } else if (principled_has_facets(part) &&
                   (counts_deflected || part->alpha < SMOOTH_ALPHA)) {
            const float scale = part->facet_albedo * (part->solid ? square(part->eta) : 1.0f);
            sum = vec3_add_scaled(sum, principled_facet(part, mixture->wo.z).transmitted,
                                  weight * scale);
        }
    }
    return sum;
}
