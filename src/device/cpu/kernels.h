/* The CPU's hot code. kernels.c and pixel_kernels.c are compiled for each instruction set. */
#pragma once

#include "bvh/layout_cpu.h"
#include "kernel/geometry/search.h"
#include "kernel/pixel_kernel_data.h"

/* Runs a pixel kernel's steps from `begin` up to `end`, and returns the rays traced. */
typedef uint64_t CpuPixelKernel(const KernelScene *scene, const PixelKernel *args, uint32_t begin,
                                uint32_t end);

#define MOST_TASK_PIXELS 64U

typedef struct Pixel {
    uint32_t x, y;
} Pixel;

/* At least one sample of each of some pixels of one view. Nearby pixels are quicker together. */
typedef struct PixelTask {
    const KernelView *view;
    uint32_t first_sample, sample_count;
    Pixel pixels[MOST_TASK_PIXELS];
    uint32_t pixel_count;
    bool are_empty; /* Their camera rays are known to hit nothing. */
} PixelTask;

typedef struct TaskCounts {
    uint64_t rays, lockstep_hits;
} TaskCounts;

typedef struct CpuKernels {
    uint32_t features;
    TaskCounts (*render_pixels)(const KernelScene *scene, const PixelTask *task);
    void (*trace)(const KernelScene *scene, const Query *queries, size_t count, bool are_shadows,
                  Search *results);
} CpuKernels;

/* A strip is a row of Winograd's squares in a 3x3 layer, and a row of pixels in any other. They are
 * counted through all the views. */
typedef void CpuConvolveStrip(const Convolution *layer, uint32_t strip);

CpuConvolveStrip cpu_convolve_strip_portable, cpu_convolve_strip_avx2, cpu_convolve_strip_avx512;
CpuPixelKernel cpu_pixel_kernel_portable, cpu_pixel_kernel_avx2, cpu_pixel_kernel_avx512;
extern const CpuKernels cpu_kernels_portable, cpu_kernels_avx2, cpu_kernels_avx512;
extern const CpuKernels cpu_kernels_avx2_lit, cpu_kernels_avx512_lit;
extern const CpuKernels cpu_kernels_avx2_lamps, cpu_kernels_avx512_lamps;
extern const CpuKernels cpu_kernels_avx2_glass, cpu_kernels_avx512_glass;
extern const CpuKernels cpu_kernels_avx2_shapes, cpu_kernels_avx512_shapes;
