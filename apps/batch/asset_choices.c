#include "asset_choices.h"

#include "escape.h"
#include "inline_poses.h"
#include "record.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The files that helio_poses_read looks for. */
#define COLMAP_FILES "@(cameras|images).@(bin|txt)"
#define FOLDER_FILES "@(transforms.json|+([0-9])?(.+([0-9])).npy|" COLMAP_FILES ")"

bool asset_has_poses(const Asset *asset)
{
    return asset->poses_path || asset->inline_poses;
}

bool asset_has_choices(const Asset *asset)
{
    return asset->up_axis != HELIO_UP_AUTO || asset_has_poses(asset);
}

/* A pipe could be read only once, and would block. */
static bool read_pose_files(const char *path, const HelioPoseReadOptions *options,
                            HelioViewList *out, HelioError *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return fail(error, HELIO_BAD_INPUT, "%s is not a file or a folder; save the poses in one",
                    path);
    return helio_poses_read(path, options, out, error);
}

bool asset_read_poses(const Asset *asset, const HelioPoseReadOptions *options, HelioViewList *out,
                      HelioError *error)
{
    if (asset->inline_poses)
        return inline_poses_read(asset->inline_poses, asset->place, options, out, error);
    HelioError fault;
    return read_pose_files(asset->poses_path, options, out, &fault) ||
           fail(error, fault.status, "%s: poses: %s", list_place_text(asset->place).text,
                fault.message);
}

/* ---- The files that poses come from -------------------------------------------------------- */

typedef struct PoseFiles {
    HelioPath path; /* A folder's ends with a slash. */
    json_t *others; /* As the references of Sources. */
} PoseFiles;

static void add_matches(PoseFiles *files, const char *inner_folder, const char *pattern)
{
    const char *path = files->path.text;
    const HelioPath folder =
        path_format("%.*s%s.", (int)path_folder_length(path), path, inner_folder);
    struct dirent **entries = NULL;
    const int count = scandir(folder.text, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (fnmatch(pattern, entries[i]->d_name, FNM_EXTMATCH) == 0)
            json_array_append_new(files->others,
                                  escape_text(path_join(inner_folder, entries[i]->d_name).text));
        free(entries[i]);
    }
    free((void *)entries);
}

/* Release `others` afterwards. */
static PoseFiles find_pose_files(const char *path)
{
    static const char *const model_folders[] = {"0/", "sparse/0/", "sparse/", NULL};
    const bool is_folder = path_is_folder(path);
    PoseFiles files = {is_folder ? path_join(path, "") : path_format("%s", path), json_array()};
    const char *extension = path + path_stem_length(path);
    if (is_folder) {
        add_matches(&files, "", FOLDER_FILES);
        for (const char *const *inner = model_folders; *inner; inner++)
            add_matches(&files, *inner, COLMAP_FILES);
    } else if (strcasecmp(extension, ".npy") == 0) {
        json_array_append_new(files.others, json_string("transforms.json"));
    } else if (strcmp(extension, ".bin") == 0 || strcmp(extension, ".txt") == 0) {
        json_array_append_new(files.others, escape_text(path_format("cameras%s", extension).text));
        json_array_append_new(files.others, escape_text(path_format("images%s", extension).text));
    }
    return files;
}

static Fingerprint fingerprint_poses(const Asset *asset)
{
    if (asset->inline_poses)
        return fingerprint_bytes(asset->inline_poses, strlen(asset->inline_poses));
    if (!asset->poses_path)
        return (Fingerprint){0};
    const PoseFiles files = find_pose_files(asset->poses_path);
    const Fingerprint digest = fingerprint_digest((Sources){files.path.text, files.others});
    json_decref(files.others);
    return digest;
}

Fingerprint asset_choices(const Asset *asset)
{
    if (!asset_has_choices(asset))
        return (Fingerprint){0};
    const HelioPath choices = path_format("%d %s", asset->up_axis, fingerprint_poses(asset).text);
    return fingerprint_of(fnv_text(FNV_START, choices.text));
}

/* ---- Keeping them -------------------------------------------------------------------------- */

static bool has_record(const char *folder, const char *name)
{
    json_t *record = record_read(path_join(folder, name).text);
    json_decref(record);
    return record != NULL;
}

/* A batch removes only what a batch wrote, and so only files in the folders of its assets. */
static bool lies_in_asset_folder(const char *path, const char *output_folder)
{
    char output[PATH_MAX], folder[PATH_MAX];
    if (!realpath(output_folder, output) || !realpath(path, folder))
        return false;
    const HelioPath prefix = path_join(output, "");
    for (; strncmp(folder, prefix.text, strlen(prefix.text)) == 0; *strrchr(folder, '/') = '\0')
        if (has_record(folder, FOLDER_MARKER) || has_record(folder, FOLDER_DRAFT))
            return true;
    return false;
}

bool asset_poses_are_safe(const char *path, const Request *request, ListPlace place)
{
    const char *stats = request->stats_path;
    if (stats && access(stats, F_OK) == 0 && poses_include(path, stats))
        return refuse_line(place, "%s: this would overwrite an input; give --stats another name",
                           stats);
    return !lies_in_asset_folder(path, request->batch.folder) ||
           refuse_line(place,
                       "the poses %.400s are in the folder of an asset, where this run might "
                       "overwrite them; copy them elsewhere, or give -o another folder",
                       path);
}
