/* Materials: the metallic-roughness model, its extensions, and the two models that replace it. */
#include "import/gltf/gltf.h"

#include <float.h>

enum {
    FILTER_NEAREST = 9728,
    SAMPLER_REPEAT = 10497,
    SAMPLER_CLAMP = 33071,
    SAMPLER_MIRROR = 33648,
};

/* Factors and colours are clamped to between 0 and `limit`. */
static float read_factor(Gltf *gltf, const json_t *owner, const char *key, float fallback,
                         float limit)
{
    return clamp_float((float)gltf_number(gltf, owner, key, fallback), 0.0f, limit);
}

static Vec3 clamp_color(const double *color, float limit)
{
    const Vec3 rgb = vec3((float)color[0], (float)color[1], (float)color[2]);
    return vec3_clamp(rgb, 0.0f, limit);
}

static Vec3 read_color(Gltf *gltf, const json_t *owner, const char *key, double fallback,
                       float limit)
{
    double color[3] = {fallback, fallback, fallback};
    gltf_numbers(gltf, owner, key, color, 3);
    return clamp_color(color, limit);
}

static void read_base_color(Gltf *gltf, Material *material, const json_t *owner, const char *key)
{
    double color[4] = {1, 1, 1, 1};
    gltf_numbers(gltf, owner, key, color, 4);
    material->color = clamp_color(color, 1.0f);
    material->alpha = clamp_float((float)color[3], 0.0f, 1.0f);
}

static WrapMode read_wrap(Gltf *gltf, const json_t *sampler, const char *key)
{
    const uint64_t mode = gltf_size(gltf, sampler, key, SAMPLER_REPEAT);
    if (mode == SAMPLER_CLAMP)
        return WRAP_CLAMP;
    if (mode == SAMPLER_MIRROR)
        return WRAP_MIRROR;
    if (mode != SAMPLER_REPEAT)
        import_warn(gltf->import, "the wrap mode %zu is unknown, so the texture repeats",
                    (size_t)mode);
    return WRAP_REPEAT;
}

/* Scales, rotates and moves. V runs downward, so the rotation is anticlockwise in the image. */
static void read_uv_transform(Gltf *gltf, const json_t *transform, Texture *texture)
{
    double offset[2] = {0, 0};
    double scale[2] = {1, 1};
    gltf_numbers(gltf, transform, "offset", offset, 2);
    gltf_numbers(gltf, transform, "scale", scale, 2);
    const double angle = gltf_number(gltf, transform, "rotation", 0.0);
    const float rows[2][3] = {
        {(float)(cos(angle) * scale[0]), (float)(sin(angle) * scale[1]), (float)offset[0]},
        {(float)(-sin(angle) * scale[0]), (float)(cos(angle) * scale[1]), (float)offset[1]},
    };
    memcpy(texture->uv_transform, rows, sizeof rows);
}

static uint32_t read_uv_set(Gltf *gltf, const json_t *use, const json_t *transform)
{
    const json_t *owner = gltf_has(transform, "texCoord") ? transform : use;
    const uint64_t uv_set = gltf_size(gltf, owner, "texCoord", 0);
    if (uv_set < MAX_UV_SETS)
        return (uint32_t)uv_set;
    gltf_report(gltf, owner, "texCoord", "must be below %d", MAX_UV_SETS);
    return 0;
}

/* Finds the object whose `source` is the texture's image. KTX2 and DDS come last, since a plain
 * image beside them has lost less to compression. */
static const json_t *find_source_owner(Gltf *gltf, const json_t *texture)
{
    const json_t *owner = gltf_extension(gltf, texture, "EXT_texture_webp");
    if (!gltf_has(owner, "source"))
        owner = texture;
    if (!gltf_has(owner, "source"))
        owner = gltf_extension(gltf, texture, "KHR_texture_basisu");
    if (!gltf_has(owner, "source"))
        owner = gltf_extension(gltf, texture, "MSFT_texture_dds");
    return owner;
}

