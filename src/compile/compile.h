/* From a scene to the flat data that the kernel reads. Geometry, which is slow to build, is
 * compiled apart from the view, so that the light or the camera can change by itself. */
#pragma once

#include "bvh/layout.h"
#include "kernel/scene_data.h"
#include "scene/scene.h"

typedef enum BufferName {
    BUFFER_EMITTER_MEASURES, /* Only the compiler reads it. */
    BUFFER_VERTICES,
    BUFFER_TANGENTS,
    BUFFER_COLORS,
    BUFFER_MORE_UVS,
    BUFFER_TRIANGLES,
    BUFFER_POSES,
    BUFFER_LOOSE_OBJECTS,
    BUFFER_LOOSE_BOUNDS,
    BUFFER_MATERIALS,
    BUFFER_TEXTURES, /* Beside the scene's. Their texels are the scene's own, in host memory. */
    BUFFER_NODES,
    BUFFER_LEAVES,
    BUFFER_OBJECTS, /* The view sets their lights, so it begins here. */
    BUFFER_LIGHT_TABLE,
    BUFFER_PUNCTUALS,
    BUFFER_EMITTERS,
    BUFFER_LIGHT_NODES,
    BUFFER_LIGHT_TRAILS,
    BUFFER_CAMERA_STEPS,
    BUFFER_ENVIRONMENT_ROWS, /* These last as long as the environment's map. */
    BUFFER_ENVIRONMENT_COLUMNS,
    BUFFER_COUNT,
    FIRST_DEVICE_BUFFER = BUFFER_VERTICES,
    FIRST_VIEW_BUFFER = BUFFER_OBJECTS,
    FIRST_ENVIRONMENT_BUFFER = BUFFER_ENVIRONMENT_ROWS,
} BufferName;

/* Tells maps apart. For a file, it changes with the content. */
typedef struct MapSource {
    uint64_t kind, device, inode, size, seconds, nanoseconds;
} MapSource;

/* Slow to read and to make tables for, so it is kept until a view needs another. */
typedef struct EnvironmentMap {
    HelioImage image;
    MapSource source;
    uint64_t version; /* Counts the maps that there have been. */
    float pdf_scale;
    Vec3 mean;
    float brightest, irradiance;
} EnvironmentMap;

/* A zeroed one is empty. It borrows the images of the scene that it was compiled from. */
typedef struct CompiledScene {
    KernelScene kernel; /* Pointing into `buffers`. */
    Buffer buffers[BUFFER_COUNT];
    Buffer texels; /* The scene's images, when it was unpacked and has no scene to borrow from. */
    EnvironmentMap environment;
    HelioTechniques techniques;
    HelioCameraOptions camera; /* As it was chosen. */
    uint32_t world_root;       /* The node where traversal starts. */
    uint32_t geometry_features;
    bool has_blended_alpha, has_unlit_material;
    Point origin;  /* The point of the scene that is the kernel's origin. */
    Bounds bounds; /* In the scene's coordinates. */
} CompiledScene;

typedef struct Compiler {
    const Scene *scene;
    const HelioRenderOptions *options;
    const BvhLayout *layout;
    ThreadPool *pool;
    /* Repeated meshes are copied into the world's tree, where they are quicker to trace, until that
     * has added this many triangles. */
    uint64_t copy_budget;
    HelioError *error;
} Compiler;

#define DEFAULT_COPY_BUDGET 250000U

extern const KernelTables kernel_tables;

/* Materials, meshes, shapes and the trees over them, in place of any that `out` has. */
bool compile_geometry(const Compiler *compiler, CompiledScene *out);

/* Whether geometry that was compiled with one serves the other. */
bool options_share_geometry(const HelioRenderOptions *a, const HelioRenderOptions *b);

/* Camera, environment, lights and settings. The environment must not be left automatic. */
bool compile_view(const Compiler *compiler, CompiledScene *out);

/* The kernel's view of the scene, when its buffers are at `addresses`. */
KernelScene compiled_scene_bind(const CompiledScene *compiled, void *const addresses[BUFFER_COUNT]);

/* Points `compiled->kernel` at its own buffers. */
void compiled_scene_bind_to_host(CompiledScene *compiled);

/* Frees all but the environment's map. */
void compiled_scene_clear(CompiledScene *compiled);
void compiled_scene_free(CompiledScene *compiled);
