/* A material's textures: their images, samplers and transforms. */
#include "import/gltf/property.h"

#include <float.h>
#include <stdio.h>

enum {
    FILTER_NEAREST = 9728,
    SAMPLER_REPEAT = 10497,
    SAMPLER_CLAMP = 33071,
    SAMPLER_MIRROR = 33648,
};

/* The values of KHR_texture_transform. */
enum {
    UV_OFFSET = 0,
    UV_SCALE = 2,
    UV_ROTATION = 4,
};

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

static void read_sampler(Gltf *gltf, const json_t *json, Texture *texture)
{
    const GltfOptional outer = gltf_begin_optional(gltf, "the default is used");
    const json_t *sampler = gltf_follow(gltf, json, "sampler", "samplers");
    texture->wrap_u = read_wrap(gltf, sampler, "wrapS");
    texture->wrap_v = read_wrap(gltf, sampler, "wrapT");
    texture->nearest = gltf_size(gltf, sampler, "magFilter", 0) == FILTER_NEAREST;
    gltf_end_optional(gltf, outer);
}

/* A cubic curve can pass the largest float. */
static float to_float(double value)
{
    return (float)fmin(fmax(value, -FLT_MAX), FLT_MAX);
}

/* Scales, rotates and moves. V runs downward, so the rotation is anticlockwise in the image. */
static void apply_uv_transform(const double *values, void *target)
{
    const double *offset = &values[UV_OFFSET];
    const double *scale = &values[UV_SCALE];
    const double angle = values[UV_ROTATION];
    const float rows[2][3] = {
        {to_float(cos(angle) * scale[0]), to_float(sin(angle) * scale[1]), to_float(offset[0])},
        {to_float(-sin(angle) * scale[0]), to_float(cos(angle) * scale[1]), to_float(offset[1])},
    };
    memcpy(((Texture *)target)->uv_transform, rows, sizeof rows);
}

static void read_uv_transform(const GltfProperties *material, const char *use, Texture *texture)
{
    static const struct {
        const char *key;
        uint32_t first, count;
        double fallback;
    } parts[] = {{"offset", UV_OFFSET, 2, 0.0},
                 {"scale", UV_SCALE, 2, 1.0},
                 {"rotation", UV_ROTATION, 1, 0.0}};
    GltfProperties transform = {material->gltf, material->json, material->list, material->index,
                                .driver = {apply_uv_transform, .changes = CHANGE_MATERIALS}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char path[MAX_POINTER_LENGTH];
        snprintf(path, sizeof path, "%s/extensions/KHR_texture_transform/%s", use, parts[i].key);
        gltf_read_property(&transform, path, parts[i].first, parts[i].count, parts[i].fallback);
    }
    texture->driver = gltf_apply_properties(&transform, texture);
}

static uint32_t read_uv_set(Gltf *gltf, const json_t *use)
{
    const json_t *transform = gltf_extension(gltf, use, "KHR_texture_transform");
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

static void read_image_and_sampler(Gltf *gltf, const json_t *use, Texture *texture)
{
    const uint32_t index = gltf_index(gltf, use, "index", "textures");
    const json_t *json = gltf_entry(gltf, "textures", index);
    const uint32_t source = gltf_index(gltf, find_source_owner(gltf, json), "source", "images");
    if (gltf_failed(gltf))
        return;
    if (source == NO_INDEX)
        import_warn(gltf->import, "textures[%u] has no source, and is left out", index);
    else
        texture->image = gltf_image(gltf, source);
    read_sampler(gltf, json, texture);
}

bool gltf_read_texture(const GltfProperties *properties, const char *path, TextureSlot slot,
                       Material *material)
{
    Gltf *gltf = properties->gltf;
    const char *key = NULL;
    const json_t *owner = gltf_find_owner(gltf, properties->json, path, &key);
    const json_t *use = gltf_object(gltf, owner, key);
    if (!gltf_has(use, "index"))
        return false;
    Texture texture = texture_of_image(NO_INDEX, texture_slot_is_color(slot));
    const GltfOptional outer = gltf_begin_optional(gltf, "the texture is left out");
    texture.uv_set = read_uv_set(gltf, use);
    read_uv_transform(properties, path, &texture);
    read_image_and_sampler(gltf, use, &texture);
    if (!gltf_end_optional(gltf, outer))
        texture.image = NO_INDEX;
    return import_set_texture(gltf->import, material, slot, texture);
}
