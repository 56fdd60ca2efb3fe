/* Making a model's points and lines ready to draw, once the whole model is read. */
#pragma once

#include "import/diagnostic.h"

/* Sorts the points and gives all a radius, in the scene's objects from `first_object` on. */
bool points_finish(const Import *import, size_t first_object);

/* Moves the rotation and scale of each object with a mesh of its own into the mesh, so that its
 * points stay round, and joins clouds that lie over each other. `uses` counts each mesh's objects.
 */
bool points_gather(const Import *import, size_t first_object, const uint32_t *uses);

/* Replaces the vertices of a mesh of points by those of its points, in their order. */
bool points_reorder_vertices(Mesh *mesh);
