/* The copies of a scene's meshes that its objects use, which are kept in the geometry store. */
#pragma once

#include "compile/compile.h"

/* In place of a UV set: the mesh is used as it is. */
#define NO_NEW_TANGENTS MAX_UV_SETS

/* A mesh as some of its objects need it: plain, or with tangents. */
typedef struct MeshForm {
    const Mesh *mesh;
    uint64_t identity, key; /* As mesh_identity and mesh_key give them. */
    uint32_t tangent_set;   /* The UV set that tangents are made from. */
    bool has_tangents, has_colors;
    uint32_t instanced_copy; /* The copy that its instances share, or NO_INDEX. */
    /* If it deforms while the shutter is open, one of its objects in the snapshot's source, and
     * otherwise NULL. */
    const Object *at_rest;
    uint32_t step_count;
    /* Only if some copy of it is new. */
    bool is_needed;
    uint32_t vertex_count; /* New tangents split vertices, so this may be more than the mesh's. */
    TangentMesh generated;
} MeshForm;

/* One form, baked for an object or shared by instances. */
typedef struct MeshCopy {
    uint32_t form;
    Transform transform;       /* To the kernel's coordinates. */
    uint64_t darkness;         /* From emission_darkness_key, or 0. */
    uint32_t triangles_before; /* In the scene's earlier copies. */
    StoreItem *item;
    bool needs_vertices, needs_triangles; /* They have yet to be written. */
} MeshCopy;

typedef struct MeshList {
    ARRAY(MeshForm) forms;
    ARRAY(MeshCopy) copies;
    uint64_t triangle_count; /* Of all the copies, once they are stored. */
} MeshList;

static inline bool mesh_is_smooth(const Compiler *compiler, const Mesh *mesh)
{
    return mesh->normals && !compiler->options->world.clay;
}

/* Gives each copy its item, and writes those that the store lacks. */
bool meshes_store(const Compiler *compiler, MeshList *meshes, CompiledScene *out);

void meshes_free(MeshList *meshes);
void kept_tangents_free(KeptTangentsList *tangents);
