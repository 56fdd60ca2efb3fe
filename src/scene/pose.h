/* Where things are at a given time. */
#pragma once

#include "scene/scene.h"

Transform track_pose(const Scene *scene, uint32_t track, double time);

/* To the space of the track `root`, which is the placement's own or one of its parents'. With a
 * root of NO_INDEX, to the world's. */
Transform placement_pose_within(const Scene *scene, const Placement *placement, uint32_t root,
                                double time);

/* From the object's space to the world's. */
Transform object_pose(const Scene *scene, const Object *object, double time);

/* In the space of its keys. */
CameraKey camera_pose(const Camera *camera, double time);
CameraKey camera_world_pose(const Scene *scene, const Camera *camera, double time);

/* Scale changes neither a light's strength nor its cone. */
Light light_transformed(Light light, const Transform *transform);

typedef struct HullVisitor {
    void (*visit)(void *context, Point point);
    void *context;
    const Bounds *known; /* Points within this box need no visit. May be NULL. */
} HullVisitor;

HullVisitor hull_visitor_that_grows(Bounds *bounds);

/* After this many triangles, meshes are visited by their boxes. Visiting every vertex of many
 * instances would take longer than building their BVH. */
#define MAX_POSED_TRIANGLES 20000000U

/* These visit the posed corners of a box, and each vertex that a mesh's triangles use. The second
 * is false without memory. */
void box_visit_hull(Bounds box, const Transform *pose, HullVisitor visitor);
bool mesh_visit_hull(const Mesh *mesh, const Transform *pose, HullVisitor visitor);

/* Visits world points whose hull holds the scene: the posed vertices of meshes, and the corners of
 * boxes round shapes and round much-repeated meshes. Infinite planes have none, and nor do
 * objects that are hidden from the camera. False without memory. */
bool scene_visit_hull(const Scene *scene, double time, HullVisitor visitor);

bool object_moves(const Object *object);

/* Whether time can move, deform or hide any object. `scene` must not be a snapshot. */
bool scene_has_moving_objects(const Scene *scene);

/* When the animation of the scene's models ends; keys in a scene file do not count. */
double scene_animation_end(const Scene *scene);

/* The time of the last key of any kind. */
double scene_duration(const Scene *scene);

/* Visits the hull of what moves, at some times through that animation. */
bool scene_visit_animation(const Scene *scene, HullVisitor visitor);

/* The box round the scene's hull. For an empty scene, it is a point at the origin. */
bool scene_measure(const Scene *scene, double time, Bounds *out, HelioError *error);

/* In the mesh's own space, round the vertices that its triangles use. */
Bounds mesh_bounds(const Mesh *mesh);

/* In the shape's own space. */
Bounds shape_bounds(GeometryKind geometry);
