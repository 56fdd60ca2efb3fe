/* A glTF 2.0 document as a whole: its version, its extensions, and the order in which it is read.
 */
#include "import/gltf/gltf.h"

#include "scene/upright.h"

static const char *const supported_extensions[] = {
    "CESIUM_RTC",
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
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
    /* The lists of glTF 1 are objects. */
    if (!gltf_has(asset, "version") && gltf_count(gltf, "accessors") > 0)
        import_warn(gltf->import, "it states no version, and is read as glTF 2.0");
    else if (gltf_require(gltf, gltf->root, "asset") && gltf_require(gltf, asset, "version") &&
             floor(number) != 2.0)
        gltf_report(gltf, asset, "version", "glTF %g is not supported; export glTF 2.0", number);
    const char *oldest_reader = json_string_value(json_object_get(asset, "minVersion"));
    if (oldest_reader && strtod(oldest_reader, NULL) > 2.0)
        gltf_report(gltf, asset, "minVersion", "needs glTF %s; export glTF 2.0", oldest_reader);
}

bool gltf_reads_extension(const char *name)
{
    return text_index(name, supported_extensions, COUNT_OF(supported_extensions)) >= 0;
}

/* These describe an avatar's bones, expressions and toon shading. Each has a fallback in glTF. */
static bool is_vrm_extension(const char *name)
{
    return strcmp(name, "VRM") == 0 || strncmp(name, "VRMC_", strlen("VRMC_")) == 0;
}

static void check_extensions(Gltf *gltf, const char *key, bool are_required)
{
    const json_t *names = gltf_array(gltf, gltf->root, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name && (gltf_reads_extension(name) || is_vrm_extension(name)))
            continue;
        if (!name)
            gltf_warn(gltf, names, NULL, "should hold only strings");
        else if (are_required)
            gltf_report(gltf, names, NULL, "%s is not supported; export the model without it",
                        name);
        else
            import_warn(gltf->import, "the extension %s is not supported, and is ignored", name);
    }
}

/* An entry is checked when something refers to it. */
static void check_lists(Gltf *gltf)
{
    for (size_t i = 0; i < COUNT_OF(object_lists); i++)
        gltf_array(gltf, gltf->root, object_lists[i]);
}

static void allocate_tables(Gltf *gltf)
{
    gltf->buffers = calloc(gltf_count(gltf, "buffers") + 1, sizeof *gltf->buffers);
    gltf->images = calloc(gltf_count(gltf, "images") + 1, sizeof *gltf->images);
    gltf->meshes = calloc(gltf_count(gltf, "meshes") + 1, sizeof *gltf->meshes);
    gltf->nodes = calloc(gltf_count(gltf, "nodes") + 1, sizeof *gltf->nodes);
    gltf->skins = calloc(gltf_count(gltf, "skins") + 1, sizeof *gltf->skins);
    gltf->broken_materials = calloc(gltf_count(gltf, "materials") + 1, sizeof(bool));
    gltf->decompressed_views = calloc(gltf_count(gltf, "bufferViews") + 1, sizeof(Bytes));
    import_check_memory(gltf->import, gltf->buffers && gltf->images && gltf->meshes &&
                                          gltf->nodes && gltf->skins && gltf->broken_materials &&
                                          gltf->decompressed_views);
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
    for (size_t i = 0; gltf->skins && i < gltf_count(gltf, "skins"); i++)
        free(gltf->skins[i].broken_joints);
    for (size_t i = 0; gltf->nodes && i < gltf_count(gltf, "nodes"); i++)
        array_free(&gltf->nodes[i].single_weights);
    array_free(&gltf->pointers);
    map_free(&gltf->pointer_indices);
    array_free(&gltf->geometries);
    map_free(&gltf->warning_counts);
    map_free(&gltf->deformers);
    map_free(&gltf->view_images);
    free(gltf->broken_materials);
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

/* VRM 0.x avatars face -Z, and glTF's front is +Z. CESIUM_RTC's centre is in the Earth's axes,
 * where Z is up, and Cesium turns a model's Y to that Z before it adds the centre. */
static void choose_root_transform(Gltf *gltf)
{
    double centre[3] = {0};
    gltf_numbers(gltf, gltf_extension(gltf, gltf->root, "CESIUM_RTC"), "center", centre, 3);
    gltf->to_world =
        transform_from_translation(point_to_upright(point_from_array(centre), HELIO_UP_Z));
    Scene *scene = gltf->import->scene;
    if (point_length(point_from_array(centre)) > 0.0)
        scene->change_since_v1 = "CESIUM_RTC now moves the model";
    if (gltf_peek_extension(gltf->root, "VRM") && !gltf_peek_extension(gltf->root, "VRMC_vrm")) {
        gltf->to_world.rows[0][0] = gltf->to_world.rows[2][2] = -1.0;
        scene->change_since_v1 = "a VRM 0.x avatar is now turned to face the front";
    }
}

bool gltf_read_document(const Import *import, json_t *root, GlbBinary binary)
{
    Gltf gltf = {
        .import = import,
        .root = root,
        .binary = binary,
        .lacks_padding = binary.is_short,
        .default_material = NO_INDEX,
        .bare_point_materials = {NO_INDEX, NO_INDEX},
    };
    check_version(&gltf);
    check_extensions(&gltf, "extensionsRequired", true);
    check_extensions(&gltf, "extensionsUsed", false);
    static void (*const steps[])(Gltf *) = {
        check_lists,
        gltf_mend_slips,
        allocate_tables,
        choose_root_transform,
        choose_variant,
        gltf_choose_animations,
        gltf_choose_nodes,
        gltf_find_geometries,
        gltf_check_size,
        gltf_read_materials,
        gltf_choose_uv_sets,
        gltf_read_nodes,
        gltf_warn_of_unread_pointers,
        gltf_note_unread_files,
    };
    for (size_t i = 0; i < COUNT_OF(steps) && !gltf_failed(&gltf); i++)
        steps[i](&gltf);
    free_tables(&gltf);
    return !gltf_failed(&gltf);
}

bool gltf_recognises(const json_t *root)
{
    return json_is_object(json_object_get(root, "asset")) || gltf_has(root, "accessors");
}

bool gltf_read_with_buffer(const Import *import, json_t *root, Bytes buffer)
{
    return gltf_read_document(import, root, (GlbBinary){.bytes = buffer});
}

bool gltf_read(const Import *import, json_t *root)
{
    return gltf_read_with_buffer(import, root, (Bytes){0});
}