static void read_texture(Gltf *gltf, Material *material, const json_t *owner, const char *key,
                         TextureSlot slot)
{
    const json_t *use = gltf_object(gltf, owner, key);
    if (!use || !gltf_require(gltf, use, "index"))
        return;
    const uint32_t index = gltf_index(gltf, use, "index", "textures");
    const json_t *json = gltf_entry(gltf, "textures", index);
    const uint32_t source = gltf_index(gltf, find_source_owner(gltf, json), "source", "images");
    if (gltf_failed(gltf))
        return;
    if (source == NO_INDEX)
        import_warn(gltf->import, "textures[%u] has no source, and is left out", index);
    const bool srgb = texture_slot_is_color(slot);
    Texture texture =
        texture_of_image(source == NO_INDEX ? NO_INDEX : gltf_image(gltf, source), srgb);
    const json_t *sampler = gltf_follow(gltf, json, "sampler", "samplers");
    texture.wrap_u = read_wrap(gltf, sampler, "wrapS");
    texture.wrap_v = read_wrap(gltf, sampler, "wrapT");
    texture.nearest = gltf_size(gltf, sampler, "magFilter", 0) == FILTER_NEAREST;
    const json_t *transform = gltf_extension(gltf, use, "KHR_texture_transform");
    read_uv_transform(gltf, transform, &texture);
    texture.uv_set = read_uv_set(gltf, use, transform);
    import_set_texture(gltf->import, material, slot, texture);
}

/* Returns the map's scale. */
static float read_normal_map(Gltf *gltf, Material *material, const json_t *owner, const char *key,
                             TextureSlot slot)
{
    read_texture(gltf, material, owner, key, slot);
    return (float)gltf_number(gltf, gltf_object(gltf, owner, key), "scale", 1.0);
}

/* Extensions add layers to that model. A layer whose factor is 0 is not there, so its images are
 * not decoded. */

/* An IOR of 0 means infinity and is read as this, which specular-glossiness converters write. */
#define LARGEST_IOR 1000.0f
#define LARGEST_REAL_IOR 10.0f
#define USUAL_IOR 1.5f
#define USUAL_REFLECTANCE 0.04f

static void read_specular(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *specular = gltf_extension(gltf, json, "KHR_materials_specular");
    material->specular = read_factor(gltf, specular, "specularFactor", 1.0f, 1.0f);
    material->specular_color = read_color(gltf, specular, "specularColorFactor", 1.0, MAX_NUMBER);
    read_texture(gltf, material, specular, "specularTexture", SLOT_SPECULAR);
    read_texture(gltf, material, specular, "specularColorTexture", SLOT_SPECULAR_COLOR);
    const json_t *extension = gltf_extension(gltf, json, "KHR_materials_ior");
    const float ior = read_factor(gltf, extension, "ior", USUAL_IOR, LARGEST_IOR);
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
    material->transmission = read_factor(gltf, transmission, "transmissionFactor", 0.0f, 1.0f);
    if (material->transmission > 0.0f)
        read_texture(gltf, material, transmission, "transmissionTexture", SLOT_TRANSMISSION);
    const json_t *volume = gltf_extension(gltf, json, "KHR_materials_volume");
    const json_t *dispersion = gltf_extension(gltf, json, "KHR_materials_dispersion");
    material->dispersion = read_factor(gltf, dispersion, "dispersion", 0.0f, MAX_NUMBER);
    material->solid = gltf_number(gltf, volume, "thicknessFactor", 0.0) > 0.0;
    const double distance = gltf_number(gltf, volume, "attenuationDistance", 0.0);
    const Vec3 remaining = read_color(gltf, volume, "attenuationColor", 1.0, 1.0f);
    if (material->solid && distance > 0.0)
        material->absorption = vec3(absorption_coefficient(remaining.x, distance),
                                    absorption_coefficient(remaining.y, distance),
                                    absorption_coefficient(remaining.z, distance));
}

