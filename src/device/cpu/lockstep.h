/* A group in SIMD lanes. Its stages alternate: the kernels look things up in the scene a path at a
 * time and store them here, and lockstep.c does the arithmetic on eight paths at once. */
#pragma once

#include "device/cpu/columns.h"

/* Where a new path starts. */
typedef struct PathStart {
    uint32_t x, y, sample;
} PathStart;

/* What the material says of a hit's normal. */
typedef struct Relief {
    WideBool is_lambert, has_bumps;
    Vec3 tilt; /* With bumps, these two as well. */
    Vec4 tangent;
} Relief;

typedef struct LightChoice {
    Receiver receiver;
    Choice choice;
} LightChoice;

/* An emitter that is a baked triangle with one colour all over, and no holes. */
typedef struct Lamp {
    uint32_t object, triangle, object_flags;
    Vec3 front, back; /* Its radiance. */
} Lamp;

typedef struct Lockstep {
    uint32_t count;
    COLUMNS(PathStart) starts;
    COLUMNS(Member) members;
    COLUMNS(TriangleVertices) triangles; /* Those hit, and later the lamps. */
    COLUMNS(Surface) surfaces;
    COLUMNS(Relief) reliefs;
    COLUMNS(PrincipledInputs) materials; /* Only the colour, for Lambert. */
    COLUMNS(Vec3) normals;
    COLUMNS(ShadingGuide) guides;
    COLUMNS(SampleBits) light_bits;
    COLUMNS(LightChoice) choices;
    COLUMNS(WideBool) has_lamps;
    COLUMNS(Lamp) lamps;
    COLUMNS(Vec3) escapes; /* The directions of rays that hit nothing. */
    COLUMNS(SkySample) skies;
    COLUMNS(EnvironmentCell) cells;
    COLUMNS(LightSample) lights;
} Lockstep;

typedef void LockstepStage(const KernelScene *scene, Lockstep *lockstep);

/* A stage works on whole vectors, so also on the stale lanes past the count. */
typedef struct LockstepStages {
    LockstepStage *begin_paths;   /* From starts, to members. Not with motion. */
    LockstepStage *find_surfaces; /* From members and triangles, to surfaces. */
    LockstepStage *find_normals;  /* From reliefs, to normals and light bits. */
    LockstepStage *find_guides;   /* From materials, to guides. */
    LockstepStage *aim_at_sky;    /* From choices, skies and cells, to lights. */
    LockstepStage
        *aim_at_lamps;      /* From choices, lamps and triangles, to lights; or clears has_lamps. */
    LockstepStage *scatter; /* From all those, to members. */
    LockstepStage *scatter_lambert; /* The same, when no lane has another material. */
    LockstepStage *locate_escapes;  /* From escapes, to skies. */
    LockstepStage *read_escapes;    /* From skies and cells, to the skies' values. */
} LockstepStages;

extern const LockstepStages lockstep_avx2, lockstep_avx512;
