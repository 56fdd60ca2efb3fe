#include "folder.h"

#include "escape.h"
#include "monotonic.h"
#include "name_set.h"
#include "record.h"
#include "shoot_files.h"
#include "subfolders.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files that some loaders read without transforms.json. */
#define OTHER_POSE_FILES "@(transforms_*.json|sparse/*)"
#define LAYOUT_FLAGS JSON_INDENT(2)

Folder folder_of(const Plan *plan, Fingerprint settings, const Asset *asset)
{
    return (Folder){plan, asset, path_join(plan->request->batch.folder, asset->name), settings,
                    .start_time = read_clock(CLOCK_REALTIME)};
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

static FILE *open_regular(const Folder *folder, const char *name)
{
    struct stat status;
    return path_open_regular(file_in(folder, name).text, &status);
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
    return record_read(file_in(folder, name).text);
}

static const json_t *files_of(const json_t *record)
{
    return json_object_get(record, "files");
}

/* ---- What is finished ---------------------------------------------------------------------- */

static json_t *read_finished_record(const Folder *folder)
{
    return folder->packer ? packer_read_record(folder->packer, folder->asset->name, true)
                          : read_record(folder, FOLDER_MARKER);
}

/* Passes have a word before the extension, and pictures only numbers. */
static uint32_t count_pictures(const json_t *files)
{
    uint32_t count = 0;
    for (size_t i = 0; i < json_array_size(files); i++)
        count += strcmp(text_at(files, i) + strspn(text_at(files, i), "0123456789."), "png") == 0;
    return count;
}

static void add_facts(const Folder *folder, const json_t *record, const char *digest, json_t *facts)
{
    static const char *const keys[] = {"warnings", "flaws", "device", "thumbnails"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        json_object_set(facts, keys[i], json_object_get(record, keys[i]));
    const Fingerprint stamp =
        fingerprint_stamp(record_sources(record, folder->asset->path), digest, folder->start_time);
    const uint32_t views = count_pictures(files_of(record));
    if (views > 0 && views != folder->plan->views.count)
        json_object_set_new(facts, "views", json_integer(views));
    json_object_set_new(facts, "digest", json_string(digest));
    json_object_set_new(facts, "stamp", json_string(stamp.text));
}

void folder_describe(const Folder *folder, json_t *facts)
{
    json_t *record = read_finished_record(folder);
    add_facts(folder, record, text_of(record, "digest"), facts);
    json_decref(record);
}

static bool has_digest(const Folder *folder, Sources sources, const char *digest,
                       const json_t *last)
{
    return fingerprint_is_at(last, "stamp",
                             fingerprint_stamp(sources, digest, folder->start_time)) ||
           strcmp(digest, fingerprint_digest(sources).text) == 0;
}

/* A dataset takes in only records of format 1 that have its settings, so those need no check. They
 * hash only the start of each file, so the status keeps a digest from the first run that met them.
 */
static bool keeps_first_format(const Folder *folder, const json_t *record, const json_t *last,
                               json_t *facts)
{
    const Sources sources = record_sources(record, folder->asset->path);
    const char *digest = text_of(last, "digest");
    if (digest[0] ? !has_digest(folder, sources, digest, last)
                  : !record_is_of(record, sources.path))
        return false;
    const Fingerprint first_digest = digest[0] ? (Fingerprint){0} : fingerprint_digest(sources);
    add_facts(folder, record, digest[0] ? digest : first_digest.text, facts);
    /* Release 0.1.0 gave STL files +Y up, though the same command now gives +Z. */
    if (folder->plan->options.world.up_axis == HELIO_UP_AUTO &&
        strcasecmp(sources.path + path_stem_length(sources.path), ".stl") == 0)
        json_array_append_new(
            json_object_get(facts, "warnings"),
            json_string("kept with +Y up, though STL files now have +Z up; remove its folder to "
                        "render it again, or give --up-axis y to make the rest match"));
    return true;
}

bool folder_is_finished(Folder *folder, const json_t *last, json_t *facts)
{
    json_t *record = read_finished_record(folder);
    bool is_finished =
        record_has_whole_files(record, folder) && record_has_choices(record, folder->asset);
    bool was_warned = json_is_true(json_object_get(record, "read_with_warnings"));
    if (is_finished && record_is_first_format(record)) {
        was_warned = json_array_size(json_object_get(record, "warnings")) > 0;
        is_finished = keeps_first_format(folder, record, last, facts);
    } else if (is_finished) {
        const char *digest = text_of(record, "digest");
        is_finished = fingerprint_is_at(record, "settings", folder->settings) &&
                      has_digest(folder, record_sources(record, folder->asset->path), digest, last);
        if (is_finished)
            add_facts(folder, record, digest, facts);
    }
    folder->may_lack_files = is_finished && was_warned;
    json_decref(record);
    return is_finished;
}

/* When a zip file changes, the assets whose own parts of it are the same are still current. */
bool folder_is_current(const Folder *folder, const HelioScene *scene)
{
    json_t *record = folder->packer || has_file(folder, FOLDER_MARKER)
                         ? read_finished_record(folder)
                         : read_record(folder, FOLDER_DRAFT);
    json_t *references = record_list_references(folder, scene);
    const Sources sources = {folder->asset->path, references};
    /* Release 0.1.0 did not search, so what a search finds may have been there all along. */
    const bool may_have_been_there =
        record_is_first_format(record) && helio_scene_list(scene, HELIO_SCENE_SEARCHED, 0);
    const bool is_current =
        record_has_whole_files(record, folder) && record_has_choices(record, folder->asset) &&
        (folder->may_lack_files
             ? may_have_been_there ||
                   sources_count(sources) <= sources_count(record_sources(record, sources.path))
             : fingerprint_is_at(record, "settings", folder->settings) &&
                   (fingerprint_is_at(record, "unpacked",
                                      fingerprint_of(helio_scene_hash(scene))) ||
                    fingerprint_is_at(record, "digest", fingerprint_digest(sources))));
    json_decref(references);
    json_decref(record);
    return is_current;
}

/* ---- Making room --------------------------------------------------------------------------- */

/* Whether pose file `name` could be `poses` after a power cut: a prefix of its text, empty, or
 * zeroes. The record at the end is not compared, since it is completed later. */
static bool is_remnant(const Folder *folder, const char *name, const json_t *poses)
{
    FILE *file = open_regular(folder, name);
    if (!file)
        return false;
    char *text = json_dumps(poses, LAYOUT_FLAGS);
    bool is_alike = text != NULL;
    const char *record = text ? strstr(text, RECORD_START) : NULL;
    int letter = 0;
    for (const char *at = text; is_alike && at < record && (letter = fgetc(file)) > 0; at++)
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

static bool add_old_files(const Folder *folder, const json_t *record, NameSet **set)
{
    const json_t *files = files_of(record);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(files); i++)
        if (subfolders_hold(folder->path.text, text_at(files, i)))
            ok = name_set_add(set, text_at(files, i), 0);
    return ok;
}

/* An asset's folder may have been copied in from another dataset. */
static bool check_not_foreign(const Folder *folder, HelioError *error)
{
    json_t *record = read_record(folder, FOLDER_MARKER);
    const bool is_foreign = record && !record_is_first_format(record) &&
                            !fingerprint_is_at(record, "settings", folder->settings);
    json_decref(record);
    return !is_foreign || folder->plan->request->batch.replace ||
           fail(error, HELIO_BAD_INPUT,
                "%s was rendered with other settings than its dataset; give --replace to render it "
                "again",
                folder->path.text);
}

static bool check_unchanged(const Folder *folder, const json_t *record, HelioError *error)
{
    return !sources_changed_since(record_sources(record, folder->asset->path),
                                  folder->start_time) ||
           fail(error, HELIO_BAD_INPUT,
                "its files changed while they were read; run the batch again");
}

/* The same for every path that leads to a file, and empty if there is none. */
static HelioPath identify(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0
               ? path_format("%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)
               : (HelioPath){0};
}

static bool add_input(NameSet **inputs, const char *path)
{
    const HelioPath identity = identify(path);
    return !identity.text[0] || name_set_add(inputs, identity.text, 0);
}

static bool list_inputs(const Folder *folder, const HelioScene *scene, NameSet **inputs)
{
    bool ok = add_input(inputs, folder->asset->poses_path);
    const char *input = NULL;
    for (size_t i = 0; ok && (input = helio_scene_list(scene, HELIO_SCENE_FILES, i)); i++)
        ok = add_input(inputs, input);
    return ok;
}

/* Poses may be given as a folder, so those that the file lies in count too. */
static bool is_input(const Folder *folder, NameSet *inputs, const char *name)
{
    HelioPath part = path_format("./%s", name);
    for (char *slash = part.text + strlen(part.text); slash; slash = strrchr(part.text, '/')) {
        *slash = '\0';
        const HelioPath path = file_in(folder, part.text);
        if (plan_reads(folder->plan, path.text) ||
            (inputs && name_set_find(inputs, identify(path.text).text)))
            return true;
    }
    return false;
}

static bool check_not_input(const Folder *folder, NameSet *inputs, const char *name,
                            HelioError *error)
{
    return !is_input(folder, inputs, name) ||
           fail(error, HELIO_BAD_INPUT, "%s: this would overwrite an input; give -o another folder",
                file_in(folder, name).text);
}

static bool check_absent(const Folder *folder, const char *name, HelioError *error)
{
    if (!subfolders_hold(folder->path.text, name))
        return fail(error, HELIO_BAD_INPUT,
                    "%s: a link or a file is in the way of its folder; move it, or give -o another "
                    "folder",
                    file_in(folder, name).text);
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
    return fail(error, HELIO_OUT_OF_MEMORY, "%s: out of memory while recording the asset",
                folder->path.text);
}

static bool move(const Folder *folder, const char *from, const char *to, HelioError *error)
{
    const HelioPath target = file_in(folder, to);
    return rename(file_in(folder, from).text, target.text) == 0 ||
           fail_to_change(target.text, error);
}

static bool remove_file(const Folder *folder, const char *name, HelioError *error)
{
    const HelioPath path = file_in(folder, name);
    return unlink(path.text) == 0 || errno == ENOENT || fail_to_change(path.text, error);
}

void folder_tidy(const Folder *folder)
{
    json_t *record = read_record(folder, FOLDER_DRAFT);
    subfolders_tidy(folder->path.text, files_of(record));
    json_decref(record);
}

/* Removes the files of earlier runs. It changes nothing if one of them is an input, or if a file
 * that no batch wrote has a name that `poses` needs. */
static bool make_room(const Folder *folder, const HelioScene *scene, const json_t *poses,
                      HelioError *error)
{
    const json_t *new_files = files_of(json_object_get(poses, RECORD_KEY));
    json_t *draft = read_old_record(folder, FOLDER_DRAFT, poses);
    json_t *marker = read_old_record(folder, FOLDER_MARKER, poses);
    NameSet *old = NULL, *inputs = NULL;
    bool ok = (add_old_files(folder, draft, &old) && add_old_files(folder, marker, &old) &&
               list_inputs(folder, scene, &inputs)) ||
              fail_for_memory(folder, error);
    ok = ok && (marker ? check_not_input(folder, inputs, FOLDER_MARKER, error)
                       : check_absent(folder, FOLDER_MARKER, error));
    for (size_t i = 0; ok && i < json_array_size(new_files); i++)
        ok = name_set_find(old, text_at(new_files, i)) ||
             check_absent(folder, text_at(new_files, i), error);
    for (const NameSet *file = old; ok && file; file = file->hh.next)
        ok = check_not_input(folder, inputs, file->name, error);

    ok = ok && (!marker || move(folder, FOLDER_MARKER, FOLDER_DRAFT, error));
    for (const NameSet *file = old; ok && file; file = file->hh.next)
        ok = remove_file(folder, file->name, error);
    subfolders_tidy(folder->path.text, files_of(draft));
    subfolders_tidy(folder->path.text, files_of(marker));
    name_set_free(&old);
    name_set_free(&inputs);
    json_decref(draft);
    json_decref(marker);
    return ok;
}

/* Removes the folder that the asset had before --replace brought --pack in. */
static bool remove_loose_files(const Folder *packed, const HelioScene *scene, HelioError *error)
{
    const Folder loose = folder_of(packed->plan, packed->settings, packed->asset);
    json_t *draft = has_file(&loose, FOLDER_MARKER) ? NULL : read_record(&loose, FOLDER_DRAFT);
    const bool ok = !draft || (make_room(&loose, scene, NULL, error) &&
                               remove_file(&loose, FOLDER_DRAFT, error));
    if (draft)
        subfolders_remove_empty(loose.plan->request->batch.folder,
                                path_join(loose.asset->name, FOLDER_DRAFT).text);
    json_decref(draft);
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
    const bool ok = helio_file_write(file_in(folder, FOLDER_DRAFT).text, text, size, error);
    free(text);
    return ok;
}

bool folder_claim(const Folder *folder, const HelioScene *scene, const Shoot *shoot,
                  json_t *warnings, HelioError *error)
{
    if (!path_make_folders(folder->path.text) || access(folder->path.text, W_OK | X_OK) != 0)
        return fail_to_change(folder->path.text, error);
    json_t *poses = shoot_encode_poses(shoot, error);
    if (!poses)
        return false;
    json_t *files = shoot_list_files(shoot);
    json_t *record = record_make(folder, scene, files, warnings);
    bool ok = json_object_set_new(poses, RECORD_KEY, record) == 0 || fail_for_memory(folder, error);
    ok = ok && check_unchanged(folder, record, error) && check_not_foreign(folder, error) &&
         (!folder->packer || remove_loose_files(folder, scene, error)) &&
         make_room(folder, scene, poses, error) && write_draft(folder, poses, error) &&
         shoot_write_files(shoot, folder->asset, scene, folder->path.text, error);
    json_decref(files);
    json_decref(poses);
    return ok;
}

static void add_flaw(json_t *record, const char *flaw, const char *warning_start)
{
    const json_t *warnings = json_object_get(record, "warnings");
    bool has_it = false;
    for (size_t i = 0; i < json_array_size(warnings); i++)
        has_it |= strncmp(text_at(warnings, i), warning_start, strlen(warning_start)) == 0;
    if (has_it)
        json_array_append_new(json_object_get(record, "flaws"), json_string(flaw));
}

bool folder_finish(const Folder *folder, const Shoot *shoot, const char *device, json_t *warnings,
                   HelioError *error)
{
    json_t *poses = read_json(folder, FOLDER_DRAFT);
    if (!poses)
        return fail(error, HELIO_BAD_INPUT, "%s: cannot read it back",
                    file_in(folder, FOLDER_DRAFT).text);
    bool ok = shoot_write_splits(shoot, folder->path.text, error);
    json_t *record = json_object_get(poses, RECORD_KEY);
    record_add_sizes(record, folder);
    json_object_set_new(record, "device", json_string(device));
    json_object_set(record, "warnings", warnings);
    add_flaw(record, "empty", "no view shows");
    add_flaw(record, "black", "the picture is black");
    ok =
        ok && write_draft(folder, poses, error) && move(folder, FOLDER_DRAFT, FOLDER_MARKER, error);
    json_decref(poses);
    return ok && (!folder->packer || packer_add(folder->packer, folder->asset, error));
}

bool folder_restore(const Folder *folder, HelioError *error)
{
    folder_tidy(folder);
    return folder->packer || has_file(folder, FOLDER_MARKER) ||
           move(folder, FOLDER_DRAFT, FOLDER_MARKER, error);
}

void folder_leave(const Folder *folder)
{
    if (folder->packer)
        packer_clear_stage(folder->packer, folder->asset);
}

void folder_abandon(const Folder *folder)
{
    json_t *record = read_finished_record(folder);
    const bool has_changed = record &&
                             sources_are_readable(record_sources(record, folder->asset->path)) &&
                             !record_is_of(record, folder->asset->path);
    HelioError ignored;
    if (has_changed && folder->packer)
        packer_outdate(folder->packer, folder->asset);
    else if (has_changed && folder_check_withdrawal(folder->plan, folder->path.text, &ignored))
        folder_withdraw(folder->path.text, &ignored);
    json_decref(record);
    folder_tidy(folder);
}

static bool is_other_pose_file(const Folder *folder, const char *name)
{
    return fnmatch(OTHER_POSE_FILES, name, FNM_EXTMATCH) == 0 &&
           subfolders_hold(folder->path.text, name);
}

bool folder_check_withdrawal(const Plan *plan, const char *path, HelioError *error)
{
    const Folder folder = {plan, .path = path_format("%s", path)};
    bool ok = check_not_input(&folder, NULL, FOLDER_MARKER, error);
    json_t *record =
        plan->request->batch.poses_path
            ? read_record(&folder, has_file(&folder, FOLDER_MARKER) ? FOLDER_MARKER : FOLDER_DRAFT)
            : NULL;
    const json_t *files = files_of(record);
    for (size_t i = 0; ok && i < json_array_size(files); i++)
        ok = !is_other_pose_file(&folder, text_at(files, i)) ||
             check_not_input(&folder, NULL, text_at(files, i), error);
    json_decref(record);
    return ok;
}

bool folder_withdraw(const char *path, HelioError *error)
{
    const Folder folder = {.path = path_format("%s", path)};
    bool ok =
        !has_file(&folder, FOLDER_MARKER) || move(&folder, FOLDER_MARKER, FOLDER_DRAFT, error);
    json_t *record = read_record(&folder, FOLDER_DRAFT);
    const json_t *files = files_of(record);
    for (size_t i = 0; ok && i < json_array_size(files); i++)
        ok = !is_other_pose_file(&folder, text_at(files, i)) ||
             remove_file(&folder, text_at(files, i), error);
    subfolders_tidy(path, files);
    json_decref(record);
    return ok;
}
