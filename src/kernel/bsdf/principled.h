/* glTF's metallic-roughness material: metal, or a dielectric over a diffuse or transmitting base.
 *
 * What single scattering loses is put back by scaling each lobe by its albedo toward the viewer
 * (Turquin 2019), and the diffuse base takes what the dielectric does not reflect. A white material
 * therefore passes the furnace test, at the price of exact reciprocity. */
#pragma once

#include "kernel/bsdf/microfacet.h"
#include "kernel/bsdf/types.h"
#include "kernel/sample/warp.h"
#include "kernel/util/tables.h"

/* The material's values at a point, after textures. */
typedef struct PrincipledInputs {
    Vec3 color, specular_color;
    float metallic, roughness, specular, transmission;
    float eta;
    WideBool solid;
} PrincipledInputs;

HELIO_KERNEL bool principled_has_facets(const Bsdf *bsdf)
{
    return KERNEL_HAS(FEATURE_PRINCIPLED) && bsdf->facet_chance > 0.0f;
}

HELIO_KERNEL bool principled_transmits(const Bsdf *bsdf)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && vec3_max_component(bsdf->transmitted) > 0.0f;
}

HELIO_KERNEL void principled_prepare_lambert(Bsdf *bsdf, Vec3 color)
{
    bsdf->color = bsdf->diffuse = color;
    bsdf->facet_chance = 0.0f;
}

HELIO_KERNEL Vec3 principled_dielectric_fresnel(const Bsdf *bsdf, float cosine)
{
    if (refracted_cosine_squared(cosine, bsdf->eta) <= 0.0f)
        return vec3_splat(1.0f);
    const float rise = fresnel_dielectric_rise(cosine, bsdf->eta);
    const Vec3 tinted = vec3_max(vec3_mix(bsdf->f0, vec3_splat(1.0f), rise), vec3_splat(0.0f));
    const Vec3 bare = vec3_scale(tinted, bsdf->specular);
    if (bsdf_has_layer(bsdf, LAYER_IRIDESCENCE))
        return vec3_mix(bare, bsdf->layers.film_on_dielectric, bsdf->layers.film);
    return bare;
}

/* With equal IORs, refraction has no half vector and is a delta lobe at any roughness. */
HELIO_KERNEL bool principled_is_matched(const PrincipledInputs *in)
{
    return in->solid && fabsf(in->eta - 1.0f) < 1e-3f && in->transmission > 0.0f;
}

HELIO_KERNEL void principled_set_facets(Bsdf *bsdf, const PrincipledInputs *in)
{
    bsdf->color = in->color;
    bsdf->alpha = principled_is_matched(in) ? 0.0f : square(in->roughness);
    bsdf->eta = in->eta;
    bsdf->solid = in->solid;
    bsdf->specular = in->specular;
    bsdf->f0 = vec3_min(vec3_scale(in->specular_color, fresnel_f0(in->eta)), vec3_splat(1.0f));
}

/* The single-scattering albedos of the microfacets, for the view direction. */
typedef struct FacetAlbedos {
    float mirror;     /* With a Fresnel term of 1. */
    float glass;      /* By reflection and transmission together. */
    float dielectric; /* By reflection, in the brightest channel. */
} FacetAlbedos;

HELIO_KERNEL FacetAlbedos principled_albedos(const Bsdf *bsdf, const KernelTables *tables,
                                             const PrincipledInputs *in, float view_cosine)
{
    /* A smooth surface reads the tables too, because one SIMD lane cannot skip a read. */
    const TableStep row = table_step(in->roughness, ALBEDO_ROUGHNESSES);
    const float mirror = table_read_albedo(tables->mirror_albedo, row, view_cosine);
    const float rise =
        table_read_dielectric(tables->rise_albedo, in->eta, in->roughness, view_cosine);
    FacetAlbedos albedos = {mirror, mirror,
                            in->specular * mix_float(rise, mirror, vec3_max_component(bsdf->f0))};
    if (bsdf->alpha < SMOOTH_ALPHA) {
        albedos.mirror = albedos.glass = 1.0f;
        albedos.dielectric = vec3_max_component(principled_dielectric_fresnel(bsdf, view_cosine));
    } else if (in->solid && in->transmission > 0.0f) {
        albedos.glass =
            table_read_dielectric(tables->glass_albedo, in->eta, in->roughness, view_cosine);
    }
    albedos.dielectric = clamp_float(albedos.dielectric, 0.0f, 1.0f);
    return albedos;
}

HELIO_KERNEL float principled_opaque_share(const PrincipledInputs *in)
{
    return (1.0f - in->metallic) * (1.0f - in->transmission);
}

/* The share of the light that reaches the diffuse base. */
HELIO_KERNEL float principled_diffuse_share(const PrincipledInputs *in, FacetAlbedos albedos)
{
    return principled_opaque_share(in) * (1.0f - albedos.dielectric);
}

