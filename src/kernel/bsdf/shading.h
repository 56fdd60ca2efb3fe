/* A material at a hit: its textures read, its normal mapped, and its BSDF ready to use. */
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/bsdf/dispersion.h"
#include "kernel/bsdf/material_inputs.h"

/* A normal-mapped bump starts to be shadowed by its neighbours when the light's cosine with the
 * smooth normal is below this share of its cosine with the mapped normal. */
#define BUMP_SHADOW_ONSET 0.25f
/* A lobe stops counting as specular at this alpha. */
#define GUIDE_BLUR_ALPHA 0.1f

typedef struct Shading {
    Frame frame;    /* Its z is on the side that the ray came from. */
    bool has_bumps; /* Opaque, with a normal map. */
    Mixture mixture;
} Shading;

/* The structs are passed by value, so that the caller's copies can stay in registers. */
HELIO_KERNEL_RARE void bsdf_prepare_layered(Bsdf *bsdf, const KernelScene *scene,
                                            const KernelMaterial *material, Surface surface,
                                            Frame frame, PrincipledInputs base, Vec3 wo)
{
    const LayerInputs layers = material_layer_inputs(scene, material, &surface, &frame, wo, &base);
    layered_prepare(bsdf, scene->tables, base, &layers, wo);
}

/* The index of refraction beyond the surface over that before it, for the path's wavelength. */
HELIO_KERNEL float material_eta(const KernelMaterial *material, const Surface *surface)
{
    float ior = material->ior;
    if (material_has_layer(material, LAYER_DISPERSION) && surface->wavelength > 0.0f)
        ior = dispersed_ior(ior, material->layers.dispersion, surface->wavelength);
    if (!KERNEL_HAS(FEATURE_TRANSMISSION) || !material->solid)
        return ior;
    if (surface->eta == 0.0f)
        return surface->from_front ? ior : 1.0f / ior;
    const float dispersion = surface->from_front ? ior / material->ior : material->ior / ior;
    return surface->eta == 1.0f ? 1.0f : surface->eta * dispersion;
}

HELIO_KERNEL void bsdf_prepare(Bsdf *bsdf, const KernelScene *scene, const KernelMaterial *material,
                               const Surface *surface, const Frame *frame, Vec3 wo)
{
    const Vec3 color = material_color(scene, material, &surface->paint);
    bsdf->kind = MATERIAL_PRINCIPLED;
    bsdf->layer_flags = 0;
    if (!KERNEL_HAS(FEATURE_PRINCIPLED | FEATURE_CLASSIC) || material->is_lambert) {
        principled_prepare_lambert(bsdf, color);
        return;
    }
    const float eta = material_eta(material, surface);
    if (KERNEL_HAS(FEATURE_CLASSIC) && material->kind != MATERIAL_PRINCIPLED) {
        const bool has_roughness =
            material->kind == MATERIAL_OREN_NAYAR || material->kind == MATERIAL_WARD;
        bsdf->kind = material->kind;
        bsdf->color = color;
        bsdf->alpha = has_roughness ? material->roughness : material->exponent;
        bsdf->alpha_across = material->roughness_across;
        bsdf->eta = eta;
        return;
    }
    PrincipledInputs inputs = material_principled_inputs(scene, material, &surface->paint);
    inputs.color = color;
    inputs.eta = eta;
    if (!material_has_layer(material, ANY_LAYER)) {
        principled_prepare(bsdf, scene->tables, &inputs, wo.z);
        return;
    }
    bsdf_prepare_layered(bsdf, scene, material, *surface, *frame, inputs, wo);
}

HELIO_KERNEL void mixture_prepare(Mixture *mixture, const KernelScene *scene,
                                  const KernelMaterial *material, const Surface *surface,
                                  const Frame *frame, Vec3 wo)
{
    const bool is_mix = KERNEL_HAS(FEATURE_CLASSIC) && material->kind == MATERIAL_MIX;
    mixture->wo = wo;
    mixture->count = is_mix ? material->part_count : 1;
    mixture->total_weight = is_mix ? 0.0f : 1.0f;
    mixture->is_principled = material->kind == MATERIAL_PRINCIPLED;
    if (mixture_skips_loop(mixture)) {
        mixture->chances[0] = 1.0f;
        bsdf_prepare(&mixture->parts[0], scene, material, surface, frame, wo);
        return;
    }
    for (uint32_t i = 0; is_mix && i < mixture->count; i++)
        mixture->total_weight += material->part_weights[i];
    uint32_t i = 0;
    do {
        const KernelMaterial *part =
            is_mix ? &scene->materials[material->part_materials[i]] : material;
        mixture->chances[i] = is_mix ? material->part_weights[i] / mixture->total_weight : 1.0f;
        bsdf_prepare(&mixture->parts[i], scene, part, surface, frame, wo);
    } while (++i < mixture_count(mixture));
}

