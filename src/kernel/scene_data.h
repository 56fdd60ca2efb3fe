/* A compiled scene, as the kernel reads it: flat arrays that refer to each other by index. */
#pragma once

#include "kernel/affine.h"
#include "kernel/distribution.h"
#include "kernel/features.h"
#include "kernel/kinds.h"
#include "kernel/tables.h"

typedef struct Aabb {
    Vec3 min, max;
} Aabb;

/* In world space when the mesh is baked, and in the object's when it is instanced. */
typedef struct KernelVertex {
    alignas(16) Vec3 position;
    float u;
    Vec3 normal; /* Unit, or zero for flat shading. */
    float v;
} KernelVertex;

typedef struct KernelTriangle {
    alignas(16) uint32_t vertices[3];
} KernelTriangle;

#define OBJECT_SHAPE 0x01U    /* Analytic. */
#define OBJECT_INSTANCE 0x02U /* A mesh in a space of its own. */
#define OBJECT_EMITS 0x04U
#define OBJECT_ALPHA 0x08U
#define OBJECT_SHADOWLESS 0x10U
#define OBJECT_NEEDS_TANGENT 0x20U
#define OBJECT_HAS_TANGENTS 0x40U
#define OBJECT_HAS_COLORS 0x80U

typedef struct KernelObject {
    alignas(16) uint32_t flags;
    uint32_t material;
    uint32_t first_triangle; /* 0 for a shape. */
    uint32_t first_light;    /* That of its first triangle, or NO_INDEX when it is not sampled. */
    uint32_t geometry;
    uint32_t triangle_count;
    /* A baked mesh has no steps. A still object has one, followed by its inverse. */
    uint32_t first_pose, pose_steps;
} KernelObject;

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

typedef struct KernelCamera {
    Affine pose;         /* Looks down its -Z. */
    const Affine *steps; /* In place of `pose` when there are several. */
    uint32_t step_count;
    Vec2 half_view; /* At distance 1, or anywhere when orthographic. */
    bool orthographic;
    float aperture, focus_distance;
} KernelCamera;

typedef enum KernelIntegrator {
    INTEGRATOR_PATH,
    INTEGRATOR_WHITTED,
    INTEGRATOR_NORMALS,
} KernelIntegrator;

typedef enum PixelFilter {
    FILTER_CENTRE,
    FILTER_BOX,
    FILTER_BLACKMAN_HARRIS,
} PixelFilter;

typedef struct KernelScene {
    uint32_t features;
    const KernelTables *tables;

    const KernelVertex *vertices;
    const Vec4 *tangents, *colors; /* Beside `vertices`, when any object has them. */
    const KernelTriangle *triangles;
    const KernelObject *objects;
    const Affine *poses;
    /* Objects outside the tree, which every ray tests: infinite planes, or all with no tree. */
    const uint32_t *loose_objects;
    const Aabb *loose_bounds; /* Beside them; or NULL. */
    uint32_t loose_count;

    const KernelMaterial *materials;
    const KernelTexture *textures;
    uint64_t atlas; /* CUDA only. */
    KernelLights lights;
    KernelEnvironment environment;
    KernelCamera camera;

    uint32_t width, height;
    uint32_t integrator, filter;
    uint32_t max_bounces;
    uint32_t seed;
    bool roulette;
    float film_scale; /* Fixed-point units for a radiance of 1; a power of two. */
} KernelScene;

static_assert(sizeof(KernelVertex) == 32 && sizeof(KernelTriangle) == 16 &&
                  sizeof(KernelObject) == 32 && sizeof(KernelTexture) == 48 &&
                  sizeof(KernelMaterial) == 192 && sizeof(KernelPunctual) == 64,
              "C and CUDA must lay these out alike");

/* `time` is the share of the shutter interval that has passed. Neither is for a baked mesh. */
HELIO_KERNEL Affine object_to_world(const KernelScene *scene, const KernelObject *object,
                                    float time)
{
    if (KERNEL_HAS(FEATURE_MOTION) && object->pose_steps > 1)
        return affine_at_time(scene->poses + object->first_pose, object->pose_steps, time);
    return scene->poses[object->first_pose];
}

HELIO_KERNEL Affine object_to_local(const KernelScene *scene, const KernelObject *object,
                                    float time)
{
    if (KERNEL_HAS(FEATURE_MOTION) && object->pose_steps > 1) {
        const Affine to_world = object_to_world(scene, object, time);
        return affine_invert(&to_world);
    }
    return scene->poses[object->first_pose + 1];
}
