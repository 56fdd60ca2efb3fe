/* The helper describes materials in MTL's terms, so that they are converted, and their maps packed,
 * just as an OBJ file's are. The file that it read is untrusted, and so its answer is too. */
#include "import/convert/convert.h"
#include "import/mesh/mtl.h"

#include <limits.h>

typedef struct Description {
    MtlDefinition definition;
    Texture placements[MTL_KEY_COUNT];
} Description;

static float bounded_number(const json_t *number)
{
    return (float)fmin(fmax(json_number_value(number), -MAX_NUMBER), MAX_NUMBER);
}

static size_t size_at(const json_t *owner, const char *key)
{
    return (size_t)json_integer_value(json_object_get(owner, key));
}

static bool flag_at(const json_t *owner, const char *key)
{
    return json_is_true(json_object_get(owner, key));
}

static const char *name_of(const json_t *owner)
{
    const char *name = json_string_value(json_object_get(owner, "name"));
    return name ? name : "";
}

static Bytes view_of(const Converted *converted, const json_t *owner)
{
    const json_t *views = json_object_get(converted->root, "bufferViews");
    const json_t *view = json_array_get(views, size_at(owner, "bufferView"));
    const size_t offset = size_at(view, "byteOffset");
    const size_t length = size_at(view, "byteLength");
    const Bytes all = converted->binary;
    const bool fits = offset <= all.size && length <= all.size - offset;
    return fits ? (Bytes){all.data + offset, length} : (Bytes){all.data, 0};
}

static WrapMode wrap_mode(const json_t *map, size_t axis)
{
    const json_int_t mode = json_integer_value(json_array_get(json_object_get(map, "wrap"), axis));
    return mode == WRAP_CLAMP || mode == WRAP_MIRROR ? (WrapMode)mode : WRAP_REPEAT;
}

static Texture read_placement(const json_t *map)
{
    Texture texture = {.uv_set = size_at(map, "set") % MAX_UV_SETS,
                       .wrap_u = wrap_mode(map, 0),
                       .wrap_v = wrap_mode(map, 1)};
    for (size_t i = 0; i < 6; i++)
        texture.uv_transform[i / 3][i % 3] =
            bounded_number(json_array_get(json_object_get(map, "transform"), i));
    return texture;
}

static MtlMap read_map(const Import *import, const Converted *converted, const json_t *json)
{
    const Bytes view = view_of(converted, json);
    MtlMap map = mtl_plain_map(NULL);
    if (flag_at(json, "embedded")) {
        char name[PATH_MAX + 256];
        snprintf(name, sizeof name, "%s: its image \"%.200s\"", import->path, name_of(json));
        map.file = import_keep_name(import, name);
        map.embedded = view;
    } else {
        map.file = scene_keep_text(import->scene, (const char *)view.data, view.size);
    }
    import_check_memory(import, map.file);
    map.bump_scale = bounded_number(json_object_get(json, "strength"));
    if (flag_at(json, "inverted")) {
        map.base = 1.0f;
        map.gain = -1.0f;
    }
    return map;
}

static void read_description(const Import *import, const Converted *converted, const json_t *json,
                             Description *out)
{
    out->definition = (MtlDefinition){.name = name_of(json), .path = import->path};
    for (MtlKey key = 0; key < MTL_KEY_COUNT; key++) {
        MtlEntry *entry = &out->definition.entries[key];
        const json_t *value = json_object_get(json, mtl_keywords[key].value[0]);
        entry->is_given = value != NULL;
        entry->value =
            vec3(bounded_number(json_array_get(value, 0)), bounded_number(json_array_get(value, 1)),
                 bounded_number(json_array_get(value, 2)));
        if (flag_at(json, "srgb") && (key == MTL_DIFFUSE || key == MTL_EMISSION))
            entry->value = converted_decode_color(entry->value);
        const json_t *map = json_object_get(json, mtl_keywords[key].map[0]);
        if (!map)
            continue;
        out->placements[key] = read_placement(map);
        entry->map = read_map(import, converted, map);
        entry->map.placement = &out->placements[key];
    }
}

/* Sets what MTL has no words for. */
static void finish_material(const json_t *root, const json_t *json, const MtlDefinition *definition,
                            Material *material)
{
    material->is_single_sided = flag_at(root, "singleSided");
    material->emits_from_back = !material->is_single_sided;
    material->unlit = flag_at(json, "unlit");
    const float transmission = bounded_number(json_object_get(json, "transmission"));
    if (transmission > 0.0f) {
        const MtlEntry *ior = &definition->entries[MTL_IOR];
        material->transmission = min_float(transmission, 1.0f);
        material->solid = true;
        material->ior = ior->is_given ? clamp_float(ior->value.x, 1.0f, 10.0f) : material->ior;
    }
}

bool converted_add_materials(const Import *import, const Converted *converted)
{
    const json_t *list = json_object_get(converted->root, "materials");
    const size_t count = json_array_size(list);
    Description *descriptions = memory_zeroed(count + 1, sizeof *descriptions);
    MtlMaterial *materials = memory_zeroed(count + 1, sizeof *materials);
    bool ok = import_check_memory(import, descriptions && materials);
    for (size_t i = 0; ok && i < count; i++) {
        read_description(import, converted, json_array_get(list, i), &descriptions[i]);
        materials[i].definition = &descriptions[i].definition;
    }
    ok = !import_failed(import) && ok && mtl_add_materials(import, materials, count);
    for (size_t i = 0; ok && i < count; i++)
        finish_material(converted->root, json_array_get(list, i), materials[i].definition,
                        &import->scene->materials.items[materials[i].index]);
    free(materials);
    free(descriptions);
    return ok;
}
