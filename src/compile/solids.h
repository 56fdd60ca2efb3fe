/* What the compiler needs to know about the insides and the fronts of objects. */
#pragma once

#include "compile/compile.h"

/* The volume that a mesh or a shape encloses in its own space. It is 0 unless the surface is closed
 * and faces outward. `mesh` is read only for GEOMETRY_MESH. */
double enclosed_volume(GeometryKind geometry, const Mesh *mesh);

/* How far to move a mesh with alpha, in its own space, for it to stay in front of a wall in whose
 * plane it lies. Hits are ranked for that, but vertices that are far from their origin were rounded
 * by more than ranks allow for. It is zero for any other mesh. */
Point decal_lift(const Mesh *mesh, const Bounds *bounds);

/* KernelObject.volume_class, for a volume in the world. */
uint8_t volume_class(double volume);

/* The solids that all of a camera's rays start in. The geometry must be bound to the host. */
ObjectList solids_round_camera(const CompiledScene *compiled, const KernelCamera *camera);
