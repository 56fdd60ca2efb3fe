/* Compiled textures and materials. */
#pragma once

#include "kernel/kinds.h"
#include "kernel/vec.h"

/* RGBA texels: in memory for the CPU, and behind a texture object for CUDA. */
typedef union Texels {
    const void *memory;
    uint64_t texture_object; /* An environment's. */
    /* A texture's place in the scene's atlas. A warp can fetch from only one texture object at a
     * time, so all textures share one. */
    struct {
        int32_t x, y;
    } corner;
} Texels;

typedef struct KernelTexture {
    alignas(16) Texels texels; /* A byte a channel. */
    int32_t width, height;
    Vec3 to_u, to_v; /* Dotted with (u, v, 1). */
    uint8_t wrap_u, wrap_v;
    bool nearest, srgb;
} KernelTexture;

/* The fields are those of the scene's Material. */
typedef struct KernelMaterial {
    alignas(16) Vec3 color;
    uint32_t kind;
    float metallic, roughness, specular, ior;
    Vec3 specular_color;
    float transmission;
    Vec3 emission;
    bool emits_from_back, solid;
    bool is_lambert; /* Principled, with nothing but its diffuse lobe. */
    uint8_t alpha_mode;
    uint32_t textures[SLOT_COUNT];
    float normal_scale;
    Vec3 absorption;
    float alpha, alpha_cutoff;
    float exponent, roughness_across;
    Vec3 ambient, reflection;
    uint32_t part_count;
    uint32_t part_materials[MAX_MIX_PARTS];
    float part_weights[MAX_MIX_PARTS]; /* Positive; they sum to at most 1. */
} KernelMaterial;

static_assert(sizeof(KernelTexture) == 48 && sizeof(KernelMaterial) == 192,
              "C and CUDA must lay these out alike");
