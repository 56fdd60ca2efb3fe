/* From a scene to the flat data that the kernel reads. A compiled scene is retained: each call
 * brings it up to date, and redoes only the parts that have changed. */
#pragma once

#include "bvh/layout.h"
#include "compile/assets.h"
#include "compile/retained.h"
#include "kernel/scene_data.h"

typedef enum BufferName {
    BUFFER_EMITTER_MEASURES, /* Only the compiler reads these four. */
    BUFFER_GLOWS,
    BUFFER_WALLS,
    BUFFER_FIRST_LIGHT_STEPS,
    /* One for each of the scene's textures. They point at its texels, in host memory, and a GPU
     * makes its own from them. */
    BUFFER_TEXTURES,
    BUFFER_IMAGE_KEYS, /* For each texture. Images with one key are equal, in all scenes. */
    BUFFER_POSES,
    BUFFER_DEFORMATIONS,
    BUFFER_OBJECT_FLOWS,
    BUFFER_VERTEX_FLOWS,
    BUFFER_LIGHT_STEPS,
    BUFFER_LOOSE_OBJECTS,
    BUFFER_LOOSE_BOUNDS,
    BUFFER_MATERIALS,
    BUFFER_ALPHA_OFFSETS,
    BUFFER_OBJECTS,
    BUFFER_LIGHT_TABLE,
    BUFFER_PUNCTUALS,
    BUFFER_EMITTERS,
    BUFFER_LIGHT_NODES,
    BUFFER_LIGHT_TRAILS,
    BUFFER_LAMPS,
    BUFFER_VIEWS,
    BUFFER_CAMERA_STEPS,
    BUFFER_VIEW_FLOWS,
    BUFFER_COUNT,
    FIRST_DEVICE_BUFFER = BUFFER_POSES,
    FIRST_VIEW_BUFFER = BUFFER_LIGHT_TABLE,
    FIRST_WORLD_BUFFER = BUFFER_TEXTURES, /* Each world has its own of these, */
    FIRST_FILM_BUFFER = BUFFER_VIEWS,     /* and they all share these. */
} BufferName;

/* What decides which buffers and shortcuts a film may have. */
typedef struct WorldTraits {
    bool has_glass, has_unlit_material, has_blended_alpha;
} WorldTraits;

/* To make one, set `assets` and zero the rest. It borrows the images of the scene that it was
 * compiled from. */
typedef struct CompiledScene {
    KernelScene kernel; /* Pointing into `buffers` and the assets. */
    Assets *assets;     /* Borrowed. */
    Buffer buffers[BUFFER_COUNT];
    Buffer texels; /* The scene's images, when it was unpacked and has no scene to borrow from. */
    uint64_t texels_key;             /* Names the file that those are from, or is 0. */
    uint64_t textures_key;           /* Scenes with one key have equal textures. */
    RadianceFile environment_source; /* Zeroed unless the map is from a file or an array. */
    Retained retained;
    /* What the geometry is up to date with. The options' pointers are stale. */
    bool has_geometry;
    HelioRenderOptions options;
    uint64_t scene_revision;

    HelioTechniques techniques;
    HelioCameraOptions camera; /* As compile_view chose it. */
    /* When it stands for a film: the worlds, unless there is only one, and what any of them has. */
    struct Worlds *worlds;
    WorldTraits film_traits;
    /* The FEATURE_ bits of the materials, of the materials and objects together, and of the lights.
     */
    uint32_t material_features, geometry_features, light_features;
    bool has_alpha_material, has_blended_alpha, has_unlit_material;
    bool has_glass;           /* On some object. */
    uint64_t placed_emitters; /* Those of the objects that a program has placed. */
    /* Whether a program has placed a label, and whether any other object emits. See emitters.h. */
    bool has_placed_label, has_lamp;
    /* The kernel's coordinates are the scene's, turned upright and measured from `origin`. */
    HelioUpAxis up_axis;
    Point origin; /* This and the bounds are in upright coordinates. */
    Bounds bounds;
} CompiledScene;

/* A device that builds and refits BVHs in its own copy of the shared arrays, which each call first
 * brings up to date. It gives the host only the root of each BVH. */
typedef struct DeviceBuilder {
    /* The BVH then waits for one of the next two. */
    bool (*build)(void *device, SharedArrays *arrays, const TriangleRun *runs, size_t run_count,
                  BuiltBvh *out, HelioError *error);
    bool (*place)(void *device, SharedArrays *arrays, BvhPlace place, HelioError *error);
    void (*discard)(void *device);
    bool (*refit)(void *device, SharedArrays *arrays, BvhPlace place, BvhSummary *out,
                  HelioError *error);
} DeviceBuilder;

typedef struct Compiler {
    const Scene *scene;
    const HelioRenderOptions *options;
    const BvhLayout *layout;
    ThreadPool *pool;
    /* Repeated meshes are copied into the world's BVH, where they are quicker to trace, until that
     * has added this many triangles. */
    uint64_t copy_budget;
    HelioError *error;
    const DeviceBuilder *builder; /* Or NULL. */
    void *device;                 /* What the builder's functions take. */
    uint32_t view_count;          /* That will show the scene as it is posed. 0 counts as 1. */
} Compiler;

#define DEFAULT_COPY_BUDGET 250000U

extern const KernelTables kernel_tables;

/* The CHANGE_ bits that compile_geometry has work for. */
#define CHANGES_TO_GEOMETRY                                                                        \
    (CHANGE_TEXTURES | CHANGE_MATERIALS | CHANGE_OBJECTS | CHANGE_POSES | CHANGE_BVH)

/* The CHANGE_ bits of all that differs between `compiled` and this scene with these options. The
 * scene must not be a snapshot, and must be the one that was compiled unless `has_geometry` is off.
 */
uint32_t compiled_scene_changes(const CompiledScene *compiled, const Scene *scene,
                                const HelioRenderOptions *options);

/* Updates the materials, meshes, shapes and the BVHs over them. Call it in each render, even if
 * nothing has changed, so that the assets keep what the scene uses. */
bool compile_geometry(const Compiler *compiler, uint32_t changes, CompiledScene *out);

/* Compiles the camera, the environment and the lights, for a film of the one view that the options
 * describe. The environment must not be left automatic. views.h serves several views. */
bool compile_view(const Compiler *compiler, CompiledScene *out);

/* Points the kernel's scene at buffers that are at `addresses`. */
void kernel_scene_bind(KernelScene *scene, void *const addresses[BUFFER_COUNT]);

/* Points `compiled->kernel` at its own buffers, and at the shared arrays. Those may move whenever
 * another scene is compiled. */
void compiled_scene_bind_to_host(CompiledScene *compiled);

static inline size_t compiled_texture_count(const CompiledScene *compiled)
{
    return compiled->buffers[BUFFER_TEXTURES].size / sizeof(KernelTexture);
}

/* Leaves it empty, and ready to be compiled again. */
void compiled_scene_free(CompiledScene *compiled);
