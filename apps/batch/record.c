#include "record.h"

#include "asset_choices.h"
#include "escape.h"
#include "ledger.h"
#include "subfolders.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_POSE_FILE_BYTES = 256 << 20, /* HELIO_MAX_VIEWS take about a third of this. */
};

static json_int_t format_of(const json_t *record)
{
    return json_integer_value(json_object_get(record, "format"));
}

static json_t *keep_if_known(json_t *record)
{
    return format_of(record) >= 1 && format_of(record) <= FOLDER_FORMAT ? json_incref(record)
                                                                        : NULL;
}

json_t *record_of(const json_t *poses)
{
    return keep_if_known(json_object_get(poses, RECORD_KEY));
}

/* Parsing the cameras would take most of a rerun's time, so they are passed over if the text has
 * our layout, its end, and none of the zeroes that a power cut leaves. */
static json_t *parse_record(const char *text, size_t size)
{
    static const char end[] = "\n  }\n}\n";
    const char *start = strstr(text, RECORD_START);
    const bool is_as_written =
        start && strlen(text) == size && strcmp(text + size - strlen(end), end) == 0;
    json_t *parsed = is_as_written
                         ? json_loads(start + strlen(RECORD_START), JSON_DISABLE_EOF_CHECK, NULL)
                         : json_loadb(text, size, 0, NULL);
    json_t *record = is_as_written ? keep_if_known(parsed) : record_of(parsed);
    json_decref(parsed);
    return record;
}

json_t *record_read_from(FILE *file, size_t size)
{
    char *text = size <= MOST_POSE_FILE_BYTES ? calloc(size + 1, 1) : NULL;
    json_t *record = text && fread(text, 1, size, file) == size ? parse_record(text, size) : NULL;
    free(text);
    return record;
}

json_t *record_read(const char *path)
{
    struct stat status;
    FILE *file = path_open_regular(path, &status);
    if (!file)
        return NULL;
    json_t *record = record_read_from(file, (size_t)status.st_size);
    fclose(file);
    return record;
}

bool record_is_first_format(const json_t *record)
{
    return format_of(record) == 1;
}

Sources record_sources(const json_t *record, const char *path)
{
    return (Sources){path, json_object_get(record, "references")};
}

bool record_is_of(const json_t *record, const char *path)
{
    const Sources sources = record_sources(record, path);
    if (record_is_first_format(record))
        return fingerprint_is_at(record, "content", fingerprint_heads(sources));
    return record && fingerprint_is_at(record, "digest", fingerprint_digest(sources));
}

bool record_has_choices(const json_t *record, const Asset *asset)
{
    return strcmp(text_of(record, "choices"), asset_choices(asset).text) == 0;
}

json_t *record_list_references(const Folder *folder, const HelioScene *scene)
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

json_t *record_make(const Folder *folder, const HelioScene *scene, json_t *files, json_t *warnings)
{
    const Asset *asset = folder->asset;
    json_t *references = record_list_references(folder, scene);
    const bool was_warned = helio_scene_list(scene, HELIO_SCENE_WARNINGS, 0);
    const Fingerprint loaded = fingerprint_of(helio_scene_hash(scene));
    const bool is_zipped = helio_file_kind(path_on_disk(asset->path).text) == HELIO_FILE_ARCHIVE;
    const Fingerprint choices = asset_choices(asset);
    return json_pack("{si ss ss ss ss ss ss* ss* so sO sb so sO s[]}", "format", FOLDER_FORMAT,
                     "version", helio_version(), "settings", folder->settings.text, "place",
                     fingerprint_place(asset->full_path).text, "head",
                     fingerprint_heads((Sources){.path = asset->path}).text, "digest",
                     fingerprint_digest((Sources){asset->path, references}).text, "unpacked",
                     is_zipped ? loaded.text : NULL, "choices",
                     choices.text[0] ? choices.text : NULL, "references", references, "warnings",
                     warnings, "read_with_warnings", was_warned, "flaws",
                     helio_scene_info(scene).images ? json_array() : json_pack("[s]", "untextured"),
                     "files", files, "sizes");
}

/* -1 for a file that is absent. */
static json_int_t size_of(const Folder *folder, const char *name)
{
    struct stat status;
    const bool is_there = (!strchr(name, '/') || subfolders_hold(folder->path.text, name)) &&
                          stat(path_join(folder->path.text, name).text, &status) == 0;
    return is_there ? status.st_size : -1;
}

void record_add_sizes(json_t *record, const Folder *folder)
{
    const json_t *files = json_object_get(record, "files");
    for (size_t i = 0; i < json_array_size(files); i++)
        json_array_append_new(json_object_get(record, "sizes"),
                              json_integer(size_of(folder, text_at(files, i))));
}

/* Nothing is synced, so after a power cut a file may be shorter than it was written. */
bool record_has_whole_files(const json_t *record, const Folder *folder)
{
    const json_t *files = json_object_get(record, "files");
    const json_t *sizes = json_object_get(record, "sizes");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_int_t size = json_integer_value(json_array_get(sizes, i));
        if (size <= 0 || size != size_of(folder, text_at(files, i)))
            return false;
    }
    return record != NULL;
}
