/* What to render, and how. */
#ifndef HELIOGRAPH_OPTIONS_H
#define HELIOGRAPH_OPTIONS_H

#include "device.h"
#include "environment.h"
#include "lamps.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Changes to the scene's camera. A scene without one is framed automatically.
 *
 * If the camera is wider than the picture, its view is made taller so that nothing is cropped,
 * unless a field of view, intrinsics or a height is given. Its clipping planes hold unless the eye
 * is moved. */
typedef struct HelioCameraOptions {
    const char *name; /* A camera's name or index. NULL takes the first. */
    bool has_eye, has_look_at, has_up;
    double eye[3], look_at[3], up[3];
    double fov_degrees;    /* Full and vertical. 0 keeps the camera's. */
    double aperture;       /* Lens radius in scene units. Negative keeps the camera's. */
    double focus_distance; /* Along the view axis. 0 keeps the camera's. */
    /* Makes an automatic camera frame a model's whole animation, so that it does not move. */
    bool frames_whole_animation;
    /* A pinhole's intrinsics in pixels, which replace the field of view unless `focal` is zeroes.
     * The picture's top left corner is (0, 0), so an ordinary `centre` is half its size. */
    double focal[2], centre[2];
    /* Makes the view parallel, and this tall in scene units. 0 keeps the camera's projection. It
     * cannot be given with a field of view or intrinsics. */
    double orthographic_height;
    /* Fades the ground's shadow out before the picture's edges, as an automatic camera always does.
     */
    bool fades_shadow;
} HelioCameraOptions;

typedef enum HelioEnvironmentKind {
    HELIO_ENVIRONMENT_AUTO, /* The studio, unless the scene's own lights light it. */
    HELIO_ENVIRONMENT_STUDIO,
    HELIO_ENVIRONMENT_NONE,
    HELIO_ENVIRONMENT_COLOR,
    HELIO_ENVIRONMENT_FILE,
    HELIO_ENVIRONMENT_MAP, /* A HelioEnvironment. */
} HelioEnvironmentKind;

typedef enum HelioBackground {
    HELIO_BACKGROUND_ENVIRONMENT,
    HELIO_BACKGROUND_TRANSPARENT,
    HELIO_BACKGROUND_COLOR,
} HelioBackground;

/* Which of a scene's axes points up. The scene's coordinates stay as they are, and the automatic
 * camera, the environment and the ground turn. */
typedef enum HelioUpAxis {
    HELIO_UP_AUTO, /* Z for an STL file, what a scene file says, and otherwise Y. */
    HELIO_UP_X,    /* The front is +Z. */
    HELIO_UP_Y,    /* The front is +Z. */
    HELIO_UP_Z,    /* The front is -Y. */
} HelioUpAxis;

typedef struct HelioWorldOptions {
    HelioEnvironmentKind environment;
    const char *environment_path; /* An equirectangular image, whose centre faces right. */
    float environment_color[3];
    float environment_strength;
    float environment_rotation_degrees; /* Anticlockwise from above. */
    HelioBackground background;         /* What camera rays see when they miss. */
    float background_color[3];
    bool clay; /* Makes every surface but glass flat-shaded Lambert of `clay_color`. */
    float clay_color[3];
    bool ground;                  /* An unseen floor under the scene, which catches its shadow. */
    bool ignores_punctual_lights; /* Leaves out point, spot and directional lights. */
    HelioUpAxis up_axis;
    const HelioEnvironment *environment_map; /* Borrowed, as `environment_path` is. */
    /* Borrowed too. They are in the scene's own space, and shine whatever is ignored above. With
     * any lamp, an automatic environment is none, and the exposure is not metered. */
    const HelioLamp *lamps;
    uint32_t lamp_count; /* Up to HELIO_MAX_LAMPS. */
} HelioWorldOptions;

typedef enum HelioSwitch {
    HELIO_SWITCH_AUTO,
    HELIO_SWITCH_ON,
    HELIO_SWITCH_OFF,
} HelioSwitch;

