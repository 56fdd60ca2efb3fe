/* What the compiler keeps from one call to the next, to tell which work it can skip. */
#pragma once

#include "base/buffer.h"
#include "bvh/wide.h"
#include "kernel/scene_data.h"
#include "scene/tangents.h"

/* A mesh as some of its objects need it: plain, or with tangents made from one of its UV sets. */
typedef struct MeshForm {
    const Mesh *mesh; /* Valid only while it is being compiled. */
    uint64_t revision;
    uint32_t tangent_set;
    uint32_t vertex_count;   /* New tangents split vertices, so this may be more than the mesh's. */
    TangentMesh generated;   /* Kept only for a mesh that moves. */
    bool is_needed;          /* Some copy of it is being written. */
    uint32_t instanced_copy; /* The copy that its instances share, or NO_INDEX. */
    /* If it deforms while the shutter is open, one of its objects in the snapshot's source, and
     * otherwise NULL. This too is valid only while it is being compiled. */
    const Object *at_rest;
    uint32_t step_count;
} MeshForm;

/* One form's place in the vertex and triangle buffers. */
typedef struct MeshCopy {
    uint32_t form;
    uint32_t object;     /* The one that it is baked for, or NO_INDEX if instances share it. */
    Transform transform; /* To the kernel's coordinates. */
    uint32_t first_vertex, first_triangle;
    uint64_t first_step; /* If it deforms. */
    bool has_changed;    /* In the last compilation. */
} MeshCopy;

typedef struct MeshList {
    ARRAY(MeshForm) forms;
    ARRAY(MeshCopy) copies;
    uint64_t triangle_count;
} MeshList;

typedef struct InstancedMesh {
    uint32_t first_triangle;
    Aabb box;
    BvhRoot root;
    uint64_t first_node_step; /* If it deforms. */
} InstancedMesh;

/* The BVHs of the instanced meshes, and of the objects that have never moved. They are at the start
 * of the buffers of nodes and leaves. */
typedef struct StillBvhs {
    ARRAY(InstancedMesh) meshes; /* In order of first_triangle, which is the order of first use. */
    uint32_t deepest_mesh;
    BvhRoot root;
    Aabb box;
    size_t node_bytes, leaf_bytes;
    bool holds_everything; /* Moving objects are in it too, because too few are still. */
} StillBvhs;

/* An automatic camera, and a hash of all that it was chosen from. */
typedef struct Framing {
    uint64_t inputs;
    CameraKey key;
} Framing;

/* A zeroed one is empty. */
typedef struct Retained {
    MeshList meshes;
    bool *has_moved; /* For each object, since the objects were laid out. NULL if none has. */
    StillBvhs still;
    uint64_t light_inputs;           /* A hash of all that the light tables were built from. */
    double sky_radiance, near_power; /* The sky that they were built for, and all in their tree. */
    Framing framings[2]; /* The latest first. A preview may have its own aspect ratio. */
    /* These are forgotten when the scene is edited. */
    bool knows_animation_bounds;
    Bounds animation_bounds;
} Retained;
