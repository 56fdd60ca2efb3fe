/* The lobes that glTF's extensions add to the principled base: a clear coat on top, then sheen, and
 * diffuse transmission beside the diffuse lobe. Each one's albedo is taken from the lobes
 * beneath. */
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
    return bsdf_sample_non_delta(frame_to_world(&frame, wi), wi.z > 0.0f);
}

HELIO_KERNEL bool clearcoat_has_non_delta(const Bsdf *bsdf)
{
    return bsdf_has_layer(bsdf, LAYER_CLEARCOAT) && bsdf->layers.coat_alpha >= SMOOTH_ALPHA;
}

HELIO_KERNEL bool layered_has_non_delta(const Bsdf *bsdf)
{
    return principled_has_non_delta(bsdf) || clearcoat_has_non_delta(bsdf) ||
           bsdf_has_layer(bsdf, LAYER_SHEEN | LAYER_DIFFUSE_TRANSMISSION);
}

/* Adds the layers' lobes to `sum`, which holds the value of the base. */
HELIO_KERNEL_RARE BsdfValue layers_add_lobes(const Bsdf *bsdf, Vec3 wo, Vec3 wi, BsdfValue sum)
{
    const BsdfLayers *layers = &bsdf->layers;
    sum.pdf *= layers->base_chance;
    if (clearcoat_has_non_delta(bsdf)) {
        const BsdfValue coat = clearcoat_evaluate(layers, wo, wi);
        sum = bsdf_value(vec3_add(sum.value, coat.value), sum.pdf + coat.pdf);
    }
    if (wi.z <= 0.0f) {
        const float pdf = -wi.z * INV_PI;
        const float radiance_scale = bsdf->solid ? 1.0f / square(bsdf->eta) : 1.0f;
        sum.value = vec3_add_scaled(sum.value, layers->diffuse_transmission, pdf * radiance_scale);
        sum.pdf = fmaf(layers->transmission_chance, pdf, sum.pdf);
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

/* Samples a layer. `u.x` must be at least `base_chance`. */
HELIO_KERNEL_RARE BsdfSample layer_sample(const BsdfLayers *layers, Vec3 wo, Vec2 u)
{
    u.x -= layers->base_chance;
    if (u.x < layers->coat_chance)
        return clearcoat_sample(layers, wo,
                                vec2(remap_sample(u.x, 0.0f, layers->coat_chance), u.y));
    u.x -= layers->coat_chance;
    if (u.x < layers->sheen_chance) {
        /* Sheen sends light toward the horizon. Uniform sampling finds that better than sampling
         * its own distribution, which sends most rays below the horizon. */
        const Vec3 wi =
            warp_to_cone(vec2(remap_sample(u.x, 0.0f, layers->sheen_chance), u.y), 1.0f);
        return bsdf_sample_non_delta(wi, true);
    }
    const Vec3 wi = warp_to_cosine_hemisphere(
        vec2(remap_sample(u.x, layers->sheen_chance, layers->transmission_chance), u.y));
    return bsdf_sample_non_delta(vec3_negate(wi), wi.z > 0.0f);
}

HELIO_KERNEL BsdfSample layered_sample(const Bsdf *bsdf, Vec3 wo, Vec3 u)
{
    const bool has_lobes = bsdf_has_layer(bsdf, LAYERS_WITH_LOBES);
    if (has_lobes) {
        if (u.x >= bsdf->layers.base_chance)
            return layer_sample(&bsdf->layers, wo, vec2(u.x, u.y));
        u.x = remap_sample(u.x, 0.0f, bsdf->layers.base_chance);
    }
    BsdfSample sample = principled_sample(bsdf, wo, u);
    if (has_lobes)
        sample.weight = vec3_scale(sample.weight, 1.0f / bsdf->layers.base_chance);
    return sample;
}
