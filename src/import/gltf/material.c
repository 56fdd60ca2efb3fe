/* Metallic-roughness materials, their extensions and their textures. */
#include "import/gltf/gltf.h"

#include <float.h>

enum {
    FILTER_NEAREST = 9728,
    SAMPLER_REPEAT = 10497,
    SAMPLER_CLAMP = 33071,
    SAMPLER_MIRROR = 33648,
};

/* An index of 0 asks for a Fresnel term of 1 at every angle, which this all but gives. */
#define LARGEST_IOR 1000.0f
#define MAX_STRENGTH 1e18f

typedef struct MaterialReader {
    Gltf *gltf;
    size_t index;
    Material material;
} MaterialReader;

static float read_clamped(Gltf *gltf, const json_t *owner, const char *key, float fallback,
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

static WrapMode read_wrap(Gltf *gltf, const json_t *sampler, const char *key)
{
    const uint64_t mode = gltf_size(gltf, sampler, key, SAMPLER_REPEAT);
    if (mode == SAMPLER_CLAMP)
        return WRAP_CLAMP;
    if (mode == SAMPLER_MIRROR)
        return WRAP_MIRROR;
    if (mode != SAMPLER_REPEAT)
        scene_warn(gltf->import->scene, "%s: the wrap mode %zu is unknown, so the texture repeats",
                   gltf->import->path, (size_t)mode);
    return WRAP_REPEAT;
}

/* Scales, turns and moves. V runs down the image, so the turn is anticlockwise as seen there. */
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

static void read_texture(MaterialReader *reader, const json_t *owner, const char *key,
                         TextureSlot slot)
{
    Gltf *gltf = reader->gltf;
    const json_t *use = gltf_object(gltf, owner, key);
    if (!use || !gltf_require(gltf, use, "index"))
        return;
    const uint32_t index = gltf_index(gltf, use, "index", "textures");
    const json_t *json = gltf_entry(gltf, "textures", index);
    const uint32_t source = gltf_index(gltf, json, "source", "images");
    if (gltf->failed)
        return;
    if (source == NO_INDEX)
        scene_warn(gltf->import->scene, "%s: textures[%u] has no PNG or JPEG, and is left out",
                   gltf->import->path, index);
    const bool srgb = slot == SLOT_COLOR || slot == SLOT_EMISSION || slot == SLOT_SPECULAR_COLOR;
    Texture texture =
        texture_of_image(source == NO_INDEX ? NO_INDEX : gltf_image(gltf, source), srgb);
    const json_t *sampler = gltf_follow(gltf, json, "sampler", "samplers");
    texture.wrap_u = read_wrap(gltf, sampler, "wrapS");
    texture.wrap_v = read_wrap(gltf, sampler, "wrapT");
    texture.nearest = gltf_size(gltf, sampler, "magFilter", 0) == FILTER_NEAREST;
    const json_t *transform = gltf_extension(gltf, use, "KHR_texture_transform");
    read_uv_transform(gltf, transform, &texture);
    texture.uv_set = read_uv_set(gltf, use, transform);
    gltf_check(gltf, import_set_texture(gltf->import, &reader->material, slot, texture));
}

static void read_metallic_roughness(MaterialReader *reader, const json_t *json)
{
    Gltf *gltf = reader->gltf;
    Material *material = &reader->material;
    const json_t *pbr = gltf_object(gltf, json, "pbrMetallicRoughness");
    double color[4] = {1, 1, 1, 1};
    gltf_numbers(gltf, pbr, "baseColorFactor", color, 4);
    material->color = clamp_color(color, 1.0f);
    material->alpha = clamp_float((float)color[3], 0.0f, 1.0f);
    material->metallic = read_clamped(gltf, pbr, "metallicFactor", 1.0f, 1.0f);
    material->roughness = read_clamped(gltf, pbr, "roughnessFactor", 1.0f, 1.0f);
    read_texture(reader, pbr, "baseColorTexture", SLOT_COLOR);
    read_texture(reader, pbr, "metallicRoughnessTexture", SLOT_METALLIC_ROUGHNESS);
}

static void read_alpha(MaterialReader *reader, const json_t *json)
{
    Material *material = &reader->material;
    const char *mode = gltf_string(reader->gltf, json, "alphaMode");
    material->alpha_cutoff = read_clamped(reader->gltf, json, "alphaCutoff", 0.5f, FLT_MAX);
    if (!mode || strcmp(mode, "OPAQUE") == 0)
        material->alpha = 1.0f;
    else if (strcmp(mode, "MASK") == 0)
        material->alpha_mode = ALPHA_MASK;
    else if (strcmp(mode, "BLEND") == 0)
        material->alpha_mode = ALPHA_BLEND;
    else
        gltf_report(reader->gltf, json, "alphaMode", "must be OPAQUE, MASK or BLEND");
}

static void read_normal_map(MaterialReader *reader, const json_t *json)
{
    const json_t *use = gltf_object(reader->gltf, json, "normalTexture");
    reader->material.normal_scale = (float)gltf_number(reader->gltf, use, "scale", 1.0);
    read_texture(reader, json, "normalTexture", SLOT_NORMAL);
}

static void read_emission(MaterialReader *reader, const json_t *json)
{
    Gltf *gltf = reader->gltf;
    const json_t *extension = gltf_extension(gltf, json, "KHR_materials_emissive_strength");
    const float strength = read_clamped(gltf, extension, "emissiveStrength", 1.0f, MAX_STRENGTH);
    const Vec3 factor = read_color(gltf, json, "emissiveFactor", 0.0, MAX_STRENGTH);
    reader->material.emission = vec3_scale(factor, strength);
    reader->material.emits_from_back = gltf_flag(gltf, json, "doubleSided");
    if (material_emits(&reader->material))
        read_texture(reader, json, "emissiveTexture", SLOT_EMISSION);
}

static void read_specular(MaterialReader *reader, const json_t *json)
{
    Gltf *gltf = reader->gltf;
    Material *material = &reader->material;
    const json_t *specular = gltf_extension(gltf, json, "KHR_materials_specular");
    material->specular = read_clamped(gltf, specular, "specularFactor", 1.0f, 1.0f);
    material->specular_color = read_color(gltf, specular, "specularColorFactor", 1.0, MAX_STRENGTH);
    read_texture(reader, specular, "specularTexture", SLOT_SPECULAR);
    read_texture(reader, specular, "specularColorTexture", SLOT_SPECULAR_COLOR);
    const json_t *extension = gltf_extension(gltf, json, "KHR_materials_ior");
    const float ior = read_clamped(gltf, extension, "ior", 1.5f, LARGEST_IOR);
    material->ior = ior == 0.0f ? LARGEST_IOR : max_float(ior, 1.0f);
}

/* Beer's law, solved for the coefficient that leaves `remaining` of the light at `distance`. */
static float absorption_coefficient(float remaining, double distance)
{
    return (float)fmin(log(1.0 / fmax(remaining, 1e-30)) / distance, MAX_STRENGTH);
}

/* Paths measure the thickness themselves, so the factor only tells a solid from a thin wall. */
static void read_transmission(MaterialReader *reader, const json_t *json)
{
    Gltf *gltf = reader->gltf;
    Material *material = &reader->material;
    const json_t *transmission = gltf_extension(gltf, json, "KHR_materials_transmission");
    material->transmission = read_clamped(gltf, transmission, "transmissionFactor", 0.0f, 1.0f);
    if (material->transmission > 0.0f)
        read_texture(reader, transmission, "transmissionTexture", SLOT_TRANSMISSION);
    const json_t *volume = gltf_extension(gltf, json, "KHR_materials_volume");
    material->solid = gltf_number(gltf, volume, "thicknessFactor", 0.0) > 0.0;
    const double distance = gltf_number(gltf, volume, "attenuationDistance", 0.0);
    const Vec3 remaining = read_color(gltf, volume, "attenuationColor", 1.0, 1.0f);
    if (material->solid && distance > 0.0)
        material->absorption = vec3(absorption_coefficient(remaining.x, distance),
                                    absorption_coefficient(remaining.y, distance),
                                    absorption_coefficient(remaining.z, distance));
}

bool gltf_read_materials(Gltf *gltf)
{
    Scene *scene = gltf->import->scene;
    gltf->first_material = (uint32_t)scene->materials.count;
    for (size_t i = 0; i < gltf_count(gltf, "materials") && !gltf->failed; i++) {
        const json_t *json = gltf_entry(gltf, "materials", i);
        MaterialReader reader = {gltf, i, material_of_kind(MATERIAL_PRINCIPLED)};
        reader.material.name = gltf_name(gltf, json);
        read_metallic_roughness(&reader, json);
        read_alpha(&reader, json);
        read_normal_map(&reader, json);
        read_emission(&reader, json);
        read_specular(&reader, json);
        read_transmission(&reader, json);
        if (!array_push(&scene->materials, reader.material))
            return gltf_out_of_memory(gltf);
    }
    return !gltf->failed;
}
