/* Pose files. These functions keep none of their arguments. */
#ifndef HELIOGRAPH_POSES_H
#define HELIOGRAPH_POSES_H

#include "exports.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct HelioPoseReadOptions {
    /* For a file that has no size. With zeroes, a lens that is given as an angle takes the size of
     * the first frame's picture, or else that of the format's own datasets: 512x512 for TRELLIS and
     * 800x800 for NeRF. */
    uint32_t width, height;
    bool resizes; /* Gives every view that size, and scales its lens to match. */
    HelioLog log; /* Is told of what was chosen or assumed. */
    /* Full and vertical, or 0. It is used only for .npy poses with no transforms.json beside them.
     * Without a size, they take that of the picture beside the first, or else 512x512. */
    double fov_degrees;
} HelioPoseReadOptions;

/* Reads a transforms.json of any format, a COLMAP model in text or binary, or .npy matrices. `path`
 * may be one of their files, or a folder that holds them. COLMAP's images and the files of a folder
 * come in order of name. Each .npy matrix is world to camera, and its camera looks down -Z with +Y
 * up. A camera that stands still through an animation is given once, and no view has a frame.
 *
 * `options` may be NULL. Fails with HELIO_BAD_INPUT on lens distortion, a matrix that is not rigid,
 * or .npy matrices that seem to follow another convention. Free `out->items` with free. */
HELIO_API bool helio_poses_read(const char *path, const HelioPoseReadOptions *options,
                                HelioViewList *out, HelioError *error);

/* What the pose files of one asset describe. */
typedef struct HelioPoses {
    HelioPoseFormat format;
    HelioViewList views;
    HelioNormalization normalization;
    bool has_depth; /* Whether each picture has a depth pass beside it. */
    /* How many cameras are kept out of training, with all their frames, for validation and testing.
     * Without it NeRF's files keep one in eight, rounded up, unless there is only one, and other
     * formats have no test set. TRELLIS's never has one. */
    bool has_holdout;
    uint32_t holdout;
    /* How the depth is written. With PNG files that share a range, their scale is recorded. */
    HelioPassFileOptions depth_files;
    /* What Gaussian splatting starts from. They go in a COLMAP model, or in NeRF's points3d.ply,
     * which is left out without `has_seed_points`. */
    bool has_seed_points;
    HelioPointList seed_points;
} HelioPoses;

/* How many seed points `heliograph batch` samples for the format, which is 0 if it holds none. */
HELIO_API uint32_t helio_poses_seed_point_count(HelioPoseFormat format);

/* Fails if the format cannot describe the lenses of these views. */
HELIO_API bool helio_poses_check(HelioPoseFormat format, const HelioViewList *views,
                                 HelioError *error);

/* Fails if helio_poses_write would refuse these poses, and else warns `log` of whatever the
 * format's readers would get wrong, such as an asset beyond NeRF's near and far planes. `log` may
 * be NULL. */
HELIO_API bool helio_poses_review(const HelioPoses *poses, const HelioLog *log, HelioError *error);

/* The name of one of the files within their folder, or "" past the last. File 0 is transforms.json,
 * which is as nerfstudio's for COLMAP and .npy poses. */
HELIO_API HelioPath helio_poses_file(const HelioPoses *poses, size_t file);

/* How many of the first files a reader may take as a sign that the pictures are all there. They
 * need no seed points. Write them last. */
HELIO_API size_t helio_poses_marker_count(HelioPoseFormat format);

/* The text of transforms.json, or NULL on failure. Free it with free. */
HELIO_API char *helio_poses_encode(const HelioPoses *poses, HelioError *error);

/* Writes or replaces the files from number `first_file` on in `folder`, each whole, and the lowest
 * last. Give 0 for all of them, or 1 to write transforms.json yourself. `folder` must exist, and
 * those within it are made. */
HELIO_API bool helio_poses_write(const HelioPoses *poses, size_t first_file, const char *folder,
                                 HelioError *error);

/* The same for the files from `first_file` up to `end_file`, which is not written. */
HELIO_API bool helio_poses_write_range(const HelioPoses *poses, size_t first_file, size_t end_file,
                                       const char *folder, HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
