/* Pose files. These functions keep none of their arguments. */
#ifndef HELIOGRAPH_POSES_H
#define HELIOGRAPH_POSES_H

#include "views.h"

#ifdef __cplusplus
extern "C" {
#endif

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
