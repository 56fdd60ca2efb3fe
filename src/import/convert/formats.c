/* FBX, COLLADA, 3DS and 3MF. The helper program turns them into glTF, which is read as any other.
 */
#include "import/convert/convert.h"
#include "import/shared.h"

/* Comments before a text file's first element are far shorter than this. */
#define HEADER_BYTES 16384

static bool header_holds(Bytes bytes, const char *text)
{
    return memmem(bytes.data, bytes.size < HEADER_BYTES ? bytes.size : HEADER_BYTES, text,
                  strlen(text));
}

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

bool fbx_recognises(Bytes bytes)
{
    const char *text = skip_space((const char *)bytes.data);
    while (*text == ';')
        text = skip_space(text + strcspn(text, "\r\n"));
    return bytes_start_with(bytes, "Kaydara FBX Binary") ||
           strncmp(text, "FBXHeaderExtension:", strlen("FBXHeaderExtension:")) == 0;
}

bool collada_recognises(Bytes bytes)
{
    return *skip_space((const char *)bytes.data) == '<' && header_holds(bytes, "<COLLADA");
}

/* The main chunk, and within it that of the version, the objects or the animation. */
bool studio_recognises(Bytes bytes)
{
    const uint32_t inner = bytes.size >= 12 ? read_le16(bytes.data + 6) : 0;
    return bytes_start_with(bytes, "MM") &&
           (inner == 0x0002 || inner == 0x3d3d || inner == 0xb000) &&
           read_le32(bytes.data + 8) < read_le32(bytes.data + 2);
}

/* Any other zip file is taken for an archive before the formats are asked. */
bool three_mf_recognises(Bytes bytes)
{
    return bytes_start_with(bytes, "PK\3\4") && memmem(bytes.data, bytes.size, ".model", 6);
}

static void decode_vertex_colors(Mesh *mesh)
{
    for (uint32_t i = 0; mesh->colors && i < mesh->vertex_count; i++) {
        Vec4 *color = &mesh->colors[i];
        *color = vec4(converted_decode_color(vec4_xyz(*color)), color->w);
    }
}

/* Beside a texture, vertex colours repeat it or are masks for a game's shader. */
static void drop_colors_under_textures(Scene *scene, size_t first_object)
{
    for (size_t i = first_object; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        if (scene->materials.items[object->material].textures[SLOT_COLOR] == NO_INDEX)
            continue;
        free(scene->meshes.items[object->mesh].colors);
        scene->meshes.items[object->mesh].colors = NULL;
    }
}

static bool add_to_scene(const Import *import, const Converted *converted)
{
    Scene *scene = import->scene;
    const json_t *warnings = json_object_get(converted->root, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        if (json_is_string(json_array_get(warnings, i)))
            import_warn(import, "%s", json_string_value(json_array_get(warnings, i)));
    }
    const size_t first_object = scene->objects.count;
    const size_t first_mesh = scene->meshes.count;
    Import rest = *import;
    rest.has_added_materials = true;
    if (!converted_add_materials(import, converted) ||
        !gltf_read_with_buffer(&rest, converted->root, converted->binary))
        return false;
    drop_colors_under_textures(scene, first_object);
    for (size_t i = first_mesh; i < scene->meshes.count; i++)
        decode_vertex_colors(&scene->meshes.items[i]);
    const json_int_t axis = json_integer_value(json_object_get(converted->root, "upAxis"));
    const HelioUpAxis up = axis == HELIO_UP_X || axis == HELIO_UP_Z ? axis : HELIO_UP_Y;
    scene->settings.render.world.up_axis = import->shared->stated_up_axis = up;
    return true;
}

static bool read_converted(const Import *import, ConvertedFormat format)
{
    Converted converted = {0};
    const bool ok = helper_convert(import, format, &converted) && add_to_scene(import, &converted);
    json_decref(converted.root);
    bytes_free(&converted.binary);
    return ok;
}

bool fbx_read(const Import *import)
{
    return read_converted(import, CONVERTED_FBX);
}

bool collada_read(const Import *import)
{
    return read_converted(import, CONVERTED_COLLADA);
}

bool studio_read(const Import *import)
{
    return read_converted(import, CONVERTED_3DS);
}

bool three_mf_read(const Import *import)
{
    return read_converted(import, CONVERTED_3MF);
}
