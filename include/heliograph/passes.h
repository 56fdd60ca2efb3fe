/* Passes: what the camera sees at each pixel, other than light. */
#ifndef HELIOGRAPH_PASSES_H
#define HELIOGRAPH_PASSES_H

#include "renderer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each is 0 where the camera sees no surface. Albedo is filtered as the picture is. The rest
 * describe the surface at the pixel's centre, and are never blended across an edge. */
typedef enum HelioPass {
    HELIO_PASS_ALBEDO,        /* The base colour, linear and premultiplied by coverage. */
    HELIO_PASS_NORMAL,        /* The unit shading normal, in the world. */
    HELIO_PASS_CAMERA_NORMAL, /* The same, with +X right, +Y up and +Z towards the camera. */
    HELIO_PASS_DEPTH,         /* Along the view axis. */
    HELIO_PASS_DISTANCE,      /* From the eye. */
    HELIO_PASS_POSITION,      /* In the world. */
    HELIO_PASS_ID,            /* The object, counted from 1. */
    HELIO_PASS_COUNT,
} HelioPass;

/* As the command line spells it, such as "camera-normal"; or NULL if there is no such pass. */
HELIO_API const char *helio_pass_name(HelioPass pass);

/* 1 or 3. */
HELIO_API uint32_t helio_pass_channels(HelioPass pass);

typedef struct HelioPassImage {
    HelioPass pass;
    uint32_t width, height;
    float *values; /* The channels of each pixel in turn, top row first. */
} HelioPassImage;

/* Traces a pass of the renderer's present view, at any time, without disturbing its picture. Free
 * `out` with helio_pass_free; a failure leaves it alone. */
HELIO_API bool helio_renderer_pass(HelioRenderer *renderer, HelioPass pass, HelioPassImage *out,
                                   HelioError *error);

/* The same for the first `count` views of helio_renderer_restart_views, into the array `out`. A
 * failure leaves nothing to free. */
HELIO_API bool helio_renderer_pass_views(HelioRenderer *renderer, HelioPass pass,
                                         HelioPassImage *out, size_t count, HelioError *error);

/* Frees the values and zeroes `image`. */
HELIO_API void helio_pass_free(HelioPassImage *image);

/* Writes one pass as an .exr or .pfm file, whole or not at all. */
HELIO_API bool helio_pass_write(const HelioPassImage *image, const char *path, HelioError *error);

/* Writes an .exr file that holds the picture, and each pass as a layer. */
HELIO_API bool helio_image_write_layers(const HelioImage *image, const HelioPassImage *passes,
                                        size_t pass_count, const char *path, HelioError *error);

/* The file that holds a pass of a picture. An EXR holds its own passes. Beside a.pfm the depth is
 * a.depth.pfm, and beside any other format it is a.depth.exr. */
HELIO_API HelioPath helio_pass_path(const char *picture_path, HelioPass pass);

/* Writes the picture to `path` and each pass to its helio_pass_path. Each file is written whole or
 * not at all, and a failure keeps the files before it. `finish` may be NULL. */
HELIO_API bool helio_image_write_with_passes(const HelioImage *image, const HelioPassImage *passes,
                                             size_t pass_count, const char *path,
                                             const HelioFinishOptions *finish, HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
