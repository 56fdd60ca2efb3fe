/* Detecting a file's format, and running its reader. */
#include "base/c_locale.h"
#include "base/checksum.h"
#include "import/cutout.h"
#include "import/files/archive.h"
#include "import/files/names.h"
#include "import/model.h"
#include "import/points.h"
#include "import/shared.h"
#include "import/unreadable.h"
#include "scene/edit/editor.h"

#include <jansson.h>

/* A larger file is read only if its first bytes may be those of a scene or model. */
#define SMALL_FILE_BYTES (16 << 20)
#define SMALL_GZIP_BYTES (1 << 20)

typedef struct Format {
    const char *name;
    const char *extension; /* Breaks ties, and names what a damaged file was meant to be. */
    bool is_model;         /* Scene files may refer to it. */
    /* A format has either the first two of these or the last two. */
    bool (*recognises)(Bytes bytes);
    bool (*read)(const Import *import);
    bool (*recognises_json)(const json_t *root);
    bool (*read_json)(const Import *import, json_t *root);
} Format;

/* Ordered from the most reliable signature to the least. */
static const Format formats[] = {
    {"GLB", ".glb", true, glb_recognises, glb_read, NULL, NULL},
    {"VRM", ".vrm", true, glb_recognises, glb_read, NULL, NULL},
    {"PLY", ".ply", true, ply_recognises, ply_read, NULL, NULL},
    {"FBX", ".fbx", true, fbx_recognises, fbx_read, NULL, NULL},
    {"COLLADA", ".dae", true, collada_recognises, collada_read, NULL, NULL},
    {"3DS", ".3ds", true, studio_recognises, studio_read, NULL, NULL},
    {"3MF", ".3mf", true, three_mf_recognises, three_mf_read, NULL, NULL},
    {"OFF", ".off", true, off_recognises, off_read, NULL, NULL},
    {"Heliograph", ".json", false, NULL, NULL, native_json_recognises, native_json_read},
    {"glTF", ".gltf", true, NULL, NULL, gltf_recognises, gltf_read},
    {"course JSON", ".json", false, NULL, NULL, course_json_recognises, course_json_read},
    {"STL", ".stl", true, stl_recognises, stl_read, NULL, NULL},
    {"course text", ".txt", false, course_text_recognises, course_text_read, NULL, NULL},
    {"sphere list", ".txt", false, sphere_list_recognises, sphere_list_read, NULL, NULL},
    {"OBJ", ".obj", true, obj_recognises, obj_read, NULL, NULL},
};

static const char *first_content(Bytes bytes)
{
    const char *text = (const char *)bytes.data;
    return text + strspn(text, " \t\r\n");
}

static bool has_extension(const char *path, const Format *format)
{
    return import_has_extension(path, format->extension);
}

/* `root` is NULL unless the file is JSON. */
static const Format *find_format(const Import *import, const json_t *root)
{
    const Format *found = NULL;
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (found && (has_extension(import->path, found) || !has_extension(import->path, format)))
            continue;
        if (root ? format->recognises_json && format->recognises_json(root)
                 : format->recognises && format->recognises(import->bytes))
            found = format;
    }
    return found;
}

static bool refuse_unknown_file(const Import *import)
{
    const char *content = first_content(import->bytes);
    if (content == (const char *)import->bytes.data + import->bytes.size)
        return import_fail(import, "the file is empty");
    if (strstr(content, "version https://git-lfs") == content)
        return import_fail(import, "a Git LFS pointer, not the file itself; run `git lfs pull`");
    if (strchr("/#`", *content) && *content && strstr(content, "\n{"))
        return import_fail(import,
                           "JSON has no comments or code fences; remove all before the first {");
    for (const Format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (format->is_model && has_extension(import->path, format))
            return import_fail(import,
                               "holds no %s data, despite its name; export or fetch it again",
                               format->name);
    }
    return import_fail(import,
                       "not a scene or model in a known format; export it as " HELIO_MODEL_FORMATS);
}

