/* The vertex and triangle buffers, as copies of the scene's meshes. */
#pragma once

#include "compile/compile.h"
#include "scene/tangents.h"

/* In place of a UV set: the mesh is used as it is. */
#define NO_NEW_TANGENTS MAX_UV_SETS

/* A mesh as some of its objects need it: plain, or with tangents made from one of its UV sets. */
typedef struct MeshForm {
    const Mesh *mesh;
    uint32_t tangent_set;
    TangentMesh generated;
    bool has_instances; /* They share the triangles from `first_triangle` on. */
    uint32_t first_triangle;
} MeshForm;

/* One form's place in the vertex and triangle buffers. */
typedef struct MeshCopy {
    uint32_t form;
    Transform transform; /* To the kernel's coordinates. */
    uint32_t first_vertex, first_triangle;
} MeshCopy;

/* A zeroed one is empty. */
typedef struct MeshList {
    ARRAY(MeshForm) forms;
    ARRAY(MeshCopy) copies;
    uint64_t triangle_count;
} MeshList;

/* Gives the copy's first triangle. False without memory. */
bool meshes_add_copy(MeshList *meshes, uint32_t form, Transform transform, uint32_t *first);

/* Fills the buffers. `object_flags` are all those that any object has. */
bool meshes_write(MeshList *meshes, uint32_t object_flags, const Compiler *compiler,
                  CompiledScene *out);

void meshes_free(MeshList *meshes);
