/* Compiled textures and materials. */
#pragma once

#include "kernel/features.h"
#include "kernel/kinds.h"
#include "kernel/util/vec.h"

/* RGBA texels: in memory or, for a texture on a GPU, in an atlas. */
typedef union Texels {
    const void *memory;
    uint64_t key; /* Stands for the image while the host hashes a table of textures. */
    /* A texture's place in the scene's atlas. A warp can fetch from only one texture object at a
     * time, so all textures share one. */
    struct {
        int32_t x, y;
    } corner;
} Texels;

typedef struct KernelTexture {
    alignas(16) Texels texels;
    int32_t width, height;
    Vec3 to_u, to_v; /* The UV transform: each is dotted with (u, v, 1). */
    uint8_t wrap_u, wrap_v;
    bool nearest, srgb;
    uint16_t uv_set;
    /* The bytes in a channel, which are also the 32-bit words in a texel: 1 or 2 for integers, and
     * 4 for floats. A texture with more than 1 is called deep. */
    uint16_t texel_words;
    /* For weighing emitters: the mean and the largest of a float texture's RGB. Otherwise 1. */
    float mean, brightest;
} KernelTexture;

/* The parts of a material that need FEATURE_LAYERS. */
#define LAYER_CLEARCOAT 0x01U
#define LAYER_SHEEN 0x02U
#define LAYER_ANISOTROPY 0x04U
#define LAYER_IRIDESCENCE 0x08U
#define LAYER_DISPERSION 0x10U
#define LAYER_DIFFUSE_TRANSMISSION 0x20U
#define LAYER_SPECULAR_GLOSSINESS 0x40U /* A dielectric that may reflect as much as a metal. */
#define LAYER_UNLIT 0x80U
#define ANY_LAYER 0x7fffU             /* The bits above LAYER_UNLIT are free for new lobes. */
#define LAYER_TURNED_TANGENTS 0x8000U /* Some object turns them. It changes no lobe. */

#define CLEARCOAT_IOR 1.5f

typedef struct KernelLayers {
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    Vec3 sheen_color;
    float sheen_roughness;
    float anisotropy;
    Vec2 anisotropy_axis; /* Unit, in tangent space. */
    float iridescence, iridescence_ior;
    float film_thickness, least_film_thickness;
    float dispersion;
    float diffuse_transmission;
    Vec3 diffuse_transmission_color;
    uint32_t textured_slots; /* A bit for each slot with a texture, from FIRST_LAYER_SLOT up. */
} KernelLayers;

/* How light can cross a surface. A mixture takes the earliest value that any of its parts has. */
typedef enum Passage {
    PASSAGE_SOLID,
    PASSAGE_THIN,
    PASSAGE_NONE,
} Passage;

/* The fields are those of the scene's Material, with the most read first. */
typedef struct KernelMaterial {
    alignas(16) Vec3 color;
    uint8_t kind, passage;
    uint16_t layer_flags;
    float metallic, roughness, specular, ior;
    Vec3 specular_color;
    float transmission;
    Vec3 emission;
    bool emits_from_back, solid;
    bool is_lambert; /* Principled, with nothing but its diffuse lobe. */
    uint8_t alpha_mode;
    float normal_scale;
    Vec3 absorption;
    float alpha, alpha_cutoff;
    uint32_t textures[SLOT_COUNT];
    float exponent, roughness_across;
    Vec3 ambient, reflection;
    uint8_t part_count;
    bool suits_lockstep; /* It has no feature beyond FEATURES_LOCKSTEP_MATERIALS. */
    bool culls_back;
    bool was_whitted; /* A mixture converted from a Whitted material, whose colours it keeps. */
    uint32_t part_materials[MAX_MIX_PARTS];
    float part_weights[MAX_MIX_PARTS]; /* Positive; they sum to at most 1. */
    /* A rotation's cosine and sine, then -1 to flip the bitangent first, or 1. */
    Vec3 tangent_turn;
    int32_t priority;
    KernelLayers layers;
} KernelMaterial;

static_assert(sizeof(KernelTexture) == 64 && sizeof(KernelMaterial) == 336,
              "C and CUDA must lay these out alike");

HELIO_KERNEL bool material_has_layer(const KernelMaterial *material, uint32_t flags)
{
    return KERNEL_HAS(FEATURE_LAYERS) && (material->layer_flags & flags);
}

/* An unlit material shows its colour and scatters no light. It is never sampled as a light. */
HELIO_KERNEL bool material_is_unlit(const KernelMaterial *material)
{
    return material_has_layer(material, LAYER_UNLIT);
}
