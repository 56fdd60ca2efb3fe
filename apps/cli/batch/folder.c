#include "folder.h"

#include "escape.h"
#include "pose_writer.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARKER "transforms.json"
#define DRAFT ".heliograph-unfinished.json"
#define HALF_WRITTEN ".heliograph-*.tmp" /* As helio_file_write names them. */
#define RECORD_KEY "heliograph"

enum {
    FORMAT = 1,
};

Folder folder_of(const Plan *plan, Fingerprint of_plan, const Asset *asset)
{
    return (Folder){plan, asset, path_join(plan->request->batch.folder, asset->name),
                    fingerprint_file(of_plan, asset->path)};
}

static Path file_in(const Folder *folder, const char *name)
{
    return path_join(folder->path.text, name);
}

static bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* ---- Our record in the pose file ----------------------------------------------------------- */

static json_t *read_json(const Folder *folder, const char *name)
{
    const Path path = file_in(folder, name);
    struct stat status;
    const bool is_file = stat(path.text, &status) == 0 && S_ISREG(status.st_mode);
    return is_file ? json_load_file(path.text, 0, NULL) : NULL;
}

/* NULL unless the file has a record of a format that this release knows. */
static json_t *read_record(const Folder *folder, const char *name)
{
    json_t *root = read_json(folder, name);
    json_t *record = json_object_get(root, RECORD_KEY);
    const bool is_known = json_integer_value(json_object_get(record, "format")) == FORMAT;
    record = is_known ? json_incref(record) : NULL;
    json_decref(root);
    return record;
}

static const char *text_at(const json_t *list, size_t index)
{
    const char *text = json_string_value(json_array_get(list, index));
    return text ? text : "";
}

/* The files that the scene refers to, from its own file's folder, as any run would spell them. */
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

static Path full_fingerprint(const Folder *folder, const json_t *references)
{
    const char *input = folder->asset->path;
    Fingerprint print = folder->fingerprint;
    for (size_t i = 0; i < json_array_size(references); i++) {
        const Path name = unescape_text(text_at(references, i));
        const int length = name.text[0] == '/' ? 0 : (int)path_folder_length(input);
        print = fingerprint_file(print, path_format("%.*s%s", length, input, name.text).text);
    }
    return path_format("%016" PRIx64, print);
}

static bool lacks_files(const json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (strstr(text_at(warnings, i), "cannot find \"") ||
            strstr(text_at(warnings, i), "cannot use \""))
            return true;
    return false;
}

static bool is_fulfilled(const Folder *folder, const json_t *record, const json_t *references)
{
    const char *recorded = json_string_value(json_object_get(record, "fingerprint"));
    if (!recorded || strcmp(recorded, full_fingerprint(folder, references).text) != 0)
        return false;
    const json_t *files = json_object_get(record, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        struct stat status;
        if (stat(file_in(folder, text_at(files, i)).text, &status) != 0 || status.st_size == 0)
            return false;
    }
    return true;
}

bool folder_is_finished(const Folder *folder, json_t *warnings)
{
    json_t *record = read_record(folder, MARKER);
    json_t *old_warnings = json_object_get(record, "warnings");
    const bool is_finished = !lacks_files(old_warnings) &&
                             is_fulfilled(folder, record, json_object_get(record, "references"));
    if (is_finished)
        json_array_extend(warnings, old_warnings);
    json_decref(record);
    return is_finished;
}

static bool is_marked(const Folder *folder)
{
    return exists(file_in(folder, MARKER).text);
}

bool folder_is_current(const Folder *folder, const HelioScene *scene)
{
    json_t *record = read_record(folder, is_marked(folder) ? MARKER : DRAFT);
    json_t *references = list_references(folder, scene);
    const bool is_current = is_fulfilled(folder, record, references);
    json_decref(references);
    json_decref(record);
    return is_current;
}

/* ---- Making room --------------------------------------------------------------------------- */

static json_t *list_new_files(const Plan *plan, json_t *poses)
{
    json_t *files = json_array();
    for (uint32_t view = 0; view < plan->views.count; view++) {
        json_array_append_new(files, json_string(picture_name(view).text));
        for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
            if (plan_has_pass(plan, pass))
                json_array_append_new(files, json_string(pass_name(view, pass).text));
    }
    json_t *companions = poses_companions(plan->request->batch.dialect, poses);
    for (void *at = json_object_iter(companions); at; at = json_object_iter_next(companions, at))
        json_array_append_new(files, json_string(json_object_iter_key(at)));
    json_decref(companions);
    return files;
}

/* Adds the files that pose file `name` lists to the set. False if that is not ours. */
static bool add_old_files(const Folder *folder, const char *name, json_t *set)
{
    json_t *record = read_record(folder, name);
    const bool is_ours = record != NULL;
    const json_t *files = json_object_get(record, "files");
    for (size_t i = 0; i < json_array_size(files); i++)
        if (!strchr(text_at(files, i), '/'))
            json_object_set_new(set, text_at(files, i), json_null());
    json_decref(record);
    return is_ours;
}

static bool check_not_input(const Folder *folder, const HelioScene *scene, const char *name,
                            HelioError *error)
{
    const Path path = file_in(folder, name);
    bool is_input = plan_reads(folder->plan, path.text);
    const char *input = NULL;
    for (size_t i = 0; !is_input && (input = helio_scene_list(scene, HELIO_SCENE_FILES, i)); i++)
        is_input = path_is_same_file(path.text, input);
    return !is_input ||
           fail(error, HELIO_BAD_INPUT, "%s: this would overwrite an input; give -o another folder",
                path.text);
}