HELIO_KERNEL void principled_set_weights(Bsdf *bsdf, const PrincipledInputs *in,
                                         FacetAlbedos albedos)
{
    const float glass = (1.0f - in->metallic) * in->transmission / albedos.glass;
    const Vec3 recovered =
        vec3_add_scaled(vec3_splat(1.0f), in->color, 1.0f / albedos.mirror - 1.0f);
    bsdf->metal = vec3_scale(recovered, in->metallic);
    bsdf->dielectric = principled_opaque_share(in) + glass;
    bsdf->thin_glass = in->solid ? 0.0f : glass;
    bsdf->transmitted = vec3_scale(in->color, glass);
    bsdf->diffuse = vec3_scale(in->color, principled_diffuse_share(in, albedos));
    bsdf->facet_albedo = albedos.glass;
}

/* Sets the probability of sampling the microfacets, and returns an estimate of the total albedo. */
HELIO_KERNEL float principled_set_chance(Bsdf *bsdf, const PrincipledInputs *in,
                                         FacetAlbedos albedos, float view_cosine)
{
    const float facets = in->metallic * vec3_mean(fresnel_schlick(in->color, view_cosine)) +
                         bsdf->dielectric * albedos.dielectric + vec3_mean(bsdf->transmitted);
    const float total = facets + vec3_mean(bsdf->diffuse);
    /* A faint lobe can still reflect a bright light, so it keeps a share of the samples. */
    const float share = facets / max_float(total, 1e-20f);
    const bool can_reflect = facets > 0.0f || in->metallic > 0.0f || in->specular > 0.0f;
    bsdf->facet_chance = can_reflect ? max_float(share, 0.1f) : 0.0f;
    if (vec3_max_component(bsdf->diffuse) <= 0.0f)
        bsdf->facet_chance = 1.0f;
    return total;
}

HELIO_KERNEL void principled_prepare(Bsdf *bsdf, const KernelTables *tables,
                                     const PrincipledInputs *in, float view_cosine)
{
    principled_set_facets(bsdf, in);
    const FacetAlbedos albedos = principled_albedos(bsdf, tables, in, view_cosine);
    principled_set_weights(bsdf, in, albedos);
    principled_set_chance(bsdf, in, albedos, view_cosine);
}

HELIO_KERNEL Vec3 facets_stretch(const Bsdf *bsdf, Vec3 v)
{
    return stretch_along(v, bsdf->layers.axis, bsdf->layers.stretch);
}

HELIO_KERNEL Vec3 facets_sample_normal(const Bsdf *bsdf, Vec3 wo, Vec2 u)
{
    const bool is_stretched = bsdf_has_layer(bsdf, LAYER_ANISOTROPY);
    const Vec3 normal =
        ggx_sample_visible_normal(is_stretched ? facets_stretch(bsdf, wo) : wo, bsdf->alpha, u);
    return is_stretched ? vec3_normalize(facets_stretch(bsdf, normal)) : normal;
}

/* Light bounces between the two faces of a thin wall, which then reflects 2F / (1 + F) in all
 * (Stokes 1862). This gives what that adds to F. An iridescent film has both its faces already. */
HELIO_KERNEL Vec3 principled_second_face(const Bsdf *bsdf, Vec3 fresnel)
{
    const float peak = vec3_max_component(fresnel);
    const float bare = bsdf_has_layer(bsdf, LAYER_IRIDESCENCE) ? 1.0f - bsdf->layers.film : 1.0f;
    return vec3_scale(fresnel, bare * (1.0f - peak) / (1.0f + peak));
}

/* How one microfacet divides light between reflection and transmission. */
typedef struct FacetSplit {
    Vec3 reflected, transmitted;
    float reflect_chance;
} FacetSplit;

HELIO_KERNEL FacetSplit principled_facet(const Bsdf *bsdf, float cosine)
{
    const Vec3 fresnel = principled_dielectric_fresnel(bsdf, cosine);
    Vec3 metal_fresnel = fresnel_schlick(bsdf->color, cosine);
    if (bsdf_has_layer(bsdf, LAYER_IRIDESCENCE))
        metal_fresnel = vec3_mix(metal_fresnel, bsdf->layers.film_on_metal, bsdf->layers.film);
    const Vec3 from_metal = vec3_mul(bsdf->metal, metal_fresnel);
    FacetSplit split;
    split.reflected = vec3_add_scaled(from_metal, fresnel, bsdf->dielectric);
    Vec3 glass_fresnel = fresnel;
    if (KERNEL_HAS(FEATURE_TRANSMISSION) && bsdf->thin_glass > 0.0f) {
        const Vec3 extra = principled_second_face(bsdf, fresnel);
        split.reflected = vec3_add_scaled(split.reflected, extra, bsdf->thin_glass);
        glass_fresnel = vec3_add(fresnel, extra);
    }
    split.transmitted = vec3_scale(bsdf->transmitted, 1.0f - vec3_max_component(glass_fresnel));
    split.reflect_chance = 1.0f;
    if (KERNEL_HAS(FEATURE_TRANSMISSION) && vec3_mean(split.transmitted) > 0.0f) {
        const float reflected = vec3_mean(split.reflected);
        split.reflect_chance = reflected / (reflected + vec3_mean(split.transmitted));
    }
    /* Radiance is eta^2 times higher inside a solid, so the throughput is divided by that. */
    if (bsdf->solid)
        split.transmitted = vec3_scale(split.transmitted, 1.0f / square(bsdf->eta));
    return split;
}

