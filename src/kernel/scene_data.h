/* A compiled scene, as the kernel reads it: flat arrays that refer to each other by index. */
#pragma once

#include "kernel/features.h"
#include "kernel/film/film_data.h"
#include "kernel/light/light_data.h"
#include "kernel/util/affine.h"
#include "kernel/util/tables.h"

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

/* With OBJECT_CAPSULES, it is a line from its first vertex to its second, or a point. */
typedef struct KernelTriangle {
    alignas(16) uint32_t vertices[3];
    union {
        uint32_t is_dark; /* Its material emits, but the emission texture is black all over it. */
        float radius;     /* Of a capsule. */
    };
} KernelTriangle;

#define OBJECT_SHAPE 0x01U    /* Analytic. */
#define OBJECT_INSTANCE 0x02U /* A mesh in a space of its own. */
#define OBJECT_EMITS 0x04U
#define OBJECT_ALPHA 0x08U
#define OBJECT_SHADOWLESS 0x10U
#define OBJECT_NEEDS_TANGENT 0x20U
#define OBJECT_HAS_TANGENTS 0x40U
#define OBJECT_HAS_COLORS 0x80U
#define OBJECT_TURNS_TANGENTS 0x100U /* By its material's `tangent_turn`. */
#define OBJECT_SINGLE_SIDED 0x200U
#define OBJECT_CLOSED 0x400U /* Set only with alpha: it encloses a volume, and faces outward. */
#define OBJECT_SOLID 0x800U
#define OBJECT_GLASS 0x1000U   /* It transmits light, and not only diffusely. */
#define OBJECT_PANE 0x2000U    /* Thin glass that may be smooth, so that shadow rays can pass it. */
#define OBJECT_DEFORMS 0x4000U /* An instance whose vertices move while the shutter is open. */
#define OBJECT_CAPSULES 0x8000U   /* An instance whose mesh is points or lines. */
#define OBJECT_UNSEEN 0x80000000U /* Camera rays pass through it. */
/* The flags also hold the ranks of its front and its back; see hit_rank. */
#define OBJECT_RANK_MASK 0x7fU
#define OBJECT_FRONT_RANK_SHIFT 16
#define OBJECT_BACK_RANK_SHIFT 24

/* The volume class of a solid that is not closed, such as the surface of a sea. */
#define BOUNDLESS_VOLUME 255U

/* See geometry/object_list.h. */
typedef uint64_t ObjectList;

typedef struct KernelObject {
    alignas(16) uint32_t flags;
    uint32_t material;
    uint32_t first_triangle; /* 0 for a shape. */
    uint32_t first_light;    /* Its first triangle's light, or NO_INDEX if it is not sampled. */
    uint32_t id;             /* Its place among the scene's own objects, counted from 1. */
    uint32_t triangle_count;
    /* A baked mesh has no poses. A still object has one, followed by its inverse. */
    uint32_t first_pose;
    uint16_t pose_steps;
    uint8_t geometry;
    uint8_t volume_class; /* Of a solid. It rises with the logarithm of the volume. */
} KernelObject;

/* Where a deforming mesh is in the scene's `vertex_steps`. Each vertex's steps are adjacent. In
 * `vertices` it is as in mid-shutter, and in `tangents` as when the shutter opens. */
typedef struct KernelDeformation {
    alignas(16) uint64_t first_step;
    uint32_t first_vertex;
    uint32_t step_count; /* One more than a power of two. */
    /* Likewise for the nodes of its BVH, if it has one, in `node_steps`. */
    uint64_t first_node_step;
    uint32_t root_node;
} KernelDeformation;

/* One side of four boxes. It is aligned so that a GPU loads it at once. */
typedef struct FourPlanes {
    alignas(16) FourFloats four;
} FourPlanes;

/* The eight boxes of a node of a deforming mesh's BVH, at one step. */
typedef struct KernelNodeStep {
    FourPlanes planes[3][2]
                     [2]; /* By axis, minimum or maximum, and then the first slots or the last. */
} KernelNodeStep;

typedef struct KernelCamera {
    Affine pose; /* Looks down its -Z. */
    /* Its poses in the scene's `camera_steps`, which replace `pose` when there are several. */
    uint32_t first_step, step_count;
    Vec2 half_view;   /* Half the view's size, at distance 1 unless it is orthographic. */
    Vec2 view_centre; /* Where the middle of the picture is, in the same units. */
    WideBool orthographic;
    float aperture, focus_distance;
    /* It sees only what lies between these distances along its axis. A far one of 0 is no limit. */
    float near_clip, far_clip;
} KernelCamera;

/* One camera of a render, and its layer of the film. */
typedef struct KernelView {
    KernelCamera camera;
    uint32_t seed;
    uint32_t first_pixel; /* Where its layer starts in each of the film's buffers. */
    ObjectList solids;    /* The solids that the camera is inside. */
    uint32_t walls; /* An ObjectList: a path that is to ignore one of these ignores them all. */
    uint32_t world; /* Which of the scene's `worlds` it shows, if there are any. */
    bool fades_shadow;
} KernelView;

/* How an object moves between the picture's time and the time that the flow pass leads to. */
typedef struct KernelObjectFlow {
    Affine rigid; /* From a point of the world to its displacement, if the mesh kept its shape. */
    Affine next_pose; /* Takes the entries of `vertex_flows`, which are directions, to the world. */
    /* Add it to the number of a vertex, with wrapping, to find its entry. */
    uint32_t vertex_offset;
    WideBool deforms; /* Otherwise it has no entries. */
} KernelObjectFlow;

