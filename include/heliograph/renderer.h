/* Rendering. */
#ifndef HELIOGRAPH_RENDERER_H
#define HELIOGRAPH_RENDERER_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct HelioRenderer HelioRenderer;

typedef struct HelioRenderStats {
    HelioDeviceInfo device;
    uint32_t samples;             /* So far, in the pixels that have the most. */
    uint64_t paths;               /* This and the rest leave out what a checkpoint brought. */
    uint64_t rays;                /* Closest-hit and shadow rays really traced. */
    double build_seconds;         /* Starting the device, compiling the scene and uploading it. */
    double render_seconds;        /* Tracing, and reading the film back. */
    uint64_t device_memory_bytes; /* Held on the GPU; 0 for the CPU. */
    double denoise_seconds;
    /* What was chosen. An automatic environment and exposure are the same for every view, size and
     * time of a scene. */
    HelioDenoiser denoiser;
    HelioEnvironmentKind environment;
    float exposure; /* The stops that keep an 8-bit picture from being white or black; often 0. */
} HelioRenderStats;

/* Told the share of the work done, from 0 to 1. Returning false cancels the render; in a team, all
 * ranks stop when they next synchronise. */
typedef bool (*HelioProgress)(void *user, double fraction);

/* Compiles `scene` for the chosen device, and borrows it until the renderer is destroyed. */
HELIO_API HelioRenderer *helio_renderer_create(const HelioScene *scene,
                                               const HelioRenderOptions *options,
                                               HelioError *error);
HELIO_API void helio_renderer_destroy(HelioRenderer *renderer);

/* Takes the samples that remain, and gives their mean in `out`; free it with helio_image_free.
 * `progress` may be NULL. After a cancel, another call carries on to the same bits. If the picture
 * is empty, black or burnt out, the options' log gets a warning, at most once for a loaded scene.
 */
HELIO_API bool helio_renderer_render(HelioRenderer *renderer, HelioProgress progress, void *user,
                                     HelioImage *out, HelioError *error);

/* After a cancel: takes no more samples, so that helio_renderer_picture gives the picture so far at
 * once. Some pixels may have more samples than the statistics say. A team calls it in step. */
HELIO_API bool helio_renderer_cut_short(HelioRenderer *renderer, HelioError *error);

HELIO_API HelioRenderStats helio_renderer_stats(const HelioRenderer *renderer);

/* ---- One renderer for many pictures -------------------------------------------------------- */

/* A renderer keeps its device, so the `device` of later options is ignored. After one of the next
 * three functions fails, there is no picture until one succeeds. Each starts the counts anew. */

/* Starts the device alone. `device` and `log` may be NULL. helio_renderer_create is this and a
 * load. */
HELIO_API HelioRenderer *helio_renderer_open(const HelioDeviceOptions *device, const HelioLog *log,
                                             HelioError *error);

/* Compiles `scene` in place of the last one, and borrows it until the next load. */
HELIO_API bool helio_renderer_load(HelioRenderer *renderer, const HelioScene *scene,
                                   const HelioRenderOptions *options, HelioError *error);

/* Begins another picture of the loaded scene, and compiles again only what has changed. A new
 * camera, light or ground builds no BVH, and a new time builds one for the objects that move. A
 * change of clay, accel or spatial splits, or an added mesh, builds them all. */
HELIO_API bool helio_renderer_restart(HelioRenderer *renderer, const HelioRenderOptions *options,
                                      HelioError *error);

/* The camera in use when the shutter opens, with every member of its pose and lens filled in. An
 * orthographic one has a `fov_degrees` of 0, and any other an `orthographic_height` of 0. Its
 * `name` is the pointer that the options had. */
HELIO_API HelioCameraOptions helio_renderer_camera(const HelioRenderer *renderer);

/* ---- Several views in one render ----------------------------------------------------------- */

typedef struct HelioRenderView {
    HelioCameraOptions camera;
    uint64_t seed;
    /* NULL shows the loaded scene; if no view does, none need be loaded. Another scene is borrowed
     * until the pictures and passes have been taken, and may then be edited or destroyed. */
    const HelioScene *scene;
    bool has_time; /* Whether `time` replaces that of the options. */
    double time;
    /* Unless NULL, its members that begin with `environment` replace those of the options. */
    const HelioWorldOptions *environment;
    /* The camera that the flow pass leads to, in a picture of the same size. NULL is the view's own
     * camera, wherever that is after the options' `flow_interval`. */
    const HelioCameraOptions *flow_camera;
} HelioRenderView;

/* Like helio_renderer_restart, but begins a picture for each of these views, which replace the
 * camera and the seed of `options`. Each has the bits that it would have alone.
 *
 * It takes as many of the first `*count` views as can share one film, and leaves their number in
 * `*count`; call it again for the rest. Only the film's size and memory limit that number, whatever
 * the views show. It is at least one, and only one with a checkpoint, a
 * team, a history, a time limit or the radiance cache. The renderer's other functions then sample
 * all of the views together, and give the picture, the pass or the camera of the first. */
