/* What the readers and writers of pose files share. */
#pragma once

#include "dataset/views.h"

/* In pixels: a tenth of what anyone could notice. */
#define LENS_TOLERANCE 0.01

/* Nerfstudio's "camera_model" for a parallel view, whose focal lengths are pixels for each unit. */
#define PARALLEL_MODEL "ORTHOPHOTO"

/* COLMAP's number for the camera model with fx, fy, cx and cy. */
#define COLMAP_PINHOLE 1

typedef enum CameraAxes {
    AXES_BLENDER, /* The camera looks down -Z with +Y up, as ours do. */
    AXES_OPENCV,  /* It looks down +Z with +Y down, as COLMAP's do. */
} CameraAxes;

Transform pose_world_to_camera(const HelioPose *pose, CameraAxes axes);

/* The inverse of that, for a matrix that only turns and moves. */
HelioPose pose_from_world_to_camera(const Transform *matrix, CameraAxes axes);

bool poses_match(const HelioPose *a, const HelioPose *b, double tolerance);
bool lenses_match(const HelioIntrinsics *a, const HelioIntrinsics *b, double tolerance);

/* The lens with square pixels, and its centre in the middle of the picture. */
HelioIntrinsics lens_made_plain(const HelioIntrinsics *lens);

bool views_share_lens(const HelioViewList *views, double tolerance);

/* Whether its transforms.json is as nerfstudio's. The others give a lens as one angle. */
static inline bool format_has_full_lens(HelioPoseFormat format)
{
    return format != HELIO_POSES_NERF && format != HELIO_POSES_TRELLIS;
}
