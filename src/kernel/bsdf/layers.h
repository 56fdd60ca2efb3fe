/* The lobes that glTF's extensions lay over the principled base: a clear coat, then sheen, and
 * beside the diffuse lobe its transmitting twin. Each takes its albedo from what lies beneath. */
#pragma once

#include "kernel/bsdf/principled.h"
#include "kernel/bsdf/sheen.h"
#include "kernel/util/affine.h"

#define LAYERS_WITH_LOBES (LAYER_CLEARCOAT | LAYER_SHEEN | LAYER_DIFFUSE_TRANSMISSION)

HELIO_KERNEL BsdfValue clearcoat_evaluate(const BsdfLayers *layers, Vec3 wo, Vec3 wi)
{
    const Frame frame = frame_around(layers->coat_normal);
    wo = frame_to_local(&frame, wo);
    wi = frame_to_local(&frame, wi);
    if (wo.z <= 0.0f || wi.z <= 0.0f)
        return bsdf_value_none();
    const Vec3 normal = vec3_normalize(vec3_add(wo, wi));
    const float pdf = 0.25f * ggx_visible_pdf(wo, normal, layers->coat_alpha);
    const float seen = ggx_shadowing(wo, wi, layers->coat_alpha);
    return bsdf_value(vec3_splat(layers->coat * layers->coat_gain * pdf * seen),
                      layers->coat_chance * pdf);
}

HELIO_KERNEL BsdfSample clearcoat_sample(const BsdfLayers *layers, Vec3 wo, Vec2 u)
{
    if (layers->coat_alpha < SMOOTH_ALPHA)
        return bsdf_sample_delta(vec3_reflect(wo, layers->coat_normal),
                                 vec3_splat(layers->coat / layers->coat_chance));
    const Frame frame = frame_around(layers->coat_normal);
    const Vec3 view = frame_to_local(&frame, wo);
    const Vec3 wi = vec3_reflect(view, ggx_sample_visible_normal(view, layers->coat_alpha, u));
    return bsdf_sample_spread(frame_to_world(&frame, wi), wi.z > 0.0f);
}

HELIO_KERNEL bool clearcoat_spreads(const Bsdf *bsdf)
{
    return bsdf_has_layer(bsdf, LAYER_CLEARCOAT) && bsdf->layers.coat_alpha >= SMOOTH_ALPHA;
}

HELIO_KERNEL bool layered_spreads(const Bsdf *bsdf)
{
    return principled_spreads(bsdf) || clearcoat_spreads(bsdf) ||
           bsdf_has_layer(bsdf, LAYER_SHEEN | LAYER_DIFFUSE_TRANSMISSION);
}

/* `sum` begins as the base's value. */
HELIO_KERNEL_RARE BsdfValue layers_add_lobes(const Bsdf *bsdf, Vec3 wo, Vec3 wi, BsdfValue sum)
{
    const BsdfLayers *layers = &bsdf->layers;
    sum.pdf *= layers->base_chance;
    if (clearcoat_spreads(bsdf)) {
        const BsdfValue coat = clearcoat_evaluate(layers, wo, wi);
        sum = bsdf_value(vec3_add(sum.value, coat.value), sum.pdf + coat.pdf);
    }
    if (wi.z <= 0.0f) {
        const float pdf = -wi.z * INV_PI;
        const float squeeze = bsdf->solid ? 1.0f / square(bsdf->eta) : 1.0f;
        sum.value = vec3_add_scaled(sum.value, layers->through, pdf * squeeze);
        sum.pdf = fmaf(layers->through_chance, pdf, sum.pdf);
    } else if (bsdf_has_layer(bsdf, LAYER_SHEEN)) {
        sum.value = vec3_add_scaled(
            sum.value, layers->sheen,
            sheen_reflectance(wo, wi, layers->sheen_alpha, layers->sheen_lambda_out));
        sum.pdf = fmaf(layers->sheen_chance, 1.0f / TWO_PI, sum.pdf);
    }
    return sum;
}

HELIO_KERNEL BsdfValue layered_evaluate(const Bsdf *bsdf, Vec3 wo, Vec3 wi)
{
    const BsdfValue base = principled_evaluate(bsdf, wo, wi);
    return bsdf_has_layer(bsdf, LAYERS_WITH_LOBES) ? layers_add_lobes(bsdf, wo, wi, base) : base;
}

/* For a `u.x` past the base's chance. */
HELIO_KERNEL_RARE BsdfSample layer_sample(const BsdfLayers *layers, Vec3 wo, Vec2 u)
{
    u.x -= layers->base_chance;
    if (u.x < layers->coat_chance)
        return clearcoat_sample(layers, wo,
                                vec2(reuse_choice(u.x, 0.0f, layers->coat_chance), u.y));
    u.x -= layers->coat_chance;
    if (u.x < layers->sheen_chance) {
        /* Fibres send light toward the horizon, which even sampling serves better than their own
         * distribution, most of whose rays go below it. */
        const Vec3 wi =
            warp_to_cone(vec2(reuse_choice(u.x, 0.0f, layers->sheen_chance), u.y), 1.0f);
        return bsdf_sample_spread(wi, true);
    }
    const Vec3 wi = warp_to_cosine_hemisphere(
        vec2(reuse_choice(u.x, layers->sheen_chance, layers->through_chance), u.y));
    return bsdf_sample_spread(vec3_negate(wi), wi.z > 0.0f);
}

HELIO_KERNEL BsdfSample layered_sample(const Bsdf *bsdf, Vec3 wo, Vec3 u)
{
    const bool has_lobes = bsdf_has_layer(bsdf, LAYERS_WITH_LOBES);
    if (has_lobes) {
        if (u.x >= bsdf->layers.base_chance)
            return layer_sample(&bsdf->layers, wo, vec2(u.x, u.y));
        u.x = reuse_choice(u.x, 0.0f, bsdf->layers.base_chance);
    }
    BsdfSample sample = principled_sample(bsdf, wo, u);
    if (has_lobes)
        sample.weight = vec3_scale(sample.weight, 1.0f / bsdf->layers.base_chance);
    return sample;
}
