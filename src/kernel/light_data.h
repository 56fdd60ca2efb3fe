/* Compiled lights, and the environment. */
#pragma once

#include "kernel/distribution.h"
#include "kernel/material_data.h"

typedef struct KernelPunctual {
    uint32_t kind;
    Vec3 position, direction, intensity, attenuation;
    float radius;
    float cone_scale, cone_offset; /* A spot's strength is (cos * scale + offset)^2, up to 1. */
} KernelPunctual;

typedef struct KernelEmitter {
    alignas(8) uint32_t object;
    uint32_t triangle;
} KernelEmitter;

/* The choices of `table` are the environment, then the punctual lights, then the emitters. */
#define LIGHT_ENVIRONMENT 0U
#define FIRST_PUNCTUAL_LIGHT 1U

typedef struct KernelLights {
    const DistributionEntry *table;
    const KernelPunctual *punctuals;
    const KernelEmitter *emitters;
    uint32_t count, first_emitter;
    /* When false, what a scattered ray could find by itself is left wholly to that ray. */
    bool balanced;
    uint32_t whitted_samples;
    Vec3 ambient;
} KernelLights;

/* Sampling works on the cells between texel centres, of which there are height + 1 rows. */
typedef struct KernelEnvironment {
    Texels texels; /* A float a channel. Without FEATURE_ENVIRONMENT_MAP there are none. */
    const DistributionEntry *rows;
    const DistributionEntry *columns; /* One table a row of cells. */
    int32_t width, height;
    Vec3 scale;
    Vec2 rotation;       /* Cosine and sine. */
    float density_scale; /* Makes brightness times a row's sine a density over the unit square. */
    bool hidden;         /* Camera rays see `background` in its place. */
    bool transparent;
    Vec3 background;
} KernelEnvironment;

static_assert(sizeof(KernelPunctual) == 64, "C and CUDA must lay these out alike");
