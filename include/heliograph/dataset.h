/* Datasets: camera layouts, pose files and the names of output files.
 *
 * Views are in the dataset's world, which has +Z up and holds a normalised asset at its origin.
 * These functions keep none of their arguments, and a failure leaves their outputs alone. */
#ifndef HELIOGRAPH_DATASET_H
#define HELIOGRAPH_DATASET_H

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
} HelioIntrinsics;

typedef struct HelioView {
    HelioPose pose;
    HelioIntrinsics lens;
    uint64_t seed; /* What its picture is rendered with. Pose files record it, unless it is 0. */
} HelioView;

typedef struct HelioViewList {
    HelioView *items;
    uint32_t count; /* From 1 to HELIO_MAX_VIEWS. */
} HelioViewList;

/* A seed for one view of one asset, up to HELIO_MAX_VIEW_SEED, so that no two pictures of a dataset
 * share their noise. It is the same on every machine and in every release. NULL counts as "". */
HELIO_API uint64_t helio_view_seed(uint64_t dataset_seed, const char *asset_name, uint32_t view);

typedef enum HelioPoseFormat {
    HELIO_POSES_NERFSTUDIO,
    HELIO_POSES_NERF,
    HELIO_POSES_TRELLIS,
} HelioPoseFormat;

typedef enum HelioLayout {
    HELIO_LAYOUT_RING,   /* At even steps from -Y, anticlockwise from above. */
    HELIO_LAYOUT_SPHERE, /* At Hammersley points, from top to bottom. */
} HelioLayout;

typedef struct HelioLayoutOptions {
    HelioLayout layout;
    uint32_t view_count;
    uint32_t width, height;   /* Zeroes are 512x512 for TRELLIS, and else a render's default. */
    double elevation_degrees; /* Of a ring, from -90 to 90. */
    double fov_degrees;       /* Full and vertical. 0 is 40. */
    double distance;          /* 0 is just far enough for any normalised asset to fit. */
    HelioPoseFormat format;   /* For NeRF, a distance of 0 also clears its near plane. */
} HelioLayoutOptions;

/* Makes views that look at the origin, with seeds of 0. Free `out->items` with free. */
HELIO_API bool helio_views_lay_out(const HelioLayoutOptions *options, HelioViewList *out,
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

/* ---- Output files -------------------------------------------------------------------------- */

/* This holds one byte more than PATH_MAX, so opening a path that was truncated always fails. */
typedef struct HelioPath {
    char text[4097];
} HelioPath;

/* The name that pose files give to a view's picture: 000.png for the first. */
HELIO_API HelioPath helio_view_picture_name(uint32_t view);

/* The file that holds a pass of a picture. An EXR holds its own passes. Beside a.pfm the depth is
 * a.depth.pfm, and beside any other format it is a.depth.exr. */
HELIO_API HelioPath helio_pass_path(const char *picture_path, HelioPass pass);

/* Writes the picture to `path` and each pass to its helio_pass_path. Each file is written whole or
 * not at all, and a failure keeps the files before it. `finish` may be NULL. */
HELIO_API bool helio_image_write_with_passes(const HelioImage *image, const HelioPassImage *passes,
                                             size_t pass_count, const char *path,
                                             const HelioFinishOptions *finish, HelioError *error);

/* ---- Pose files ---------------------------------------------------------------------------- */

typedef struct HelioPoseReadOptions {
    /* For a file that has no size. With zeroes, a lens that is given as an angle takes the size of
     * the first frame's picture, or else that of the format's own datasets: 512x512 for TRELLIS and
     * 800x800 for NeRF. */
    uint32_t width, height;
    bool resizes; /* Gives every view that size, and scales its lens to match. */
    HelioLog log; /* Is told of a size that was chosen. */
} HelioPoseReadOptions;

/* Reads a transforms.json of any format. `options` may be NULL. Fails with HELIO_BAD_INPUT on lens
 * distortion or a matrix that is not rigid. Free `out->items` with free. */
HELIO_API bool helio_poses_read(const char *path, const HelioPoseReadOptions *options,
                                HelioViewList *out, HelioError *error);

/* What the pose files of one asset describe. */
typedef struct HelioPoses {
    HelioPoseFormat format;
    HelioViewList views;
    HelioNormalization normalization;
    bool has_depth; /* Whether each picture has a depth pass beside it. */
    /* How many views NeRF's files keep out of training, for validation and testing. Without it they
     * keep one in eight, rounded up, unless there is only one. */
    bool has_holdout;
    uint32_t holdout;
} HelioPoses;

/* Fails if the format cannot describe the lenses of these views. */
HELIO_API bool helio_poses_check(HelioPoseFormat format, const HelioViewList *views,
                                 HelioError *error);

/* Fails if helio_poses_write would refuse these poses, and else warns `log` of whatever the
 * format's readers would get wrong, such as an asset beyond NeRF's near and far planes. `log` may
 * be NULL. */
HELIO_API bool helio_poses_review(const HelioPoses *poses, const HelioLog *log, HelioError *error);

/* The static name of a format's file, or NULL past the last. File 0 is transforms.json. */
HELIO_API const char *helio_poses_file_name(HelioPoseFormat format, size_t file);

/* The text of transforms.json, or NULL on failure. Free it with free. */
HELIO_API char *helio_poses_encode(const HelioPoses *poses, HelioError *error);

/* Writes or replaces the files from number `first_file` on in `folder`, each whole, and the lowest
 * last. Give 0 for all of them, or 1 to write transforms.json yourself. */
HELIO_API bool helio_poses_write(const HelioPoses *poses, size_t first_file, const char *folder,
                                 HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
