/* The kernels of the denoiser's layers. It is both C and CUDA. */
#pragma once

/* A block of this many threads takes a square of pixels, and from three to five groups of their
 * outputs. */
#define CONVOLUTION_THREADS 128U
#define CONVOLUTION_TILE 16U
#define FEWEST_OUTPUT_GROUPS 3U
#define MOST_OUTPUT_GROUPS 5U

#ifdef __cplusplus
extern "C" {
#endif

/* By whether the layer is 3x3, and by the groups beyond the fewest. Each takes a Convolution. */
extern const void *const gpu_convolutions[2][MOST_OUTPUT_GROUPS - FEWEST_OUTPUT_GROUPS + 1];

#ifdef __cplusplus
}
#endif