static bool run_reader(const Import *import, json_t *root, bool must_be_model)
{
    const Format *format = find_format(import, root);
    if (!format)
        return refuse_unknown_file(import);
    if (must_be_model && !format->is_model)
        return import_fail(import, "a scene file, where a model is needed: " HELIO_MODEL_FORMATS);
    /* Its environment is opened long after the load, and so must be on disk. */
    if (!format->is_model && sources_at(import, sources_find(import, import->path))->member)
        return import_fail(import, "a scene file, which is not read from a zip file; unpack it");
    const size_t first_object = import->scene->objects.count;
    const bool ok = (root ? format->read_json(import, root) : format->read(import)) &&
                    (!format->is_model || points_finish(import, first_object));
    if (format->is_model && !must_be_model)
        import_meter_lights(import);
    return ok;
}

/* A log with an object on each line is not. */
static bool may_be_one_json_object(Bytes start)
{
    if (*first_content(start) != '{' || memchr(start.data, 0, start.size))
        return false;
    json_error_t failure;
    bool lacked_memory = false;
    json_t *root = import_try_json(start, 0, &failure, &lacked_memory);
    const bool has_more =
        !root && !lacked_memory && json_error_code(&failure) == json_error_end_of_input_expected;
    json_decref(root);
    return !has_more;
}

static bool check_start(Import import, FileStart *start)
{
    if (!check_not_unsupported(&import, start))
        return false;
    import.bytes = file_start_bytes(start);
    if (start->whole_size <= (name_is_gzip(import.path) ? SMALL_GZIP_BYTES : SMALL_FILE_BYTES) ||
        text_is_utf16(import.bytes))
        return true;
    import.bytes = text_after_mark(import.bytes);
    return may_be_one_json_object(import.bytes) || find_format(&import, NULL) ||
           may_be_model_further_on(import.path, start, import.bytes) ||
           refuse_unknown_file(&import);
}

static bool read_any_format(Import import, bool must_be_model)
{
    FileStart start;
    Bytes bytes = {0};
    if (!archive_choose_model(&import, &start) || !check_start(import, &start) ||
        !import_read_file(&import, import.path, &bytes, import.error))
        return false;
    import.bytes = bytes;
    const bool is_json = *first_content(import.bytes) == '{';
    json_t *root = is_json ? import_parse_json(&import, import.bytes) : NULL;
    const bool ok = (root || !is_json) && run_reader(&import, root, must_be_model);
    json_decref(root);
    bytes_free(&import.bytes);
    return ok;
}

/* If a reader skipped everything, its last warning says why, so the error quotes that. */
static bool refuse_if_nothing_added(const Import *import, size_t old_objects, size_t old_warnings)
{
    const Scene *scene = import->scene;
    if (scene->objects.count > old_objects)
        return true;
    if (scene->warnings.count == old_warnings)
        return import_fail(import, "nothing to show: it has no triangles or shapes");
    const char *cause = scene->warnings.items[scene->warnings.count - 1];
    const size_t path_length = strlen(import->path);
    if (strncmp(cause, import->path, path_length) == 0)
        cause += path_length + strspn(cause + path_length, ": ");
    return import_fail(import, "nothing to show: it has no triangles or shapes (%s)", cause);
}

/* Drops a placed model's cameras, lights, settings and choices. The scene file has its own. */
static void keep_only_objects(Scene *scene, const Scene *before)
{
    while (scene->cameras.count > before->cameras.count) {
        Camera *camera = &scene->cameras.items[--scene->cameras.count];
        array_free(&camera->keys);
    }
    scene->lights.count = before->lights.count;
    scene->settings = before->settings;
    scene->scene_names.count = scene->animation_names.count = scene->variant_names.count = 0;
}

bool import_model(const Import *parent, const char *path, size_t placings)
{
    const Scene before = *parent->scene;
    Import import = *parent;
    import.path = import.model_path = path;
    import.placings = placings;
    import.options.scene = import.options.animation = import.options.variant = NULL;
    const bool ok = read_any_format(import, true);
    keep_only_objects(parent->scene, &before);
    return ok && refuse_if_nothing_added(&import, before.objects.count, before.warnings.count);
}

