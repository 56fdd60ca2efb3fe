#include "compile/motion.h"

#define TOLERANCE 5e-4 /* Of the body's size. */

/* The interpolated pose minus the real one. It maps a point to its interpolation error. */
static Transform interpolation_error(const Transform *from, const Transform *to, double share,
                                     const Transform *real)
{
    Transform error;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            const double start = from->rows[row][column];
            error.rows[row][column] =
                (start - real->rows[row][column]) + (to->rows[row][column] - start) * share;
        }
    }
    return error;
}

/* The largest squared error at any corner of the body. */
static double worst_error_squared(const Transform *error, const Bounds *body)
{
    double squares[8] = {0};
    for (int row = 0; row < 3; row++) {
        const double *to = error->rows[row];
        const double x[2] = {to[0] * body->min.x, to[0] * body->max.x};
        const double y[2] = {to[1] * body->min.y, to[1] * body->max.y};
        const double z[2] = {to[2] * body->min.z, to[2] * body->max.z};
        for (int corner = 0; corner < 8; corner++) {
            const double part = x[corner & 1] + y[corner >> 1 & 1] + z[corner >> 2] + to[3];
            squares[corner] += part * part;
        }
    }
    double worst = 0.0;
    for (int corner = 0; corner < 8; corner++)
        worst = squares[corner] > worst ? squares[corner] : worst;
    return worst;
}

static bool stride_is_close(const Motion *motion, uint32_t stride, const Bounds *body)
{
    for (uint32_t first = 0; first + 1 < motion->count; first += stride) {
        const Transform *before = &motion->steps[first];
        const Point size = transform_direction(before, point_sub(body->max, body->min));
        const double allowed = TOLERANCE * point_length(size);
        for (uint32_t i = 1; i < stride; i++) {
            const Transform error =
                interpolation_error(before, before + stride, (double)i / stride, before + i);
            if (worst_error_squared(&error, body) > allowed * allowed)
                return false;
        }
    }
    return true;
}

void motion_sample(PoseAtTime pose, const void *context, double time, double shutter, Motion *out)
{
    out->count = shutter > 0.0 ? MAX_MOTION_STEPS : 1;
    for (uint32_t i = 0; i < out->count; i++)
        out->steps[i] = pose(context, motion_step_time(time, shutter, i, MAX_MOTION_STEPS));
}

static bool stands_still(const Motion *motion)
{
    for (uint32_t i = 1; i < motion->count; i++) {
        if (!transform_equals(&motion->steps[i], &motion->steps[0]))
            return false;
    }
    return true;
}

void motion_thin(Motion *motion, const Bounds *body)
{
    if (stands_still(motion)) {
        motion->count = 1;
        return;
    }
    const uint32_t intervals = motion->count - 1;
    uint32_t stride = intervals;
    while (stride > 1 && !stride_is_close(motion, stride, body))
        stride /= 2;
    motion->count = intervals / stride + 1;
    for (size_t i = 1; i < motion->count; i++)
        motion->steps[i] = motion->steps[i * stride];
}

static Vec4 row_to_floats(const double row[4], double origin)
{
    return vec4(vec3((float)row[0], (float)row[1], (float)row[2]), (float)(row[3] - origin));
}

Affine affine_from_transform(const Transform *transform, Point origin)
{
    return (Affine){row_to_floats(transform->rows[0], origin.x),
                    row_to_floats(transform->rows[1], origin.y),
                    row_to_floats(transform->rows[2], origin.z)};
}

Transform pose_thickened(Transform pose)
{
    Point axes[3];
    for (int i = 0; i < 3; i++)
        axes[i] = transform_column(&pose, i);
    for (int i = 0; i < 3; i++) {
        const Point across = point_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
        const double thickness = 1e-6 * sqrt(point_length(across));
        if (point_length(axes[i]) < 1e-3 * thickness)
            axes[i] = point_scale(point_normalize(across), thickness);
    }
    return transform_from_columns(axes[0], axes[1], axes[2], transform_column(&pose, 3));
}

/* Inverts the matrix and keeps the translation. */
static Transform with_inverse_matrix(const Transform *pose)
{
    const double scale = 1.0 / fabs(transform_determinant(pose));
    const Point x = point_scale(transform_normal(pose, (Point){1, 0, 0}), scale);
    const Point y = point_scale(transform_normal(pose, (Point){0, 1, 0}), scale);
    const Point z = point_scale(transform_normal(pose, (Point){0, 0, 1}), scale);
    return (Transform){{{x.x, x.y, x.z, pose->rows[0][3]},
                        {y.x, y.y, y.z, pose->rows[1][3]},
                        {z.x, z.y, z.z, pose->rows[2][3]}}};
}

/* The inverse is computed in double, so that no scale that fits a float can overflow. */
Affine affine_inverse_of(const Transform *pose, Point origin)
{
    const Transform inverse = with_inverse_matrix(pose);
    return affine_from_transform(&inverse, origin);
}

Transform pose_inverse_from(const Transform *pose, Point origin)
{
    Transform inverse = with_inverse_matrix(pose);
    const Point shift = transform_direction(&inverse, point_sub(origin, transform_column(pose, 3)));
    inverse.rows[0][3] = shift.x;
    inverse.rows[1][3] = shift.y;
    inverse.rows[2][3] = shift.z;
    return inverse;
}
