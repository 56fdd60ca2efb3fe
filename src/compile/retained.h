/* What the compiler keeps of a scene from one call to the next, to tell which work it can skip. */
#pragma once

#include "compile/geometry_store.h"
#include "scene/tangents.h"

typedef ARRAY(StoreLink) StoreLinks;

/* Tangents are slow to make, so those of a mesh that is baked again and again are kept. */
typedef struct KeptTangents {
    uint64_t key;
    TangentMesh mesh;
} KeptTangents;

typedef ARRAY(KeptTangents) KeptTangentsList;

/* One object, as it was when the BVHs were last brought up to date. */
typedef struct ObjectHistory {
    uint64_t identity; /* A hash of its geometry and its id. */
    uint64_t state;    /* A hash of its vertices, pose and flags. */
    bool has_changed;  /* At any time since it was added. */
    bool is_still;     /* It is in the BVH of still objects. */
} ObjectHistory;

typedef ARRAY(ObjectHistory) ObjectHistories;

/* An automatic camera, and a hash of all that it was chosen from. */
typedef struct Framing {
    uint64_t inputs;
    CameraKey key;
} Framing;

/* A zeroed one is empty. */
typedef struct Retained {
    /* The items that the scene uses. New ones take the room of those that they replace. */
    StoreLinks meshes, bvhs;
    StoreLink top_bvh;
    uint64_t top_inputs; /* A hash of all that it was built from. */
    KeptTangentsList tangents;
    ObjectHistories objects;
    uint32_t unfinished_changes;     /* The CHANGE_ bits of a compilation that failed. */
    uint64_t emitter_inputs;         /* A hash of all that the emitters were measured from. */
    uint64_t light_inputs;           /* A hash of all that the light tables were built from. */
    double sky_radiance, near_power; /* The sky that they were built for, and all in their tree. */
    double power_beside_sky;         /* Of all the other lights in the tables. */
    Framing framings[2]; /* The latest first. A preview may have its own aspect ratio. */
    /* These are forgotten when the scene is edited. */
    bool knows_animation_bounds;
    Bounds animation_bounds;
} Retained;
