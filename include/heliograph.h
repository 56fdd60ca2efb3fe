/* Heliograph: a physically based path tracer for NVIDIA GPUs and CPUs.
 *
 * Load a scene, make a renderer for it, render, then take the image and write it.
 *
 * The world is right-handed with +Y up, and colours are linear Rec. 709. The library never prints
 * or exits. A function that can fail returns false or NULL and fills `error`, which may itself be
 * NULL. Use each handle from one thread at a time; several renderers may share one scene. */
#ifndef HELIOGRAPH_H
#define HELIOGRAPH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HELIO_API __attribute__((visibility("default")))

#define HELIO_MAX_IMAGE_SIDE 32768U
#define HELIO_MAX_IMAGE_PIXELS (1U << 28)
#define HELIO_MAX_SAMPLES (1U << 20)
#define HELIO_MAX_BOUNCES 4096U
#define HELIO_MAX_LIGHT_SAMPLES 1024U
#define HELIO_MAX_THREADS 1024U
#define HELIO_MAX_BLOCK_THREADS 1024U

/* "MAJOR.MINOR.PATCH". */
HELIO_API const char *helio_version(void);

/* ---- Errors and messages ------------------------------------------------------------------- */

typedef enum HelioStatus {
    HELIO_OK,
    HELIO_BAD_ARGUMENT, /* The caller asked for something impossible. */
    HELIO_BAD_INPUT,    /* A file is damaged, unsupported or past a limit. */
    HELIO_IO_ERROR,
    HELIO_OUT_OF_MEMORY,
    HELIO_DEVICE_ERROR,
    HELIO_CANCELLED,
} HelioStatus;

typedef struct HelioError {
    HelioStatus status;
    char message[1024]; /* One line: the file, the place in it, and the mend. */
} HelioError;

typedef enum HelioLogLevel {
    HELIO_LOG_NOTE,    /* A choice made for the user, such as the device or the light. */
    HELIO_LOG_WARNING, /* The picture may differ from what was asked for. */
} HelioLogLevel;

typedef struct HelioLog {
    /* Called on the thread that called the library, with one line of text. May be NULL. */
    void (*write)(void *user, HelioLogLevel level, const char *message);
    void *user;
} HelioLog;

/* ---- Images -------------------------------------------------------------------------------- */

typedef struct HelioImage {
    uint32_t width, height;
    float *pixels; /* RGBA with premultiplied alpha, top row first. */
} HelioImage;

typedef enum HelioToneMapper {
    HELIO_TONEMAP_NEUTRAL, /* Khronos PBR Neutral. */
    HELIO_TONEMAP_AGX,
    HELIO_TONEMAP_ACES,
    HELIO_TONEMAP_REINHARD,
    HELIO_TONEMAP_NONE,
} HelioToneMapper;

/* How radiance becomes 8-bit colour. EXR and PFM files are untouched by it. Zeroes are defaults. */
typedef struct HelioFinishOptions {
    HelioToneMapper tone_mapper;
    float exposure; /* In stops. */
    float gamma;    /* 0 is the sRGB curve. */
} HelioFinishOptions;

/* Reads a PNG, JPEG, WebP, BMP, TGA, PPM, EXR, PFM or Radiance HDR file. Values are as stored:
 * 8-bit ones are divided by 255 and premultiplied, but not decoded. Free `out` with
 * helio_image_free; a failure leaves it alone. */
HELIO_API bool helio_image_read(const char *path, HelioImage *out, HelioError *error);

/* Fails unless `path` ends in .png, .jpg, .jpeg, .exr, .pfm or .ppm and can be written. */
HELIO_API bool helio_image_check_output(const char *path, HelioError *error);

/* Writes the whole file or leaves `path` as it was. `finish` may be NULL for the defaults. */
HELIO_API bool helio_image_write(const HelioImage *image, const char *path,
                                 const HelioFinishOptions *finish, HelioError *error);

/* Frees the pixels and zeroes `image`. */
HELIO_API void helio_image_free(HelioImage *image);

typedef struct HelioComparison {
    uint64_t pixels;
    uint64_t mismatched_pixels; /* Those with a channel off by more than the tolerance. */
    double max_error;
    double rmse;         /* This and the next leave alpha out. */
    double relative_mse; /* Mean of (image - reference)^2 / (reference^2 + 0.01). */
} HelioComparison;

