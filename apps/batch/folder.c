#include "folder.h"

#include "name_set.h"
#include "record.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARKER "transforms.json"
#define DRAFT ".heliograph-unfinished.json"
#define HALF_WRITTEN ".heliograph-*.tmp" /* As helio_file_write names them. */
#define LAYOUT_FLAGS JSON_INDENT(2)

Folder folder_of(const Plan *plan, Fingerprint of_plan, const Asset *asset)
{
    return (Folder){plan, asset, path_join(plan->request->batch.folder, asset->name),
                    fingerprint_file(of_plan, asset->path)};
}

static HelioPath file_in(const Folder *folder, const char *name)
{
    return path_join(folder->path.text, name);
}

static bool has_file(const Folder *folder, const char *name)
{
    struct stat status;
    return lstat(file_in(folder, name).text, &status) == 0;
}

/* Only regular files are opened, because opening a pipe would block. */
static FILE *open_regular(const Folder *folder, const char *name)
{
    const HelioPath path = file_in(folder, name);
    struct stat status;
    return stat(path.text, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path.text, "re") : NULL;
}

static json_t *read_json(const Folder *folder, const char *name)
{
    FILE *file = open_regular(folder, name);
    if (!file)
        return NULL;
    json_t *root = json_loadf(file, 0, NULL);
    fclose(file);
    return root;
}

static json_t *read_record(const Folder *folder, const char *name)
{
    json_t *poses = read_json(folder, name);
    json_t *record = record_of(poses);
    json_decref(poses);
    return record;
}

/* ---- What is finished ---------------------------------------------------------------------- */

/* Release 0.1.0 gave STL files +Y up. Its work is kept, though the same command now gives +Z. */
static bool has_former_up_axis(const Folder *folder, const json_t *poses)
{
    const char *extension = strrchr(folder->asset->path, '.');
    return folder->plan->options.world.up_axis == HELIO_UP_AUTO && extension &&
           strcasecmp(extension, ".stl") == 0 && !json_object_get(poses, "up_axis");
}

bool folder_is_finished(const Folder *folder, json_t *warnings)
{
    json_t *poses = read_json(folder, MARKER);
    json_t *record = record_of(poses);
    const bool is_finished = record_is_fulfilled(record, folder, NULL);
    if (is_finished)
        json_array_extend(warnings, json_object_get(record, "warnings"));
    if (is_finished && has_former_up_axis(folder, poses))
        json_array_append_new(
            warnings,
            json_string("kept with +Y up, though STL files now have +Z up; remove its folder to "
                        "render it again, or give --up-axis y to make the rest match"));
    json_decref(poses);
    json_decref(record);
    return is_finished;
}

bool folder_is_current(const Folder *folder, const HelioScene *scene)
{
    json_t *record = read_record(folder, has_file(folder, MARKER) ? MARKER : DRAFT);
    const bool is_current = record_is_fulfilled(record, folder, scene);
    json_decref(record);
    return is_current;
}

/* ---- Making room --------------------------------------------------------------------------- */

static json_t *list_new_files(const Plan *plan)
{
    json_t *files = json_array();
    for (uint32_t view = 0; view < plan->views.count; view++) {
        const HelioPath picture = helio_view_picture_name(view);
        json_array_append_new(files, json_string(picture.text));
        for (HelioPass pass = 0; pass < HELIO_PASS_COUNT; pass++)
            if (plan_has_pass(plan, pass))
                json_array_append_new(files, json_string(helio_pass_path(picture.text, pass).text));
    }
    const char *name = NULL;
    for (size_t i = 1; (name = helio_poses_file_name(plan->request->batch.pose_format, i)); i++)
        json_array_append_new(files, json_string(name));
    return files;
}

/* Whether pose file `name` could be `poses` after a power cut: a prefix of its text, empty, or
 * zeroes. The list of sizes at the end is not compared, since it is filled in later. */
static bool is_remnant(const Folder *folder, const char *name, const json_t *poses)
{
    FILE *file = open_regular(folder, name);
    if (!file)
        return false;
    char *text = json_dumps(poses, LAYOUT_FLAGS);
    bool is_alike = text != NULL;
    const char *sizes = text ? strrchr(text, '[') : NULL;
    int letter = 0;
    for (const char *at = text; is_alike && at < sizes && (letter = fgetc(file)) > 0; at++)
        is_alike = letter == (unsigned char)*at;
    free(text);
    fclose(file);
    return is_alike;
}

/* The record of pose file `name`, or NULL if no batch wrote that file. */
static json_t *read_old_record(const Folder *folder, const char *name, const json_t *poses)
{
    json_t *record = read_record(folder, name);
    return !record && is_remnant(folder, name, poses) ? record_of(poses) : record;
}

/* Adds the files that the record lists to the set, and releases the record. */
static bool add_old_files(json_t *record, NameSet **set)
{
    const json_t *files = json_object_get(record, "files");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(files); i++)
        if (!strchr(record_text_at(files, i), '/'))
            ok = name_set_add(set, record_text_at(files, i), 0);
    json_decref(record);
    return ok;
}

/* Names are distinct within a run, but an earlier run may have given this one to another asset. */
static bool check_not_taken(const Folder *folder, const HelioScene *scene, HelioError *error)
{
    json_t *record = read_record(folder, MARKER);
    const bool is_taken = record_is_of_another(record, folder, scene);
    json_decref(record);
    return !is_taken || fail(error, HELIO_BAD_INPUT,
                             "%s holds the pictures of another asset of this name; give both to "
                             "one run, give -o another folder, or remove that one",
                             folder->path.text);
}

