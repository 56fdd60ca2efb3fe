/* What the host hands to the GPU's kernels. Valid as C17 and as CUDA. */
#pragma once

#include "bvh/layout_gpu.h"
#include "kernel/film/film.h"
#include "kernel/pixel_kernel_data.h"

#define WARP_SIZE 32U
#define DEFAULT_BLOCK_THREADS 128U
#define MOST_BLOCK_THREADS 1024U

/* The pixels that a warp starts on together. */
#define WARP_TILE_WIDTH 8U
#define WARP_TILE_HEIGHT 4U

#define SORT_BUCKETS 1024U

/* With these, shading outgrows the instruction cache. A megakernel's warps then evict each other's
 * code, and a wavefront is faster at large batches. */
#define FEATURES_OF_WAVEFRONTS FEATURE_PRINCIPLED

typedef struct GpuCounters {
    unsigned long long rays;
    uint32_t next_item; /* For kernels whose warps fetch their own work. */
    uint32_t untraced;  /* The new items of a wavefront that had no camera ray to trace. */
    uint32_t survivors; /* Of its shading. */
    /* The older paths and the new ones that it is to shade. One atomic adds to both. */
    alignas(8) uint32_t listed;
    uint32_t begun;
} GpuCounters;

/* Divides by multiplying: `inverse` is (2^64 - 1) / value. */
typedef struct Divisor {
    uint64_t inverse;
    uint32_t value;
} Divisor;

typedef struct GpuScene {
    KernelScene kernel;
    GpuCounters *counters;
    Divisor view_pixels; /* This and the rest are set for each launch. */
    uint32_t idle_lanes; /* A warp stops tracing once this many of its lanes are idle. */
    /* For kernels whose warps fetch their own work: how many of a warp's lanes take any, and how
     * many items it fetches at once, which is no fewer. */
    uint32_t working_lanes, items_per_fetch;
} GpuScene;

/* Paths, numbered by view, then tile, then pixel in the tile, then sample. Fewer than 2^31. Once
 * some pixels have stopped, a tile is a run of the open ones. */
typedef struct Batch {
    uint32_t first_sample;
    uint32_t item_count;
    Divisor samples, tiles_across, tiles_down;
} Batch;

/* The fields of a wavefront's paths. Each has its own array, so that a warp's reads coalesce. */
typedef enum PoolField {
    POOL_ORIGIN,
    POOL_DIRECTION,
    POOL_THROUGHPUT,
    POOL_RADIANCE,
    POOL_SAMPLER,
    POOL_SHADOW_ORIGIN,
    POOL_SHADOW_DIRECTION,
    POOL_SHADOW_LIGHT,
    POOL_HIT,
    POOL_RESULT,
    /* The rest are last, so that a scene that does not need them can leave them out. */
    POOL_CATCHER,
    POOL_GLASS,
    POOL_PANE,
    POOL_FIELD_COUNT,
} PoolField;

typedef struct PathPool {
    Vec4 *fields;
    uint32_t capacity;
} PathPool;

typedef struct Wave {
    PathPool pool;
    PathPool survivors;  /* Where shading packs the paths that go on; `pool` without compaction. */
    uint32_t count;      /* The slots of `pool` that older paths use. New ones follow them. */
    uint32_t new_count;  /* The items to begin, in whole warps. */
    uint32_t first_item; /* The first of those. */
    /* With `sifts`, the slots of the older paths that have a surface to shade. Otherwise all the
     * slots sorted by material, or NULL. */
    uint32_t *order;
    uint32_t *bucket_ends; /* SORT_BUCKETS of them, for that sort. */
    bool sifts;
} Wave;

/* The kernels of one subset of features. Each takes a GpuScene, a Batch and a Wave. */
typedef struct GpuTier {
    uint32_t features;
    const void *wave_begin, *wave_trace, *wave_pass_panes, *wave_shade;
    const void *megakernel;  /* This and the next may be NULL. A larger tier then stands in. */
    const void *train_cache; /* A pixel kernel. */
} GpuTier;

/* PIXEL_TRACE_PASS for a subset of features. */
typedef struct GpuPassKernel {
    uint32_t features;
    const void *kernel;
} GpuPassKernel;

/* Kernels that serve every tier. */
typedef struct GpuUtilities {
    /* Each takes a GpuScene, a Batch and a Wave. */
    const void *sort_count, *sort_scan, *sort_place;
    const void *search; /* GpuScene, const Query *, uint32_t count, bool are_shadows, Search *. */
} GpuUtilities;

#ifdef __cplusplus
extern "C" {
#endif

extern const GpuTier gpu_tier_plain, gpu_tier_culling, gpu_tier_diffuse, gpu_tier_surface,
    gpu_tier_lit, gpu_tier_lamps, gpu_tier_glass, gpu_tier_layered, gpu_tier_shapes,
    gpu_tier_glass_shapes, gpu_tier_unlayered, gpu_tier_shadow_catcher, gpu_tier_no_capsules,
    gpu_tier_full;
extern const GpuTier gpu_tier_worlds_lit, gpu_tier_worlds_instances, gpu_tier_worlds_shapes,
    gpu_tier_worlds_full;
extern const GpuPassKernel gpu_passes_surface, gpu_passes_instances;
extern const GpuUtilities gpu_utilities;

/* Each takes a GpuScene and a PixelKernel. */
extern const void *const gpu_pixel_kernels[PIXEL_TRAIN_CACHE];

#ifdef __cplusplus
}
#endif