/* Converters from specular-glossiness write an IOR far above any real one, so that the specular
 * colour is F0. Reflectance should then rise toward grazing angles, but the exact Fresnel equations
 * make it fall. So the IOR is replaced unless it refracts. */
static void replace_infinite_ior(Material *material)
{
    if (material->ior <= LARGEST_REAL_IOR || (material->solid && material->transmission > 0.0f))
        return;
    const float ior = material->ior;
    const float f0 = ior < LARGEST_IOR ? square((ior - 1.0f) / (ior + 1.0f)) : 1.0f;
    material->ior = USUAL_IOR;
    material->specular_color = vec3_scale(material->specular_color, f0 / USUAL_REFLECTANCE);
}

static void read_clearcoat(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_clearcoat");
    material->clearcoat = read_factor(gltf, layer, "clearcoatFactor", 0.0f, 1.0f);
    if (material->clearcoat == 0.0f)
        return;
    material->clearcoat_roughness =
        read_factor(gltf, layer, "clearcoatRoughnessFactor", 0.0f, 1.0f);
    read_texture(gltf, material, layer, "clearcoatTexture", SLOT_CLEARCOAT);
    read_texture(gltf, material, layer, "clearcoatRoughnessTexture", SLOT_CLEARCOAT_ROUGHNESS);
    material->clearcoat_normal_scale =
        read_normal_map(gltf, material, layer, "clearcoatNormalTexture", SLOT_CLEARCOAT_NORMAL);
}

static void read_sheen(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_sheen");
    material->sheen_color = read_color(gltf, layer, "sheenColorFactor", 0.0, 1.0f);
    if (vec3_max_component(material->sheen_color) == 0.0f)
        return;
    material->sheen_roughness = read_factor(gltf, layer, "sheenRoughnessFactor", 0.0f, 1.0f);
    read_texture(gltf, material, layer, "sheenColorTexture", SLOT_SHEEN_COLOR);
    read_texture(gltf, material, layer, "sheenRoughnessTexture", SLOT_SHEEN_ROUGHNESS);
}

static void read_anisotropy(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_anisotropy");
    material->anisotropy = read_factor(gltf, layer, "anisotropyStrength", 0.0f, 1.0f);
    if (material->anisotropy == 0.0f)
        return;
    material->anisotropy_rotation = (float)gltf_number(gltf, layer, "anisotropyRotation", 0.0);
    read_texture(gltf, material, layer, "anisotropyTexture", SLOT_ANISOTROPY);
}

static void read_iridescence(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_iridescence");
    material->iridescence = read_factor(gltf, layer, "iridescenceFactor", 0.0f, 1.0f);
    if (material->iridescence == 0.0f)
        return;
    material->iridescence_ior = read_factor(gltf, layer, "iridescenceIor", 1.3f, LARGEST_IOR);
    material->least_film_thickness =
        read_factor(gltf, layer, "iridescenceThicknessMinimum", 100.0f, MAX_NUMBER);
    material->film_thickness =
        read_factor(gltf, layer, "iridescenceThicknessMaximum", 400.0f, MAX_NUMBER);
    read_texture(gltf, material, layer, "iridescenceTexture", SLOT_IRIDESCENCE);
    read_texture(gltf, material, layer, "iridescenceThicknessTexture", SLOT_IRIDESCENCE_THICKNESS);
}

static void read_diffuse_transmission(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *layer = gltf_extension(gltf, json, "KHR_materials_diffuse_transmission");
    material->diffuse_transmission =
        read_factor(gltf, layer, "diffuseTransmissionFactor", 0.0f, 1.0f);
    if (material->diffuse_transmission == 0.0f)
        return;
    material->diffuse_transmission_color =
        read_color(gltf, layer, "diffuseTransmissionColorFactor", 1.0, 1.0f);
    read_texture(gltf, material, layer, "diffuseTransmissionTexture", SLOT_DIFFUSE_TRANSMISSION);
    read_texture(gltf, material, layer, "diffuseTransmissionColorTexture",
                 SLOT_DIFFUSE_TRANSMISSION_COLOR);
}

