/* How a surface scatters and emits light. Colours and weights are from 0 to 1 unless noted. */
#pragma once

#include "kernel/kinds.h"
#include "kernel/util/vec.h"

typedef struct MixPart {
    uint32_t material; /* Not itself a mixture. */
    float weight;      /* Weights that sum to more than 1 are scaled down. */
} MixPart;

typedef struct Material {
    const char *name; /* From scene_keep_name, or NULL. */
    MaterialKind kind;

    /* Every kind. A mixture takes emission, alpha and the normal map from here, not its parts. */
    Vec3 color;    /* Albedo or tint; the diffuse term of a Whitted material. */
    Vec3 emission; /* Radiance, of any size. */
    AlphaMode alpha_mode;
    float alpha, alpha_cutoff;
    float normal_scale;
    uint32_t textures[SLOT_COUNT]; /* Into the scene's textures, or NO_INDEX. */

    /* Principled. */
    float metallic;
    float roughness; /* Also Oren-Nayar's, and Ward's slope along the tangent. */
    float specular;
    Vec3 specular_color; /* Also a Whitted material's specular term. */
    float ior;           /* Also for pure refraction. */
    float transmission;
    Vec3 absorption;  /* For each scene unit travelled inside a solid. */
    float dispersion; /* In a solid: 20 over the Abbe number. */
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    Vec3 sheen_color;
    float sheen_roughness;
    float anisotropy;          /* As in KHR_materials_anisotropy. */
    float anisotropy_rotation; /* In radians, from the tangent toward the bitangent. */
    float iridescence, iridescence_ior;
    /* In nanometres. A thickness texture runs between the two. Without one, the second is used. */
    float least_film_thickness, film_thickness;
    float diffuse_transmission;
    Vec3 diffuse_transmission_color;

    float exponent;         /* Phong, Blinn, microfacet and Whitted; from 0 up. */
    float roughness_across; /* Ward's slope along the bitangent. */
    Vec3 ambient;           /* Whitted. */
    Vec3 reflection;        /* Whitted. */

    MixPart parts[MAX_MIX_PARTS];
    uint32_t part_count;

    /* Where solids overlap, the one with the highest priority fills the space. */
    int32_t priority;

    /* Counted from 1, or 0 for none. Outside a snapshot, a material that has one holds its
     * brightest emission, and every texture that it needs at some time. */
    uint32_t driver;

    bool is_added; /* By a program. It then has no effect on a picture until an object shows it. */
    bool emits_from_back;
    bool is_single_sided; /* The camera sees through its back, unless it transmits light. */
    /* The rest are principled. This makes `specular_color` the reflectance head on, in place of
     * metallic, specular, ior and transmission. Glossiness is 1 - roughness. */
    bool specular_glossiness;
    bool unlit; /* Shows `color`, whatever the light. */
    bool solid; /* Refracts and absorbs. Otherwise transmission is through a thin wall. */
} Material;

/* White, opaque and untextured; a principled one is a fully rough dielectric of index 1.5. */
Material material_of_kind(MaterialKind kind);

Material material_lambert(Vec3 color);
Material material_plastic(Vec3 color, float roughness);
Material material_metal(Vec3 color, float roughness);
/* Solid, with the exact Fresnel equations. `tint` colours each refraction. */
Material material_glass(Vec3 tint, float ior, float roughness);
/* Reflects nothing, and shines from both sides. */
Material material_emitter(Vec3 radiance);

/* Whether it is a light. An unlit material is not. */
bool material_emits(const Material *material);

/* Whether the camera sees through its back, when culling is on. */
bool material_culls_back(const Material *material);

/* Whether a slot's images are in sRGB. */
bool texture_slot_is_color(TextureSlot slot);

/* As a scene file has it. */
const char *texture_slot_name(TextureSlot slot);
