/* The parts of the glTF reader. Each is false once the document has failed. */
#pragma once

#include "import/gltf/fields.h"

/* ---- buffer.c ---- */

typedef struct GltfView {
    Bytes bytes;     /* Borrowed. */
    uint64_t stride; /* 0 when elements are packed. */
} GltfView;

/* Opens the buffer view that `owner` names in its field "bufferView". */
bool gltf_open_view(Gltf *gltf, const json_t *owner, GltfView *view);

/* The scene's image for an entry of "images", or NO_INDEX after a warning. */
uint32_t gltf_image(Gltf *gltf, uint32_t index);

/* An image that is not rendered is still part of the model, so no output may replace it. */
void gltf_note_image_files(Gltf *gltf);

/* ---- accessor.c ---- */

typedef enum ComponentType {
    COMPONENT_INT8 = 5120,
    COMPONENT_UINT8 = 5121,
    COMPONENT_INT16 = 5122,
    COMPONENT_UINT16 = 5123,
    COMPONENT_UINT32 = 5125,
    COMPONENT_FLOAT = 5126,
} ComponentType;

/* Elements whose bounds have been checked. With no data they are all zero. */
typedef struct Elements {
    const uint8_t *data;
    size_t stride;
    uint32_t count;
    ComponentType type;
    uint32_t components;
} Elements;

typedef struct Accessor {
    const json_t *json;
    Elements elements;
    bool normalized;
    Elements sparse_indices, sparse_values;
} Accessor;

/* Opens the accessor that a field names, which must have from `fewest` to `most` components. */
bool gltf_open_accessor(Gltf *gltf, const json_t *owner, const char *key, uint32_t fewest,
                        uint32_t most, Accessor *accessor);
bool component_is_unsigned(ComponentType type);
/* Writes as many values as the accessor has components. */
void accessor_read_floats(const Accessor *accessor, uint32_t element, float *values);
/* For a scalar accessor of an unsigned type. */
uint32_t accessor_read_index(const Accessor *accessor, uint32_t element);

/* ---- material.c, mesh.c and node.c ---- */

/* Adds all of the document's materials to the scene, in order. */
bool gltf_read_materials(Gltf *gltf);

/* Reads an entry of "meshes" on first use. NULL on failure. */
const GltfMesh *gltf_mesh(Gltf *gltf, uint32_t index);

/* Adds the objects and cameras of the default scene. */
bool gltf_read_nodes(Gltf *gltf);