typedef enum HelioAccel {
    HELIO_ACCEL_BVH,
    HELIO_ACCEL_AABB, /* One bounding box for each object. */
    HELIO_ACCEL_NONE,
} HelioAccel;

typedef enum HelioBvhBuilder {
    HELIO_BVH_BUILDER_AUTO,   /* Whichever suits the work ahead. */
    HELIO_BVH_BUILDER_HOST,   /* A slower build for faster rays. */
    HELIO_BVH_BUILDER_DEVICE, /* On the GPU. A renderer on the CPU ignores this. */
} HelioBvhBuilder;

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
    bool culling;          /* The camera sees through the backs of single-sided materials. */
    bool glass_alpha;      /* A background shows through glass, and glass casts a lighter shadow. */
    bool deformation_blur; /* The shutter blurs skins, morphs and punctual lights too. */
    HelioBvhBuilder bvh_builder; /* It never changes the picture. */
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
    HELIO_DENOISER_OIDN,    /* Open Image Denoise 2, which is loaded when it is asked for. */
    HELIO_DENOISER_BUILTIN, /* A small neural network, which is compiled in. */
    HELIO_DENOISER_BEST,    /* The one that is recommended, which is the built-in one. */
} HelioDenoiser;

/* What the frames of one sequence have shown so far, for temporal denoising. */
typedef struct HelioHistory HelioHistory;

/* An empty history, or NULL without memory. Destroy it after the renderers that use it. */
HELIO_API HelioHistory *helio_history_create(void);
HELIO_API void helio_history_destroy(HelioHistory *history);

/* Denoising and other ways to less noise, each with some bias. Zeroes turn them off. */
typedef struct HelioCleaningOptions {
    float noise; /* A pixel stops once its standard error is under this times (its value + 0.1). */
    float clamp; /* The most radiance that one scattered light may add to a sample. */
    HelioDenoiser denoiser;
    bool radiance_cache;
    /* Earlier frames of the same scene. The picture is averaged with them, and is then added to
     * them. Finish one frame before creating the next one's renderer. */
    HelioHistory *history;
} HelioCleaningOptions;

/* The ranks that share the samples of one picture, as in MPI. Each rank is a renderer, on any
 * machine. All make the same calls with the same scene and options, and helio_renderer_render gives
 * each the bits that one renderer alone would. A zeroed struct means that there is one renderer. */
typedef struct HelioTeam {
    uint32_t rank, size;
    /* Replaces each value with its wrapping sum over all ranks, which call it together. */
    bool (*sum)(void *user, uint64_t *values, size_t count);
    void *user;
} HelioTeam;

/* Makes a picture resumable. If the file exists, the picture starts from its samples; one that is
 * damaged, or is of another scene or other options, is refused and left alone.
 * helio_renderer_render writes it at intervals, on a cancel and at the end, and logs a warning if
 * it cannot. A NULL path means no checkpoint. With several ranks, all give a path and begin the
 * picture together, but only rank 0's path is used.
 *
 * A file from release 0.1.0 whose picture has changed since is left alone too. The renderer warns,
 * takes no samples, and gives the former picture. That is 1280x720 if the file is, and the options
 * have the size that helio_scene_fit_resolution gives. */
typedef struct HelioCheckpointOptions {
    const char *path;
    double interval_seconds; /* 0 is a minute. */
} HelioCheckpointOptions;

typedef struct HelioRenderOptions {
    uint32_t width, height; /* In pixels. */
    uint32_t samples;       /* For each pixel. */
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
    HelioTeam team;
    HelioCheckpointOptions checkpoint;
    /* The stops at which the picture will be shown, unless they are metered; or NAN if only its
     * radiance matters. It changes only whether the log calls the picture black or burnt out. */
    float shown_exposure;
    /* The seconds from this picture to the one that the flow pass leads to. With 0 or less, the
     * scene stands still and nothing is compiled for flow. It never changes the picture. */
    double flow_interval;
    /* A path's first so many passages through a surface do not count toward `max_bounces`. */
    uint32_t free_refractions;
} HelioRenderOptions;

HELIO_API HelioRenderOptions helio_render_options_default(void);

#ifdef __cplusplus
}
#endif

#endif
