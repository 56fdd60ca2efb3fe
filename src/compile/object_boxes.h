/* The boxes round whole objects. */
#pragma once

#include "base/error.h"
#include "kernel/geometry/primitive.h"

/* What holds a mesh in its own space. Once it is turned, the sphere is often the tighter. */
typedef struct MeshBounds {
    Aabb box;
    float radius; /* About the centre of the box; or 0 if it is not known. */
} MeshBounds;

/* That radius, for these vertices. */
float radius_in_box(const KernelVertex *vertices, uint32_t count, Aabb box);

/* Round an object's triangles or capsules, in the space that they are stored in. */
Aabb object_mesh_box(const KernelScene *scene, const KernelObject *object);

/* The object as one primitive, with its box in the world. `mesh` is read only for a mesh, and
 * `root` is that of an instance's BVH. */
bool object_primitive(const KernelScene *scene, uint32_t index, MeshBounds mesh, uint32_t root,
                      Primitive *out, HelioError *error);
