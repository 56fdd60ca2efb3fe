/* Passes: what the camera sees at each pixel, other than light. */
#ifndef HELIOGRAPH_PASSES_H
#define HELIOGRAPH_PASSES_H

#include "renderer.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each is 0 where the camera sees no surface. Albedo, roughness, metallic, emission and the mask
 * are filtered as the picture is, and so are premultiplied by the mask. The rest describe the
 * surface at the pixel's centre, and are never blended across an edge. */
typedef enum HelioPass {
    HELIO_PASS_ALBEDO,        /* The base colour, linear. */
    HELIO_PASS_NORMAL,        /* The unit shading normal, in the world. */
    HELIO_PASS_CAMERA_NORMAL, /* The same, with +X right, +Y up and +Z towards the camera. */
    HELIO_PASS_DEPTH,         /* Along the view axis. */
    HELIO_PASS_DISTANCE,      /* From the eye. */
    HELIO_PASS_POSITION,      /* In the world. */
    HELIO_PASS_ID,            /* The object, counted from 1. */
    HELIO_PASS_ROUGHNESS,     /* From 0 to 1, as in glTF. */
    HELIO_PASS_METALLIC,      /* Likewise. */
    HELIO_PASS_EMISSION,      /* The radiance that the surface emits towards the camera. */
    HELIO_PASS_MASK,          /* The share of the pixel that surfaces cover. */
    /* How many pixels right and down the surface will have moved after the options'
     * `flow_interval`, as the view's `flow_camera` will see it. */
    HELIO_PASS_FLOW,
    HELIO_PASS_COUNT,
} HelioPass;

/* As the command line spells it, such as "camera-normal"; or NULL if there is no such pass. */
HELIO_API const char *helio_pass_name(HelioPass pass);

/* 1 or 3; or 2, for flow. */
HELIO_API uint32_t helio_pass_channels(HelioPass pass);

/* The `flow_interval` to render with. It is that of `settings`, or one frame if they ask for flow
 * and leave it unset. helio_renderer_render_tensors applies this by itself. */
HELIO_API double helio_flow_interval(const HelioSceneSettings *settings);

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

/* ---- Files --------------------------------------------------------------------------------- */

/* Writes one pass as an .exr, .pfm, .npy or .png file, whole or not at all. Only a PNG rounds the
 * values, and it gets the range that helio_pass_range gives. */
HELIO_API bool helio_pass_write(const HelioPassImage *image, const char *path, HelioError *error);

/* The same, but a PNG gets this range unless it is 0, so that many files can share one scale. It
 * fails as helio_pass_check_range does. */
HELIO_API bool helio_pass_write_in_range(const HelioPassImage *image, const char *path,
                                         double range, HelioError *error);

/* How the whole numbers of a PNG stand for a pass. A value is offset + scale * code or, with
 * `is_srgb`, scale times what the sRGB curve gives for code / 255. */
typedef struct HelioPassCoding {
    uint32_t bits; /* 8 or 16. */
    bool is_srgb;
    double scale, offset;
} HelioPassCoding;

/* For a PNG whose values are at most `range` in size. Normals, ids, roughness, metallic and the
 * mask always have one coding, whatever the range. Zeroes if there is no such pass. */
HELIO_API HelioPassCoding helio_pass_coding(HelioPass pass, double range);

/* The range that suits this image alone. It is the least that holds the values and makes the scale
 * a power of two, but no less than 1 for colours, nor than 512 pixels for flow. */
HELIO_API double helio_pass_range(const HelioPassImage *image);

/* Fails with HELIO_BAD_INPUT if a PNG of this range cannot hold some value. With a range of 0, that
 * is only an id over 65535. */
HELIO_API bool helio_pass_check_range(const HelioPassImage *image, double range, HelioError *error);

/* Writes an .exr file that holds the picture, and each pass as a layer. */
HELIO_API bool helio_image_write_layers(const HelioImage *image, const HelioPassImage *passes,
                                        size_t pass_count, const char *path, HelioError *error);

/* The file that holds a pass of a picture. An EXR holds its own passes. Beside a.pfm the depth is
 * a.depth.pfm, and beside any other format it is a.depth.exr. */
HELIO_API HelioPath helio_pass_path(const char *picture_path, HelioPass pass);

/* The same for any format. PNG and NPY passes are always beside the picture, as a.depth.png. */
HELIO_API HelioPath helio_pass_path_as(const char *picture_path, HelioPass pass,
                                       HelioPassFormat format);

/* Writes the picture to `path` and each pass to its helio_pass_path. Each file is written whole or
 * not at all, and a failure keeps the files before it. `finish` may be NULL. */
HELIO_API bool helio_image_write_with_passes(const HelioImage *image, const HelioPassImage *passes,
                                             size_t pass_count, const char *path,
                                             const HelioFinishOptions *finish, HelioError *error);

/* The same, with the files that `files` describes. It may be NULL. */
HELIO_API bool helio_image_write_with_passes_as(const HelioImage *image,
                                                const HelioPassImage *passes, size_t pass_count,
                                                const char *path, const HelioFinishOptions *finish,
                                                const HelioPassFileOptions *files,
                                                HelioError *error);

/* ---- The names behind ids ------------------------------------------------------------------ */

/* A JSON object from each id to its entry of HELIO_SCENE_OBJECTS, such as {"1": "Seat", "2": ""}.
 * Free the text with free. On failure it is NULL. */
HELIO_API char *helio_scene_id_names(const HelioScene *scene, HelioError *error);

/* Where that text goes: a.id.json, beside a picture a.png. */
HELIO_API HelioPath helio_id_names_path(const char *picture_path);

/* Fails if `path` holds something other than such text. An absent or empty file passes. */
HELIO_API bool helio_id_names_check_replaceable(const char *path, HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
