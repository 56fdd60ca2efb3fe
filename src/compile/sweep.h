/* The boxes round deforming triangles, in their object's space. */
#pragma once

#include "bvh/wide.h"

/* Round all that the triangle sweeps while the shutter is open. */
Aabb sweep_triangle(const KernelScene *scene, const KernelObject *object, uint32_t triangle);

/* A still triangle to build the mesh's BVH from. */
Primitive sweep_stand_in(const KernelScene *scene, const KernelObject *object, uint32_t triangle);

/* Writes the boxes at every step of each node of the object's BVH, which is the only one in `wide`.
 */
void sweep_nodes(const KernelScene *scene, const KernelObject *object, const WideBvh *wide,
                 ThreadPool *pool, KernelNodeStep *out);
