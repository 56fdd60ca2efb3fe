/* Any motion, as matrices at even steps through the shutter interval. The kernel interpolates them
 * linearly, so the box round the steps holds the whole motion. */
#pragma once

#include "kernel/util/affine.h"
#include "scene/transform.h"

#define MAX_MOTION_STEPS 257

typedef struct Motion {
    Transform steps[MAX_MOTION_STEPS];
    uint32_t count; /* 1 when nothing moves. */
} Motion;

typedef Transform (*PoseAtTime)(const void *context, double time);

/* The time of one of `count` steps. The interval is half open, so that a cut at the moment the
 * shutter closes is not seen. */
static inline double motion_step_time(double time, double shutter, uint32_t step, uint32_t count)
{
    return time + shutter * (1.0 - 1e-9) * step / (count - 1);
}

/* Takes MAX_MOTION_STEPS steps, or one if `shutter` is 0. */
void motion_sample(PoseAtTime pose, const void *context, double time, double shutter, Motion *out);

/* Keeps the fewest steps that follow the motion closely, for a body with these local bounds. */
void motion_thin(Motion *motion, const Bounds *body);

/* Rounds to floats, with the scene's point `origin` as zero. */
Affine affine_from_transform(const Transform *transform, Point origin);

/* An object squashed flat is given a sliver of thickness, so that its pose has an inverse. */
Transform pose_thickened(Transform pose);

/* What follows a still object's pose in the kernel's table. */
Affine affine_inverse_of(const Transform *pose, Point origin);

/* Takes a point that is measured from `origin` into the space of `pose`, which is not singular. */
Transform pose_inverse_from(const Transform *pose, Point origin);
