/* The vertices of deforming meshes, at steps through the shutter interval. */
#pragma once

#include "compile/compile.h"

/* Steps times the sum of vertices and triangles, over all meshes. Past this, those with the most
 * steps get fewer, down to two. With their BVHs' boxes, the steps then take up to about 400 MB. */
#define MAX_ELEMENT_STEPS (1U << 24)

/* Follows the writing of the copies' vertices, which it moves to mid-shutter. That is where code
 * that has no ray's time expects them. False without memory. */
bool vertex_steps_write(MeshList *meshes, const Compiler *compiler, CompiledScene *out);

/* Tells the kernel where each deforming object's steps are. False without memory. */
bool vertex_steps_index(const MeshList *meshes, const KernelObject *objects, size_t count,
                        CompiledScene *out);
