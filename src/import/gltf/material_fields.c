/* The factors, colours and textures that materials are made of. */
#include "import/gltf/material.h"

enum {
    FILTER_NEAREST = 9728,
    SAMPLER_REPEAT = 10497,
    SAMPLER_CLAMP = 33071,
    SAMPLER_MIRROR = 33648,
};

float gltf_factor(Gltf *gltf, const json_t *owner, const char *key, float fallback, float limit)
{
    return clamp_float((float)gltf_number(gltf, owner, key, fallback), 0.0f, limit);
}

static Vec3 clamp_color(const double *color, float limit)
{
    const Vec3 rgb = vec3((float)color[0], (float)color[1], (float)color[2]);
    return vec3_clamp(rgb, 0.0f, limit);
}

Vec3 gltf_color(Gltf *gltf, const json_t *owner, const char *key, double fallback, float limit)
{
    double color[3] = {fallback, fallback, fallback};
    gltf_numbers(gltf, owner, key, color, 3);
    return clamp_color(color, limit);
}

void gltf_read_base_color(Gltf *gltf, Material *material, const json_t *owner, const char *key)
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

void gltf_read_texture(Gltf *gltf, Material *material, const json_t *owner, const char *key,
                       TextureSlot slot)
{
    const json_t *use = gltf_object(gltf, owner, key);
    if (!use || !gltf_require(gltf, use, "index"))
        return;
    const uint32_t index = gltf_index(gltf, use, "index", "textures");
    const json_t *json = gltf_entry(gltf, "textures", index);
    const json_t *webp = gltf_extension(gltf, json, "EXT_texture_webp");
    const uint32_t source =
        gltf_index(gltf, gltf_has(webp, "source") ? webp : json, "source", "images");
    if (gltf->failed)
        return;
    if (source == NO_INDEX)
        import_warn(gltf->import, "textures[%u] has no PNG, JPEG or WebP, and is left out", index);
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
    gltf_check(gltf, import_set_texture(gltf->import, material, slot, texture));
}

float gltf_read_normal_map(Gltf *gltf, Material *material, const json_t *owner, const char *key,
                           TextureSlot slot)
{
    gltf_read_texture(gltf, material, owner, key, slot);
    return (float)gltf_number(gltf, gltf_object(gltf, owner, key), "scale", 1.0);
}
