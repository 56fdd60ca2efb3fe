/* Morph targets and skinning. */
#pragma once

#include "base/pool.h"
#include "scene/scene.h"

MorphedValues mesh_morphed_values(const Mesh *mesh, MorphAttribute attribute);

/* One pose of a rigged mesh, as another device needs it. */
typedef struct PoseJob {
    uint64_t scene_serial;
    const Mesh *rest;
    const Rig *rig;
    const double *weights;   /* For each of the rig's morphs. */
    const Transform *joints; /* NULL if it has no skin. */
    Point origin;
    uint32_t host_threads; /* That would otherwise do the work. */
} PoseJob;

struct Device;

/* What may share the work of deforming. Each member may be NULL. */
typedef struct Skinner {
    ThreadPool *pool;
    struct Device *device;
    /* Points the first four members of `out` at the result, which lasts until the next call. False
     * leaves the work to the host, which gives the same bits. */
    bool (*pose)(struct Device *device, const PoseJob *job, Skinning *out);
} Skinner;

/* Makes `rest` as it is deformed at `time`. Its positions are measured from `origin`, so that
 * floats hold them well wherever the skeleton is. If that is NULL, one is chosen. It borrows from
 * `rest` the arrays that stay the same. False without memory. */
bool mesh_deform(const Scene *scene, const Mesh *rest, const Deformer *deformer, double time,
                 const Point *origin, Skinner skinner, Mesh *out);

/* A zeroed mesh is empty. */
void deformed_mesh_free(Mesh *mesh);

/* The weight of a morph target, for a deformer that has weights. */
double deformer_weight(const Scene *scene, const Deformer *deformer, uint32_t target, double time);
