/* Checks of views and poses, which the files of this folder share. */
#pragma once

#include "base/error.h"
#include "scene/transform.h"

/* NeRF's loaders sample only between these depths. */
#define NERF_NEAR 2.0
#define NERF_FAR 6.0

/* The side of the square pictures in each format's own datasets. */
#define NERF_SIDE 800U
#define TRELLIS_SIDE 512U

bool view_check(const HelioView *view, HelioError *error);
bool normalization_check(const HelioNormalization *normalization, HelioError *error);

/* Checks that a camera-to-world matrix of 3 or 4 rows of four only turns and moves, and removes the
 * rounding errors of its rotation. Messages do not say where the matrix is from. */
bool pose_from_rigid_matrix(const double *matrix, size_t row_count, HelioPose *out,
                            HelioError *error);
