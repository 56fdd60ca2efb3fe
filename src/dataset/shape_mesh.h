/* Triangles that stand for an analytic shape. */
#pragma once

#include "scene/scene.h"

/* In the shape's own space, with its texture coordinates. `geometry` is neither a mesh nor a plane.
 * False without memory. Free `out` with mesh_free in either case. */
bool shape_mesh_make(GeometryKind geometry, Mesh *out);
