/* The points or lines of a mesh, as the primitives of its BVH. */
#pragma once

#include "kernel/geometry/primitive.h"

/* The box round all of an object's capsules, in its own space. */
Aabb capsules_box(const KernelScene *scene, const KernelObject *object);

/* Gives the number of primitives, and writes them too unless `out` is NULL. */
size_t capsules_make_primitives(const KernelScene *scene, const KernelObject *object,
                                Primitive *out);
