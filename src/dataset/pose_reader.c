/* Telling which kind of poses a path holds, and what their readers share. */
#include "dataset/pose_reader.h"

#include "base/array.h"
#include "base/c_locale.h"
#include "base/file.h"

#include <dirent.h>
#include <strings.h>
#include <unistd.h>

/* ---- Paths and names ----------------------------------------------------------------------- */

bool path_names_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

HelioPath path_within(const char *folder, const char *name)
{
    const size_t length = strlen(folder);
    const bool needs_slash = length > 0 && folder[length - 1] != '/' && *name;
    HelioPath path;
    snprintf(path.text, sizeof path.text, "%s%s%s", folder, needs_slash ? "/" : "", name);
    return path;
}

HelioPath path_folder(const char *path)
{
    HelioPath folder;
    snprintf(folder.text, sizeof folder.text, "%.*s", (int)(path_base_name(path) - path), path);
    return folder;
}

HelioViewFrame frame_of_name(const char *name)
{
    char camera[6], number[10];
    int length = 0;
    if (sscanf(name, "%5[0-9].%9[0-9]%n", camera, number, &length) != 2 ||
        name + length != path_extension(name))
        return (HelioViewFrame){0};
    return (HelioViewFrame){true, (uint32_t)strtoul(camera, NULL, 10),
                            .number = (uint32_t)strtoul(number, NULL, 10)};
}

/* ---- Sizes and frames ---------------------------------------------------------------------- */

bool choose_missing_size(const char *path, const char *picture, uint32_t side, const char *like,
                         HelioPoseReadOptions *options, HelioError *error)
{
    HelioImage image = {0};
    HelioError fault;
    if (picture && !helio_image_read(picture, &image, &fault) &&
        fault.status == HELIO_OUT_OF_MEMORY)
        return error_out_of_memory(error);
    options->width = image.pixels ? image.width : side;
    options->height = image.pixels ? image.height : side;
    log_write(&options->log, HELIO_LOG_NOTE,
              "%s gives no size, so its views are %ux%u like %s; --resolution gives another", path,
              options->width, options->height, image.pixels ? "the picture beside it" : like);
    helio_image_free(&image);
    return true;
}

