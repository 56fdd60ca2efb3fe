/* The CPU's hot code. kernels.c and sweeps.c are compiled once for each instruction set. */
#pragma once

#include "compile/bvh/layout_cpu.h"
#include "kernel/search.h"
#include "kernel/sweep_data.h"

typedef struct CpuScene {
    KernelScene kernel;
    const char *tree;
    uint32_t root;
} CpuScene;

/* Runs a sweep's steps from `begin` up to `end`, and returns the rays traced. */
typedef uint64_t CpuSweep(const CpuScene *scene, const Sweep *sweep, uint32_t begin, uint32_t end);

typedef struct CpuKernels {
    uint32_t features;
    /* Returns the rays traced. Unless NULL, `first_hit` is that of all its camera rays. */
    uint64_t (*render_pixel)(const CpuScene *scene, uint32_t x, uint32_t y, uint32_t first_sample,
                             uint32_t sample_count, const Hit *first_hit);
    Hit (*trace_first_hit)(const CpuScene *scene, uint32_t x, uint32_t y);
    void (*trace)(const CpuScene *scene, const Query *queries, size_t count, bool are_shadows,
                  Search *results);
} CpuKernels;

CpuSweep cpu_sweep_portable, cpu_sweep_avx2, cpu_sweep_avx512;
extern const CpuKernels cpu_kernels_portable, cpu_kernels_avx2, cpu_kernels_avx512;
extern const CpuKernels cpu_kernels_avx2_lit, cpu_kernels_avx512_lit;
