/* The pose files of each format. */
#include "base/array.h"
#include "base/c_locale.h"
#include "dataset/views.h"

#include <jansson.h>
#include <string.h>

/* In pixels: a tenth of what anyone could notice. */
#define LENS_TOLERANCE 0.01

/* Only NeRF has the files after the first. The first has every view, and the last two both have
 * those that are held out of training. */
static const char *const file_names[] = {"transforms.json", "transforms_train.json",
                                         "transforms_val.json", "transforms_test.json"};

enum {
    TRAINING_FILE = 1,
    VIEWS_PER_HOLDOUT = 8, /* As in the evaluations of LLFF and Mip-NeRF 360. */
};

const char *helio_poses_file_name(HelioPoseFormat format, size_t file)
{
    const size_t count = format == HELIO_POSES_NERF ? COUNT_OF(file_names) : 1;
    return (unsigned)format <= HELIO_POSES_TRELLIS && file < count ? file_names[file] : NULL;
}

static bool lenses_match(const HelioIntrinsics *a, const HelioIntrinsics *b, double tolerance)
{
    bool match = a->width == b->width && a->height == b->height;
    for (int i = 0; i < 2; i++)
        match &= fabs(a->focal[i] - b->focal[i]) <= tolerance &&
                 fabs(a->centre[i] - b->centre[i]) <= tolerance;
    return match;
}

bool helio_poses_check(HelioPoseFormat format, const HelioViewList *views, HelioError *error)
{
    if (!helio_poses_file_name(format, 0) || !views || !views->items ||
        views->count - 1 >= HELIO_MAX_VIEWS)
        return error_set(error, HELIO_BAD_ARGUMENT, "poses need a known format and 1 to %u views",
                         HELIO_MAX_VIEWS);
    for (uint32_t i = 0; i < views->count; i++) {
        if (!view_check(&views->items[i], error))
            return error_prefix(error, "camera %u: ", i);
        if (views->items[i].seed > HELIO_MAX_VIEW_SEED)
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "camera %u: a pose file holds only seeds of up to 53 bits", i);
        const HelioIntrinsics *lens = &views->items[i].lens;
        const HelioIntrinsics plain = {lens->width,
                                       lens->height,
                                       {lens->focal[0], lens->focal[0]},
                                       .centre = {0.5 * lens->width, 0.5 * lens->height}};
        if (format != HELIO_POSES_NERFSTUDIO && !lenses_match(lens, &plain, LENS_TOLERANCE))
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "camera %u is off centre or has oblong pixels, which only "
                             "--pose-format nerfstudio can describe",
                             i);
        if (format == HELIO_POSES_NERF && !lenses_match(lens, &views->items->lens, LENS_TOLERANCE))
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "cameras 0 and %u differ in lens or size, which --pose-format nerf "
                             "cannot describe; use nerfstudio",
                             i);
    }
    return true;
}

/* ---- NeRF's splits ------------------------------------------------------------------------- */

static uint32_t holdout_count(const HelioPoses *poses)
{
    const uint32_t count = poses->views.count;
    if (poses->has_holdout)
        return poses->holdout;
    return count > 1 ? (count + VIEWS_PER_HOLDOUT - 1) / VIEWS_PER_HOLDOUT : 0;
}

/* The views are cut into even runs, and one of each is held out. Its place in the run moves on by
 * the golden ratio, because every eighth Hammersley point lies in the same eighth of the sphere. */
static bool is_held_out(const HelioPoses *poses, uint32_t view)
{
    const uint64_t count = poses->views.count, runs = holdout_count(poses);
    if (runs == 0)
        return false;
    const uint64_t run = view * runs / count;
    const uint64_t first = (run * count + runs - 1) / runs;
    const uint64_t end = ((run + 1) * count + runs - 1) / runs;
    const uint32_t fraction = 0x80000000U + (uint32_t)run * 0x9E3779B9U;
    return view == first + (fraction * (end - first) >> 32);
}

static bool is_in_file(const HelioPoses *poses, uint32_t view, size_t file)
{
    return file == 0 || is_held_out(poses, view) == (file != TRAINING_FILE);
}

/* ---- The text ------------------------------------------------------------------------------ */

/* Moves the keys of `second` to the end of `first`. Either is NULL if memory ran out, and so is the
 * result. */