static int compare_frames(const void *a, const void *b)
{
    const HelioViewFrame *first = &((const HelioView *)a)->frame;
    const HelioViewFrame *second = &((const HelioView *)b)->frame;
    const uint64_t keys[] = {(uint64_t)first->camera << 32 | first->number,
                             (uint64_t)second->camera << 32 | second->number};
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

static bool is_same_camera(const HelioView *a, const HelioView *b)
{
    return a->frame.camera == b->frame.camera && lenses_match(&a->lens, &b->lens, 0.0) &&
           poses_match(&a->pose, &b->pose, 0.0);
}

void views_drop_frames(HelioViewList *views)
{
    bool is_animation = true;
    for (uint32_t i = 0; i < views->count; i++)
        is_animation &= views->items[i].frame.given;
    if (is_animation) {
        qsort(views->items, views->count, sizeof *views->items, compare_frames);
        uint32_t kept = 1;
        for (uint32_t i = 1; i < views->count; i++)
            if (!is_same_camera(&views->items[kept - 1], &views->items[i]))
                views->items[kept++] = views->items[i];
        views->count = kept;
    }
    for (uint32_t i = 0; i < views->count; i++)
        memset(&views->items[i].frame, 0, sizeof views->items[i].frame);
}

/* ---- Choosing a reader --------------------------------------------------------------------- */

typedef enum PoseKind {
    KIND_TRANSFORMS,
    KIND_COLMAP,
    KIND_NPY,
} PoseKind;

typedef struct PoseSource {
    PoseKind kind;
    HelioPath path;
    const char *form; /* Of a COLMAP model. */
} PoseSource;

static bool is_colmap_file(const char *path)
{
    static const char *const stems[] = {"cameras", "images", "points3D", "rigs", "frames"};
    const char *name = path_base_name(path), *form = path_extension(path);
    bool is_known = false;
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        is_known |=
            strncmp(name, stems[i], strlen(stems[i])) == 0 && name + strlen(stems[i]) == form;
    return is_known && (strcmp(form, ".bin") == 0 || strcmp(form, ".txt") == 0);
}

static bool holds_npy_poses(const char *folder)
{
    DIR *listing = opendir(folder);
    bool holds = false;
    for (const struct dirent *entry; listing && !holds && (entry = readdir(listing));)
        holds = npy_poses_are_named(entry->d_name);
    if (listing)
        closedir(listing);
    return holds;
}

/* A transforms.json comes last, because the other two kinds have one beside them. */
static bool search_folder(const char *folder, PoseSource *out, HelioError *error)
{
    static const char *const places[] = {"", "0", "sparse/0", "sparse"};
    *out = (PoseSource){.kind = KIND_COLMAP};
    for (size_t i = 0; !out->form && i < COUNT_OF(places); i++) {
        out->path = path_within(folder, places[i]);
        out->form = colmap_form_in(out->path.text);
    }
    if (holds_npy_poses(folder)) {
        if (out->form)
            return error_set(error, HELIO_BAD_INPUT,
                             "%s has both a COLMAP model and .npy poses; name a file of the "
                             "model, or move one of the two",
                             folder);
        *out = (PoseSource){KIND_NPY, .path = path_within(folder, "")};
    } else if (!out->form) {
        *out = (PoseSource){KIND_TRANSFORMS, .path = path_within(folder, "transforms.json")};
    }
    return access(out->path.text, F_OK) == 0 ||
           error_set(error, HELIO_BAD_INPUT,
                     "%s: this folder has no transforms.json, no COLMAP model and no poses such as "
                     "000.npy; name the pose file",
                     folder);
}

static bool find_source(const char *path, PoseSource *out, HelioError *error)
{
    if (path_names_folder(path))
        return search_folder(path, out, error);
    if (is_colmap_file(path))
        *out = (PoseSource){KIND_COLMAP, path_folder(path), path_extension(path)};
    else
        *out =
            (PoseSource){strcasecmp(path_extension(path), ".npy") == 0 ? KIND_NPY : KIND_TRANSFORMS,
                         .path = path_within(path, "")};
    return true;
}

static bool read_source(const PoseSource *source, const HelioPoseReadOptions *options,
                        HelioViewList *out, HelioError *error)
{
    const char *path = source->path.text;
    if (source->kind == KIND_NPY)
        return npy_poses_read(path, options, out, error);
    const bool ok = source->kind == KIND_COLMAP
                        ? colmap_read(path, source->form, options, out, error)
                        : transforms_read(path, options, out, error);
    if (ok)
        views_drop_frames(out);
    return ok;
}

bool helio_poses_read(const char *path, const HelioPoseReadOptions *options, HelioViewList *out,
                      HelioError *error)
{
    options = options ? options : &(HelioPoseReadOptions){0};
    const bool has_size = options->width || options->height || options->resizes;
    if (!path || !out ||
        (has_size && (options->width - 1 >= HELIO_MAX_IMAGE_SIDE ||
                      options->height - 1 >= HELIO_MAX_IMAGE_SIDE)))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "reading poses needs a file, a list to fill and sides of 1 to %u pixels",
                         HELIO_MAX_IMAGE_SIDE);
    if (!(options->fov_degrees >= 0.0 && options->fov_degrees < 180.0))
        return error_set(error, HELIO_BAD_ARGUMENT, "poses need a field of view under 180 degrees");
    const locale_t host_locale = c_locale_enter();
    if (!host_locale)
        return error_out_of_memory(error);
    PoseSource source;
    const bool ok = find_source(path, &source, error) && read_source(&source, options, out, error);
    c_locale_leave(host_locale);
    return ok || error_during(error, path, "reading the poses");
}
