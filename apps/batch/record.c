#include "record.h"

#include "escape.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum {
    FORMAT = 1,
};

json_t *record_of(const json_t *poses)
{
    json_t *record = json_object_get(poses, RECORD_KEY);
    const bool is_known = json_integer_value(json_object_get(record, "format")) == FORMAT;
    return is_known ? json_incref(record) : NULL;
}

const char *record_text_at(const json_t *list, size_t index)
{
    const char *text = json_string_value(json_array_get(list, index));
    return text ? text : "";
}

/* ---- Hashes -------------------------------------------------------------------------------- */

static HelioPath as_text(Fingerprint print)
{
    return path_format("%016" PRIx64, print.hash);
}

static bool has_hash(const json_t *record, const char *key, Fingerprint print)
{
    const char *recorded = json_string_value(json_object_get(record, key));
    const HelioPath older = as_text((Fingerprint){.hash = print.first_release});
    return recorded &&
           (strcmp(recorded, as_text(print).text) == 0 || strcmp(recorded, older.text) == 0);
}

/* The files that the scene refers to, relative to the asset's folder, so that the list does not
 * depend on how the input was spelled. */
static json_t *list_references(const Folder *folder, const HelioScene *scene)
{
    const char *input = folder->asset->path;
    const size_t length = path_folder_length(input);
    json_t *list = json_array();
    const char *path = NULL;
    for (size_t i = 1; (path = helio_scene_list(scene, HELIO_SCENE_FILES, i)); i++) {
        const bool is_beside = strncmp(path, input, length) == 0;
        json_array_append_new(list, escape_text(is_beside ? path + length : path));
    }
    return list;
}

static Fingerprint hash_references(const Folder *folder, const json_t *references)
{
    const char *input = folder->asset->path;
    Fingerprint print = folder->fingerprint;
    for (size_t i = 0; i < json_array_size(references); i++) {
        const HelioPath name = unescape_text(record_text_at(references, i));
        const int length = name.text[0] == '/' ? 0 : (int)path_folder_length(input);
        print = fingerprint_file(print, path_format("%.*s%s", length, input, name.text).text);
    }
    return print;
}

/* A warning may be about a missing or unreadable file, and only loading the asset shows whether
 * that file has appeared. So warnings are hashed too, and an asset with warnings matches its record
 * only once it is loaded. */
static Fingerprint hash_scene(const Folder *folder, const HelioScene *scene)
{
    json_t *references = list_references(folder, scene);
    Fingerprint print = hash_references(folder, references);
    json_decref(references);
    for (size_t i = 0; helio_scene_list(scene, HELIO_SCENE_WARNINGS, i); i++)
        print = fingerprint_text(print, "warning");
    return print;
}

static Fingerprint hash_place(const Folder *folder)
{
    return fingerprint_text(FINGERPRINT_START, folder->asset->full_path);
}

static Fingerprint hash_content(const HelioScene *scene)
{
    Fingerprint print = FINGERPRINT_START;
    const char *path = NULL;
    for (size_t i = 0; (path = helio_scene_list(scene, HELIO_SCENE_FILES, i)); i++)
        print = fingerprint_content(print, path);
    return print;
}

/* ---- Making and checking ------------------------------------------------------------------- */

json_t *record_make(const Folder *folder, const HelioScene *scene, json_t *files, json_t *warnings)
{
    return json_pack("{si ss ss ss ss so sO sO s[]}", "format", FORMAT, "version", helio_version(),
                     "fingerprint", as_text(hash_scene(folder, scene)).text, "place",
                     as_text(hash_place(folder)).text, "content", as_text(hash_content(scene)).text,
                     "references", list_references(folder, scene), "warnings", warnings, "files",
                     files, "sizes");
}

/* -1 for a file that is absent. */
static json_int_t size_of(const Folder *folder, const char *name)
{
    struct stat status;
    return stat(path_join(folder->path.text, name).text, &status) == 0 ? status.st_size : -1;
}

void record_add_sizes(json_t *record, const Folder *folder)
{
    const json_t *files = json_object_get(record, "files");
    for (size_t i = 0; i < json_array_size(files); i++)
        json_array_append_new(json_object_get(record, "sizes"),
                              json_integer(size_of(folder, record_text_at(files, i))));
}

/* Nothing is synced, so after a power cut a file may be shorter than it was written. */
static bool has_whole_files(const json_t *record, const Folder *folder)
{
    const json_t *files = json_object_get(record, "files");
    const json_t *sizes = json_object_get(record, "sizes");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_int_t size = json_integer_value(json_array_get(sizes, i));
        if (size <= 0 || size != size_of(folder, record_text_at(files, i)))
            return false;
    }
    return true;
}

bool record_is_fulfilled(const json_t *record, const Folder *folder, const HelioScene *scene)
{
    const Fingerprint print = scene
                                  ? hash_scene(folder, scene)
                                  : hash_references(folder, json_object_get(record, "references"));
    return has_hash(record, "fingerprint", print) && has_whole_files(record, folder);
}

bool record_is_of_another(const json_t *record, const Folder *folder, const HelioScene *scene)
{
    if (!json_object_get(record, "place") || has_hash(record, "place", hash_place(folder)))
        return false;
    return !scene || !has_hash(record, "content", hash_content(scene));
}