static json_t *merge(json_t *first, json_t *second)
{
    if (json_object_update_new(first, second) == 0)
        return first;
    json_decref(first);
    return NULL;
}

static json_t *lens_as_json(HelioPoseFormat format, const HelioIntrinsics *lens)
{
    const int width = (int)lens->width, height = (int)lens->height;
    if (format == HELIO_POSES_NERFSTUDIO)
        return json_pack("{sf sf sf sf si si}", "fl_x", lens->focal[0], "fl_y", lens->focal[1],
                         "cx", lens->centre[0], "cy", lens->centre[1], "w", width, "h", height);
    return json_pack("{sf si si}", "camera_angle_x", 2.0 * atan(0.5 * width / lens->focal[0]), "w",
                     width, "h", height);
}

static json_t *point_as_json(const double point[3])
{
    return json_pack("[fff]", point[0], point[1], point[2]);
}

static json_t *row_as_json(const HelioPose *pose, int row)
{
    return json_pack("[ffff]", pose->right[row], pose->up[row], pose->back[row], pose->eye[row]);
}

static json_t *frame_as_json(const HelioPoses *poses, uint32_t index, bool has_lens)
{
    const HelioView *view = &poses->views.items[index];
    HelioPath picture = helio_view_picture_name(index);
    const HelioPath depth = helio_pass_path(picture.text, HELIO_PASS_DEPTH);
    const bool names_depth = poses->format == HELIO_POSES_NERFSTUDIO && poses->has_depth;
    if (poses->format == HELIO_POSES_NERF) /* Its loader adds the extension. */
        snprintf(picture.text, sizeof picture.text, "./%03u", index);
    json_t *frame = json_pack("{ss s[ooo[ffff]]}", "file_path", picture.text, "transform_matrix",
                              row_as_json(&view->pose, 0), row_as_json(&view->pose, 1),
                              row_as_json(&view->pose, 2), 0.0, 0.0, 0.0, 1.0);
    if (names_depth)
        frame = merge(frame, json_pack("{ss}", "depth_file_path", depth.text));
    if (view->seed != 0)
        frame = merge(frame, json_pack("{sI}", "seed", (json_int_t)view->seed));
    return has_lens ? merge(frame, lens_as_json(poses->format, &view->lens)) : frame;
}

static bool shares_lens(HelioPoseFormat format, const HelioViewList *views)
{
    if (format != HELIO_POSES_NERFSTUDIO)
        return format == HELIO_POSES_NERF;
    for (uint32_t i = 1; i < views->count; i++)
        if (!lenses_match(&views->items[i].lens, &views->items[0].lens, 0.0))
            return false;
    return true;
}

static json_t *poses_as_json(const HelioPoses *poses, size_t file)
{
    const HelioNormalization *placement = &poses->normalization;
    const bool is_shared = shares_lens(poses->format, &poses->views);
    json_t *root =
        is_shared ? lens_as_json(poses->format, &poses->views.items[0].lens) : json_object();
    if (poses->format == HELIO_POSES_NERFSTUDIO)
        root = merge(root, json_pack("{ss}", "camera_model", "OPENCV"));
    /* To instant-ngp, "scale" and "offset" move the world into its unit cube. Given a box, it
     * ignores them and fits that. */
    root = merge(root, json_pack("{s[oo]}", "aabb", point_as_json(placement->box[0]),
                                 point_as_json(placement->box[1])));
    if (placement->up_axis == HELIO_UP_X || placement->up_axis == HELIO_UP_Z)
        root =
            merge(root, json_pack("{ss}", "up_axis", placement->up_axis == HELIO_UP_X ? "x" : "z"));
    root = merge(root, json_pack("{sf so s[]}", "scale", placement->scale, "offset",
                                 point_as_json(placement->offset), "frames"));
    json_t *frames = json_object_get(root, "frames");
    for (uint32_t i = 0; i < poses->views.count; i++) {
        if (is_in_file(poses, i, file) &&
            json_array_append_new(frames, frame_as_json(poses, i, !is_shared)) != 0) {
            json_decref(root);
            return NULL;
        }
    }
    return root;
}