/* Fails when the sizes differ. Unless NULL, `difference` gets |image - reference|; free it. */
HELIO_API bool helio_image_compare(const HelioImage *image, const HelioImage *reference,
                                   double tolerance, HelioComparison *out, HelioImage *difference,
                                   HelioError *error);

/* ---- Devices ------------------------------------------------------------------------------- */

typedef enum HelioDeviceKind {
    HELIO_DEVICE_AUTO, /* The first GPU that works, or else the CPU. */
    HELIO_DEVICE_CPU,
    HELIO_DEVICE_CUDA,
} HelioDeviceKind;

typedef enum HelioInstructionSet {
    HELIO_ISA_AUTO, /* The widest that this CPU runs. All give the same bits. */
    HELIO_ISA_PORTABLE,
    HELIO_ISA_AVX2,
    HELIO_ISA_AVX512,
} HelioInstructionSet;

typedef struct HelioDeviceInfo {
    char id[16];           /* "cpu" or "cuda:N". */
    char description[320]; /* Such as "16 threads, AVX-512" or "NVIDIA H100 80GB HBM3". */
    uint64_t memory_bytes;
} HelioDeviceInfo;

/* The number of CUDA devices. When it is 0, `why_none` says why. */
HELIO_API uint32_t helio_cuda_device_count(HelioError *why_none);

/* Describes the CPU, or CUDA device `index`. */
HELIO_API bool helio_device_info(HelioDeviceKind kind, uint32_t index, HelioDeviceInfo *out,
                                 HelioError *error);

/* ---- Render options ------------------------------------------------------------------------ */

typedef struct HelioDeviceOptions {
    HelioDeviceKind kind;
    uint32_t index;        /* Which CUDA device. */
    uint32_t thread_count; /* 0 uses every core that the process may. Never changes the image. */
    HelioInstructionSet instruction_set;
    uint32_t block[2]; /* CUDA block, rounded up to whole warps. Zeroes take the tuned size. */
    bool unified_film; /* Keep the film in CUDA unified memory. */
} HelioDeviceOptions;

/* Changes to the scene's camera. A scene without one is framed automatically. */
typedef struct HelioCameraOptions {
    const char *name; /* A camera's name or index. NULL takes the first. */
    bool has_eye, has_look_at, has_up;
    double eye[3], look_at[3], up[3];
    double fov_degrees;    /* Full and vertical. 0 keeps the camera's. */
    double aperture;       /* Lens radius in scene units. Negative keeps the camera's. */
    double focus_distance; /* Along the view axis. 0 keeps the camera's. */
    /* An automatic camera then holds a model's whole animation, and is the same at every time. */
    bool frames_whole_animation;
} HelioCameraOptions;

typedef enum HelioEnvironmentKind {
    HELIO_ENVIRONMENT_AUTO, /* The studio, unless the scene's own lights light its camera's view. */
    HELIO_ENVIRONMENT_STUDIO,
    HELIO_ENVIRONMENT_NONE,
    HELIO_ENVIRONMENT_COLOR,
    HELIO_ENVIRONMENT_FILE,
} HelioEnvironmentKind;

typedef enum HelioBackground {
    HELIO_BACKGROUND_ENVIRONMENT,
    HELIO_BACKGROUND_TRANSPARENT,
    HELIO_BACKGROUND_COLOR,
} HelioBackground;

typedef struct HelioWorldOptions {
    HelioEnvironmentKind environment;
    const char *environment_path; /* An equirectangular image, whose centre faces +X. */
    float environment_color[3];
    float environment_strength;
    float environment_rotation_degrees; /* About +Y, anticlockwise from above. */
    HelioBackground background;         /* What camera rays see when they miss. */
    float background_color[3];
    bool clay; /* Makes every surface opaque, flat-shaded Lambert of `clay_color`. */
    float clay_color[3];
} HelioWorldOptions;

typedef enum HelioSwitch {
    HELIO_SWITCH_AUTO,
    HELIO_SWITCH_ON,
    HELIO_SWITCH_OFF,
} HelioSwitch;

typedef enum HelioAccel {
    HELIO_ACCEL_BVH,
    HELIO_ACCEL_AABB, /* One box an object. */
    HELIO_ACCEL_NONE,
} HelioAccel;

typedef enum HelioSchedule {
    HELIO_SCHEDULE_AUTO,
    HELIO_SCHEDULE_MEGAKERNEL,
    HELIO_SCHEDULE_WAVEFRONT,
} HelioSchedule;

