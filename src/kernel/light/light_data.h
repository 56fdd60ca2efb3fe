/* Compiled lights, and the environment. */
#pragma once

#include "kernel/bsdf/material_data.h"
#include "kernel/sample/distribution.h"
#include "kernel/util/lanes.h"

typedef struct KernelPunctual {
    uint32_t kind;
    Vec3 position, direction, intensity, attenuation;
    float radius, inverse_range;
    float cone_scale, cone_offset; /* A spot's strength is (cos * scale + offset)^2, up to 1. */
} KernelPunctual;

typedef struct KernelEmitter {
    alignas(8) uint32_t object;
    uint32_t triangle;
} KernelEmitter;

#define LIGHT_TREE_WIDTH 4
#define LIGHT_TREE_DEPTH 16    /* A trail has two bits for each level. */
#define LIGHT_LEAF 0x80000000U /* In a link: the rest is a light, not a node. */

/* Four groups of lights, side by side. A pair is the upper halves of two floats in one word. */
typedef struct LightNode {
    alignas(16) FourFloats x; /* The centre of the group's power. */
    FourFloats y, z;
    FourWords extent_x_y; /* Pairs. The lights lie within this of the centre. */
    /* Pairs. The lit cone, moved out by the reach, holds those of all the lights. The reach is
     * negative when the opposite cone is lit too. */
    FourWords extent_z_reach;
    /* Pairs. The intensity is 0 for an absent group; the variance is that of the positions. */
    FourWords intensity_variance;
    /* Signed bytes: the lit cone's axis, then the sine of its half angle less a right angle. */
    FourWords cone;
    FourWords links;
} LightNode;

/* Lights are numbered: the environment, then the punctual lights, then the emitters. */
#define LIGHT_ENVIRONMENT 0U
#define FIRST_PUNCTUAL_LIGHT 1U

typedef struct KernelLights {
    /* By power. With FEATURE_LIGHT_TREE it has only the distant lights, and no emitters. */
    const DistributionEntry *table;
    const KernelPunctual *punctuals;
    const KernelEmitter *emitters;
    const LightNode *nodes;   /* The root is first. */
    const uint32_t *trails;   /* For each light, the children that lead to it, lowest bits first. */
    float distant_irradiance; /* In the units of the tree's intensities. */
    uint32_t count, first_emitter;
    /* When false, what a scattered ray could find by itself is left wholly to that ray. */
    WideBool balanced;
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
    Vec2 rotation;   /* Cosine and sine. */
    float even_part; /* Of the brightness, which sampling leaves to scattered rays. */
    float pdf_scale; /* Makes a weight times a row's sine a pdf over the unit square. */
    bool hidden;     /* Camera rays see `background` in its place. */
    bool transparent;
    Vec3 background;
} KernelEnvironment;

static_assert(sizeof(KernelPunctual) == 68 && sizeof(LightNode) == 128,
              "C and CUDA must lay these out alike");
