/* Materials: the metallic-roughness model, its extensions, and the two models that replace it. */
#include "import/gltf/factors.h"
#include "import/gltf/property.h"
#include "scene/driver.h"

#define PBR "pbrMetallicRoughness/"
#define KHR(extension) "extensions/KHR_materials_" #extension "/"

typedef struct MaterialReader {
    GltfProperties properties;
    Material material;
} MaterialReader;

/* These two return whether the factor may at some time be above 0. */
static bool read_factor(MaterialReader *reader, const char *path, uint32_t place, double fallback)
{
    return gltf_read_property(&reader->properties, path, place, 1, fallback);
}

static bool read_color(MaterialReader *reader, const char *path, uint32_t place, double fallback)
{
    return gltf_read_property(&reader->properties, path, place, place == FACTOR_BASE_COLOR ? 4 : 3,
                              fallback);
}

static bool read_texture(MaterialReader *reader, const char *path, TextureSlot slot)
{
    return gltf_read_texture(&reader->properties, path, slot, &reader->material);
}

/* Extensions add layers. A layer whose factor is always 0 is not there, so its images are not
 * decoded. */

static void read_specular(MaterialReader *reader)
{
    read_factor(reader, KHR(specular) "specularFactor", FACTOR_SPECULAR, 1.0);
    read_color(reader, KHR(specular) "specularColorFactor", FACTOR_SPECULAR_COLOR, 1.0);
    read_texture(reader, KHR(specular) "specularTexture", SLOT_SPECULAR);
    read_texture(reader, KHR(specular) "specularColorTexture", SLOT_SPECULAR_COLOR);
    read_factor(reader, KHR(ior) "ior", FACTOR_IOR, USUAL_IOR);
}

static void read_transmission(MaterialReader *reader)
{
    if (read_factor(reader, KHR(transmission) "transmissionFactor", FACTOR_TRANSMISSION, 0.0))
        read_texture(reader, KHR(transmission) "transmissionTexture", SLOT_TRANSMISSION);
    read_factor(reader, KHR(dispersion) "dispersion", FACTOR_DISPERSION, 0.0);
    read_factor(reader, KHR(volume) "thicknessFactor", FACTOR_THICKNESS, 0.0);
    read_factor(reader, KHR(volume) "attenuationDistance", FACTOR_ATTENUATION_DISTANCE, 0.0);
    read_color(reader, KHR(volume) "attenuationColor", FACTOR_ATTENUATION_COLOR, 1.0);
}

static void read_clearcoat(MaterialReader *reader)
{
    if (!read_factor(reader, KHR(clearcoat) "clearcoatFactor", FACTOR_CLEARCOAT, 0.0))
        return;
    read_factor(reader, KHR(clearcoat) "clearcoatRoughnessFactor", FACTOR_CLEARCOAT_ROUGHNESS, 0.0);
    read_texture(reader, KHR(clearcoat) "clearcoatTexture", SLOT_CLEARCOAT);
    read_texture(reader, KHR(clearcoat) "clearcoatRoughnessTexture", SLOT_CLEARCOAT_ROUGHNESS);
    read_texture(reader, KHR(clearcoat) "clearcoatNormalTexture", SLOT_CLEARCOAT_NORMAL);
    read_factor(reader, KHR(clearcoat) "clearcoatNormalTexture/scale",
                FACTOR_CLEARCOAT_NORMAL_SCALE, 1.0);
}

static void read_sheen(MaterialReader *reader)
{
    if (!read_color(reader, KHR(sheen) "sheenColorFactor", FACTOR_SHEEN_COLOR, 0.0))
        return;
    read_factor(reader, KHR(sheen) "sheenRoughnessFactor", FACTOR_SHEEN_ROUGHNESS, 0.0);
    read_texture(reader, KHR(sheen) "sheenColorTexture", SLOT_SHEEN_COLOR);
    read_texture(reader, KHR(sheen) "sheenRoughnessTexture", SLOT_SHEEN_ROUGHNESS);
}

