/* Rendering any number of views into whole tensors, which stay in the device's memory. */
#ifndef HELIOGRAPH_TENSORS_H
#define HELIOGRAPH_TENSORS_H

#include "passes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Tensors ------------------------------------------------------------------------------- */

/* A dense array of shape (views, height, width, channels), top row first. It outlives its renderer
 * and its scenes, and no later render writes to it while it has a reference. */
typedef struct HelioTensor HelioTensor;

typedef enum HelioTensorType {
    HELIO_TENSOR_FLOAT32,
    HELIO_TENSOR_INT32,
    HELIO_TENSOR_UINT8,
} HelioTensorType;

typedef struct HelioTensorInfo {
    void *data; /* Aligned to 64 bytes. Its holders may change it. */
    size_t bytes;
    HelioDeviceKind device; /* A GPU's memory belongs to its primary context. */
    uint32_t device_index;
    HelioTensorType type;
    uint32_t views, height, width, channels;
} HelioTensorInfo;

HELIO_API HelioTensorInfo helio_tensor_info(const HelioTensor *tensor);

/* These two may be called on any thread, and accept NULL. The first returns its argument.
 *
 * A tensor may be released while work that uses it is still queued on any stream of its GPU. Its
 * renderer uses the memory again once that work is done, so a steady loop allocates nothing. */
HELIO_API HelioTensor *helio_tensor_retain(HelioTensor *tensor);
HELIO_API void helio_tensor_release(HelioTensor *tensor);

/* A new tensor with `count` of the views from `first` on, in the host's memory or else beside the
 * original. This and the next wait for CUDA's default stream, and for their own copy. */
HELIO_API HelioTensor *helio_tensor_copy(const HelioTensor *tensor, size_t first, size_t count,
                                         bool is_on_host, HelioError *error);

/* Replaces all of a tensor's values with those at `data`, which is in the host's memory. */
HELIO_API bool helio_tensor_write(HelioTensor *tensor, const void *data, HelioError *error);

/* Copies from any GPU's memory to the host's, after the work that is queued on `stream`. That is a
 * cudaStream_t, or NULL for the default one. It is for poses and vertices that a GPU has made. */
HELIO_API bool helio_cuda_read(void *data, const void *address, size_t size, void *stream,
                               HelioError *error);

/* ---- Rendering ----------------------------------------------------------------------------- */

/* As helio_camera_set_pose, for the cameras of `count` views and as many matrices, one after
 * another. A failure names the matrix, and leaves the later views alone. */
HELIO_API bool helio_views_set_poses(HelioRenderView *views, size_t count,
                                     const double *camera_to_world, size_t row_count,
                                     HelioError *error);

typedef struct HelioViewReport {
    float exposure;   /* The stops for 8-bit colour: those of the settings, or the metered ones. */
    bool has_untoned; /* Otherwise its layer of the `untoned` tensor holds nothing. */
} HelioViewReport;

/* The floats of a pixel of the denoisers' input, which docs/denoising.md lists. */
#define HELIO_GUIDE_CHANNELS 24

/* Zeroes are defaults. */
typedef struct HelioTensorOptions {
    bool is_on_host; /* Whether a GPU's results are copied to the host's memory. */
    bool has_rgba8, has_untoned;
    bool has_guides; /* It needs a denoiser, and no history. */
    HelioProgress progress;
    void *user;
    /* Unless NULL, the settings of each view, which replace the shared ones. They must agree in
     * size and passes. Only neighbours with the same pointer are rendered together. */
    const HelioSceneSettings *const *view_settings;
    HelioViewReport *reports; /* Unless NULL, it gets one for each view. */
} HelioTensorOptions;

/* A tensor that was not asked for is NULL. */
typedef struct HelioTensors {
    HelioTensor *color;     /* Four floats a pixel, as in HelioImage. */
    HelioTensor *untoned;   /* Likewise. It is also NULL if no view has any. */
    HelioTensor *rgba8;     /* Four bytes a pixel, as helio_image_tone_map gives them. */
    HelioRenderStats stats; /* Of all the views together. The choices are the first view's. */
    HelioTensor *passes[HELIO_PASS_COUNT]; /* Of floats, except that ids are int32. */
    HelioTensor *guides;                   /* What the denoiser was given. */
} HelioTensors;

/* Renders `count` views with the `render`, `finish` and `passes` of `settings`, over as many films
 * as helio_renderer_restart_views needs. `options` may be NULL.
 *
 * The tensors are complete when this returns, so any stream may use them at once. Free `out` with
 * helio_tensors_free; a failure leaves it alone. Pictures that stay on a GPU are checked for being
 * empty, black or burnt out only the first time. */
HELIO_API bool helio_renderer_render_tensors(HelioRenderer *renderer,
                                             const HelioSceneSettings *settings,
                                             const HelioRenderView *views, size_t count,
                                             const HelioTensorOptions *options, HelioTensors *out,
                                             HelioError *error);

/* Releases each tensor, and zeroes `tensors`. */
HELIO_API void helio_tensors_free(HelioTensors *tensors);

#ifdef __cplusplus
}
#endif

#endif