/* NULL when memory runs out. */
static char *encode_file(const HelioPoses *poses, size_t file)
{
    const locale_t host_locale = c_locale_enter();
    if (!host_locale)
        return NULL;
    json_t *root = poses_as_json(poses, file);
    /* The text is measured first, because json_dumps can drop a key when memory runs out. */
    const size_t length = json_dumpb(root, NULL, 0, JSON_INDENT(2));
    char *text = length > 0 ? malloc(length + sizeof "\n") : NULL;
    const bool ok = text && json_dumpb(root, text, length, JSON_INDENT(2)) == length;
    json_decref(root);
    c_locale_leave(host_locale);
    if (ok)
        memcpy(text + length, "\n", sizeof "\n");
    else
        free(text);
    return ok ? text : NULL;
}

static bool check_poses(const HelioPoses *poses, HelioError *error)
{
    if (!poses)
        return error_set(error, HELIO_BAD_ARGUMENT, "a pose file needs poses");
    if (!helio_poses_check(poses->format, &poses->views, error) ||
        !normalization_check(&poses->normalization, error))
        return false;
    if (poses->has_holdout && poses->format != HELIO_POSES_NERF)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "only the pose format nerf has a test set; choose it, or give no holdout");
    return holdout_count(poses) < poses->views.count ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "a holdout of %u leaves none of the %u views to train on; give a smaller one",
                     poses->holdout, poses->views.count);
}

static bool is_between_nerf_planes(const HelioView *view, const double box[2][3])
{
    const Bounds bounds = {point_from_array(box[0]), point_from_array(box[1])};
    bool is_between = true;
    for (int corner = 0; corner < 8; corner++) {
        const Point offset =
            point_sub(point_from_array(view->pose.eye), bounds_corner(&bounds, corner));
        const double depth = point_dot(offset, point_from_array(view->pose.back));
        is_between &= depth >= NERF_NEAR && depth <= NERF_FAR;
    }
    return is_between;
}

bool helio_poses_review(const HelioPoses *poses, const HelioLog *log, HelioError *error)
{
    if (!check_poses(poses, error))
        return false;
    log = log ? log : &(HelioLog){0};
    const bool is_nerf = poses->format == HELIO_POSES_NERF;
    uint32_t clipped = 0, oblong = 0;
    for (uint32_t i = 0; i < poses->views.count; i++) {
        const HelioView *view = &poses->views.items[i];
        clipped += !is_between_nerf_planes(view, poses->normalization.box);
        oblong += view->lens.width != view->lens.height;
    }
    if (is_nerf && clipped > 0)
        log_write(log, HELIO_LOG_WARNING,
                  "NeRF sees only depths from %g to %g, and an asset may reach beyond them in %u "
                  "of the views; change its near and far planes, or put the cameras 3 to 5 away",
                  NERF_NEAR, NERF_FAR, clipped);
    if (is_nerf && !poses->has_holdout && holdout_count(poses) == 0)
        log_write(log, HELIO_LOG_WARNING,
                  "one view leaves NeRF's test set empty, which some loaders refuse; give more");
    if (poses->format == HELIO_POSES_TRELLIS && oblong > 0)
        log_write(log, HELIO_LOG_WARNING,
                  "TRELLIS takes every picture to be square; give a resolution such as %ux%u",
                  TRELLIS_SIDE, TRELLIS_SIDE);
    return true;
}

char *helio_poses_encode(const HelioPoses *poses, HelioError *error)
{
    if (!check_poses(poses, error))
        return NULL;
    char *text = encode_file(poses, 0);
    if (!text)
        error_write(error, HELIO_OUT_OF_MEMORY, OUT_OF_MEMORY " while encoding the poses");
    return text;
}

bool helio_poses_write(const HelioPoses *poses, size_t first_file, const char *folder,
                       HelioError *error)
{
    if (!folder || !*folder)
        return error_set(error, HELIO_BAD_ARGUMENT, "pose files need a folder");
    bool ok = check_poses(poses, error);
    for (size_t file = COUNT_OF(file_names); ok && file-- > first_file;) {
        if (!helio_poses_file_name(poses->format, file))
            continue;
        HelioPath path;
        snprintf(path.text, sizeof path.text, "%s/%s", folder, file_names[file]);
        char *text = encode_file(poses, file);
        ok = text ? helio_file_write(path.text, text, strlen(text), error)
                  : error_set(error, HELIO_OUT_OF_MEMORY,
                              "%s: " OUT_OF_MEMORY " while encoding the poses", path.text);
        free(text);
    }
    return ok;
}
