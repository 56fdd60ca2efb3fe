/* The boxes round whole objects. */
#pragma once

#include "base/error.h"
#include "kernel/geometry/primitive.h"

/* Round an object's triangles or capsules, in the space that they are stored in. */
Aabb object_mesh_box(const KernelScene *scene, const KernelObject *object);

/* The object as one primitive, with its box in the world. `mesh_box` is read only for a mesh, and
 * `root` is that of an instance's BVH. */
bool object_primitive(const KernelScene *scene, uint32_t index, Aabb mesh_box, uint32_t root,
                      Primitive *out, HelioError *error);