/* The glTF reader checks its own choices. Any other reader would silently ignore one. */
static bool refuse_unused_choice(const Import *import, const char *kind, const char *wanted,
                                 const NameList *offered)
{
    return !wanted || offered->count > 0 ||
           error_set(import->error, HELIO_BAD_ARGUMENT,
                     "%s: no %s is called or numbered \"%.100s\"; only glTF files offer a choice",
                     import->path, kind, wanted);
}

static bool refuse_unused_choices(const Import *import)
{
    const Scene *scene = import->scene;
    const HelioLoadOptions *options = &import->options;
    const bool is_at_rest = options->animation && strcmp(options->animation, "none") == 0;
    return refuse_unused_choice(import, "scene", options->scene, &scene->scene_names) &&
           refuse_unused_choice(import, "variant", options->variant, &scene->variant_names) &&
           (is_at_rest ||
            refuse_unused_choice(import, "animation", options->animation, &scene->animation_names));
}

void import_shared_free(ImportShared *shared)
{
    for (size_t i = 0; i < shared->images.count; i++) {
        if (!shared->images.items[i].is_borrowed)
            bytes_free(&shared->images.items[i].encoded);
    }
    array_free(&shared->images);
    map_free(&shared->image_indices);
    map_free(&shared->embedded_indices);
    array_free(&shared->references);
    array_free(&shared->composites);
    array_free(&shared->cutouts);
    map_free(&shared->known_references);
    map_free(&shared->first_references);
    array_free(&shared->survey.folders);
    folders_free(&shared->folders);
    sources_free(&shared->sources);
}

static bool load_into(Scene *scene, const char *path, HelioLoadOptions options, HelioError *error)
{
    ImportShared shared = {0};
    Import import = {
        .scene = scene, .options = options, .placings = 1, .error = error, .shared = &shared};
    scene->checksum = checksum_text(0, options.scene);
    scene->checksum = checksum_text(scene->checksum, options.animation);
    scene->checksum = checksum_text(scene->checksum, options.variant);
    if (options.point_radius != 0.0)
        scene->checksum = checksum_bytes(scene->checksum, &options.point_radius, sizeof(double));
    bool ok = archive_start_load(&import, path) && read_any_format(import, false) &&
              refuse_if_nothing_added(&import, 0, 0) && refuse_unused_choices(&import) &&
              images_decode(&import) && cutouts_settle(&import);
    if (scene->has_lost_a_name)
        ok = error_out_of_memory(error);
    scene->files_hash = references_hash(&import);
    scene_identify_parts(scene);
    import_shared_free(&shared);
    return ok;
}

HelioScene *helio_scene_load(const char *path, const HelioLoadOptions *options, HelioError *error)
{
    if (!path) {
        error_write(error, HELIO_BAD_ARGUMENT, "no scene file was named");
        return NULL;
    }
    if (options && !(options->point_radius >= 0.0 && options->point_radius <= MAX_NUMBER)) {
        error_write(error, HELIO_BAD_ARGUMENT,
                    "the radius of points must be 0 or more, and finite");
        return NULL;
    }
    Scene *scene = scene_create();
    HelioError failure = {0};
    const locale_t host_locale = c_locale_enter();
    const bool ok =
        host_locale && scene
            ? load_into(scene, path, options ? *options : (HelioLoadOptions){0}, &failure)
            : error_out_of_memory(&failure);
    if (host_locale)
        c_locale_leave(host_locale);
    if (ok)
        return scene;
    error_explain_memory(&failure, path, "loading the scene");
    if (error)
        *error = failure;
    helio_scene_destroy(scene);
    return NULL;
}

HelioModel *helio_model_load(const char *path, const HelioLoadOptions *options, HelioError *error)
{
    Scene *scene = helio_scene_load(path, options, error);
    if (!scene)
        return NULL;
    const char *name = path_base_name(path);
    HelioModel *model = model_from_scene(scene, name, name_stem_length(name));
    if (!model)
        (void)(error_out_of_memory(error) || error_during(error, path, "loading the model"));
    return model;
}
