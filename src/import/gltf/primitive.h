/* One primitive, while it is being made into a mesh. */
#pragma once

#include "import/gltf/draco.h"
#include "import/gltf/gltf.h"

typedef struct GltfPrimitive {
    Gltf *gltf;
    GltfGeometry *geometry;
    const json_t *json, *attributes;
    DracoMesh *draco;               /* NULL unless it is compressed. */
    const json_t *draco_attributes; /* The attributes that are compressed. */
    uint32_t source_count;          /* Vertices in the accessors. */
    uint32_t *sources;              /* The accessors' element for each vertex of the mesh. */
    Mesh mesh;
    Rig rig;
} GltfPrimitive;

/* Opens an attribute of the primitive or of a morph target, with an element for every vertex.
 * Components past `most` are left out. It also returns false, with no error, when the attribute is
 * absent. */
bool primitive_open_attribute(GltfPrimitive *primitive, const json_t *attributes, const char *name,
                              uint32_t fewest, uint32_t most, Accessor *accessor);

/* Gives `width` floats for each vertex of the mesh, padded with ones; or NULL when the attribute is
 * absent or has failed. With the second, a fault in it is only a warning. */
void *primitive_read_attribute(GltfPrimitive *primitive, const char *name, uint32_t fewest,
                               uint32_t width);
void *primitive_read_optional(GltfPrimitive *primitive, const char *name, uint32_t fewest,
                              uint32_t width);

/* Fills the rig with morph targets, joints and weights, once the mesh has its attributes. */
bool primitive_read_rig(GltfPrimitive *primitive);
