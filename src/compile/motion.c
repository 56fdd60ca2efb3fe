#include "compile/motion.h"

#define TOLERANCE 5e-4 /* Of the body's size. */

/* The map from a point to how far the mix of two poses puts it from where it really is. */
static Transform miss_of_mix(const Transform *from, const Transform *to, double share,
                             const Transform *real)
{
    Transform miss;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            const double start = from->rows[row][column];
            miss.rows[row][column] =
                (start - real->rows[row][column]) + (to->rows[row][column] - start) * share;
        }
    }
    return miss;
}

static bool stride_is_close(const Motion *motion, uint32_t stride, const Bounds *body)
{
    for (uint32_t i = 0; i + 1 < motion->count; i++) {
        const Transform *before = &motion->steps[i - i % stride];
        const Transform miss =
            miss_of_mix(before, before + stride, (double)(i % stride) / stride, &motion->steps[i]);
        const Point size = transform_direction(before, point_sub(body->max, body->min));
        const double allowed = TOLERANCE * point_length(size);
        for (int corner = 0; corner < 8; corner++) {
            if (point_length(transform_point(&miss, bounds_corner(body, corner))) > allowed)
                return false;
        }
    }
    return true;
}

static bool same_pose(const Transform *a, const Transform *b)
{
    for (int column = 0; column < 4; column++) {
        if (point_length(point_sub(transform_column(a, column), transform_column(b, column))) > 0.0)
            return false;
    }
    return true;
}

void motion_sample(PoseAtTime pose, const void *context, double time, double shutter,
                   const Bounds *body, Motion *out)
{
    out->steps[0] = pose(context, time);
    out->count = 1;
    const uint32_t intervals = MAX_MOTION_STEPS - 1;
    for (uint32_t i = 1; shutter > 0.0 && i <= intervals; i++) {
        /* The interval is half open: a cut at the moment the shutter closes is not seen. */
        out->steps[i] = pose(context, time + shutter * (1.0 - 1e-9) * i / intervals);
        if (!same_pose(&out->steps[i], &out->steps[0]))
            out->count = MAX_MOTION_STEPS;
    }
    if (out->count == 1)
        return;
    uint32_t stride = intervals;
    while (stride > 1 && !stride_is_close(out, stride, body))
        stride /= 2;
    out->count = intervals / stride + 1;
    for (size_t i = 1; i < out->count; i++)
        out->steps[i] = out->steps[i * stride];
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
