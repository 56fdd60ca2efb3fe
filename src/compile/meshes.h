/* The vertex and triangle buffers, as copies of the scene's meshes. */
#pragma once

#include "compile/compile.h"

/* In place of a UV set: the mesh is used as it is. */
#define NO_NEW_TANGENTS MAX_UV_SETS

static inline bool mesh_is_smooth(const Compiler *compiler, const Mesh *mesh)
{
    return mesh->normals && !compiler->options->world.clay;
}

/* Gives the copy's first triangle. False without memory. */
bool meshes_add_copy(MeshList *meshes, MeshCopy copy, uint32_t *first);

/* Fills the buffers. `object_flags` are all those that any object has. If `*is_in_place`, they hold
 * the retained meshes for the same objects, and only the copies that differ are written. It is
 * cleared if the number of some mesh's vertices has changed, so that all had to be written. */
bool meshes_write(MeshList *meshes, uint32_t object_flags, const Compiler *compiler,
                  CompiledScene *out, bool *is_in_place);

void meshes_free(MeshList *meshes);
