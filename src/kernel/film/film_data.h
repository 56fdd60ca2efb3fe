/* The film and the radiance cache, as the kernel sees them. All sums are in fixed point. Integer
 * sums do not depend on their order, so the picture does not depend on threads, on schedules or on
 * where a render was resumed. */
#pragma once

#include "kernel/util/vec.h"

typedef struct ColorSum {
    uint64_t red, green, blue;
} ColorSum;

typedef struct FilmPixel {
    ColorSum radiance;
    uint64_t transparent_samples; /* Those whose camera ray met the backdrop. */
} FilmPixel;

#define CATCHER_SCALE 0x1p30f /* Fixed-point units for roughly all the light at a point. */

/* Sums over the camera rays that land on the shadow catcher. The radiance buffer holds the same
 * rays without the shadow. */
typedef struct CatcherSum {
    ColorSum backdrop; /* The environment that they see. */
    uint64_t samples;
    uint64_t light, lost; /* The unshadowed light, and the part that the scene blocks. */
    uint64_t lost_squares;
} CatcherSum;

/* What glass adds to the shadow catcher's sums. */
typedef struct GlassShadowSum {
    ColorSum tint; /* The part of the lost light that each channel keeps after all. */
    /* Of the rays that land after passing through glass: the share of the backdrop that they see,
     * and their number. */
    ColorSum backdrop;
    uint64_t samples;
} GlassShadowSum;

#define UNTONED_SCALE 0x1p24f

/* Sums of a colour that skips the exposure and the tone curve, and is kept out of the radiance. */
typedef struct UntonedSum {
    ColorSum color;
    uint64_t squares;        /* Of its brightness. */
    uint64_t direct_samples; /* Those that saw it with no glass in the way. */
} UntonedSum;

/* The sum of each sample's squared brightness, which gives the pixel's variance. It is in two parts
 * because a square has twice the bits. */
typedef struct SquareSum {
    uint64_t low, high;
} SquareSum;

/* Sums of the features that guide a denoiser. */
typedef struct GuideSum {
    ColorSum seen;           /* Light that reaches the camera without scattering. */
    ColorSum albedo, normal; /* Of the first surface that is not a mirror or glass. */
    uint64_t surfaces;       /* The samples that found one. */
    uint64_t log_depth;      /* Of the first hit. */
    uint64_t hits;           /* The camera rays that hit a surface. */
    uint64_t mirrored;       /* Those that went on from there specularly. */
    uint64_t direct;         /* The brightness of the light that has scattered at most once. */
    uint64_t occlusion;      /* How close by the first scattered ray hit a surface. */
} GuideSum;

/* The buffers that samples are added to, as X(NAME, name, Type). Each holds only 64-bit sums, so
 * the code that merges, saves or fills a film works on all of them through this list. */
#define FILM_SUMS(X)                                                                               \
    X(RADIANCE, radiance, FilmPixel)                                                               \
    X(SQUARES, squares, SquareSum)                                                                 \
    X(CATCHER, catcher, CatcherSum)                                                                \
    X(GUIDES, guides, GuideSum)                                                                    \
    X(THROUGH_GLASS, through_glass, UntonedSum)                                                    \
    X(UNLIT, unlit, UntonedSum)                                                                    \
    X(GLASS_SHADOW, glass_shadow, GlassShadowSum)

/* Each buffer has one layer of pixels for each view. All but `radiance` are NULL when the render
 * has no use for them. `through_glass` holds the share of the backdrop that is seen through glass.
 * Without it, glass shows the environment. */
typedef struct KernelFilm {
#define DECLARE_SUM(NAME, name, Type) Type *name;
    FILM_SUMS(DECLARE_SUM)
#undef DECLARE_SUM
    uint32_t *stopped_at;        /* A stopped pixel's number of samples, or 0 while it is open. */
    const uint32_t *open_pixels; /* Unless NULL, only these take samples. They are in any order. */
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
    Vec3 anchor; /* A point in free space. The cell serves only surfaces that can see it. */
} CacheCell;

/* It needs FEATURE_DENOISING, and is off when `cells` is NULL. */
typedef struct KernelCache {
    CacheBucket *buckets;
    CacheCell *cells; /* One for each slot of each bucket. */
    uint32_t bucket_mask;
    /* Roulette spares a path that is expected to add this much light to its pixel. */
    float ample_gain;
    /* Cells have this size up to twice `near_distance` from the camera. Then it doubles with each
     * doubling of the distance. */
    float cell_size, near_distance;
    Vec3 eye; /* The camera's position, which is the origin of the grid. */
} KernelCache;

static_assert(sizeof(GuideSum) == 120 && sizeof(CacheCell) == 48,
              "C and CUDA must lay these out alike");
