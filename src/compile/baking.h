/* Writing copies of meshes as the kernel reads them. */
#pragma once

#include "compile/meshes.h"

/* Writes the vertices and triangles that the copies need, in the room that their items have. */
bool bake_copies(const Compiler *compiler, const MeshList *meshes, SharedArrays *arrays);