static bool check_not_input(const Folder *folder, const HelioScene *scene, const char *name,
                            HelioError *error)
{
    const HelioPath path = file_in(folder, name);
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
    return !has_file(folder, name) ||
           fail(error, HELIO_BAD_INPUT,
                "%s is in the way, and is not from a batch that this release knows; move it, or "
                "give -o another folder",
                file_in(folder, name).text);
}

static bool fail_to_change(const char *path, HelioError *error)
{
    const bool is_disk = errno == ENOSPC || errno == EDQUOT || errno == EROFS;
    return fail(error, is_disk ? HELIO_IO_ERROR : HELIO_BAD_INPUT, "%s: cannot write: %s", path,
                strerror(errno));
}

static bool fail_for_memory(const Folder *folder, HelioError *error)
{
    return fail(error, HELIO_OUT_OF_MEMORY, "%s: out of memory", folder->path.text);
}

static bool move(const Folder *folder, const char *from, const char *to, HelioError *error)
{
    const HelioPath target = file_in(folder, to);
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

/* Removes the files of earlier runs. It changes nothing if one of them is an input, or if a file
 * that no batch wrote has a name that `poses` needs. */
static bool make_room(const Folder *folder, const HelioScene *scene, const json_t *poses,
                      HelioError *error)
{
    const json_t *new_files = json_object_get(json_object_get(poses, RECORD_KEY), "files");
    NameSet *old = NULL;
    bool ok = add_old_files(read_old_record(folder, DRAFT, poses), &old);
    json_t *marker_record = read_old_record(folder, MARKER, poses);
    const bool has_marker = marker_record != NULL;
    ok = (add_old_files(marker_record, &old) && ok) || fail_for_memory(folder, error);
    ok = ok && (has_marker ? check_not_input(folder, scene, MARKER, error)
                           : check_absent(folder, MARKER, error));
    for (size_t i = 0; ok && i < json_array_size(new_files); i++)
        ok = name_set_find(old, record_text_at(new_files, i)) ||
             check_absent(folder, record_text_at(new_files, i), error);
    for (const NameSet *file = old; ok && file; file = file->hh.next)
        ok = check_not_input(folder, scene, file->name, error);

    ok = ok && (!has_marker || move(folder, MARKER, DRAFT, error));
    for (const NameSet *file = old; ok && file; file = file->hh.next) {
        const HelioPath path = file_in(folder, file->name);
        ok = unlink(path.text) == 0 || errno == ENOENT || fail_to_change(path.text, error);
    }
    name_set_free(&old);
    folder_tidy(folder);
    return ok;
}

/* ---- From one state to the next ------------------------------------------------------------ */

static bool write_draft(const Folder *folder, const json_t *root, HelioError *error)
{
    char *text = json_dumps(root, LAYOUT_FLAGS);
    if (!text)
        return fail_for_memory(folder, error);
    const size_t size = strlen(text) + 1;
    text[size - 1] = '\n';
    const bool ok = helio_file_write(file_in(folder, DRAFT).text, text, size, error);
    free(text);
    return ok;
}

bool folder_claim(const Folder *folder, const HelioScene *scene,
                  const HelioNormalization *placement, json_t *warnings, HelioError *error)
{
    if (!path_make_folders(folder->path.text) || access(folder->path.text, W_OK | X_OK) != 0)
        return fail_to_change(folder->path.text, error);
    char *text = plan_encode_poses(folder->plan, folder->asset->name, placement, error);
    if (!text)
        return false;
    json_t *poses = json_loads(text, 0, NULL);
    free(text);
    json_t *files = list_new_files(folder->plan);
    json_t *record = record_make(folder, scene, files, warnings);
    bool ok = json_object_set_new(poses, RECORD_KEY, record) == 0 || fail_for_memory(folder, error);
    ok = ok && check_not_taken(folder, scene, error) && make_room(folder, scene, poses, error) &&
         write_draft(folder, poses, error);
    json_decref(files);
    json_decref(poses);
    return ok;
}

bool folder_finish(const Folder *folder, const HelioNormalization *placement, HelioError *error)
{
    json_t *poses = read_json(folder, DRAFT);
    if (!poses)
        return fail(error, HELIO_BAD_INPUT, "%s: cannot read it back", file_in(folder, DRAFT).text);
    bool ok =
        plan_write_splits(folder->plan, folder->asset->name, placement, folder->path.text, error);
    record_add_sizes(json_object_get(poses, RECORD_KEY), folder);
    ok = ok && write_draft(folder, poses, error) && move(folder, DRAFT, MARKER, error);
    json_decref(poses);
    return ok;
}

bool folder_restore(const Folder *folder, HelioError *error)
{
    folder_tidy(folder);
    return has_file(folder, MARKER) || move(folder, DRAFT, MARKER, error);
}

void folder_abandon(const Folder *folder)
{
    json_t *record = read_record(folder, MARKER);
    HelioError ignored;
    if (record && !record_is_of_another(record, folder, NULL) &&
        !plan_reads(folder->plan, file_in(folder, MARKER).text))
        move(folder, MARKER, DRAFT, &ignored);
    json_decref(record);
    folder_tidy(folder);
}
