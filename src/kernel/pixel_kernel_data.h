/* Pixel kernels do the work between and after batches of samples. Each is a small function that a
 * device runs for every index below a count, in any order. Addresses here are the device's. */
#pragma once

#include "kernel/filter/network_data.h"
#include "kernel/geometry/ray.h"

typedef struct AdaptiveArgs {
    uint32_t samples; /* The number that every open pixel has taken. */
    float threshold;
    bool *is_noisy;
    uint32_t *open_pixels;
    uint64_t *open_count;
} AdaptiveArgs;

typedef struct DevelopArgs {
    uint32_t samples;
    GuidedPixel *guided; /* NULL without guides. */
    Vec4 *picture;
} DevelopArgs;

typedef struct ShadowPixel {
    float darkness; /* The share of the floor's light that is lost. Noise can take it past 1. */
    float variance;
    float coverage; /* The share of camera rays that land on the shadow catcher. */
} ShadowPixel;

typedef struct ShadowArgs {
    uint32_t samples;
    ShadowPixel *shadow;
    GuidedPixel *guided; /* The floor as a picture for the denoiser; or NULL without one. */
    const Vec4 *denoised;
} ShadowArgs;

typedef struct CompositeArgs {
    uint32_t samples;
    bool is_filtered;
    const Vec4 *picture;
    const ShadowPixel *shadow; /* NULL without a shadow catcher. */
    Vec4 *result;
    Vec4 *untoned; /* As in HelioImage; or NULL. */
} CompositeArgs;

/* The point that the centre of a pixel sees. */
typedef struct Landmark {
    alignas(16) Vec3 position; /* For the sky, the direction. */
    uint32_t object;
} Landmark;

/* Where a landmark was in the previous frame. */
typedef struct Origin {
    Landmark landmark;
    Vec3 normal;
    float footprint; /* A pixel's width there. */
    Vec2 place;      /* In pixels, with centres at whole numbers. OFF_PICTURE if it was unseen. */
} Origin;

/* The parts of the previous frame's kernel scene that say where things were. */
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

typedef enum OidnImage {
    OIDN_COLOR,
    OIDN_ALBEDO,
    OIDN_NORMAL,
    OIDN_IMAGE_COUNT,
} OidnImage;

/* For one view. */
typedef struct OidnArgs {
    const GuidedPixel *guided;
    Vec4 *picture;
    uint32_t first_pixel;
    Vec3 *images; /* One after another. */
} OidnArgs;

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
    uint64_t *total_gain; /* The light that all paths gathered from their first records onward. */
    uint32_t first_path;
    bool claims_cells;
} CacheArgs;

/* In the order of the public HelioPass. */
typedef enum PassKind {
    PASS_ALBEDO,
    PASS_NORMAL,
    PASS_CAMERA_NORMAL,
    PASS_DEPTH,
    PASS_DISTANCE,
    PASS_POSITION,
    PASS_ID,
    PASS_ROUGHNESS,
    PASS_METALLIC,
    PASS_EMISSION,
    PASS_MASK,
    PASS_FLOW,
    PASS_COUNT,
} PassKind;

typedef struct PassArgs {
    /* NULL for a pass that is not wanted. A pixel has up to three floats or, for its id, a
     * uint32_t. */
    void *values[PASS_COUNT];
} PassArgs;

typedef struct ToneMapArgs {
    const struct ToneMapping *mapping;
    float gain;
    const Vec4 *picture;
    const Vec4 *untoned; /* As in HelioImage; or NULL. */
    uint32_t *rgba8;     /* Red is the lowest byte. */
} ToneMapArgs;

typedef struct FirstHitArgs {
    Hit *hits;
} FirstHitArgs;

/* Every pixel kernel, as X(NAME, function, its member of PixelKernel's `of`). */
#define PLAIN_PIXEL_KERNELS(X)                                                                     \
    X(MEASURE_ERROR, adaptive_measure_error, adaptive)                                             \
    X(STOP_PIXELS, adaptive_stop_pixel, adaptive)                                                  \
    X(DEVELOP, develop_pixel, develop)                                                             \
    X(REPROJECT, temporal_reproject, temporal)                                                     \
    X(BLEND, temporal_blend, temporal)                                                             \
    X(DEVELOP_SHADOW, shadow_develop, shadow)                                                      \
    X(TAKE_SHADOW, shadow_take_denoised, shadow)                                                   \
    X(COMPOSITE, composite_pixel, composite)                                                       \
    X(TONE_MAP, tone_map_pixel, tone_map)                                                          \
    X(ANCHOR_CELLS, cache_anchor_cell, cache)

/* Their indices are not those of the film's pixels, so they are given the film's scene. */
#define DENOISING_KERNELS(X)                                                                       \
    X(METER_BLOCKS, network_meter_block, network)                                                  \
    X(METER_VIEWS, network_meter_view, network)                                                    \
    X(WRITE_FEATURES, network_write_features, network)                                             \
    X(SPLIT_SIGNALS, network_split_signals, network)                                               \
    X(POOL_SIGNALS, network_pool_signals, network)                                                 \
    X(FILTER_LEVEL, network_filter_level, network)                                                 \
    X(WRITE_PICTURE, network_write_picture, network)                                               \
    X(OIDN_IMAGES, oidn_write_images, oidn)                                                        \
    X(OIDN_PICTURE, oidn_write_picture, oidn)

/* These call trace_query, and return how many rays they traced. */
#define TRACING_PIXEL_KERNELS(X)                                                                   \
    X(FIND_ORIGINS, temporal_find_origin, temporal)                                                \
    X(FILL_CELLS, cache_fill_cell, cache)                                                          \
    X(TRACE_FIRST_HITS, trace_first_hit, first_hits)                                               \
    X(TRACE_PASS, pass_trace, pass)

#define NAME_PIXEL_KERNEL(NAME, function, member) PIXEL_##NAME,

/* Training the cache shades as well as traces, so a GPU compiles it with the tiers. */
typedef enum PixelKernelKind {
    PLAIN_PIXEL_KERNELS(NAME_PIXEL_KERNEL)
    DENOISING_KERNELS(NAME_PIXEL_KERNEL)
        TRACING_PIXEL_KERNELS(NAME_PIXEL_KERNEL) /* These and the next count rays. */
        PIXEL_TRAIN_CACHE,
    FIRST_DENOISING_KERNEL = PIXEL_METER_BLOCKS,
    FIRST_TRACING_KERNEL = PIXEL_FIND_ORIGINS,
} PixelKernelKind;

typedef struct PixelKernel {
    uint32_t kind, count;
    union {
        AdaptiveArgs adaptive;
        DevelopArgs develop;
        TemporalArgs temporal;
        NetworkArgs network;
        OidnArgs oidn;
        ShadowArgs shadow;
        CompositeArgs composite;
        CacheArgs cache;
        PassArgs pass;
        ToneMapArgs tone_map;
        FirstHitArgs first_hits;
    } of;
} PixelKernel;

static_assert(sizeof(GuidedPixel) == 96 && sizeof(Origin) == 48 && sizeof(CacheRecord) == 48,
              "C and CUDA must lay these out alike");
