/* What paths leave behind, and the cache that ends them early. All sums are in fixed point: integer
 * sums do not depend on their order, so neither does the picture on threads, schedules or where a
 * render was resumed. */
#pragma once

#include "kernel/util/vec.h"

typedef struct ColorSum {
    uint64_t red, green, blue;
} ColorSum;

typedef struct FilmPixel {
    ColorSum radiance;
    uint64_t transparent_samples;
} FilmPixel;

#define CATCHER_SCALE 0x1p30f /* Fixed-point units for about all the light at a point. */

/* Of the camera rays that land on the shadow catcher. The film's own sums have them unshadowed. */
typedef struct CatcherSum {
    ColorSum backdrop; /* What they see. */
    uint64_t samples;
    uint64_t light, lost; /* What would reach the floor, and the part that the scene blocks. */
    uint64_t lost_squares;
} CatcherSum;

/* What, beside its mean, tells how noisy a pixel is. */
typedef struct SquareSum {
    uint64_t low, high; /* Of each sample's brightness, in parts: a square has twice the bits. */
    CatcherSum catcher; /* With FEATURE_SHADOW_CATCHER. */
} SquareSum;

/* What a denoiser is guided by. */
typedef struct GuideSum {
    ColorSum seen;           /* Light that reaches the camera without scattering. */
    ColorSum albedo, normal; /* Of the first surface that is not a mirror or glass. */
    uint64_t surfaces;       /* The samples that found one. */
    uint64_t log_depth;      /* Of the first hit. */
    uint64_t hits,
        mirrored; /* Camera rays that hit, and those that went on from there specularly. */
} GuideSum;

/* Each array has an entry a pixel. All but the first need FEATURE_DENOISING, and may be NULL. */
typedef struct KernelFilm {
    FilmPixel *sums;
    SquareSum *squares;
    GuideSum *guides;
    const uint32_t *open_pixels; /* The only ones to take samples, in any order. */
    uint32_t open_count;
    float scale; /* Fixed-point units for a radiance of 1; a power of two. */
    float clamp; /* The most that a scattered light may add to a sample; 0 for no limit. */
} KernelFilm;

#define CACHE_BUCKET_SLOTS 4U

/* A cell's fingerprint is in the high half of its claim, and a free slot is 0. */
typedef struct CacheBucket {
    alignas(32) uint64_t claims[CACHE_BUCKET_SLOTS];
} CacheBucket;

typedef struct CacheCell {
    alignas(16) ColorSum radiance;
    uint64_t samples;
    Vec3 anchor; /* A point in the open. The cell stands only for surfaces that can see it. */
} CacheCell;

/* With FEATURE_DENOISING. Without cells it is off. */
typedef struct KernelCache {
    CacheBucket *buckets;
    CacheCell *cells; /* One a slot. */
    uint32_t bucket_mask;
    /* A path that can expect to add this much light to its pixel always goes on. */
    float ample_gain;
    /* Cells have this size up to twice `near_distance` from the camera. Then it doubles with each
     * doubling of the distance. */
    float cell_size, near_distance;
} KernelCache;

static_assert(sizeof(GuideSum) == 104 && sizeof(CacheCell) == 48,
              "C and CUDA must lay these out alike");
