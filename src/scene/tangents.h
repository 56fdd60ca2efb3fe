/* Tangents for a mesh that brings none, as the programs that bake normal maps make them
 * (Mikkelsen 2008, "Simulation of Wrinkled Surfaces Revisited"). */
#pragma once

#include "scene/scene.h"

/* The mesh's triangles over new vertices, since one is split where its texture is mirrored. */
typedef struct TangentMesh {
    uint32_t vertex_count;
    uint32_t *indices;
    uint32_t *sources; /* For each vertex, the mesh's own that has its other attributes. */
    Vec4 *tangents;    /* Unit; or zero where the UVs give no direction. */
} TangentMesh;

/* The mesh must have triangles and that UV set. False, leaving `out` alone, only without memory. */
bool tangents_generate(const Mesh *mesh, uint32_t uv_set, TangentMesh *out);

void tangent_mesh_free(TangentMesh *mesh);