static bool check_absent(const Folder *folder, const char *name, HelioError *error)
{
    const Path path = file_in(folder, name);
    return !exists(path.text) ||
           fail(error, HELIO_BAD_INPUT,
                "%s is in the way, and is not from a batch that this release knows; move it, or "
                "give -o another folder",
                path.text);
}

static bool fail_to_change(const char *path, HelioError *error)
{
    const bool is_disk = errno == ENOSPC || errno == EDQUOT || errno == EROFS;
    return fail(error, is_disk ? HELIO_IO_ERROR : HELIO_BAD_INPUT, "%s: cannot write: %s", path,
                strerror(errno));
}

static bool move(const Folder *folder, const char *from, const char *to, HelioError *error)
{
    const Path target = file_in(folder, to);
    return rename(file_in(folder, from).text, target.text) == 0 ||
           fail_to_change(target.text, error);
}

void folder_tidy(const Folder *folder)
{
    DIR *listing = opendir(folder->path.text);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(HALF_WRITTEN, entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

/* Changes nothing unless all of `new_files` can be had. */
static bool make_room(const Folder *folder, const HelioScene *scene, const json_t *new_files,
                      HelioError *error)
{
    json_t *old = json_object();
    add_old_files(folder, DRAFT, old);
    const bool has_marker = add_old_files(folder, MARKER, old);
    bool ok = has_marker ? check_not_input(folder, scene, MARKER, error)
                         : check_absent(folder, MARKER, error);
    for (size_t i = 0; ok && i < json_array_size(new_files); i++)
        ok = json_object_get(old, text_at(new_files, i)) ||
             check_absent(folder, text_at(new_files, i), error);
    for (void *at = json_object_iter(old); ok && at; at = json_object_iter_next(old, at))
        ok = check_not_input(folder, scene, json_object_iter_key(at), error);

    ok = ok && (!has_marker || move(folder, MARKER, DRAFT, error));
    for (void *at = json_object_iter(old); ok && at; at = json_object_iter_next(old, at)) {
        const Path path = file_in(folder, json_object_iter_key(at));
        ok = unlink(path.text) == 0 || errno == ENOENT || fail_to_change(path.text, error);
    }
    json_decref(old);
    folder_tidy(folder);
    return ok;
}

/* ---- From one state to the next ------------------------------------------------------------ */

static bool write_json(const Folder *folder, const char *name, const json_t *root,
                       HelioError *error)
{
    char *text = json_dumps(root, JSON_INDENT(2));
    if (!text)
        return fail(error, HELIO_OUT_OF_MEMORY, "%s: out of memory", folder->path.text);
    const size_t size = strlen(text) + 1;
    text[size - 1] = '\n';
    const bool ok = helio_file_write(file_in(folder, name).text, text, size, error);
    free(text);
    return ok;
}

bool folder_claim(const Folder *folder, const HelioScene *scene, const Placement *placement,
                  json_t *warnings, HelioError *error)
{
    if (!path_make_folders(folder->path.text) || access(folder->path.text, W_OK | X_OK) != 0)
        return fail_to_change(folder->path.text, error);
    json_t *poses = poses_as_json(folder->plan, placement);
    json_t *files = list_new_files(folder->plan, poses);
    json_t *references = list_references(folder, scene);
    json_t *record = json_pack("{si ss ss sO sO sO}", "format", FORMAT, "version", helio_version(),
                               "fingerprint", full_fingerprint(folder, references).text,
                               "references", references, "files", files, "warnings", warnings);
    bool ok = json_object_set_new(poses, RECORD_KEY, record) == 0 ||
              fail(error, HELIO_OUT_OF_MEMORY, "%s: out of memory", folder->path.text);
    ok = ok && make_room(folder, scene, files, error) && write_json(folder, DRAFT, poses, error);
    json_decref(references);
    json_decref(files);
    json_decref(poses);
    return ok;
}

static bool write_companions(const Folder *folder, HelioError *error)
{
    json_t *poses = read_json(folder, DRAFT);
    json_object_del(poses, RECORD_KEY);
    json_t *companions = poses_companions(folder->plan->request->batch.dialect, poses);
    bool ok = companions ||
              fail(error, HELIO_BAD_INPUT, "%s: cannot read it back", file_in(folder, DRAFT).text);
    for (void *at = json_object_iter(companions); ok && at;
         at = json_object_iter_next(companions, at))
        ok = write_json(folder, json_object_iter_key(at), json_object_iter_value(at), error);
    json_decref(companions);
    json_decref(poses);
    return ok;
}

bool folder_finish(const Folder *folder, HelioError *error)
{
    return write_companions(folder, error) && move(folder, DRAFT, MARKER, error);
}

bool folder_restore(const Folder *folder, HelioError *error)
{
    folder_tidy(folder);
    return is_marked(folder) || move(folder, DRAFT, MARKER, error);
}

void folder_abandon(const Folder *folder)
{
    json_t *record = read_record(folder, MARKER);
    HelioError ignored;
    if (record && !plan_reads(folder->plan, file_in(folder, MARKER).text))
        move(folder, MARKER, DRAFT, &ignored);
    json_decref(record);
    folder_tidy(folder);
}
