/* The boxes round deforming triangles, in their object's space. */
#pragma once

#include "bvh/wide.h"

typedef ARRAY(KernelNodeStep) NodeStepList;

/* Round all that the triangle sweeps while the shutter is open. */
Aabb sweep_triangle(const KernelScene *scene, const KernelObject *object, uint32_t triangle);

/* A still triangle to build the mesh's BVH from. */
Primitive sweep_stand_in(const KernelScene *scene, const KernelObject *object, uint32_t triangle);

/* Appends the boxes at every step of the last BVH in `wide`, which is the object's and starts at
 * `root`. False without memory. */
bool sweep_nodes(const KernelScene *scene, const KernelObject *object, const WideBvh *wide,
                 uint32_t root, ThreadPool *pool, NodeStepList *out);
