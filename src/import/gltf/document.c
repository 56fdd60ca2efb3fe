/* A glTF 2.0 document as a whole: its container, its version and its extensions. */
#include "import/gltf/gltf.h"

enum {
    GLB_HEADER_SIZE = 12,
    GLB_CHUNK_HEADER_SIZE = 8,
};

static const char *const supported_extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp", /* These two are metadata. */
    "KHR_xmp_json_ld",
    "MSFT_texture_dds",
};

static const char *const object_lists[] = {
    "accessors", "animations", "buffers",  "bufferViews", "cameras", "images",   "materials",
    "meshes",    "nodes",      "samplers", "scenes",      "skins",   "textures",
};

static void check_version(Gltf *gltf)
{
    const json_t *asset = gltf_object(gltf, gltf->root, "asset");
    const json_t *version = json_object_get(asset, "version");
    const char *text = json_string_value(version);
    const double number = text ? strtod(text, NULL) : json_number_value(version);
    if (gltf_require(gltf, gltf->root, "asset") && gltf_require(gltf, asset, "version") &&
        floor(number) != 2.0)
        gltf_report(gltf, asset, "version", "glTF %g is not supported; export glTF 2.0", number);
    const char *oldest_reader = gltf_string(gltf, asset, "minVersion");
    if (oldest_reader && strtod(oldest_reader, NULL) > 2.0)
        gltf_report(gltf, asset, "minVersion", "needs glTF %s; export glTF 2.0", oldest_reader);
}

static void check_extensions(Gltf *gltf, const char *key, bool are_required)
{
    const json_t *names = gltf_array(gltf, gltf->root, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (text_index(name, supported_extensions, COUNT_OF(supported_extensions)) >= 0)
            continue;
        if (!name)
            gltf_report(gltf, names, NULL, "must hold strings");
        else if (are_required)
            gltf_report(gltf, names, NULL, "%s is not supported; export the model without it",
                        name);
        else
            import_warn(gltf->import, "the extension %s is not supported, and is ignored", name);
    }
}

static void check_lists(Gltf *gltf)
{
    for (size_t i = 0; i < COUNT_OF(object_lists); i++) {
        const json_t *list = gltf_array(gltf, gltf->root, object_lists[i]);
        for (size_t entry = 0; entry < json_array_size(list); entry++) {
            if (!json_is_object(json_array_get(list, entry)))
                gltf_report(gltf, list, NULL, "entry %zu must be an object", entry);
        }
    }
}

static void allocate_tables(Gltf *gltf)
{
    gltf->buffers = calloc(gltf_count(gltf, "buffers") + 1, sizeof *gltf->buffers);
    gltf->images = calloc(gltf_count(gltf, "images") + 1, sizeof *gltf->images);
    gltf->meshes = calloc(gltf_count(gltf, "meshes") + 1, sizeof *gltf->meshes);
    gltf->nodes = calloc(gltf_count(gltf, "nodes") + 1, sizeof *gltf->nodes);
    gltf->skins = calloc(gltf_count(gltf, "skins") + 1, sizeof *gltf->skins);
    gltf->decompressed_views = calloc(gltf_count(gltf, "bufferViews") + 1, sizeof(Bytes));
    import_check_memory(gltf->import, gltf->buffers && gltf->images && gltf->meshes &&
                                          gltf->nodes && gltf->skins && gltf->decompressed_views);
}

static void free_tables(Gltf *gltf)
{
    for (size_t i = 0; i < gltf->loaded.count; i++)
        bytes_free(&gltf->loaded.items[i].bytes);
    array_free(&gltf->loaded);
    for (size_t i = 0; gltf->meshes && i < gltf_count(gltf, "meshes"); i++)
        array_free(&gltf->meshes[i].parts);
    for (size_t i = 0; gltf->decompressed_views && i < gltf_count(gltf, "bufferViews"); i++)
        bytes_free(&gltf->decompressed_views[i]);
    free(gltf->decompressed_views);
    free(gltf->skins);
    free(gltf->buffers);
    free(gltf->images);
    free(gltf->meshes);
    free(gltf->nodes);
}

