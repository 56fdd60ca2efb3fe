/* Where things are at a given time. */
#pragma once

#include "scene/scene.h"

/* From the object's space to the world's. */
Transform object_pose(const Scene *scene, const Object *object, double time);

CameraKey camera_pose(const Camera *camera, double time);

typedef void (*PointVisitor)(void *context, Point point);

/* Visits world points whose hull holds the scene: the vertices of meshes, and the corners of boxes
 * round shapes and round much-repeated meshes. Infinite planes have none. False without memory. */
bool scene_visit_hull(const Scene *scene, double time, PointVisitor visit, void *context);

/* The box round that hull. With nothing to hold, it is a point at the origin. */
Bounds scene_bounds(const Scene *scene, double time);

/* In the mesh's own space, round the vertices that its triangles use. */
Bounds mesh_bounds(const Mesh *mesh);

/* In the shape's own space. */
Bounds shape_bounds(GeometryKind geometry);