typedef enum HelioLightSampling {
    HELIO_LIGHT_SAMPLING_TREE,
    HELIO_LIGHT_SAMPLING_POWER,
    HELIO_LIGHT_SAMPLING_OFF, /* Light that no path could hit by chance is still sampled. */
} HelioLightSampling;

typedef enum HelioLobe {
    HELIO_LOBE_PHONG,
    HELIO_LOBE_BLINN,
    HELIO_LOBE_MICROFACET,
} HelioLobe;

typedef struct HelioTechniques {
    HelioAccel accel;
    HelioSwitch spatial_splits; /* A slower build for faster rays. Auto weighs the sample count. */
    HelioSchedule schedule;     /* GPU only. Auto is wavefront if either of the next two is set. */
    HelioSwitch compaction;     /* Wavefront only. */
    HelioSwitch material_sort;  /* Wavefront only. */
    HelioLightSampling light_sampling;
    HelioLobe lobe;         /* The model of glossy course materials. */
    uint32_t light_samples; /* Whitted's shadow rays to each soft light. */
    bool first_bounce_cache;
    bool roulette;
    bool antialias;
} HelioTechniques;

typedef enum HelioFilter {
    HELIO_FILTER_BLACKMAN_HARRIS,
    HELIO_FILTER_BOX,
} HelioFilter;

typedef enum HelioIntegrator {
    HELIO_INTEGRATOR_PATH,
    HELIO_INTEGRATOR_WHITTED,
    HELIO_INTEGRATOR_NORMALS,
} HelioIntegrator;

typedef enum HelioDenoiser {
    HELIO_DENOISER_NONE,
    HELIO_DENOISER_OIDN, /* Open Image Denoise 2, which is loaded when it is asked for. */
    HELIO_DENOISER_BUILTIN,
    HELIO_DENOISER_BEST, /* The first of those two that is present. */
} HelioDenoiser;

/* What the frames of one sequence have shown so far, for temporal denoising. */
typedef struct HelioHistory HelioHistory;

/* An empty history, or NULL without memory. Destroy it after the renderers that use it. */
HELIO_API HelioHistory *helio_history_create(void);
HELIO_API void helio_history_destroy(HelioHistory *history);

/* Ways to a clean picture from fewer samples, each with some bias. Zeroes turn them off. */
typedef struct HelioCleaningOptions {
    float noise; /* A pixel stops once its standard error is under this times (its value + 0.1). */
    float clamp; /* The most radiance that one scattered light may add to a sample. */
    HelioDenoiser denoiser;
    bool radiance_cache;
    /* The picture is averaged with these frames of the same scene, and then joins them. Finish one
     * frame before creating the next one's renderer. */
    HelioHistory *history;
} HelioCleaningOptions;

typedef struct HelioRenderOptions {
    uint32_t width, height; /* In pixels. */
    uint32_t samples;       /* A pixel. */
    uint32_t max_bounces;   /* Scattering events: 0 shows emitters, 1 is direct light. */
    uint64_t seed;
    HelioFilter filter;
    HelioIntegrator integrator;
    double time, shutter; /* In seconds. The shutter opens at `time`. */
    HelioDeviceOptions device;
    HelioCameraOptions camera;
    HelioWorldOptions world;
    HelioTechniques techniques;
    HelioLog log;
    HelioCleaningOptions cleaning;
    double time_limit;    /* Sampling stops after about this many seconds. 0 is no limit. */
    bool meters_exposure; /* Whether to find the `exposure` of HelioRenderStats. */
} HelioRenderOptions;

HELIO_API HelioRenderOptions helio_render_options_default(void);

/* ---- Scenes -------------------------------------------------------------------------------- */

typedef struct HelioScene HelioScene;

/* Zeroes are defaults. */
typedef struct HelioLoadOptions {
    const char *asset_root; /* The folder that referenced files must lie under. */
    uint32_t thread_count;  /* 0 uses every core that the process may. */
    /* Choices within a glTF file, each a name or an index. */
    const char *scene;     /* NULL takes the file's default. */
    const char *animation; /* NULL takes the first, and others that move other things. "none" is the
                              rest pose. */
    const char *variant;   /* Of the materials. NULL takes none. */
} HelioLoadOptions;

