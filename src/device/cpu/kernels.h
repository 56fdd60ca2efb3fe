/* The CPU's hot code. kernels.c is compiled once for each instruction set. */
#pragma once

#include "compile/bvh/layout_cpu.h"
#include "kernel/film.h"
#include "kernel/search.h"

typedef struct CpuScene {
    KernelScene kernel;
    const char *tree;
    uint32_t root;
    const Hit *first_hits; /* One a pixel, or NULL. */
} CpuScene;

/* The pixels from (left, top) up to, but not including, (right, bottom). */
typedef struct Tile {
    uint32_t left, top, right, bottom;
    uint32_t first_sample, sample_count;
} Tile;

/* Those that return a number return the rays traced. */
typedef struct CpuKernels {
    uint64_t (*render_tile)(const CpuScene *scene, const Tile *tile, FilmPixel *film);
    uint64_t (*trace_first_hits)(const CpuScene *scene, const Tile *tile, Hit *hits);
    void (*trace)(const CpuScene *scene, const Query *queries, size_t count, bool are_shadows,
                  Search *results);
} CpuKernels;

extern const CpuKernels cpu_kernels_portable, cpu_kernels_avx2, cpu_kernels_avx512;