static void read_anisotropy(MaterialReader *reader)
{
    if (!read_factor(reader, KHR(anisotropy) "anisotropyStrength", FACTOR_ANISOTROPY, 0.0))
        return;
    read_factor(reader, KHR(anisotropy) "anisotropyRotation", FACTOR_ANISOTROPY_ROTATION, 0.0);
    read_texture(reader, KHR(anisotropy) "anisotropyTexture", SLOT_ANISOTROPY);
}

static void read_iridescence(MaterialReader *reader)
{
    if (!read_factor(reader, KHR(iridescence) "iridescenceFactor", FACTOR_IRIDESCENCE, 0.0))
        return;
    read_factor(reader, KHR(iridescence) "iridescenceIor", FACTOR_IRIDESCENCE_IOR, 1.3);
    read_factor(reader, KHR(iridescence) "iridescenceThicknessMinimum", FACTOR_LEAST_FILM_THICKNESS,
                100.0);
    read_factor(reader, KHR(iridescence) "iridescenceThicknessMaximum", FACTOR_FILM_THICKNESS,
                400.0);
    read_texture(reader, KHR(iridescence) "iridescenceTexture", SLOT_IRIDESCENCE);
    read_texture(reader, KHR(iridescence) "iridescenceThicknessTexture",
                 SLOT_IRIDESCENCE_THICKNESS);
}

static void read_diffuse_transmission(MaterialReader *reader)
{
    if (!read_factor(reader, KHR(diffuse_transmission) "diffuseTransmissionFactor",
                     FACTOR_DIFFUSE_TRANSMISSION, 0.0))
        return;
    read_color(reader, KHR(diffuse_transmission) "diffuseTransmissionColorFactor",
               FACTOR_DIFFUSE_TRANSMISSION_COLOR, 1.0);
    read_texture(reader, KHR(diffuse_transmission) "diffuseTransmissionTexture",
                 SLOT_DIFFUSE_TRANSMISSION);
    read_texture(reader, KHR(diffuse_transmission) "diffuseTransmissionColorTexture",
                 SLOT_DIFFUSE_TRANSMISSION_COLOR);
}

static void read_metallic_roughness(MaterialReader *reader)
{
    read_color(reader, PBR "baseColorFactor", FACTOR_BASE_COLOR, 1.0);
    read_texture(reader, PBR "baseColorTexture", SLOT_COLOR);
    if (reader->material.unlit)
        return;
    read_factor(reader, PBR "metallicFactor", FACTOR_METALLIC, 1.0);
    read_factor(reader, PBR "roughnessFactor", FACTOR_ROUGHNESS, 1.0);
    reader->properties.driver.values[FACTOR_NAMES_METALLIC_TEXTURE] =
        read_texture(reader, PBR "metallicRoughnessTexture", SLOT_METALLIC_ROUGHNESS);
    read_specular(reader);
    read_transmission(reader);
    read_clearcoat(reader);
    read_sheen(reader);
    read_anisotropy(reader);
    read_iridescence(reader);
    read_diffuse_transmission(reader);
}

static void read_specular_glossiness(MaterialReader *reader)
{
    reader->material.specular_glossiness = true;
    read_color(reader, KHR(pbrSpecularGlossiness) "diffuseFactor", FACTOR_BASE_COLOR, 1.0);
    read_color(reader, KHR(pbrSpecularGlossiness) "specularFactor", FACTOR_SPECULAR_COLOR, 1.0);
    read_factor(reader, KHR(pbrSpecularGlossiness) "glossinessFactor", FACTOR_GLOSSINESS, 1.0);
    read_texture(reader, KHR(pbrSpecularGlossiness) "diffuseTexture", SLOT_COLOR);
    read_texture(reader, KHR(pbrSpecularGlossiness) "specularGlossinessTexture",
                 SLOT_SPECULAR_GLOSSINESS);
}

static AlphaMode read_alpha_mode(Gltf *gltf, const json_t *json)
{
    static const char *const modes[] = {
        [ALPHA_OPAQUE] = "OPAQUE", [ALPHA_MASK] = "MASK", [ALPHA_BLEND] = "BLEND"};
    const int mode = gltf_keyword(gltf, json, "alphaMode", modes, COUNT_OF(modes));
    if (mode < 0 && json_string_length(json_object_get(json, "alphaMode")) > 0)
        gltf_report(gltf, json, "alphaMode", "must be OPAQUE, MASK or BLEND");
    return mode < 0 ? ALPHA_OPAQUE : (AlphaMode)mode;
}

