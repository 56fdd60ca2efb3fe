/* A scene's objects and poses as the kernel reads them, and what later passes need to know of where
 * each came from. */
#pragma once

#include "compile/meshes.h"

typedef struct ObjectSource {
    uint32_t copy; /* NO_INDEX for a shape, and for a hidden object. */
    bool is_placed, is_hidden;
} ObjectSource;

/* A zeroed one is empty. It lasts for one compilation. */
typedef struct ObjectSources {
    MeshList meshes;
    ARRAY(ObjectSource) objects; /* One for each of the kernel's. */
} ObjectSources;

/* `boxes` are from facts_mesh_boxes. */
bool compile_objects(const Compiler *compiler, const Bounds *boxes, CompiledScene *out,
                     ObjectSources *sources);

/* The copy of the object's mesh in the store, or NULL. */
StoreItem *object_mesh_item(const ObjectSources *sources, size_t object);

/* Adds the object's poses to a hash. */
uint64_t hash_object_poses(uint64_t hash, const KernelScene *scene, const KernelObject *object);

void object_sources_free(ObjectSources *sources);
