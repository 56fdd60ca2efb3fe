/* Camera-to-world matrices. */
#include "dataset/views.h"

#include <string.h>

/* How far a matrix may be from a rotation, in a pose file and from a caller. One that was written
 * with three decimals passes both. */
#define FILE_TOLERANCE 2e-3
#define CALLER_TOLERANCE 5.01e-3

#define ROUNDING 1e-12

static Point divide(Point point, double divisor)
{
    return (Point){point.x / divisor, point.y / divisor, point.z / divisor};
}

/* Gives the matrix's columns, and in `deviation` how far they are from a rotation. */
static bool read_columns(const double *matrix, size_t row_count, bool ignores_scale,
                         double tolerance, Point columns[4], double *deviation, HelioError *error)
{
    if (!matrix || (row_count != 3 && row_count != 4))
        return error_set(error, HELIO_BAD_ARGUMENT, "a pose is 3 or 4 rows of four numbers");
    for (size_t i = 0; i < 4 * row_count; i++)
        if (!isfinite(matrix[i]))
            return error_set(error, HELIO_BAD_ARGUMENT, "the matrix must be finite");
    *deviation = 0.0;
    for (size_t i = 12; i < 4 * row_count; i++)
        *deviation = fmax(*deviation, fabs(matrix[i] - (i == 15)));
    if (*deviation > tolerance)
        return error_set(
            error, HELIO_BAD_ARGUMENT,
            "the matrix's last row is not 0, 0, 0, 1; if it is transposed, write it by rows");
    Transform transform;
    memcpy(transform.rows, matrix, sizeof transform.rows);
    const double determinant = transform_determinant(&transform);
    const double scale = ignores_scale && isnormal(determinant) ? cbrt(fabs(determinant)) : 1.0;
    for (int i = 0; i < 3; i++) {
        columns[i] = divide(transform_column(&transform, i), scale);
        for (int j = 0; j <= i; j++)
            *deviation = fmax(*deviation, fabs(point_dot(columns[i], columns[j]) - (i == j)));
    }
    columns[3] = transform_column(&transform, 3);
    if (*deviation > tolerance)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the matrix scales or shears; a camera may only turn and move");
    return determinant > 0.0 ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "the matrix mirrors; the camera has +X right, +Y up and looks down -Z");
}

bool pose_from_rigid_matrix(const double *matrix, size_t row_count, HelioPose *out,
                            HelioError *error)
{
    Point columns[4];
    double deviation = 0.0;
    if (!read_columns(matrix, row_count, false, FILE_TOLERANCE, columns, &deviation, error))
        return false;
    if (deviation > ROUNDING) { /* Orthonormalise it, so that pose files hold what is rendered. */
        const Point right = point_cross(columns[1], columns[2]);
        columns[0] = divide(right, point_length(right));
        columns[2] = divide(columns[2], point_length(columns[2]));
        columns[1] = point_cross(columns[2], columns[0]);
    }
    point_to_array(columns[0], out->right);
    point_to_array(columns[1], out->up);
    point_to_array(columns[2], out->back);
    point_to_array(columns[3], out->eye);
    return true;
}

bool helio_camera_set_pose(HelioCameraOptions *camera, const double *matrix, size_t row_count,
                           HelioError *error)
{
    if (!camera)
        return error_set(error, HELIO_BAD_ARGUMENT, "a pose needs a camera to set");
    Point columns[4];
    double deviation = 0.0;
    if (!read_columns(matrix, row_count, true, CALLER_TOLERANCE, columns, &deviation, error))
        return false;
    camera->has_eye = camera->has_look_at = camera->has_up = true;
    point_to_array(columns[3], camera->eye);
    point_to_array(point_sub(columns[3], columns[2]), camera->look_at);
    point_to_array(columns[1], camera->up);
    return true;
}

bool helio_views_set_poses(HelioRenderView *views, size_t count, const double *camera_to_world,
                           size_t row_count, HelioError *error)
{
    if (!views || !camera_to_world)
        return error_set(error, HELIO_BAD_ARGUMENT, "poses need views to set, and matrices");
    for (size_t i = 0; i < count; i++)
        if (!helio_camera_set_pose(&views[i].camera, camera_to_world + i * row_count * 4, row_count,
                                   error))
            return count > 1 ? error_prefix(error, "camera_to_world[%zu]: ", i)
                             : error_prefix(error, "camera_to_world: ");
    return true;
}
