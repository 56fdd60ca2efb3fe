#include "scene/material.h"

Material material_of_kind(MaterialKind kind)
{
    Material material = {
        .kind = kind,
        .color = vec3_splat(1.0f),
        .emits_from_back = true,
        .alpha = 1.0f,
        .alpha_cutoff = 0.5f,
        .normal_scale = 1.0f,
        .roughness = 1.0f,
        .specular = 1.0f,
        .specular_color = vec3_splat(1.0f),
        .ior = 1.5f,
        .clearcoat_normal_scale = 1.0f,
        .iridescence_ior = 1.3f,
        .least_film_thickness = 100.0f,
        .film_thickness = 400.0f,
        .diffuse_transmission_color = vec3_splat(1.0f),
        .exponent = 64.0f,
        .roughness_across = 1.0f,
    };
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        material.textures[slot] = NO_INDEX;
    return material;
}

Material material_plastic(Vec3 color, float roughness)
{
    Material material = material_of_kind(MATERIAL_PRINCIPLED);
    material.color = color;
    material.roughness = roughness;
    return material;
}

Material material_lambert(Vec3 color)
{
    Material material = material_plastic(color, 1.0f);
    material.specular = 0.0f;
    return material;
}

Material material_metal(Vec3 color, float roughness)
{
    Material material = material_plastic(color, roughness);
    material.metallic = 1.0f;
    return material;
}

Material material_glass(Vec3 tint, float ior, float roughness)
{
    Material material = material_plastic(tint, roughness);
    material.ior = ior;
    material.transmission = 1.0f;
    material.solid = true;
    return material;
}

Material material_emitter(Vec3 radiance)
{
    Material material = material_lambert(vec3_splat(0.0f));
    material.emission = radiance;
    return material;
}

bool material_emits(const Material *material)
{
    return !material->unlit && vec3_max_component(material->emission) > 0.0f;
}

bool material_culls_back(const Material *material)
{
    return material->is_single_sided && material->transmission == 0.0f &&
           material->diffuse_transmission == 0.0f;
}

bool texture_slot_is_color(TextureSlot slot)
{
    return slot == SLOT_COLOR || slot == SLOT_EMISSION || slot == SLOT_SPECULAR_COLOR ||
           slot == SLOT_SHEEN_COLOR || slot == SLOT_DIFFUSE_TRANSMISSION_COLOR ||
           slot == SLOT_SPECULAR_GLOSSINESS;
}

const char *texture_slot_name(TextureSlot slot)
{
    static const char *const names[SLOT_COUNT] = {
        [SLOT_COLOR] = "color",
        [SLOT_METALLIC_ROUGHNESS] = "metallic_roughness",
        [SLOT_NORMAL] = "normal",
        [SLOT_EMISSION] = "emission",
        [SLOT_SPECULAR] = "specular",
        [SLOT_SPECULAR_COLOR] = "specular_color",
        [SLOT_TRANSMISSION] = "transmission",
        [SLOT_CLEARCOAT_NORMAL] = "clearcoat_normal",
        [SLOT_CLEARCOAT] = "clearcoat",
        [SLOT_CLEARCOAT_ROUGHNESS] = "clearcoat_roughness",
        [SLOT_SHEEN_COLOR] = "sheen_color",
        [SLOT_SHEEN_ROUGHNESS] = "sheen_roughness",
        [SLOT_ANISOTROPY] = "anisotropy",
        [SLOT_IRIDESCENCE] = "iridescence",
        [SLOT_IRIDESCENCE_THICKNESS] = "iridescence_thickness",
        [SLOT_DIFFUSE_TRANSMISSION] = "diffuse_transmission",
        [SLOT_DIFFUSE_TRANSMISSION_COLOR] = "diffuse_transmission_color",
        [SLOT_SPECULAR_GLOSSINESS] = "specular_glossiness",
    };
    return names[slot];
}
