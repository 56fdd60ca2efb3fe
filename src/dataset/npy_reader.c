/* Poses as Zero123 and Objaverse-XL save them: world-to-camera matrices in Blender's camera axes.
 * The files state neither that convention nor a lens. */
#include "base/array.h"
#include "base/file.h"
#include "dataset/npy_matrices.h"
#include "dataset/pose_reader.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#define NPY_FILE_LIMIT ((FileLimit){1, "save only the poses"})
#define ZERO123_SIDE 512U

/* Cameras face the origin if the mean cosine of its angle from their axes is at least this. Another
 * convention is the likelier one if they then face it, and the cosine is this much higher. */
#define FACING_COSINE 0.9
#define CLEARLY_BETTER 0.02

/* Allows for a matrix that was saved as float32. */
#define POSE_TOLERANCE 1e-4

typedef struct NpyPoses {
    const char *path;
    HelioPath folder, first_file;
    HelioPoseReadOptions options;
    ARRAY(HelioView) views;
    HelioError *error;
} NpyPoses;

#define refuse(poses, ...) error_set((poses)->error, HELIO_BAD_INPUT, __VA_ARGS__)

/* ---- The matrices -------------------------------------------------------------------------- */

static bool add_matrix(NpyPoses *poses, const NpyMatrices *matrices, size_t index,
                       HelioViewFrame frame)
{
    double values[16];
    npy_matrix_at(matrices, index, values);
    HelioPose columns;
    HelioError fault; /* It has the status of a wrong call, but here the file is to blame. */
    if (!pose_from_rigid_matrix(values, matrices->row_count, &columns, &fault))
        return refuse(poses, "%s", fault.message);
    const Point translation = point_from_array(columns.eye);
    if (!(point_length(translation) < LARGEST_LENGTH))
        return refuse(poses, "the camera is over %g from the origin", LARGEST_LENGTH);
    const Transform matrix =
        transform_from_columns(point_from_array(columns.right), point_from_array(columns.up),
                               point_from_array(columns.back), translation);
    const HelioView view = {pose_from_world_to_camera(&matrix, AXES_BLENDER), .frame = frame};
    return array_push(&poses->views, view) || error_out_of_memory(poses->error);
}

static bool read_file(NpyPoses *poses, const char *path, bool may_be_stack)
{
    Bytes bytes = {0};
    if (!file_read_within(path, NPY_FILE_LIMIT, &bytes, poses->error))
        return false;
    if (poses->views.count == 0)
        poses->first_file = path_within(path, "");
    NpyMatrices matrices;
    bool ok = npy_matrices_open(bytes, &matrices, poses->error);
    if (ok && matrices.count > 1 && !may_be_stack)
        ok = refuse(poses, "it holds %zu poses, but each file of a folder has one; name the file",
                    matrices.count);
    const HelioViewFrame frame =
        may_be_stack ? (HelioViewFrame){0} : frame_of_name(path_base_name(path));
    for (size_t i = 0; ok && i < matrices.count; i++) {
        ok = add_matrix(poses, &matrices, i, frame);
        if (!ok && matrices.count > 1)
            error_prepend(poses->error, "[%zu]: ", i);
    }
    bytes_free(&bytes);
    return ok || error_prefix(poses->error, "%s: ", path);
}

bool npy_poses_are_named(const char *name)
{
    const size_t digits = strspn(name, "0123456789");
    return digits > 0 && strcmp(path_extension(name), ".npy") == 0 &&
           (name + digits == path_extension(name) || frame_of_name(name).given);
}

static int is_pose_entry(const struct dirent *entry)
{
    return npy_poses_are_named(entry->d_name);
}