/* Turns the outward normal into the shading normal, on the incoming ray's side. */
HELIO_KERNEL Vec3 shading_normal(const Surface *surface, Vec3 outward, bool is_lambert)
{
    const Vec3 normal = surface->normal_faces_away ? vec3_negate(outward) : outward;
    if (!KERNEL_HAS(FEATURE_PRINCIPLED | FEATURE_CLASSIC) || is_lambert)
        return normal;
    return normal_with_valid_reflection(normal, surface->geometric_normal, surface->outgoing);
}

HELIO_KERNEL Vec3 shading_view(const Frame *frame, const Surface *surface)
{
    const Vec3 wo = frame_to_local(frame, surface->outgoing);
    return vec3(wo.x, wo.y, max_float(wo.z, 1e-6f));
}

HELIO_KERNEL void shading_prepare(Shading *shading, const KernelScene *scene,
                                  const KernelObject *object, const Surface *surface)
{
    const KernelMaterial *material = &scene->materials[object->material];
    const Vec3 normal = shading_normal(surface, shading_outward_normal(scene, material, surface),
                                       material->is_lambert);
    const bool may_be_anisotropic =
        KERNEL_HAS(FEATURE_CLASSIC) &&
        (material->kind == MATERIAL_WARD || material->kind == MATERIAL_MIX);
    shading->frame = may_be_anisotropic ? frame_with_tangent(normal, vec4_xyz(surface->tangent))
                                        : frame_around(normal);
    shading->has_bumps = surface_is_opaque(surface) && material_has_normal_map(material);
    mixture_prepare(&shading->mixture, scene, material, surface, &shading->frame,
                    shading_view(&shading->frame, surface));
}

/* Light would leak where the shading frame and the surface disagree about a direction's side. */
HELIO_KERNEL bool sides_agree(const Surface *surface, Vec3 direction, Vec3 local)
{
    return surface_side(surface, direction) * local.z > 0.0f;
}

/* A coat has a normal of its own, and so can reflect to below the base's horizon. */
HELIO_KERNEL bool shading_allows(const Shading *shading, const Surface *surface, Vec3 direction,
                                 Vec3 local)
{
    return sides_agree(surface, direction, local) ||
           (bsdf_has_layer(&shading->mixture.parts[0], LAYER_CLEARCOAT) &&
            surface_is_opaque(surface));
}

/* The share of the light from a direction that other bumps do not shadow. It falls smoothly to 0 at
 * the horizon of the smooth surface, where there would otherwise be a hard edge. */
HELIO_KERNEL float bump_shadowing(const Surface *surface, Vec3 direction, Vec3 local)
{
    const float height = vec3_dot(surface_facing_normal(surface), direction);
    const float ramp =
        clamp_float(height / (BUMP_SHADOW_ONSET * max_float(local.z, 1e-6f)), 0.0f, 1.0f);
    return ramp * (2.0f - ramp);
}

HELIO_KERNEL BsdfValue shading_evaluate(const Shading *shading, const Surface *surface,
                                        Vec3 direction)
{
    const Vec3 wi = frame_to_local(&shading->frame, direction);
    const float unshadowed = shading->has_bumps ? bump_shadowing(surface, direction, wi) : 1.0f;
    if (unshadowed == 0.0f || !shading_allows(shading, surface, direction, wi))
        return bsdf_value_none();
    const BsdfValue value = mixture_evaluate(&shading->mixture, wi);
    return bsdf_value(vec3_scale(value.value, unshadowed), value.pdf);
}

/* Whether a scattered ray goes on as it came: through smooth thin glass, or between two media with
 * one index. */
HELIO_KERNEL bool scattering_is_straight(const Scattering *scattering, const Surface *surface)
{
    return !surface_is_opaque(surface) && scattering->pdf == 0.0f && scattering->transmits &&
           (surface->passage == PASSAGE_THIN || surface->eta == 1.0f);
}

