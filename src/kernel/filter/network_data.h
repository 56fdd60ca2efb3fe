/* The built-in denoiser is a small U-Net that predicts filters for a pyramid of the picture. This
 * is what its steps are given. scripts/denoiser/network.py takes the same steps in PyTorch. */
#pragma once

#include "kernel/film/guided_pixel.h"

#define NETWORK_LEVELS 5U
#define NETWORK_FEATURES 24U
#define CHANNEL_GROUP 8U   /* Every layer's numbers of channels are multiples of this. */
#define MOST_CHANNELS 128U /* In a layer; or half as many in a 3x3 one with large squares. */
#define METER_BLOCK 16U    /* The side of the blocks whose means set a view's exposure. */

/* A head has logits for the taps of two filters: one for light and one for the surface. Each has
 * nine taps at its own level, and then nine in the next coarser result. */
#define FILTER_TAPS 18U
#define HEAD_DIVISOR (2 * FILTER_TAPS)
#define HEAD_GATE (HEAD_DIVISOR + 3)
#define HEAD_CHANNELS (HEAD_GATE + 1)

typedef enum LayerKind {
    NETWORK_CONVOLVE, /* 3x3, with hard swish. */
    NETWORK_DESCEND,  /* 2x2 with a stride of 2, from the next finer level, with hard swish. */
    NETWORK_ASCEND,   /* 1x1, and added to four pixels of the next finer level. */
    NETWORK_HEAD,     /* 1x1. */
} LayerKind;

HELIO_KERNEL uint32_t layer_side(uint32_t kind)
{
    return kind == NETWORK_CONVOLVE ? 3 : kind == NETWORK_DESCEND ? 2 : 1;
}

HELIO_KERNEL uint32_t divide_up(uint32_t count, uint32_t step)
{
    return (count + step - 1) / step;
}

/* On the CPU, 3x3 layers use Winograd's method. It makes a square of 4x4 outputs with 36 products
 * for each pair of channels instead of 144, or one of 2x2 with 16 instead of 36. The rounding of
 * the larger square reaches farther, which at the coarse levels would widen the tiles' margins. */
#define LARGE_SQUARE 4U
#define SMALL_SQUARE 2U

HELIO_KERNEL uint32_t winograd_side(uint32_t level)
{
    return level <= 2 ? LARGE_SQUARE : SMALL_SQUARE;
}

/* One layer's work. Pixels hold their channels side by side, as floats on the CPU and as halves on
 * a GPU. Those beyond a view's edge count as zeroes. */
typedef struct Convolution {
    uint32_t kind, level;
    uint32_t inputs, outputs;
    uint32_t width, height, views; /* Of the layer's own level. */
    /* As denoise/weights.h lays them out for the device. */
    const void *weights;
    const void *from;
    void *to;
} Convolution;

/* Sums over a view's blocks, in fixed point. */
typedef struct ViewMeter {
    uint64_t weights, weighted_logs;
    uint64_t noisy_blocks;
    float gain; /* Found from the sums. It takes the view to middle grey. */
} ViewMeter;

/* The part of the film that the network works on at once: some whole views, or a tile of one. Its
 * sides are multiples of a pixel of the coarsest level, and the picture is mirrored to fill it. */
typedef struct Sheet {
    uint32_t width, height, views;
    uint32_t left, top, first_view;
    /* The pixels of the picture that it gives. The rest of a tile only lets those see round them.
     */
    uint32_t kept_left, kept_top, kept_right, kept_bottom;
} Sheet;

/* What is filtered. The first two are filtered alike, and so are the last two. The divisor is like
 * an albedo: the picture is `SEEN + SURFACE * LIGHT / DIVISOR`. */
typedef enum Signal {
    SIGNAL_LIGHT,   /* Scattered light. */
    SIGNAL_DIVISOR, /* With coverage in w. */
    SIGNAL_SURFACE, /* The same values, before filtering. */
    SIGNAL_SEEN,    /* Light that has not scattered, with alpha in w. */
    SIGNAL_COUNT,
} Signal;

typedef struct PyramidLevel {
    const void *head;
    Vec4 *signals[SIGNAL_COUNT];
    Vec4 *results[SIGNAL_COUNT]; /* The finest level has none. */
} PyramidLevel;

typedef struct NetworkArgs {
    const GuidedPixel *guided;
    Vec4 *picture;
    ViewMeter *meters;
    Sheet sheet;
    void *features;
    uint32_t level;
    PyramidLevel own, coarser; /* The second is zeroed at the coarsest level. */
} NetworkArgs;