/* The defaults, overlaid with what the scene file itself asks for. */
typedef struct HelioSceneSettings {
    HelioRenderOptions render;
    HelioFinishOptions finish;
    double frames_per_second; /* Frame N is at time N / frames_per_second. */
    const char *output_name;  /* A base name with no folder or extension, or NULL. */
} HelioSceneSettings;

typedef struct HelioSceneInfo {
    uint64_t triangles; /* Each instance counts. */
    uint64_t shapes;    /* Analytic ones. */
    uint64_t objects;
    uint64_t emissive_objects;
    uint64_t lights; /* Point, spot and directional. */
    uint64_t images;
    double bounds[2][3]; /* Minimum and maximum at time 0, without infinite planes. */
    double duration;     /* The time of the last key frame, in seconds. */
} HelioSceneInfo;

typedef enum HelioSceneList {
    HELIO_SCENE_MATERIALS, /* Names, which may be empty. */
    HELIO_SCENE_CAMERAS,   /* Names, which may be empty. */
    HELIO_SCENE_WARNINGS,
    HELIO_SCENE_FILES, /* Every file that the scene refers to, its own first. */
    /* Names, which may be empty, of what HelioLoadOptions can choose. */
    HELIO_SCENE_SCENES,
    HELIO_SCENE_ANIMATIONS,
    HELIO_SCENE_VARIANTS,
} HelioSceneList;

/* Reads a scene in any supported format, told by its content. `options` may be NULL. */
HELIO_API HelioScene *helio_scene_load(const char *path, const HelioLoadOptions *options,
                                       HelioError *error);
HELIO_API void helio_scene_destroy(HelioScene *scene);

/* Strings returned by these three live as long as the scene. */
HELIO_API HelioSceneSettings helio_scene_settings(const HelioScene *scene);
HELIO_API HelioSceneInfo helio_scene_info(const HelioScene *scene);
/* Returns entry `index` of a list, as valid UTF-8, or NULL past its end. Files keep their bytes. */
HELIO_API const char *helio_scene_list(const HelioScene *scene, HelioSceneList list, size_t index);

/* Writes a sphere list of `count` random spheres, whole or not at all. */
HELIO_API bool helio_generate_spheres(const char *path, uint32_t count, uint64_t seed,
                                      HelioError *error);

/* Writes any file whole, or leaves `path` as it was. */
HELIO_API bool helio_file_write(const char *path, const void *data, size_t size, HelioError *error);

/* Fails if helio_file_write is sure to: the folder is missing or read-only, say. */
HELIO_API bool helio_file_check_output(const char *path, HelioError *error);

/* ---- Rendering ----------------------------------------------------------------------------- */

typedef struct HelioRenderer HelioRenderer;

typedef struct HelioRenderStats {
    HelioDeviceInfo device;
    uint32_t samples; /* So far, in the pixels that have the most. */
    uint64_t paths;
    uint64_t rays;                /* Closest-hit and shadow rays really traced. */
    double build_seconds;         /* Starting the device, compiling the scene and uploading it. */
    double render_seconds;        /* Tracing, and reading the film back. */
    uint64_t device_memory_bytes; /* Held on the GPU; 0 for the CPU. */
    double denoise_seconds;
    /* What was chosen. Give the same to later frames, so that a sequence does not flicker. */
    HelioDenoiser denoiser;
    HelioEnvironmentKind environment;
    float exposure; /* The stops that keep an 8-bit picture from being white or black; often 0. */
} HelioRenderStats;

/* Told the share of the work done, from 0 to 1. Returning false cancels the render. */
typedef bool (*HelioProgress)(void *user, double fraction);

/* Compiles `scene` for the chosen device, and borrows it until the renderer is destroyed. */
HELIO_API HelioRenderer *helio_renderer_create(const HelioScene *scene,
                                               const HelioRenderOptions *options,
                                               HelioError *error);
HELIO_API void helio_renderer_destroy(HelioRenderer *renderer);

/* Takes the samples that remain, and gives their mean in `out`; free it with helio_image_free.
 * `progress` may be NULL. After a cancel, another call carries on to the same bits. */
HELIO_API bool helio_renderer_render(HelioRenderer *renderer, HelioProgress progress, void *user,
                                     HelioImage *out, HelioError *error);

HELIO_API HelioRenderStats helio_renderer_stats(const HelioRenderer *renderer);

#ifdef __cplusplus
}
#endif

#endif
