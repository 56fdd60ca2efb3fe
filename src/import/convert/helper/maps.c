/* A material's maps: where their images are, and how they lie on the surface. */
#include "import/convert/helper/conversion.h"

#include <assimp/material.h>
#include <ctype.h>
#include <stdio.h>
#include <strings.h>

/* The keys under which assimp keeps one map's properties. */
typedef struct MapKeys {
    const char *file, *transform, *set;
    enum aiTextureType slot;
} MapKeys;

static const char *base_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

/* Of several maps that name one embedded file, only the first holds it. */
static uint32_t find_embedded(const struct aiScene *scene, const char *path)
{
    if (*path == '*' && strtoul(path + 1, NULL, 10) < scene->mNumTextures)
        return (uint32_t)strtoul(path + 1, NULL, 10);
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; i < scene->mNumTextures; i++) {
        const char *own = scene->mTextures[i]->mFilename.data;
        if (strcmp(own, path) == 0)
            return i;
        if (found == NO_INDEX && strcasecmp(base_name(own), base_name(path)) == 0)
            found = i;
    }
    return found;
}

/* `path` gives the offset of the digits, among which there may be white space. */
static uint32_t decode_hexadecimal(Conversion *conversion, const char *path)
{
    const size_t *known = map_find(&conversion->decoded_images, path);
    if (known)
        return (uint32_t)*known;
    const Bytes model = conversion->model;
    uint8_t *bytes = allocate(model.size / 2, 1);
    size_t count = 0;
    for (size_t at = strtoul(path + strlen(HEXADECIMAL_PATH), NULL, 10);
         at < model.size && model.data[at] != '<'; at++) {
        const int digit = tolower(model.data[at]);
        if (!isxdigit(digit))
            continue;
        const int value = isdigit(digit) ? digit - '0' : digit - 'a' + 10;
        bytes[count / 2] = (uint8_t)(bytes[count / 2] << 4 | value);
        count++;
    }
    const uint32_t view = document_add_view(conversion->document, bytes, count / 2);
    free(bytes);
    require_memory(map_set(&conversion->decoded_images, path, view));
    return view;
}

/* These formats embed only whole image files, whose size assimp gives as a width. */
static void put_image(Conversion *conversion, const char *path, json_t *map)
{
    Document *document = conversion->document;
    if (strstr(path, HEXADECIMAL_PATH) == path) {
        json_put(map, "bufferView", json_integer(decode_hexadecimal(conversion, path)));
        json_put(map, "embedded", json_true());
        json_put(map, "name", json_name(path + 1));
        return;
    }
    const uint32_t index = find_embedded(conversion->scene, path);
    if (index == NO_INDEX) {
        json_put(map, "bufferView", json_integer(document_add_view(document, path, strlen(path))));
        return;
    }
    const struct aiTexture *image = conversion->scene->mTextures[index];
    Cached *cached = &conversion->images[index];
    if (!cached->is_converted)
        cached->index = document_add_view(document, image->pcData, image->mWidth);
    cached->is_converted = true;
    json_put(map, "bufferView", json_integer(cached->index));
    json_put(map, "embedded", json_true());
    json_put(map, "name", json_name(base_name(image->mFilename.data)));
}

/* Scales, turns and moves UVs whose V runs upward, and is then rewritten for ours, which runs
 * downward. 3D Studio moves first, and scales and turns about the image's middle. */
static json_t *describe_transform(ConvertedFormat format, struct aiUVTransform given)
{
    const double angle = given.mRotation * (format == CONVERTED_3DS ? 1.0 : RADIANS_PER_DEGREE);
    const double a = cos(angle) * given.mScaling.x;
    const double b = -sin(angle) * given.mScaling.y;
    const double c = sin(angle) * given.mScaling.x;
    const double d = cos(angle) * given.mScaling.y;
    double u = given.mTranslation.x;
    double v = given.mTranslation.y;
    if (format == CONVERTED_3DS) {
        const double from_middle[2] = {u - 0.5, v - 0.5};
        u = a * from_middle[0] + b * from_middle[1] + 0.5;
        v = c * from_middle[0] + d * from_middle[1] + 0.5;
    }
    return json_numbers((double[]){a, -b, b + u, -c, d, 1.0 - d - v}, 6);
}

static int find_integer(const struct aiMaterial *material, const char *key, enum aiTextureType slot)
{
    int value = 0;
    aiGetMaterialIntegerArray(material, key, slot, 0, &value, NULL);
    return value;
}

static WrapMode find_wrap(const struct aiMaterial *material, const struct aiString *path, int axis,
                          enum aiTextureType slot)
{
    char clamp_key[sizeof *path + 64];
    snprintf(clamp_key, sizeof clamp_key, "$raw." FBX_CLAMP_FORMAT, axis, (int)path->length,
             path->data);
    if (find_integer(material, clamp_key, aiTextureType_NONE))
        return WRAP_CLAMP;
    const int mode = find_integer(
        material, axis == 0 ? _AI_MATKEY_MAPPINGMODE_U_BASE : _AI_MATKEY_MAPPINGMODE_V_BASE, slot);
    if (mode == aiTextureMapMode_Mirror)
        return WRAP_MIRROR;
    return mode == aiTextureMapMode_Wrap ? WRAP_REPEAT : WRAP_CLAMP;
}

static json_t *put_map_at(MaterialConversion *material, const char *keyword, MapKeys keys)
{
    Conversion *conversion = material->conversion;
    const struct aiMaterial *source = material->source;
    struct aiString path;
    if (json_object_get(material->json, keyword) ||
        aiGetMaterialString(source, keys.file, keys.slot, 0, &path) != AI_SUCCESS || !*path.data)
        return NULL;
    struct aiUVTransform transform = {.mScaling = {1.0f, 1.0f}};
    aiGetMaterialUVTransform(source, keys.transform, keys.slot, 0, &transform);
    const uint32_t asked = (uint32_t)find_integer(source, keys.set, keys.slot);
    const uint32_t set = asked < MAX_UV_SETS ? asked : 0;
    material->uv_sets |= 1U << set;
    const uint32_t image = find_embedded(conversion->scene, path.data);
    const struct aiString *file = *path.data == '*' && image != NO_INDEX
                                      ? &conversion->scene->mTextures[image]->mFilename
                                      : &path;
    json_t *map = json_pack("{si so s[ii] sf}", "set", set, "transform",
                            describe_transform(conversion->format, transform), "wrap",
                            find_wrap(source, file, 0, keys.slot),
                            find_wrap(source, file, 1, keys.slot), "strength", 1.0);
    json_put(material->json, keyword, map);
    put_image(conversion, path.data, map);
    return map;
}

json_t *put_map(MaterialConversion *material, const char *keyword, enum aiTextureType slot)
{
    return put_map_at(material, keyword,
                      (MapKeys){_AI_MATKEY_TEXTURE_BASE, _AI_MATKEY_UVTRANSFORM_BASE,
                                _AI_MATKEY_UVWSRC_BASE, slot});
}

json_t *put_property_map(MaterialConversion *material, const char *keyword, const char *property)
{
    const char *const parts[3] = {"file", "uvtrafo", "uvwsrc"};
    char keys[3][128];
    for (int i = 0; i < 3; i++)
        snprintf(keys[i], sizeof keys[i], "%s|%s", property, parts[i]);
    return put_map_at(material, keyword,
                      (MapKeys){keys[0], keys[1], keys[2], aiTextureType_UNKNOWN});
}
