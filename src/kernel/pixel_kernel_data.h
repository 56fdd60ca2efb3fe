/* Pixel kernels: the work between and after batches of samples, as one small step for each index
 * below a count. The steps of one pixel kernel may run in any order. Addresses are the device's. */
#pragma once

#include "kernel/film/guided_pixel.h"
#include "kernel/scene_data.h"

typedef struct AdaptiveArgs {
    uint32_t samples;     /* That every open pixel has. */
    uint32_t *stopped_at; /* Each pixel's samples, or 0 while it is open. */
    float threshold;
    bool *is_noisy;
    uint32_t *open_pixels;
    uint64_t *open_count;
} AdaptiveArgs;

typedef struct DevelopArgs {
    uint32_t samples;
    const uint32_t *stopped_at; /* As above, or NULL. */
    GuidedPixel *guided;        /* NULL without guides. */
    Vec4 *picture;
} DevelopArgs;

typedef struct ShadowPixel {
    float darkness; /* The share of the floor's light that is lost. Noise can take it past 1. */
    float variance;
    float coverage; /* The share of camera rays that land on the shadow catcher. */
} ShadowPixel;

typedef struct ShadowArgs {
    DevelopArgs develop;
    const ShadowPixel *from;
    ShadowPixel *to;
    Vec4 *shadowed;
    int32_t stride; /* Between the filter's taps, in pixels. */
} ShadowArgs;

/* What the centre of a pixel sees. */
typedef struct Landmark {
    alignas(16) Vec3 position; /* For the sky, the direction. */
    uint32_t object;
} Landmark;

/* Where that was in the last frame. */
typedef struct Origin {
    Landmark landmark;
    Vec3 normal;
    float footprint; /* A pixel's width there. */
    Vec2 place;      /* In pixels, whose centres are at whole numbers; far off when unseen. */
} Origin;

/* The parts of the last frame's kernel scene that say where things were. */
typedef struct PastScene {
    const KernelVertex *vertices;
    const KernelTriangle *triangles;
    const KernelObject *objects;
    const Affine *poses;
    KernelCamera camera; /* Its `pose` is the one in mid-shutter. */
    uint32_t width, height;
} PastScene;

typedef struct TemporalArgs {
    PastScene past;
    const Landmark *past_landmarks; /* NULL in the first frame. */
    const GuidedPixel *past_pixels;
    Landmark *landmarks;
    Origin *origins;
    const GuidedPixel *guided;
    GuidedPixel *reprojected, *blended;
    Vec4 *picture;
} TemporalArgs;

/* What decides whether two pixels show the same surface. */
typedef struct FilterGuide {
    alignas(16) Vec3 normal;
    float log_depth;
    Vec3 albedo; /* Zero where there is no surface, and otherwise positive. */
    float spatial_variance;
    Vec2 slope;            /* Of the log depth, a pixel. */
    float depth_tolerance; /* In log depth off that plane, for each pixel of distance. */
    float glint_share;     /* Of the scattered light. It is not filtered. */
} FilterGuide;

/* The filter's signal is scattered light over albedo, with its variance in w. */
typedef struct DenoiseArgs {
    const GuidedPixel *guided;
    FilterGuide *guides;
    const Vec4 *noisy, *from;
    Vec4 *to;
    int32_t stride; /* Between the filter's taps, in pixels. */
    float unit;     /* A typical radiance, which keeps variances within the range of a float. */
} DenoiseArgs;

#define CACHE_RECORDS_PER_PATH 6U

/* A vertex of a training path. */
typedef struct CacheRecord {
    alignas(16) Vec3 position;
    uint32_t fingerprint; /* 0 when the path left this record unused. */
    Vec3 radiance;
    uint32_t bucket;
    Vec3 anchor;
    float time;
} CacheRecord;

typedef struct CacheArgs {
    KernelCache cache;
    CacheRecord *records;
    uint64_t *total_gain; /* The light that the paths found from their first records on. */
    uint32_t first_path;
    bool claims_cells;
} CacheArgs;

/* What the one ray through a pixel's centre tells. */
typedef enum PointPass {
    POINT_DEPTH,
    POINT_DISTANCE,
    POINT_POSITION,
    POINT_ID,
} PointPass;

typedef struct PassArgs {
    float *values;    /* One or three a pixel. */
    double origin[3]; /* The point of the scene that is the kernel's origin. */
    uint32_t point_pass;
    bool in_camera_space; /* For normals. */
} PassArgs;

typedef enum PixelKernelKind {
    PIXEL_MEASURE_ERROR,
    PIXEL_STOP_PIXELS,
    PIXEL_DEVELOP,
    PIXEL_REPROJECT,
    PIXEL_BLEND,
    PIXEL_DEMODULATE,
    PIXEL_ESTIMATE_NOISE,
    PIXEL_FILTER,
    PIXEL_REMODULATE,
    PIXEL_DEVELOP_SHADOW,
    PIXEL_POOL_SHADOW,
    PIXEL_FILTER_SHADOW,
    PIXEL_LAY_SHADOW,
    PIXEL_ANCHOR_CELLS,
    PIXEL_FIND_ORIGINS, /* This and the rest trace rays. */
    PIXEL_FILL_CELLS,
    PIXEL_ALBEDO_PASS,
    PIXEL_NORMAL_PASS,
    PIXEL_POINT_PASS,
    PIXEL_TRAIN_CACHE,
    PIXEL_KERNEL_COUNT,
    FIRST_TRACING_KERNEL = PIXEL_FIND_ORIGINS,
} PixelKernelKind;

typedef struct PixelKernel {
    uint32_t kind, count;
    union {
        AdaptiveArgs adaptive;
        DevelopArgs develop;
        TemporalArgs temporal;
        DenoiseArgs denoise;
        ShadowArgs shadow;
        CacheArgs cache;
        PassArgs pass;
    } of;
} PixelKernel;

static_assert(sizeof(GuidedPixel) == 80 && sizeof(Origin) == 48 && sizeof(FilterGuide) == 48 &&
                  sizeof(CacheRecord) == 48,
              "C and CUDA must lay these out alike");