HELIO_API bool helio_renderer_restart_views(HelioRenderer *renderer,
                                            const HelioRenderOptions *options,
                                            const HelioRenderView *views, size_t *count,
                                            HelioError *error);

/* What the renderer chose for one view, as in helio_renderer_camera and HelioRenderStats. */
typedef struct HelioViewChoices {
    HelioCameraOptions camera;
    HelioEnvironmentKind environment;
    float exposure;
} HelioViewChoices;

/* Zeroes if the renderer has no such view. */
HELIO_API HelioViewChoices helio_renderer_view_choices(const HelioRenderer *renderer, size_t view);

/* Like helio_renderer_render, but gives the pictures of the first `count` views in the array `out`.
 * Free each with helio_image_free. A failure leaves none to free. */
HELIO_API bool helio_renderer_render_views(HelioRenderer *renderer, HelioProgress progress,
                                           void *user, HelioImage *out, size_t count,
                                           HelioError *error);

/* ---- Watching a picture form --------------------------------------------------------------- */

/* Samples for about `seconds`, and at least once, unless the picture is finished already. */
HELIO_API bool helio_renderer_advance(HelioRenderer *renderer, double seconds, bool *is_finished,
                                      HelioError *error);

/* The picture from the samples so far, of which there must be one. With a history, taking it
 * finishes the frame. Free `out` with helio_image_free. */
HELIO_API bool helio_renderer_picture(HelioRenderer *renderer, HelioImage *out, HelioError *error);

/* Gives up the picture: sampling, and taking it or a pass, soon fail with HELIO_CANCELLED, until
 * the next restart or load begins. Unlike the rest, this may be called from any thread at any time.
 */
HELIO_API void helio_renderer_interrupt(HelioRenderer *renderer);

/* ---- Resuming a sequence ------------------------------------------------------------------- */

/* What a picture is made from, beside its options. The hashes are of the bytes as they were loaded,
 * and hold no path. */
typedef struct HelioInputs {
    uint64_t scene_hash;       /* Of its files, its load options and any added meshes. */
    uint64_t environment_hash; /* 0 unless the environment is a file. */
    /* It rises with each release that changes pictures. It is 1 while the renderer gives the former
     * picture of a checkpoint from release 0.1.0. */
    uint32_t picture_revision;
} HelioInputs;

/* Zeroes if the renderer has no picture. */
HELIO_API HelioInputs helio_renderer_inputs(const HelioRenderer *renderer);

/* Once a frame's picture is taken, this saves its history, in 80 bytes a pixel. */
HELIO_API bool helio_renderer_save_history(HelioRenderer *renderer, const char *path,
                                           HelioError *error);

/* Start a frame with the options that it had, but no checkpoint, and call this in place of
 * rendering it. The history is then as it was saved, and the renderer needs a restart. This fails,
 * leaving the history alone, if the file is damaged or is of another scene, size, time or release.
 * All ranks call it together, but only rank 0 reads the file and gets the right later pictures. */
HELIO_API bool helio_renderer_restore_history(HelioRenderer *renderer, const char *path,
                                              HelioError *error);

/* ---- Compiling in one process and rendering in another ------------------------------------- */

/* Compiles `scene` for the kind of device in `options`, which must not be automatic, and writes it
 * to the empty file `descriptor`. No GPU is touched. Only this build can read the result, and it
 * trusts what it reads: it is for passing on, not for keeping. */
HELIO_API bool helio_scene_pack(const HelioScene *scene, const HelioRenderOptions *options,
                                int descriptor, HelioError *error);

/* The same for several poses of the scene, such as the frames of an animation: one for each of the
 * `count` options. What they have in common is compiled and written once. */
HELIO_API bool helio_scene_pack_poses(const HelioScene *scene, const HelioRenderOptions *options,
                                      size_t count, int descriptor, HelioError *error);

/* Loads what was packed; the caller may then close `descriptor`. From here until the next load,
 * options must give the camera's eye and target, must name the environment, and may not differ from
 * those of the packing in time, shutter, flow interval, clay, ground, lobe, accel or spatial
 * splits, nor change to or from Whitted. */
HELIO_API bool helio_renderer_load_packed(HelioRenderer *renderer, int descriptor,
                                          const HelioRenderOptions *options, HelioError *error);

/* The same for any of its poses, counted from 0. The last pose's textures are not loaded again. */
HELIO_API bool helio_renderer_load_packed_pose(HelioRenderer *renderer, int descriptor, size_t pose,
                                               const HelioRenderOptions *options,
                                               HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