/* The sampled direction is in world space. */
HELIO_KERNEL Scattering shading_sample(const Shading *shading, const Surface *surface,
                                       Sampler sampler, uint32_t bounce)
{
    const Vec2 u = sampler_2d(sampler, bounce, SAMPLE_SCATTER);
    const float refraction_choice =
        mixture_transmits(&shading->mixture) ? sampler_1d(sampler, bounce, SAMPLE_REFRACT) : 0.0f;
    Scattering result = mixture_sample(&shading->mixture, vec3(u.x, u.y, refraction_choice));
    const Vec3 wi = result.direction;
    result.direction = vec3_normalize(frame_to_world(&shading->frame, wi));
    if (scattering_is_straight(&result, surface))
        result.direction = vec3_negate(surface->outgoing);
    else if (!shading_allows(shading, surface, result.direction, wi))
        result.weight = vec3_splat(0.0f);
    if (!shading->has_bumps || result.pdf == 0.0f)
        return result;
    /* A ray that another bump stops is sent into the surface, to scatter from it again. */
    const float unshadowed = bump_shadowing(surface, result.direction, wi);
    if (unshadowed < 1.0f &&
        fraction_from_bits(sampler_hash(sampler, bounce, SAMPLE_REFRACT)) >= unshadowed)
        result.direction = vec3_normalize_or(vec3_sub(result.direction, surface->geometric_normal),
                                             result.direction);
    return result;
}

/* What a denoiser needs to know of a surface. These are cheap estimates, from 0 to 1. */
typedef struct ShadingGuide {
    Vec3 albedo;       /* The sum over all lobes, for the view direction. */
    float specularity; /* The share of that albedo in delta or nearly specular lobes. */
} ShadingGuide;

HELIO_KERNEL void guide_add_lobe(ShadingGuide *sum, Vec3 albedo, float alpha)
{
    sum->albedo = vec3_add(sum->albedo, albedo);
    sum->specularity +=
        vec3_mean(albedo) * max_float(1.0f - alpha * (1.0f / GUIDE_BLUR_ALPHA), 0.0f);
}

HELIO_KERNEL void guide_add_bsdf(ShadingGuide *sum, const Bsdf *bsdf, float weight,
                                 float view_cosine)
{
    if (bsdf_is_classic(bsdf)) {
        guide_add_lobe(sum, vec3_scale(bsdf->color, weight), classic_width(bsdf));
        return;
    }
    guide_add_lobe(sum, vec3_scale(bsdf->diffuse, weight), 1.0f);
    const BsdfLayers *layers = &bsdf->layers;
    if (principled_has_facets(bsdf)) {
        const FacetSplit split = principled_facet(bsdf, view_cosine);
        const Vec3 both = vec3_add_scaled(split.reflected, split.transmitted,
                                          bsdf->solid ? square(bsdf->eta) : 1.0f);
        const float stretch = bsdf_has_layer(bsdf, LAYER_ANISOTROPY) ? layers->stretch : 1.0f;
        guide_add_lobe(sum, vec3_scale(both, weight * bsdf->facet_albedo), bsdf->alpha * stretch);
    }
    if (bsdf_has_layer(bsdf, LAYERS_WITH_LOBES)) {
        const Vec3 wide =
            vec3_add_scaled(layers->diffuse_transmission, layers->sheen, layers->sheen_albedo);
        guide_add_lobe(sum, vec3_scale(wide, weight), 1.0f);
        guide_add_lobe(sum, vec3_splat(weight * layers->coat), layers->coat_alpha);
    }
}

/* An unlit material counts as Lambert here. */
HELIO_KERNEL ShadingGuide shading_guide(const Shading *shading)
{
    const Mixture *mixture = &shading->mixture;
    ShadingGuide sum = {vec3_splat(0.0f), 0.0f};
    uint32_t i = 0;
    do {
        guide_add_bsdf(&sum, &mixture->parts[i], mixture->chances[i] * mixture->total_weight,
                       mixture->wo.z);
    } while (++i < mixture_count(mixture));
    const ShadingGuide guide = {
        vec3_clamp(sum.albedo, 0.0f, 1.0f),
        clamp_float(sum.specularity / max_float(vec3_mean(sum.albedo), 1e-20f), 0.0f, 1.0f)};
    return guide;
}
