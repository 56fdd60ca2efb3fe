#include "dataset/pose_formats.h"

Transform pose_world_to_camera(const HelioPose *pose, CameraAxes axes)
{
    const double *const own_axes[] = {pose->right, pose->up, pose->back};
    Transform matrix;
    for (int row = 0; row < 3; row++) {
        const double sign = axes == AXES_OPENCV && row > 0 ? -1.0 : 1.0;
        const Point axis = point_scale(point_from_array(own_axes[row]), sign);
        point_to_array(axis, matrix.rows[row]);
        matrix.rows[row][3] = -point_dot(axis, point_from_array(pose->eye));
    }
    return matrix;
}

HelioPose pose_from_world_to_camera(const Transform *matrix, CameraAxes axes)
{
    HelioPose pose;
    double *const own_axes[] = {pose.right, pose.up, pose.back};
    Point eye = {0};
    for (int row = 0; row < 3; row++) {
        const Point axis = point_from_array(matrix->rows[row]);
        point_to_array(point_scale(axis, axes == AXES_OPENCV && row > 0 ? -1.0 : 1.0),
                       own_axes[row]);
        eye = point_sub(eye, point_scale(axis, matrix->rows[row][3]));
    }
    point_to_array(eye, pose.eye);
    return pose;
}

bool poses_match(const HelioPose *a, const HelioPose *b, double tolerance)
{
    bool match = true;
    for (int i = 0; i < 3; i++)
        match &= fabs(a->up[i] - b->up[i]) <= tolerance &&
                 fabs(a->back[i] - b->back[i]) <= tolerance &&
                 fabs(a->eye[i] - b->eye[i]) <= tolerance;
    return match;
}

bool lenses_match(const HelioIntrinsics *a, const HelioIntrinsics *b, double tolerance)
{
    bool match =
        a->width == b->width && a->height == b->height && a->is_orthographic == b->is_orthographic;
    for (int i = 0; i < 2; i++)
        match &= fabs(a->focal[i] - b->focal[i]) <= tolerance &&
                 fabs(a->centre[i] - b->centre[i]) <= tolerance;
    return match;
}

HelioIntrinsics lens_made_plain(const HelioIntrinsics *lens)
{
    HelioIntrinsics plain = *lens;
    plain.focal[1] = lens->focal[0];
    plain.centre[0] = 0.5 * lens->width;
    plain.centre[1] = 0.5 * lens->height;
    return plain;
}

bool views_share_lens(const HelioViewList *views, double tolerance)
{
    for (uint32_t i = 1; i < views->count; i++)
        if (!lenses_match(&views->items[i].lens, &views->items->lens, tolerance))
            return false;
    return true;
}
