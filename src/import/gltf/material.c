/* Materials: the metallic-roughness model, and the two that replace it. */
#include "import/gltf/material.h"

#include <float.h>

static void read_metallic_roughness(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *pbr = gltf_object(gltf, json, "pbrMetallicRoughness");
    gltf_read_base_color(gltf, material, pbr, "baseColorFactor");
    gltf_read_texture(gltf, material, pbr, "baseColorTexture", SLOT_COLOR);
    if (material->unlit)
        return;
    material->metallic = gltf_factor(gltf, pbr, "metallicFactor", 1.0f, 1.0f);
    material->roughness = gltf_factor(gltf, pbr, "roughnessFactor", 1.0f, 1.0f);
    gltf_read_texture(gltf, material, pbr, "metallicRoughnessTexture", SLOT_METALLIC_ROUGHNESS);
    gltf_read_material_extensions(gltf, material, json);
}

static void read_specular_glossiness(Gltf *gltf, Material *material, const json_t *pbr)
{
    material->specular_glossiness = true;
    gltf_read_base_color(gltf, material, pbr, "diffuseFactor");
    material->specular_color = gltf_color(gltf, pbr, "specularFactor", 1.0, 1.0f);
    material->roughness = 1.0f - gltf_factor(gltf, pbr, "glossinessFactor", 1.0f, 1.0f);
    gltf_read_texture(gltf, material, pbr, "diffuseTexture", SLOT_COLOR);
    gltf_read_texture(gltf, material, pbr, "specularGlossinessTexture", SLOT_SPECULAR_GLOSSINESS);
}

static void read_alpha(Gltf *gltf, Material *material, const json_t *json)
{
    const char *mode = gltf_string(gltf, json, "alphaMode");
    material->alpha_cutoff = gltf_factor(gltf, json, "alphaCutoff", 0.5f, FLT_MAX);
    if (!mode || strcmp(mode, "OPAQUE") == 0)
        material->alpha = 1.0f;
    else if (strcmp(mode, "MASK") == 0)
        material->alpha_mode = ALPHA_MASK;
    else if (strcmp(mode, "BLEND") == 0)
        material->alpha_mode = ALPHA_BLEND;
    else
        gltf_report(gltf, json, "alphaMode", "must be OPAQUE, MASK or BLEND");
}

static void read_emission(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *extension = gltf_extension(gltf, json, "KHR_materials_emissive_strength");
    const float strength = gltf_factor(gltf, extension, "emissiveStrength", 1.0f, MAX_NUMBER);
    const Vec3 factor = gltf_color(gltf, json, "emissiveFactor", 0.0, MAX_NUMBER);
    material->emission = vec3_scale(factor, strength);
    material->emits_from_back = gltf_flag(gltf, json, "doubleSided");
    if (material_emits(material))
        gltf_read_texture(gltf, material, json, "emissiveTexture", SLOT_EMISSION);
}

static void read_material(Gltf *gltf, Material *material, const json_t *json)
{
    material->name = gltf_name(gltf, json);
    material->unlit = gltf_extension(gltf, json, "KHR_materials_unlit") != NULL;
    const json_t *glossy = gltf_extension(gltf, json, "KHR_materials_pbrSpecularGlossiness");
    if (glossy && !material->unlit)
        read_specular_glossiness(gltf, material, glossy);
    else
        read_metallic_roughness(gltf, material, json);
    read_alpha(gltf, material, json);
    if (!material->unlit) {
        material->normal_scale =
            gltf_read_normal_map(gltf, material, json, "normalTexture", SLOT_NORMAL);
        read_emission(gltf, material, json);
    }
}

bool gltf_read_materials(Gltf *gltf)
{
    Scene *scene = gltf->import->scene;
    gltf->first_material = (uint32_t)scene->materials.count;
    for (size_t i = 0; i < gltf_count(gltf, "materials") && !gltf->failed; i++) {
        Material material = material_of_kind(MATERIAL_PRINCIPLED);
        read_material(gltf, &material, gltf_entry(gltf, "materials", i));
        if (!array_push(&scene->materials, material))
            return gltf_out_of_memory(gltf);
    }
    return !gltf->failed;
}
