/* The views of a dataset, and the layouts that make them.
 *
 * Views are in the dataset's world, which has +Z up and holds a normalised asset at its origin.
 * These functions keep none of their arguments, and a failure leaves their outputs alone. */
#ifndef HELIOGRAPH_VIEWS_H
#define HELIOGRAPH_VIEWS_H

#include "passes.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HELIO_MAX_VIEWS 100000U

/* A reader that keeps JSON numbers as doubles holds 53 bits exactly. */
#define HELIO_MAX_VIEW_SEED ((UINT64_C(1) << 53) - 1)

/* The columns of a camera-to-world matrix. The first three are orthonormal. */
typedef struct HelioPose {
    double right[3], up[3], back[3], eye[3];
} HelioPose;

typedef struct HelioIntrinsics {
    uint32_t width, height;
    double focal[2], centre[2]; /* In pixels, from the top left corner. */
    /* Makes the view parallel, and `focal` then counts the pixels in a unit of the world. Such a
     * view has square pixels and is centred. */
    bool is_orthographic;
} HelioIntrinsics;

/* A view's place in an animation. */
typedef struct HelioViewFrame {
    bool given;
    uint32_t camera, number; /* They name its picture. */
    double time;             /* In seconds. */
} HelioViewFrame;

typedef struct HelioView {
    HelioPose pose;
    HelioIntrinsics lens;
    uint64_t seed; /* What its picture is rendered with. Pose files record it, unless it is 0. */
    HelioViewFrame frame;
} HelioView;

typedef struct HelioViewList {
    HelioView *items;
    uint32_t count; /* From 1 to HELIO_MAX_VIEWS. */
} HelioViewList;

/* The name that pose files give to a view's picture: 000.png for the first. */
HELIO_API HelioPath helio_view_picture_name(uint32_t view);

/* The same for view `index` of a list, whose picture is 002.0007.png if it is camera 2 in frame 7.
 */
HELIO_API HelioPath helio_views_picture_name(const HelioViewList *views, uint32_t index);

/* A seed for one view of one asset, up to HELIO_MAX_VIEW_SEED, so that no two pictures of a dataset
 * share their noise. It is the same on every machine and in every release. NULL counts as "". */
HELIO_API uint64_t helio_view_seed(uint64_t dataset_seed, const char *asset_name, uint32_t view);

/* A number from 0 up to 1, drawn evenly. It is as repeatable as helio_view_seed is, and draws that
 * differ in any argument are independent. */
HELIO_API double helio_view_random(uint64_t seed, const char *purpose, uint32_t view);

typedef enum HelioPoseFormat {
    HELIO_POSES_NERFSTUDIO,
    HELIO_POSES_NERF,
    HELIO_POSES_TRELLIS,
    HELIO_POSES_COLMAP,
    HELIO_POSES_NPY,
} HelioPoseFormat;

typedef enum HelioLayout {
    HELIO_LAYOUT_RING,   /* At even steps from -Y, anticlockwise from above. */
    HELIO_LAYOUT_SPHERE, /* At Hammersley points, from top to bottom. */
    HELIO_LAYOUT_RANDOM, /* Each in a random direction, all of which are equally likely. */
    HELIO_LAYOUT_CUBE,   /* Each towards a random point of a cube, as Objaverse-XL has them. */
    /* At Hammersley points with a random shift, from bottom to top, as TRELLIS has them. A quarter
     * of them are below the horizon. */
    HELIO_LAYOUT_TRELLIS,
} HelioLayout;

