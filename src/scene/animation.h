/* The parts of a scene that say how things move and deform. */
#pragma once

#include "base/array.h"
#include "kernel/geometry/skinning.h"
#include "scene/transform.h"

#define MAX_UV_SETS 8

typedef enum Interpolation {
    INTERPOLATION_STEP,
    INTERPOLATION_LINEAR,
    INTERPOLATION_CUBIC, /* Each key has three rows: the slope in, the value and the slope out. */
} Interpolation;

/* A row of numbers that changes with time. Outside its keys it stands still. */
typedef struct Curve {
    Interpolation interpolation;
    uint32_t key_count, width; /* Neither is 0. */
    double *times;             /* In seconds, never falling. */
    float *rows;
} Curve;

/* A curve whose columns replace some of a list of values. */
typedef struct Channel {
    uint32_t curve, first_value;
} Channel;

/* A run of the scene's channels. */
typedef struct ChannelRange {
    uint32_t first, count;
} ChannelRange;

#define MAX_DRIVER_VALUES 48
#define MAX_DRIVEN_WORDS 128

/* Changes a material, a texture, a light or a camera with time. A file interpolates its own values,
 * such as a colour and a strength, so its reader gives the function that turns them into ours. */
typedef struct Driver {
    void (*apply)(const double *values, void *target);
    uint32_t changes; /* The CHANGE_ bits of what it sets. */
    ChannelRange channels;
    double values[MAX_DRIVER_VALUES]; /* At rest. */
    /* A bit for each 32-bit word of the target that a program has set, and that stays as it is. */
    uint64_t fixed_words[MAX_DRIVEN_WORDS / 64];
} Driver;

/* Shows objects and lights while a curve of steps is not 0, and its parent shows them too. */
typedef struct VisibilityTrack {
    uint32_t curve;
    uint32_t parent; /* An earlier one, counted from 1; or 0. */
} VisibilityTrack;

/* Where a thing is: a fixed transform, then a track or NO_INDEX. */
typedef struct Placement {
    Transform transform;
    uint32_t track;
} Placement;

/* A pose at one time. Each part is interpolated by itself, so a turn may pass 360 degrees. */
typedef struct Key {
    double time;                       /* In seconds. */
    Point translation, degrees, scale; /* As for transform_from_euler. */
} Key;

typedef enum PosePart {
    POSE_TRANSLATION,
    POSE_ROTATION, /* A quaternion. */
    POSE_SCALE,
    POSE_PART_COUNT,
} PosePart;

typedef struct NodePose {
    double parts[POSE_PART_COUNT][4];
} NodePose;

/* A moving node of a hierarchy. A part whose curve is NO_INDEX stays at rest. */
typedef struct NodeMotion {
    NodePose rest;
    uint32_t curves[POSE_PART_COUNT];
} NodeMotion;

typedef enum TrackKind {
    TRACK_KEYS,
    TRACK_NODE,
    TRACK_COPY, /* Another track's motion, put somewhere else. */
} TrackKind;

/* A transform that changes with time. It refers only to tracks that come before it. */
typedef struct Track {
    TrackKind kind;
    ARRAY(Key) keys;  /* TRACK_KEYS has one or more, in order, and stands still outside them. */
    bool stepped;     /* Holds each key until the next. */
    Placement parent; /* Applied after the motion of the other two kinds. */
    NodeMotion node;
    uint32_t original; /* Of a copy. */
} Track;

typedef enum MorphAttribute {
    MORPH_POSITION,
    MORPH_NORMAL,
    MORPH_TANGENT,
    MORPH_COLOR,
    MORPH_FIRST_UV,
    MORPH_ATTRIBUTE_COUNT = MORPH_FIRST_UV + MAX_UV_SETS,
} MorphAttribute;

/* What one morph target adds to one attribute, which the mesh has, at a weight of 1. */
typedef struct Morph {
    uint32_t target;
    MorphAttribute attribute;
    ARRAY(Shift) shifts; /* In rising order of vertex, with at most one for each. */
} Morph;

/* The ways in which a mesh can deform. */
typedef struct Rig {
    ARRAY(Morph) morphs;
    uint32_t influences_per_vertex; /* 0 when it takes no skin. */
    Influence *influences;          /* Some weight of each vertex is above 0, and none below. */
    uint32_t joint_count;           /* That a skin must have. */
} Rig;

typedef struct Skin {
    ARRAY(Placement) joints; /* From the space of the mesh at rest. */
    /* The last track that all the joints share, or NO_INDEX. Skinned vertices are in its space,
     * and their object follows it, so that they need no steps while only it moves. */
    uint32_t root;
} Skin;

/* One use of a rig. Its objects all show the same mesh, and are instances of the result. */
typedef struct Deformer {
    uint32_t rig;
    uint32_t skin;               /* Or NO_INDEX. */
    uint32_t weights;            /* A curve with a column for each morph target; or NO_INDEX. */
    ChannelRange single_weights; /* These override columns of that curve, in rising order. */
    uint64_t identity;           /* As for a mesh. */
} Deformer;

NodePose node_pose_identity(void);
Transform node_pose_transform(const NodePose *pose);

void curve_free(Curve *curve);
void rig_free(Rig *rig);
