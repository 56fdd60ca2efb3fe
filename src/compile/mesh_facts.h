/* What is measured of a scene's meshes. Each measure is kept in the geometry store, so that a mesh
 * is read once and not after every edit. */
#pragma once

#include "compile/compile.h"

/* Equal for equal meshes of any scenes. The first leaves out the vertices, which may be edited. */
uint64_t mesh_identity(const Scene *scene, uint32_t mesh);
uint64_t mesh_key(const Scene *scene, uint32_t mesh);

/* Fills `boxes`, which has a place for each of the scene's meshes, for those that objects use. Each
 * is as mesh_bounds gives it. */
bool facts_mesh_boxes(const Compiler *compiler, Assets *assets, Bounds *boxes);

/* As enclosed_volume and decal_lift give them. */
bool facts_volume(const Compiler *compiler, Assets *assets, uint32_t mesh, double *out);
bool facts_lift(const Compiler *compiler, Assets *assets, uint32_t mesh, const Bounds *box,
                Point *out);

/* As scene_measure, but an object that a program has placed counts with its whole box, so that
 * moving it reads no vertex. */
bool facts_scene_bounds(const Compiler *compiler, Assets *assets, const Bounds *boxes, Bounds *out);