static void read_layers(Gltf *gltf, Material *material, const json_t *json)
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

static void read_metallic_roughness(Gltf *gltf, Material *material, const json_t *json)
{
    const json_t *pbr = gltf_object(gltf, json, "pbrMetallicRoughness");
    read_base_color(gltf, material, pbr, "baseColorFactor");
    read_texture(gltf, material, pbr, "baseColorTexture", SLOT_COLOR);
    if (material->unlit)
        return;
    material->metallic = read_factor(gltf, pbr, "metallicFactor", 1.0f, 1.0f);
    material->roughness = read_factor(gltf, pbr, "roughnessFactor", 1.0f, 1.0f);
    read_texture(gltf, material, pbr, "metallicRoughnessTexture", SLOT_METALLIC_ROUGHNESS);
    read_layers(gltf, material, json);
}

static void read_specular_glossiness(Gltf *gltf, Material *material, const json_t *pbr)
{
    material->specular_glossiness = true;
    read_base_color(gltf, material, pbr, "diffuseFactor");
    material->specular_color = read_color(gltf, pbr, "specularFactor", 1.0, 1.0f);
    material->roughness = 1.0f - read_factor(gltf, pbr, "glossinessFactor", 1.0f, 1.0f);
    read_texture(gltf, material, pbr, "diffuseTexture", SLOT_COLOR);
    read_texture(gltf, material, pbr, "specularGlossinessTexture", SLOT_SPECULAR_GLOSSINESS);
}

static void read_alpha(Gltf *gltf, Material *material, const json_t *json)
{
    const char *mode = gltf_string(gltf, json, "alphaMode");
    material->alpha_cutoff = read_factor(gltf, json, "alphaCutoff", 0.5f, FLT_MAX);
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
    const float strength = read_factor(gltf, extension, "emissiveStrength", 1.0f, MAX_NUMBER);
    const Vec3 factor = read_color(gltf, json, "emissiveFactor", 0.0, MAX_NUMBER);
    material->emission = vec3_scale(factor, strength);
    material->emits_from_back = !material->is_single_sided;
    if (material_emits(material))
        read_texture(gltf, material, json, "emissiveTexture", SLOT_EMISSION);
}

static void read_material(Gltf *gltf, Material *material, const json_t *json)
{
    material->name = gltf_name(gltf, json);
    material->is_single_sided = !gltf_flag(gltf, json, "doubleSided");
    material->unlit = gltf_extension(gltf, json, "KHR_materials_unlit") != NULL;
    const json_t *glossy = gltf_extension(gltf, json, "KHR_materials_pbrSpecularGlossiness");
    if (glossy && !material->unlit)
        read_specular_glossiness(gltf, material, glossy);
    else
        read_metallic_roughness(gltf, material, json);
    read_alpha(gltf, material, json);
    if (!material->unlit) {
        material->normal_scale =
            read_normal_map(gltf, material, json, "normalTexture", SLOT_NORMAL);
        read_emission(gltf, material, json);
    }
}

void gltf_read_materials(Gltf *gltf)
{
    Scene *scene = gltf->import->scene;
    gltf->first_material = (uint32_t)scene->materials.count;
    if (gltf->import->has_added_materials) {
        gltf->first_material -= (uint32_t)gltf_count(gltf, "materials");
        return;
    }
    for (size_t i = 0; i < gltf_count(gltf, "materials") && !gltf_failed(gltf); i++) {
        Material material = material_of_kind(MATERIAL_PRINCIPLED);
        read_material(gltf, &material, gltf_entry(gltf, "materials", i));
        import_push(gltf->import, &scene->materials, material);
    }
}