static void choose_variant(Gltf *gltf)
{
    const json_t *extension = gltf_extension(gltf, gltf->root, "KHR_materials_variants");
    gltf->variant = gltf_choose(gltf, gltf_array(gltf, extension, "variants"), "variant",
                                gltf->import->options.variant, &gltf->import->scene->variant_names);
}

static bool read_document(const Import *import, json_t *root, Bytes binary_chunk)
{
    Gltf gltf = {
        .import = import,
        .root = root,
        .binary_chunk = binary_chunk,
        .default_material = NO_INDEX,
        .bare_point_materials = {NO_INDEX, NO_INDEX},
    };
    check_version(&gltf);
    check_extensions(&gltf, "extensionsRequired", true);
    check_extensions(&gltf, "extensionsUsed", false);
    static void (*const steps[])(Gltf *) = {
        check_lists,           allocate_tables, choose_variant,      gltf_choose_animations,
        gltf_choose_nodes,     gltf_check_size, gltf_read_materials, gltf_read_nodes,
        gltf_note_unread_files};
    for (size_t i = 0; i < COUNT_OF(steps) && !gltf_failed(&gltf); i++)
        steps[i](&gltf);
    free_tables(&gltf);
    return !gltf_failed(&gltf);
}

bool gltf_recognises(const json_t *root)
{
    return json_is_object(json_object_get(root, "asset")) || gltf_has(root, "accessors");
}

bool gltf_read(const Import *import, json_t *root)
{
    return read_document(import, root, (Bytes){0});
}

bool gltf_read_with_buffer(const Import *import, json_t *root, Bytes buffer)
{
    return read_document(import, root, buffer);
}

bool glb_recognises(Bytes bytes)
{
    return bytes_start_with(bytes, "glTF");
}

static bool find_glb_chunks(const Import *import, Bytes *json, Bytes *binary)
{
    const Bytes file = import->bytes;
    if (file.size < GLB_HEADER_SIZE)
        return import_fail(import, "cut short inside the GLB header");
    const uint32_t version = read_le32(file.data + 4);
    const uint32_t length = read_le32(file.data + 8);
    if (version != 2)
        return import_fail(import, "GLB version %u is not supported; export glTF 2.0", version);
    if (length > file.size)
        return import_fail(import, "cut short at %zu of %u bytes; fetch or export it again",
                           file.size, length);
    for (size_t offset = GLB_HEADER_SIZE; offset + GLB_CHUNK_HEADER_SIZE <= length;) {
        uint8_t *header = file.data + offset;
        const Bytes chunk = {header + GLB_CHUNK_HEADER_SIZE, read_le32(header)};
        if (chunk.size > file.size - offset - GLB_CHUNK_HEADER_SIZE)
            return import_fail(import, "the chunk at byte %zu runs past the end of the file",
                               offset);
        if (!json->data && memcmp(header + 4, "JSON", 4) == 0)
            *json = chunk;
        else if (!binary->data && memcmp(header + 4, "BIN", 4) == 0)
            *binary = chunk;
        offset += GLB_CHUNK_HEADER_SIZE + chunk.size;
    }
    if (!json->data)
        return import_fail(import, "has no JSON chunk");
    while (json->size > 0 && json->data[json->size - 1] == 0) /* Some pad with zeros, not spaces. */
        json->size--;
    return true;
}

bool glb_read(const Import *import)
{
    Bytes json = {0};
    Bytes binary = {0};
    if (!find_glb_chunks(import, &json, &binary))
        return false;
    json_t *root = import_parse_json(import, json);
    const bool ok = root && read_document(import, root, binary);
    json_decref(root);
    return ok;
}
