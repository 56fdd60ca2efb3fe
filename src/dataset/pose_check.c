/* What each pose format can describe, and what its readers would get wrong. */
#include "dataset/pose_check.h"

#include "dataset/holdout.h"
#include "dataset/pose_formats.h"

static const char *const format_names[] = {
    [HELIO_POSES_NERFSTUDIO] = "nerfstudio",
    [HELIO_POSES_NERF] = "nerf",
    [HELIO_POSES_TRELLIS] = "trellis",
    [HELIO_POSES_COLMAP] = "colmap",
    [HELIO_POSES_NPY] = "npy",
};

static bool is_plain(const HelioIntrinsics *lens)
{
    const HelioIntrinsics plain = lens_made_plain(lens);
    return lenses_match(lens, &plain, LENS_TOLERANCE);
}

static bool check_view(HelioPoseFormat format, const HelioViewList *views, uint32_t index,
                       HelioError *error)
{
    const HelioView *view = &views->items[index];
    const HelioViewFrame *frame = &view->frame;
    if (!view_check(view, error))
        return error_prefix(error, "camera %u: ", index);
    if (view->seed > HELIO_MAX_VIEW_SEED)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "camera %u: a pose file holds only seeds of up to 53 bits", index);
    if (frame->given != views->items->frame.given ||
        (frame->given && (frame->camera >= views->count || !isfinite(frame->time))))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "view %u: in an animation every view needs a frame, a finite time and a "
                         "camera, which are numbered from 0",
                         index);
    if (view->lens.is_orthographic && format != HELIO_POSES_NERFSTUDIO && format != HELIO_POSES_NPY)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "camera %u is orthographic, which --pose-format %s cannot describe; use "
                         "nerfstudio or npy",
                         index, format_names[format]);
    if (!format_has_full_lens(format) && !is_plain(&view->lens))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "camera %u is off centre or has oblong pixels, which --pose-format %s "
                         "cannot describe; use nerfstudio or colmap",
                         index, format_names[format]);
    return format != HELIO_POSES_NERF ||
           lenses_match(&view->lens, &views->items->lens, LENS_TOLERANCE) ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "cameras 0 and %u differ in lens or size, which --pose-format nerf cannot "
                     "describe; use nerfstudio",
                     index);
}

bool poses_have_shape(HelioPoseFormat format, const HelioViewList *views)
{
    return (unsigned)format <= HELIO_POSES_NPY && views && views->items &&
           views->count - 1 < HELIO_MAX_VIEWS;
}

bool helio_poses_check(HelioPoseFormat format, const HelioViewList *views, HelioError *error)
{
    if (!poses_have_shape(format, views))
        return error_set(error, HELIO_BAD_ARGUMENT, "poses need a known format and 1 to %u views",
                         HELIO_MAX_VIEWS);
    for (uint32_t i = 0; i < views->count; i++)
        if (!check_view(format, views, i, error))
            return false;
    return true;
}

bool poses_check(const HelioPoses *poses, HelioError *error)
{
    if (!poses)
        return error_set(error, HELIO_BAD_ARGUMENT, "a pose file needs poses");
    if (!helio_poses_check(poses->format, &poses->views, error) ||
        !normalization_check(&poses->normalization, error))
        return false;
    if ((unsigned)poses->depth_files.format > HELIO_PASS_FORMAT_NPY ||
        !(poses->depth_files.max_depth >= 0.0 && isfinite(poses->depth_files.max_depth)))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "depth files need a known format, and a finite range or 0");
    if (poses->seed_points.count > 0 && !poses->seed_points.items)
        return error_set(error, HELIO_BAD_ARGUMENT, "the seed points have a count but no items");
    if (poses->has_holdout && poses->format == HELIO_POSES_TRELLIS)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "TRELLIS's pose file has no test set; give no holdout, or choose another "
                         "pose format, such as nerf");
    const Holdout holdout = holdout_of(poses);
    return holdout.held_count < holdout.camera_count ||
           error_set(
               error, HELIO_BAD_ARGUMENT,
               "a holdout of %u leaves none of the %u cameras to train on; give a smaller one",
               poses->holdout, holdout.camera_count);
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
    if (!poses_check(poses, error))
        return false;
    log = log ? log : &(HelioLog){0};
    const bool is_nerf = poses->format == HELIO_POSES_NERF;
    uint32_t clipped = 0, oblong = 0, parallel = 0;
    for (uint32_t i = 0; i < poses->views.count; i++) {
        const HelioView *view = &poses->views.items[i];
        clipped += !is_between_nerf_planes(view, poses->normalization.box);
        oblong += view->lens.width != view->lens.height;
        parallel += view->lens.is_orthographic;
    }
    if (is_nerf && clipped > 0)
        log_write(log, HELIO_LOG_WARNING,
                  "NeRF sees only depths from %g to %g, and an asset may reach beyond them in %u "
                  "of the views; change its near and far planes, or put the cameras 3 to 5 away",
                  NERF_NEAR, NERF_FAR, clipped);
    if (is_nerf && !poses->has_holdout && holdout_of(poses).held_count == 0)
        log_write(log, HELIO_LOG_WARNING,
                  "one view leaves NeRF's test set empty, which some loaders refuse; give more");
    if (poses->format == HELIO_POSES_TRELLIS && oblong > 0)
        log_write(log, HELIO_LOG_WARNING,
                  "TRELLIS takes every picture to be square; give a resolution such as %ux%u",
                  TRELLIS_SIDE, TRELLIS_SIDE);
    if (parallel > 0 && parallel < poses->views.count)
        log_write(log, HELIO_LOG_WARNING,
                  "only some views are orthographic, so each frame has its own \"camera_model\", "
                  "which nerfstudio does not read");
    return true;
}
