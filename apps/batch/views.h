/* Cameras, in the world of the pose files: normalised, with +Z up. */
#pragma once

#include "paths.h"

enum {
    MAX_VIEWS = 100000,
};

typedef enum PoseColumn {
    POSE_RIGHT,
    POSE_UP,
    POSE_BACK,
    POSE_EYE,
} PoseColumn;

typedef struct Intrinsics {
    uint32_t width, height;
    double focal[2], centre[2]; /* In pixels, from the top left corner. */
} Intrinsics;

typedef struct View {
    double pose[4][3]; /* Camera to world, by PoseColumn. */
    Intrinsics lens;
} View;

typedef struct ViewList {
    View *items;
    uint32_t count;
} ViewList;

/* An asset's point (x, y, z) is at scale * (x, -z, y) + offset in the world. */
typedef struct Normalization {
    double scale, offset[3];
    double box[2][3]; /* Holds the asset, in the world. */
} Normalization;

/* Each of these two reports a failure. Free the items even then. */
bool views_lay_out(const Request *request, ViewList *out);
bool views_read(const Request *request, bool size_given, ViewList *out);

/* Centres the bounds and makes their longest side 1. False if they have no extent. */
bool placement_normalizing(double bounds[2][3], Normalization *out);
Normalization placement_unchanged(double bounds[2][3]);

/* `options` with the view's size, and its camera moved into the asset's own space. */
HelioRenderOptions view_options(const View *view, const Normalization *placement,
                                const HelioRenderOptions *options);

/* Moves a pass from the asset's space into the world. Positions are made anew from the `depth`
 * pass, as those of an asset far from its own origin have lost their last digits. */
void view_convert_pass(const View *view, const Normalization *placement, HelioPassImage *image,
                       const HelioPassImage *depth);

double vector_dot(const double a[3], const double b[3]);
void vector_cross(const double a[3], const double b[3], double out[3]);
