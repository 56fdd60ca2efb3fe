/* Any material's roughness and metalness, in glTF's terms. They depend on neither the light nor the
 * view. */
#pragma once

#include "kernel/bsdf/base_color.h"

/* Below this, a base colour is too dark to say how much of it is metal. */
#define DARKEST_METAL 0.04f

typedef struct Finish {
    float roughness, metallic;
} Finish;

HELIO_KERNEL Finish finish_of(float roughness, float metallic)
{
    const Finish finish = {roughness, metallic};
    return finish;
}

HELIO_KERNEL Finish finish_add_scaled(Finish sum, Finish part, float weight)
{
    return finish_of(fmaf(part.roughness, weight, sum.roughness),
                     fmaf(part.metallic, weight, sum.metallic));
}

/* A power of a cosine is as wide as a slope of sqrt(2 / (exponent + 2)) (Walter et al. 2007), and a
 * slope is the square of a roughness. */
HELIO_KERNEL float roughness_of_exponent(float exponent)
{
    return sqrtf(sqrtf(2.0f / (exponent + 2.0f)));
}

/* With specular-glossiness, metalness is the share of the base colour that is mirrored. */
HELIO_KERNEL Finish finish_of_principled(const KernelScene *scene, const KernelMaterial *material,
                                         const SurfacePaint *paint)
{
    const Vec4 texel = material_texture(scene, material, SLOT_METALLIC_ROUGHNESS, paint);
    Finish finish = finish_of(material->roughness * texel.y, material->metallic * texel.z);
    if (material_has_layer(material, LAYER_SPECULAR_GLOSSINESS)) {
        const float gloss = material_texture(scene, material, SLOT_SPECULAR_GLOSSINESS, paint).w;
        const float metal = vec3_max_component(metal_color_of_gloss(scene, material, paint));
        const float whole = vec3_max_component(base_color_of_part(scene, material, paint));
        finish.roughness = mix_float(1.0f, finish.roughness, gloss);
        finish.metallic = mix_float(finish.metallic, 1.0f, metal / max_float(whole, DARKEST_METAL));
    }
    return finish_of(clamp_float(finish.roughness, 0.0f, 1.0f),
                     clamp_float(finish.metallic, 0.0f, 1.0f));
}

/* The mean of its diffuse, glossy and mirror terms. */
HELIO_KERNEL Finish finish_of_whitted(const KernelMaterial *material)
{
    const float diffuse = vec3_max_component(material->color);
    const float glossy = vec3_max_component(material->specular_color);
    const float mirror = vec3_max_component(material->reflection);
    const float total = diffuse + glossy + mirror;
    if (total == 0.0f)
        return finish_of(1.0f, 0.0f);
    return finish_of((diffuse + glossy * roughness_of_exponent(material->exponent)) / total,
                     (glossy + mirror) / total);
}

/* A lobe that only reflects, in a colour of its own, is a metal. */
HELIO_KERNEL Finish finish_of_part(const KernelScene *scene, const KernelMaterial *material,
                                   const SurfacePaint *paint)
{
    if (material_is_unlit(material))
        return finish_of(1.0f, 0.0f);
    if (!KERNEL_HAS(FEATURE_CLASSIC) || material->kind == MATERIAL_PRINCIPLED)
        return finish_of_principled(scene, material, paint);
    switch (material->kind) {
    case MATERIAL_OREN_NAYAR:
        return finish_of(1.0f, 0.0f);
    case MATERIAL_MIRROR:
        return finish_of(0.0f, 1.0f);
    case MATERIAL_REFRACTION:
        return finish_of(0.0f, 0.0f);
    case MATERIAL_WARD:
        return finish_of(sqrtf(sqrtf(material->roughness * material->roughness_across)), 1.0f);
    case MATERIAL_WHITTED:
        return finish_of_whitted(material);
    default:
        return finish_of(roughness_of_exponent(material->exponent), 1.0f);
    }
}

/* A mixture has the mean of its parts, by their weights. */
HELIO_KERNEL Finish material_finish(const KernelScene *scene, const KernelMaterial *material,
                                    const SurfacePaint *paint)
{
    const bool is_mix = material->kind == MATERIAL_MIX;
    Finish sum = finish_of(0.0f, 0.0f);
    float total = 0.0f;
    for (uint32_t i = 0; i < (is_mix ? material->part_count : 1U); i++) {
        const KernelMaterial *part =
            is_mix ? &scene->materials[material->part_materials[i]] : material;
        const float weight = is_mix ? material->part_weights[i] : 1.0f;
        sum = finish_add_scaled(sum, finish_of_part(scene, part, paint), weight);
        total += weight;
    }
    return finish_of(sum.roughness / total, sum.metallic / total);
}