/* Each maps a point of the world to (x w, y w, w). Here x and y are pixels from the picture's
 * middle, right and down, and w is the depth, or 1 in a parallel view. */
typedef struct KernelViewFlow {
    Affine now, next;
} KernelViewFlow;

/* Used with FEATURE_SHADOW_CATCHER. Light here is irradiance on the unshadowed floor. */
typedef struct KernelShadowCatcher {
    float height;
    Aabb casters; /* The scene's bounds over the whole shutter interval. */
    Vec3 centre;  /* With `radius`, the sphere that bounds that box. */
    float radius;
    float sky_light;
    float emitter_light; /* An estimate near the scene; 0 when emitters cast no shadow. */
} KernelShadowCatcher;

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
    uint32_t root; /* The BVH node where traversal starts. */
    const KernelTables *tables;
    /* The BVHs, in the device's own layout. On the CPU, the leaves are among the nodes. */
    const void *nodes, *leaves;

    const KernelVertex *vertices;
    const Vec4 *tangents, *colors; /* One for each vertex, if any object has them. */
    const Vec2 *more_uvs;          /* For each vertex, its UV sets from 1 to `more_uv_sets`. */
    const KernelTriangle *triangles;
    const KernelObject *objects;
    const Affine *poses;
    /* Objects outside the BVH, which every ray tests: infinite planes, or all with no BVH. */
    const uint32_t *loose_objects;
    const Aabb *loose_bounds; /* One for each of those, or NULL. */
    uint32_t loose_count, more_uv_sets;

    /* With blended alpha, what to add to the triangles of each object to number them within this
     * scene alone. The noise then does not depend on where meshes are stored. Otherwise NULL. */
    const uint32_t *alpha_offsets;
    const KernelMaterial *materials;
    const KernelTexture *textures;
    uint64_t atlas; /* CUDA only. */
    KernelLights lights;
    KernelEnvironment environment;
    const KernelView *views;
    const Affine *camera_steps;

    uint32_t view_count;
    uint32_t width, height; /* Of each view. */
    uint32_t integrator, filter;
    uint32_t max_bounces, free_refractions;
    uint32_t object_bits; /* Enough to hold the number of objects. */
    /* The lowest and the highest bit of each entry of a 32-bit ObjectList. */
    uint32_t entry_ones, entry_tops;
    /* OBJECT_UNSEEN if any object has that flag, and otherwise 0. With it, `object_bits` does not
     * divide 32, so that a Query's list of ignored objects leaves that bit free. */
    uint32_t unseen_flag;
    double origin[3];   /* The kernel's origin, in the scene's upright coordinates. */
    Vec3 scene_axes[3]; /* The kernel's axes, in the coordinates of the scene. */
    Vec2 unclipped;     /* No view clips a hit that is between these distances from its camera. */
    WideBool roulette;
    bool culls; /* Whether the camera sees through single-sided backs. */
    bool has_panes;
    bool has_alpha; /* Whether any object has alpha. */
    KernelFilm film;
    KernelCache cache;
    KernelShadowCatcher catcher;
    const struct Hit *first_hits; /* The first-bounce cache: one hit for each pixel, or NULL. */
    const KernelDeformation *deformations; /* By an object's `id` less 1, if any deforms. */
    const KernelStep *vertex_steps;
    const KernelNodeStep *node_steps;
    /* NULL if all the views show this scene. Otherwise each view shows one of these, and this scene
     * has the features of them all. Every world has this scene's views, size, meshes and BVH nodes,
     * those of its film's buffers that it needs, no list of open pixels, and no worlds. */
    const struct KernelScene *worlds;
    /* For the flow pass: one for each view, or NULL if there is no flow; one for each object, or
     * NULL if none moves; and the displacements of deforming vertices, in their objects' spaces. */
    const KernelViewFlow *view_flows;
    const KernelObjectFlow *object_flows;
    const Vec3 *vertex_flows;
    KernelLamps lamps;
} KernelScene;

static_assert(sizeof(KernelVertex) == 32 && sizeof(KernelTriangle) == 16 &&
                  sizeof(KernelObject) == 32 && sizeof(KernelDeformation) == 32 &&
                  sizeof(KernelNodeStep) == 192 && sizeof(KernelObjectFlow) == 112,
              "C and CUDA must lay these out alike");

HELIO_KERNEL const KernelScene *world_of_view(const KernelScene *scene, uint32_t view)
{
    return scene->worlds ? &scene->worlds[scene->views[view].world] : scene;
}

/* Whether a shadow ray may have to pass anything. The shadow catcher's rays pass all glass. */
HELIO_KERNEL bool scene_has_panes(const KernelScene *scene)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && (scene->has_panes || scene->film.glass_shadow);
}

typedef struct TriangleVertices {
    KernelVertex a, b, c;
} TriangleVertices;

HELIO_KERNEL TriangleVertices triangle_vertices(const KernelScene *scene, uint32_t index)
{
    const KernelTriangle triangle = scene->triangles[index];
    const TriangleVertices vertices = {scene->vertices[triangle.vertices[0]],
                                       scene->vertices[triangle.vertices[1]],
                                       scene->vertices[triangle.vertices[2]]};
    return vertices;
}

/* `time` is the share of the shutter interval that has passed. Neither this function nor the next
 * takes a baked mesh. */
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
