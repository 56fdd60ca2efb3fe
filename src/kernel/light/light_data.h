/* Compiled lights, and the environment. */
#pragma once

#include "kernel/bsdf/material_data.h"
#include "kernel/sample/distribution.h"
#include "kernel/util/lanes.h"
#include "kernel/util/steps.h"

#define LIGHT_STEPS 257U /* Of a punctual light that moves while the shutter is open. */

typedef struct KernelPunctual {
    uint32_t kind;
    Vec3 position, direction, intensity, attenuation;
    float radius, inverse_range;
    float cone_scale, cone_offset; /* A spot's strength is (cos * scale + offset)^2, up to 1. */
    /* Its steps replace `position` and `direction`, unless this is NO_INDEX. */
    uint32_t first_step;
} KernelPunctual;

typedef struct KernelEmitter {
    alignas(8) uint32_t object;
    uint32_t triangle;
} KernelEmitter;

#define LIGHT_TREE_WIDTH 4
#define LIGHT_TREE_DEPTH 16    /* A bit trail has two bits for each level. */
#define LIGHT_LEAF 0x80000000U /* Set in a link whose other bits are a light, not a node. */

/* A node's four children, stored for SIMD. A pair is two bfloat16 numbers in one word. */
typedef struct LightNode {
    alignas(16) FourFloats x; /* The power-weighted centre of the child's lights. */
    FourFloats y, z;
    FourWords extent_x_y; /* Pairs. The half extents of the bounds about that centre. */
    /* Pairs. The child's emission cone, moved outward by the reach, contains those of all its
     * lights. The reach is negative when they emit into the opposite cone too. */
    FourWords extent_z_reach;
    /* Pairs. The intensity, which is 0 for an absent child, and the variance of the positions. */
    FourWords intensity_variance;
    /* Signed bytes: the emission cone's axis, then the sine of (its half angle - 90 degrees). */
    FourWords cone;
    FourWords links;
} LightNode;

/* Lights are numbered: the environment, then the punctual lights, then the emitters. */
#define LIGHT_ENVIRONMENT 0U
#define FIRST_PUNCTUAL_LIGHT 1U

typedef struct KernelLights {
    /* Picks a light by power. With FEATURE_LIGHT_TREE it holds only the distant lights. */
    const DistributionEntry *table;
    const KernelPunctual *punctuals;
    const KernelEmitter *emitters;
    const LightNode *nodes;   /* The root is first. */
    const uint32_t *trails;   /* Each light's path from the root, lowest bits first. */
    float distant_irradiance; /* In the units of the tree's intensities. */
    uint32_t count, first_emitter;
    /* When false, lights that BSDF sampling can hit are left wholly to BSDF sampling. */
    WideBool balanced;
    uint32_t whitted_samples;
    Vec3 ambient;
    const KernelStep *steps;
} KernelLights;

typedef enum LampShape {
    LAMP_BALL,
    LAMP_SUN,
    LAMP_RECTANGLE, /* These two are flat. */
    LAMP_DISC,
} LampShape;

typedef struct KernelLamp {
    alignas(16) Vec3 position;
    uint32_t shape;
    Vec3 direction; /* That its light travels in. With the next two axes, it makes a unit frame. */
    WideBool casts_shadow;
    Vec3 across;
    float cone_scale; /* This and the offset are a spot's, as in KernelPunctual; or 0 and 1. */
    Vec3 up;
    float cone_offset;
    Vec2
        half_size; /* Both are a ball's radius, or the sine of a sun's half angle. They may be 0. */
    float area;    /* As it is seen head-on. */
    float intensity; /* Seen so, in the mean of its channels. It is 0 if it is not sampled. */
    Vec3 emission;   /* Radiance, or with no size intensity. */
    uint32_t unused; /* Lamps are hashed, so they have no padding. */
} KernelLamp;

typedef struct KernelLamps {
    const KernelLamp *items;
    uint32_t count;
    /* About what the scene's own lights give to a surface. It is 0 if none of them is sampled. */
    float other_irradiance;
    /* Whether shading takes the light of a shadow ray with no length at once. The radiance cache
     * cannot have that: it would count that light as the surface's own. */
    WideBool skips_empty_rays;
    uint32_t unused;
} KernelLamps;

/* Sampling works on the cells between texel centres, of which there are height + 1 rows. */
typedef struct KernelEnvironment {
    Texels texels; /* A float a channel. Without FEATURE_ENVIRONMENT_MAP there are none. */
    const DistributionEntry *rows;
    const DistributionEntry *columns; /* One table a row of cells. */
    int32_t width, height;
    Vec3 scale;
    Vec2 rotation;   /* Cosine and sine. */
    float even_part; /* The brightness that is left to BSDF sampling (MIS compensation). */
    float pdf_scale; /* Turns a weight times a row's sine into a pdf over the unit square. */
    bool hidden;     /* Camera rays see a backdrop in its place: transparency, or `background`. */
    bool transparent;
    Vec3 background;
} KernelEnvironment;

static_assert(sizeof(KernelPunctual) == 72 && sizeof(LightNode) == 128 && sizeof(KernelLamp) == 96,
              "C and CUDA must lay these out alike");
