/* The extensions that add to the metallic-roughness model. A layer whose factor is 0 is not there,
 * so its images are not decoded. */
#include "import/gltf/material.h"

/* An IOR of 0 means infinity and is read as this, which specular-glossiness converters write. */
#define LARGEST_IOR 1000.0f
#define USUAL_IOR 1.5f
#define USUAL_REFLECTANCE 0.04f

static void read_specular(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *specular = gltf_extension(gltf, json, "KHR_materials_specular");
    material->specular = gltf_factor(gltf, specular, "specularFactor", 1.0f, 1.0f);
    material->specular_color = gltf_color(gltf, specular, "specularColorFactor", 1.0, MAX_NUMBER);
    gltf_read_texture(gltf, material, specular, "specularTexture", SLOT_SPECULAR);
    gltf_read_texture(gltf, material, specular, "specularColorTexture", SLOT_SPECULAR_COLOR);
    const json_t *extension = gltf_extension(gltf, json, "KHR_materials_ior");
    const float ior = gltf_factor(gltf, extension, "ior", USUAL_IOR, LARGEST_IOR);
    material->ior = ior == 0.0f ? LARGEST_IOR : max_float(ior, 1.0f);
}

/* Beer's law, solved for the coefficient that leaves `remaining` of the light at `distance`. */
static float absorption_coefficient(float remaining, double distance)
{
    return (float)fmin(log(1.0 / fmax(remaining, 1e-30)) / distance, MAX_NUMBER);
}

/* Paths measure the real thickness, so thicknessFactor only tells a solid from a thin wall. */
static void read_transmission(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *transmission = gltf_extension(gltf, json, "KHR_materials_transmission");
    material->transmission = gltf_factor(gltf, transmission, "transmissionFactor", 0.0f, 1.0f);
    if (material->transmission > 0.0f)
        gltf_read_texture(gltf, material, transmission, "transmissionTexture", SLOT_TRANSMISSION);
    const json_t *volume = gltf_extension(gltf, json, "KHR_materials_volume");
    const json_t *dispersion = gltf_extension(gltf, json, "KHR_materials_dispersion");
    material->dispersion = gltf_factor(gltf, dispersion, "dispersion", 0.0f, MAX_NUMBER);
    material->solid = gltf_number(gltf, volume, "thicknessFactor", 0.0) > 0.0;
    const double distance = gltf_number(gltf, volume, "attenuationDistance", 0.0);
    const Vec3 remaining = gltf_color(gltf, volume, "attenuationColor", 1.0, 1.0f);
    if (material->solid && distance > 0.0)
        material->absorption = vec3(absorption_coefficient(remaining.x, distance),
                                    absorption_coefficient(remaining.y, distance),
                                    absorption_coefficient(remaining.z, distance));
}

/* With an infinite IOR, the specular colour is F0, and reflectance should rise toward grazing
 * angles. The exact Fresnel equations make it fall, so the IOR is replaced unless it refracts. */
static void replace_infinite_ior(Material *material)
{
    if (material->ior < LARGEST_IOR || (material->solid && material->transmission > 0.0f))
        return;
    material->ior = USUAL_IOR;
    material->specular_color = vec3_scale(material->specular_color, 1.0f / USUAL_REFLECTANCE);
}

static void read_clearcoat(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_clearcoat");
    material->clearcoat = gltf_factor(gltf, layer, "clearcoatFactor", 0.0f, 1.0f);
    if (material->clearcoat == 0.0f)
        return;
    material->clearcoat_roughness =
        gltf_factor(gltf, layer, "clearcoatRoughnessFactor", 0.0f, 1.0f);
    gltf_read_texture(gltf, material, layer, "clearcoatTexture", SLOT_CLEARCOAT);
    gltf_read_texture(gltf, material, layer, "clearcoatRoughnessTexture", SLOT_CLEARCOAT_ROUGHNESS);
    material->clearcoat_normal_scale = gltf_read_normal_map(
        gltf, material, layer, "clearcoatNormalTexture", SLOT_CLEARCOAT_NORMAL);
}

static void read_sheen(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_sheen");
    material->sheen_color = gltf_color(gltf, layer, "sheenColorFactor", 0.0, 1.0f);
    if (vec3_max_component(material->sheen_color) == 0.0f)
        return;
    material->sheen_roughness = gltf_factor(gltf, layer, "sheenRoughnessFactor", 0.0f, 1.0f);
    gltf_read_texture(gltf, material, layer, "sheenColorTexture", SLOT_SHEEN_COLOR);
    gltf_read_texture(gltf, material, layer, "sheenRoughnessTexture", SLOT_SHEEN_ROUGHNESS);
}

static void read_anisotropy(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_anisotropy");
    material->anisotropy = gltf_factor(gltf, layer, "anisotropyStrength", 0.0f, 1.0f);
    if (material->anisotropy == 0.0f)
        return;
    material->anisotropy_rotation = (float)gltf_number(gltf, layer, "anisotropyRotation", 0.0);
    gltf_read_texture(gltf, material, layer, "anisotropyTexture", SLOT_ANISOTROPY);
}

static void read_iridescence(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_iridescence");
    material->iridescence = gltf_factor(gltf, layer, "iridescenceFactor", 0.0f, 1.0f);
    if (material->iridescence == 0.0f)
        return;
    material->iridescence_ior = gltf_factor(gltf, layer, "iridescenceIor", 1.3f, LARGEST_IOR);
    material->least_film_thickness =
        gltf_factor(gltf, layer, "iridescenceThicknessMinimum", 100.0f, MAX_NUMBER);
    material->film_thickness =
        gltf_factor(gltf, layer, "iridescenceThicknessMaximum", 400.0f, MAX_NUMBER);
    gltf_read_texture(gltf, material, layer, "iridescenceTexture", SLOT_IRIDESCENCE);
    gltf_read_texture(gltf, material, layer, "iridescenceThicknessTexture",
                      SLOT_IRIDESCENCE_THICKNESS);
}

static void read_diffuse_transmission(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_diffuse_transmission");
    material->diffuse_transmission =
        gltf_factor(gltf, layer, "diffuseTransmissionFactor", 0.0f, 1.0f);
    if (material->diffuse_transmission == 0.0f)
        return;
    material->diffuse_transmission_color =
        gltf_color(gltf, layer, "diffuseTransmissionColorFactor", 1.0, 1.0f);
    gltf_read_texture(gltf, material, layer, "diffuseTransmissionTexture",
                      SLOT_DIFFUSE_TRANSMISSION);
    gltf_read_texture(gltf, material, layer, "diffuseTransmissionColorTexture",
                      SLOT_DIFFUSE_TRANSMISSION_COLOR);
}

void gltf_read_material_extensions(Gltf *gltf, Material *material, const json_t *json)
{
    read_specular(gltf, material, json);
    read_transmission(gltf, material, json);
    replace_infinite_ior(material);
    read_clearcoat(gltf, material, json);
    read_sheen(gltf, material, json);
    read_anisotropy(gltf, material, json);
    read_iridescence(gltf, material, json);
    read_diffuse_transmission(gltf, material, json);
}
