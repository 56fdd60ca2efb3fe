/* A group of paths in SIMD lanes. Two kinds of step alternate: scalar code looks things up in the
 * scene for one path at a time and stores them here, and lockstep.c does arithmetic on eight. */
#pragma once

#include "device/cpu/columns.h"

/* Where a new path starts. */
typedef struct PathStart {
    uint32_t x, y, sample;
} PathStart;

/* Set only for a material with a normal map. */
typedef struct Bump {
    Vec3 tilt, tangent;
    float handedness;
} Bump;

/* What a lane's material has, as flags. */
#define LANE_GLOSSY 1U /* Anything but Lambert. */
#define LANE_BUMPY 2U

/* An emitter that is a baked triangle with one colour all over, and no holes. */
typedef struct PlainEmitter {
    uint32_t object, triangle, object_flags;
    Vec3 front, back; /* Its radiance. */
} PlainEmitter;

typedef struct Lockstep {
    uint32_t count;
    uint64_t hits_shaded; /* In all groups so far. */
    KernelView view;      /* The view that new paths start from. */
    COLUMNS(PathStart) starts;
    COLUMNS(PathSlot) slots;
    COLUMNS(TriangleVertices) triangles; /* The triangles hit, and later those of the emitters. */
    COLUMNS(Surface) surfaces;
    COLUMNS(uint32_t) kinds;
    COLUMNS(Vec3) colors;
    COLUMNS(PrincipledInputs) glosses;
    COLUMNS(Bump) bumps;
    COLUMNS(Vec3) normals;
    COLUMNS(ShadingGuide) guides;
    COLUMNS(SampleBits) light_bits;
    COLUMNS(Receiver) receivers;
    COLUMNS(LightNode) light_nodes;
    COLUMNS(Descent) descents;
    COLUMNS(Choice) choices;
    COLUMNS(WideBool) has_emitters;
    COLUMNS(PlainEmitter) emitters;
    COLUMNS(Vec3) escapes; /* The directions of rays that hit nothing. */
    COLUMNS(SkySample) skies;
    COLUMNS(EnvironmentCell) cells;
    COLUMNS(LightSample) lights;
} Lockstep;

typedef void LockstepStage(const KernelScene *scene, Lockstep *lockstep);

/* A stage works on whole vectors, so also on the stale lanes past the count. Each comment names the
 * columns that a stage newly needs, and those that it fills. */
typedef struct LockstepStages {
    LockstepStage *begin_paths;        /* Starts to slots; for a still pinhole camera. */
    LockstepStage *find_surfaces;      /* Slots and triangles to surfaces. */
    LockstepStage *find_normals;       /* Kinds and bumps to normals, receivers and light bits. */
    LockstepStage *find_plain_normals; /* The same, when all kinds are 0. */
    LockstepStage *find_guides;        /* Colours and glosses to guides. */
    LockstepStage *begin_descents;     /* Light nodes, all the root, to descents. */
    LockstepStage *step_descents;      /* Light nodes to descents, where those are not over. */
    LockstepStage *aim_at_sky;         /* Choices, skies and cells to lights. */
    LockstepStage
        *aim_at_emitters; /* Emitters and triangles to lights; or it clears has_emitters. */
    LockstepStage *scatter_with_glints; /* All those to slots. */
    LockstepStage *scatter;             /* The same, when the scene has no punctual light. */
    LockstepStage *scatter_lambert;     /* The same, when no lane is glossy. */
    LockstepStage *locate_escapes;      /* Escapes to skies. */
    LockstepStage *read_escapes;        /* Cells to the skies' values. */
} LockstepStages;

extern const LockstepStages lockstep_avx2, lockstep_avx512;