typedef struct HelioLayoutOptions {
    HelioLayout layout;
    uint32_t view_count;
    uint32_t width, height;   /* Zeroes are 512x512 for TRELLIS, and else a render's default. */
    double elevation_degrees; /* Of a ring, from -90 to 90. */
    double fov_degrees;       /* Full and vertical. 0 is 40. */
    double distance;          /* 0 is just far enough for any normalised asset to fit. */
    HelioPoseFormat format;   /* For NeRF, a distance of 0 also clears its near plane. */
    uint64_t seed;            /* Chooses whatever is random. */
    double azimuth_degrees;   /* Turns the layout, anticlockwise from above. */
    double jitter_degrees;    /* Moves each view at random, up to this far round and up or down. */
    bool stays_above;         /* Mirrors the views that are below the horizon. */
    /* Either replaces the field of view, unless it is 0. The first takes the lens in which a ball
     * of this radius just fits. The second makes the views parallel, and this tall. */
    double fitted_radius, orthographic_height;
} HelioLayoutOptions;

/* Makes views that look at the origin, with seeds of 0. Free `out->items` with free. */
HELIO_API bool helio_views_lay_out(const HelioLayoutOptions *options, HelioViewList *out,
                                   HelioError *error);

/* One view of that list, so that each may have options of its own, such as its distance. */
HELIO_API bool helio_view_lay_out(const HelioLayoutOptions *options, uint32_t index, HelioView *out,
                                  HelioError *error);

/* ---- Between a scene's own space and the dataset's world ----------------------------------- */

/* The scene's point (x, y, z) is at scale * turned + offset in the world. `turned` is (x, -z, y) if
 * the scene has Y up, (x, y, z) if it has Z up, and (-y, -z, x) if it has X up. */
typedef struct HelioNormalization {
    double scale, offset[3];
    double box[2][3];    /* Holds the scene, in the world. */
    HelioUpAxis up_axis; /* The scene's. An automatic one counts as Y. */
} HelioNormalization;

/* Centres the scene as it is at `time` and makes its longest side 1, or with `keeps_size` only
 * turns it. Fails with HELIO_BAD_INPUT if it has no finite extent. */
HELIO_API bool helio_scene_normalization(const HelioScene *scene, double time, bool keeps_size,
                                         HelioNormalization *out, HelioError *error);

/* The same for the `time` and the up axis of `options`, with which the scene is to be rendered. */
HELIO_API bool helio_scene_normalization_for(const HelioScene *scene,
                                             const HelioRenderOptions *options, bool keeps_size,
                                             HelioNormalization *out, HelioError *error);

/* The same for the box that holds the scene at all of these times, in place of the options' own. */
HELIO_API bool helio_scene_normalization_over(const HelioScene *scene,
                                              const HelioRenderOptions *options,
                                              const double *times, size_t time_count,
                                              bool keeps_size, HelioNormalization *out,
                                              HelioError *error);

/* Turns a lamp in the world into the one in the scene's own space that lights it alike. */
HELIO_API bool helio_lamp_to_scene(HelioLamp *lamp, const HelioNormalization *normalization,
                                   HelioError *error);

/* The camera that shows `view` in the scene's own space, when rendered at the size of the view's
 * lens. The two lengths are in the world. A `focus_distance` of 0 focuses on its origin. If the
 * view holds the whole of the normalisation's box, the ground's shadow ends inside it too. */
HELIO_API bool helio_view_camera(const HelioView *view, const HelioNormalization *normalization,
                                 double aperture, double focus_distance, HelioCameraOptions *out,
                                 HelioError *error);

/* Moves a pass of that camera into the world. The position pass is computed from `depth`, which
 * must not be converted yet, because a scene far from its own origin loses the last digits of its
 * positions. For other passes `depth` may be NULL. */
HELIO_API bool helio_view_convert_pass(const HelioView *view,
                                       const HelioNormalization *normalization,
                                       HelioPassImage *image, const HelioPassImage *depth,
                                       HelioError *error);

/* Sets the eye, target and up of `camera` from a camera-to-world matrix of 3 or 4 rows of four, in
 * the scene's own space. The camera looks down its -Z, with +Y up. A uniform scale is ignored.
 * Fails if the matrix is transposed, mirrors or shears. */
HELIO_API bool helio_camera_set_pose(HelioCameraOptions *camera, const double *matrix,
                                     size_t row_count, HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