static bool read_folder(NpyPoses *poses)
{
    struct dirent **entries = NULL;
    const int count = scandir(poses->path, &entries, is_pose_entry, versionsort);
    if (count < 0)
        return error_set(poses->error, errno == ENOMEM ? HELIO_OUT_OF_MEMORY : HELIO_IO_ERROR,
                         "%s: cannot list: %s", poses->path, strerror(errno));
    bool ok = (unsigned)count - 1 < HELIO_MAX_VIEWS ||
              refuse(poses, "%s: it must hold 1 to %u poses", poses->path, HELIO_MAX_VIEWS);
    for (int i = 0; i < count; i++) {
        ok = ok && read_file(poses, path_within(poses->path, entries[i]->d_name).text, false);
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

/* ---- The convention ------------------------------------------------------------------------ */

/* The cosine between a camera's axis and the origin, which is at `origin` in the camera's space. */
static double facing_cosine(Point origin)
{
    return -point_normalize(origin).z;
}

/* The cameras of a dataset look at its asset, so they are tried under the three other conventions
 * in use. The other axes only change the cosine's sign. */
static bool check_convention(const NpyPoses *poses)
{
    const double count = (double)poses->views.count;
    double assumed = 0.0, inverse = 0.0;
    for (size_t i = 0; i < poses->views.count; i++) {
        const HelioPose *pose = &poses->views.items[i].pose;
        const Transform matrix = pose_world_to_camera(pose, AXES_BLENDER);
        assumed += facing_cosine(transform_column(&matrix, 3)) / count;
        inverse += facing_cosine(point_from_array(pose->eye)) / count;
    }
    const bool is_inverse = fabs(inverse) > fabs(assumed) + CLEARLY_BETTER;
    const double best = is_inverse ? inverse : assumed;
    const bool is_opencv = best < 0.0;
    if (fabs(best) < FACING_COSINE || (!is_inverse && !is_opencv))
        return true;
    static const char *const mends[2][2] = {
        {"", "negate their second and third rows"},
        {"invert them", "negate their second and third columns, and then invert them"},
    };
    return refuse(poses,
                  "%s: .npy poses are world to camera, looking down -Z with +Y up, but these face "
                  "the origin only if they are %s, looking down %s; %s, or give a transforms.json",
                  poses->path, is_inverse ? "camera to world" : "world to camera",
                  is_opencv ? "+Z with +Y down" : "-Z with +Y up", mends[is_inverse][is_opencv]);
}

/* ---- The lens ------------------------------------------------------------------------------ */

/* Poses that the file has too need no check of their convention. */
static bool take_lenses(NpyPoses *poses, const char *path, const HelioViewList *beside)
{
    const bool are_paired = beside->count == poses->views.count;
    if (!are_paired && !views_share_lens(beside, 0.0))
        return refuse(poses,
                      "%s has %zu poses, but %s has lenses that differ for %u cameras; give that "
                      "file itself, or move it and give --fov",
                      poses->path, poses->views.count, path, beside->count);
    bool are_confirmed = are_paired;
    for (size_t i = 0; i < poses->views.count; i++) {
        HelioView *view = &poses->views.items[i];
        const HelioView *other = &beside->items[are_paired ? i : 0];
        view->lens = other->lens;
        are_confirmed &= poses_match(&view->pose, &other->pose, POSE_TOLERANCE);
    }
    return are_confirmed || check_convention(poses);
}

static bool make_lens(NpyPoses *poses)
{
    HelioPoseReadOptions *options = &poses->options;
    if (options->fov_degrees == 0.0)
        return error_set(poses->error, HELIO_BAD_ARGUMENT,
                         "%s: .npy poses have no lens, and no transforms.json is beside these; "
                         "give --fov, which is 49.134 for Zero123 and Objaverse-XL",
                         poses->path);
    const char *first = poses->first_file.text;
    HelioPath picture;
    snprintf(picture.text, sizeof picture.text, "%.*s.png", (int)(path_extension(first) - first),
             first);
    if (!check_convention(poses) ||
        (options->width == 0 && !choose_missing_size(poses->path, picture.text, ZERO123_SIDE,
                                                     "Zero123's pictures", options, poses->error)))
        return false;
    const double focal =
        0.5 * options->height / tan(0.5 * options->fov_degrees * RADIANS_PER_DEGREE);
    const HelioIntrinsics lens = {options->width, options->height, .focal = {focal}};
    for (size_t i = 0; i < poses->views.count; i++)
        poses->views.items[i].lens = lens_made_plain(&lens);
    return focal_length_is_sound(focal) ||
           error_set(poses->error, HELIO_BAD_ARGUMENT, "the field of view is too narrow");
}

static bool find_lenses(NpyPoses *poses)
{
    const HelioPath path = path_within(poses->folder.text, "transforms.json");
    if (access(path.text, F_OK) != 0)
        return make_lens(poses);
    HelioViewList beside;
    if (!transforms_read(path.text, &poses->options, &beside, poses->error))
        return false;
    views_drop_frames(&beside);
    const bool ok = take_lenses(poses, path.text, &beside);
    free(beside.items);
    return ok;
}

bool npy_poses_read(const char *path, const HelioPoseReadOptions *options, HelioViewList *out,
                    HelioError *error)
{
    const bool is_folder = path_names_folder(path);
    NpyPoses poses = {path, is_folder ? path_within(path, "") : path_folder(path),
                      .options = *options, .error = error};
    bool ok = is_folder ? read_folder(&poses) : read_file(&poses, path, true);
    HelioViewList views = {poses.views.items, (uint32_t)poses.views.count};
    if (ok && views.count > 0) {
        views_drop_frames(&views);
        poses.views.count = views.count;
        ok = find_lenses(&poses);
    }
    if (!ok) {
        free(views.items);
        return false;
    }
    log_write(&options->log, HELIO_LOG_NOTE,
              "the matrices of %s are read as world to camera, looking down -Z with +Y up", path);
    *out = views;
    return true;
}