static void read_emission(MaterialReader *reader)
{
    reader->material.emits_from_back = !reader->material.is_single_sided;
    const bool has_strength = read_factor(reader, KHR(emissive_strength) "emissiveStrength",
                                          FACTOR_EMISSIVE_STRENGTH, 1.0);
    if (read_color(reader, "emissiveFactor", FACTOR_EMISSIVE, 0.0) && has_strength)
        reader->properties.driver.values[FACTOR_NAMES_EMISSIVE_TEXTURE] =
            read_texture(reader, "emissiveTexture", SLOT_EMISSION);
}

/* Over the keys of the material's emission. The renderer plans its lighting from this. */
static Vec3 brightest_emission(const Scene *scene, const MaterialReader *reader,
                               const Material *material)
{
    Vec3 brightest = material->emission;
    for (uint32_t i = 0; i < reader->properties.driver.channels.count; i++) {
        const Channel *channel = &reader->properties.channels[i];
        const Curve *curve = &scene->curves.items[channel->curve];
        const bool sets_emission = channel->first_value == FACTOR_EMISSIVE ||
                                   channel->first_value == FACTOR_EMISSIVE_STRENGTH;
        for (uint32_t key = 0; sets_emission && key < curve->key_count; key++) {
            Material at_key = *material;
            driver_apply(scene, material->driver, curve->times[key], &at_key);
            brightest = vec3_max(brightest, at_key.emission);
        }
    }
    return brightest;
}

static Material read_material(Gltf *gltf, uint32_t index)
{
    json_t *json = gltf_entry(gltf, "materials", index);
    MaterialReader reader = {
        {gltf, json, "/materials", index,
         .driver = {gltf_apply_factors, .changes = CHANGE_MATERIALS}},
        material_of_kind(MATERIAL_PRINCIPLED),
    };
    Material *material = &reader.material;
    material->name = gltf_name(gltf, json);
    material->is_single_sided = !gltf_flag(gltf, json, "doubleSided");
    material->unlit = gltf_extension(gltf, json, "KHR_materials_unlit") != NULL;
    if (gltf_extension(gltf, json, "KHR_materials_pbrSpecularGlossiness") && !material->unlit)
        read_specular_glossiness(&reader);
    else
        read_metallic_roughness(&reader);
    material->alpha_mode = read_alpha_mode(gltf, json);
    read_factor(&reader, "alphaCutoff", FACTOR_ALPHA_CUTOFF, 0.5);
    if (!material->unlit) {
        read_texture(&reader, "normalTexture", SLOT_NORMAL);
        read_factor(&reader, "normalTexture/scale", FACTOR_NORMAL_SCALE, 1.0);
        read_emission(&reader);
    }
    Material at_rest = *material;
    at_rest.driver = gltf_apply_properties(&reader.properties, &at_rest);
    if (at_rest.driver != 0) {
        memcpy(at_rest.textures, material->textures, sizeof at_rest.textures);
        at_rest.emission = brightest_emission(gltf->import->scene, &reader, &at_rest);
    }
    return at_rest;
}

void gltf_read_materials(Gltf *gltf)
{
    Scene *scene = gltf->import->scene;
    gltf->first_material = (uint32_t)scene->materials.count;
    if (gltf->import->has_added_materials) {
        gltf->first_material -= (uint32_t)gltf_count(gltf, "materials");
        return;
    }
    for (uint32_t i = 0; i < gltf_count(gltf, "materials") && !gltf_failed(gltf); i++) {
        const GltfOptional outer = gltf_begin_optional(gltf, "the material is not used");
        const Material material = read_material(gltf, i);
        gltf->broken_materials[i] = !gltf_end_optional(gltf, outer);
        import_push(gltf->import, &scene->materials, material);
    }
}

bool gltf_check_material(Gltf *gltf, uint32_t index)
{
    if (gltf->broken_materials[index])
        read_material(gltf, index);
    return !gltf_failed(gltf);
}
