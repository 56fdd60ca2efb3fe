/* The vertices of deforming meshes, at steps through the shutter interval. */
#pragma once

#include "compile/meshes.h"

/* Steps times the sum of vertices and triangles, over all meshes. Past this, those with the most
 * steps get fewer, down to two. With their BVHs' boxes, the steps then take up to about 400 MB. */
#define MAX_ELEMENT_STEPS (1U << 24)

/* Holds the forms to that limit. */
void vertex_steps_limit(MeshList *meshes);

/* Follows the baking of the copies' vertices, which it moves to mid-shutter. That is where code
 * that has no ray's time expects them. */
bool vertex_steps_write(const Compiler *compiler, const MeshList *meshes,
                        const SharedArrays *arrays);
