#include "compile/motion.h"

#define TOLERANCE 5e-4 /* Of the body's size. */

static bool stride_is_close(const Motion *motion, uint32_t stride, const Bounds *body)
{
    for (int corner = 0; corner < 8; corner++) {
        const Point point = bounds_corner(body, corner);
        for (uint32_t i = 0; i + 1 < motion->count; i++) {
            const Transform *before = &motion->steps[i - i % stride];
            const Point guess =
                point_mix(transform_point(before, point), transform_point(before + stride, point),
                          (double)(i % stride) / stride);
            const Point miss = point_sub(guess, transform_point(&motion->steps[i], point));
            const Point size = transform_direction(before, point_sub(body->max, body->min));
            if (point_length(miss) > TOLERANCE * point_length(size))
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