HELIO_KERNEL BsdfValue principled_evaluate_facets(const Bsdf *bsdf, Vec3 wo, Vec3 wi)
{
    const bool reflects = wi.z > 0.0f;
    const bool refracts = !reflects && bsdf->solid;
    /* A thin wall transmits the mirror image of its reflection. */
    const Vec3 sum =
        refracts ? vec3_add_scaled(wo, wi, bsdf->eta) : vec3_add(wo, vec3(wi.x, wi.y, fabsf(wi.z)));
    const float sum_squared = vec3_dot(sum, sum);
    if (!(sum_squared > 1e-20f))
        return bsdf_value_none();
    Vec3 normal = vec3_scale(sum, copysignf(inverse_sqrt(sum_squared), sum.z));
    const float cosine_out = vec3_dot(wo, normal);
    const float cosine_in = vec3_dot(wi, normal);
    if (cosine_out <= 0.0f || (refracts && cosine_in >= 0.0f))
        return bsdf_value_none();

    /* The Jacobian from half vectors to directions (Walter et al. 2007). */
    float jacobian = refracts ? -cosine_out * cosine_in * square(bsdf->eta) / sum_squared : 0.25f;
    if (bsdf_has_layer(bsdf, LAYER_ANISOTROPY)) {
        const float shrink = 1.0f / bsdf->layers.stretch;
        wo = facets_stretch(bsdf, wo);
        wi = facets_stretch(bsdf, wi);
        normal = stretch_along(normal, bsdf->layers.axis, shrink);
        jacobian *= shrink;
    }
    const float pdf = ggx_visible_pdf(wo, normal, bsdf->alpha) * jacobian;
    const FacetSplit split = principled_facet(bsdf, cosine_out);
    return bsdf_value(vec3_scale(reflects ? split.reflected : split.transmitted,
                                 pdf * ggx_shadowing(wo, wi, bsdf->alpha)),
                      pdf * (reflects ? split.reflect_chance : 1.0f - split.reflect_chance));
}

HELIO_KERNEL BsdfValue principled_evaluate(const Bsdf *bsdf, Vec3 wo, Vec3 wi)
{
    const float cosine_pdf = max_float(wi.z, 0.0f) * INV_PI;
    BsdfValue result = bsdf_value(vec3_scale(bsdf->diffuse, cosine_pdf), cosine_pdf);
    if (!principled_has_facets(bsdf))
        return result;
    result.pdf *= 1.0f - bsdf->facet_chance;
    if (bsdf->alpha >= SMOOTH_ALPHA) {
        const BsdfValue facets = principled_evaluate_facets(bsdf, wo, wi);
        result.value = vec3_add(result.value, facets.value);
        result.pdf = fmaf(facets.pdf, bsdf->facet_chance, result.pdf);
    }
    return result;
}

/* `u.z` decides between reflection and transmission. */
HELIO_KERNEL BsdfSample principled_sample(const Bsdf *bsdf, Vec3 wo, Vec3 u)
{
    if (!principled_has_facets(bsdf) || u.x >= bsdf->facet_chance) {
        if (principled_has_facets(bsdf))
            u.x = remap_sample(u.x, bsdf->facet_chance, 1.0f - bsdf->facet_chance);
        const Vec3 wi = warp_to_cosine_hemisphere(vec2(u.x, u.y));
        return bsdf_sample_non_delta(wi, wi.z > 0.0f);
    }
    const bool is_smooth = bsdf->alpha < SMOOTH_ALPHA;
    const Vec2 on_facets = vec2(remap_sample(u.x, 0.0f, bsdf->facet_chance), u.y);
    const Vec3 normal =
        is_smooth ? vec3(0.0f, 0.0f, 1.0f) : facets_sample_normal(bsdf, wo, on_facets);
    Vec3 wi = vec3_reflect(wo, normal);
    if (!is_smooth && !principled_transmits(bsdf))
        return bsdf_sample_non_delta(wi, wi.z > 0.0f);
    const FacetSplit split = principled_facet(bsdf, vec3_dot(wo, normal));
    const bool reflects = u.z < split.reflect_chance;
    if (!reflects)
        wi = bsdf->solid ? refract_through(wo, normal, bsdf->eta) : vec3(wi.x, wi.y, -wi.z);
    if (!is_smooth)
        return bsdf_sample_non_delta(wi, reflects ? wi.z > 0.0f : wi.z < 0.0f);
    const float chance = reflects ? split.reflect_chance : 1.0f - split.reflect_chance;
    return bsdf_sample_delta(wi, vec3_scale(reflects ? split.reflected : split.transmitted,
                                            1.0f / (chance * bsdf->facet_chance)));
}

HELIO_KERNEL WideBool principled_has_non_delta(const Bsdf *bsdf)
{
    if (vec3_max_component(bsdf->diffuse) > 0.0f)
        return true;
    return principled_has_facets(bsdf) && bsdf->alpha >= SMOOTH_ALPHA;
}
