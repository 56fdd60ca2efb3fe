/* The base colour of a material, which depends on neither the light nor the view. */
#pragma once

#include "kernel/bsdf/material_inputs.h"

/* Specular-glossiness stores a metal's colour as the reflectance above that of a dielectric. */
HELIO_KERNEL Vec3 metal_color_of_gloss(const KernelScene *scene, const KernelMaterial *material,
                                       const SurfacePaint *paint)
{
    const float dielectric = fresnel_f0(material->ior);
    const uint32_t slot = material->textures[SLOT_SPECULAR_COLOR] != NO_INDEX
                              ? SLOT_SPECULAR_COLOR
                              : SLOT_SPECULAR_GLOSSINESS;
    const Vec3 gloss = vec3_mul(material->specular_color,
                                vec4_xyz(material_texture(scene, material, slot, paint)));
    return vec3_clamp(
        vec3_scale(vec3_sub(gloss, vec3_splat(1.0f)), dielectric / (1.0f - dielectric)), 0.0f,
        1.0f);
}

HELIO_KERNEL Vec3 base_color_with_gloss(const KernelScene *scene, const KernelMaterial *material,
                                        const SurfacePaint *paint, Vec3 diffuse)
{
    const Vec3 metal = metal_color_of_gloss(scene, material, paint);
    return vec3_add_scaled(metal, diffuse, 1.0f - vec3_max_component(metal));
}

HELIO_KERNEL Vec3 base_color_of_part(const KernelScene *scene, const KernelMaterial *material,
                                     const SurfacePaint *paint)
{
    const Vec3 color = material_color(scene, material, paint);
    if (material_has_layer(material, LAYER_SPECULAR_GLOSSINESS))
        return base_color_with_gloss(scene, material, paint, color);
    const bool is_whitted = material->kind == MATERIAL_WHITTED || material->was_whitted;
    const bool is_mirror = is_whitted && vec3_max_component(material->color) == 0.0f;
    return is_mirror ? material->reflection : color;
}

HELIO_KERNEL Vec3 base_color(const KernelScene *scene, const KernelMaterial *material,
                             const SurfacePaint *paint)
{
    const bool is_mix = material->kind == MATERIAL_MIX && !material->was_whitted;
    Vec3 sum = vec3_splat(0.0f);
    for (uint32_t i = 0; i < (is_mix ? material->part_count : 1U); i++) {
        const KernelMaterial *part =
            is_mix ? &scene->materials[material->part_materials[i]] : material;
        sum = vec3_add_scaled(sum, base_color_of_part(scene, part, paint),
                              is_mix ? material->part_weights[i] : 1.0f);
    }
    return sum;
}
