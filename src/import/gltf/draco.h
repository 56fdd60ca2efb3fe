/* Decoding a KHR_draco_mesh_compression primitive. */
#pragma once

#include "base/file.h"
#include "import/gltf/elements.h"

typedef struct DracoMesh DracoMesh;

typedef struct DracoCounts {
    uint32_t triangles, vertices;
} DracoCounts;

/* Reads only the header, and fails if that promises more than the data can hold. */
bool draco_count(Bytes encoded, DracoCounts *out, HelioError *why);

/* For data that draco_count has passed. NULL on failure, with the reason in `why`. */
DracoMesh *draco_decode(Bytes encoded, HelioError *why);
void draco_destroy(DracoMesh *mesh);

/* Elements live as long as the mesh. */
Elements draco_indices(const DracoMesh *mesh);
bool draco_attribute(DracoMesh *mesh, uint64_t id, Elements *out, HelioError *why);
