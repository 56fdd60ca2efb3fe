/* Typed access to a glTF document.
 *
 * The first error is recorded with its JSON path, and fails the import. After it these functions
 * still return safe values, so a reader can make several calls and then check once. An `owner` may
 * be NULL, and then has no fields. A null field counts as absent. */
#pragma once

#include "base/text.h"
#include "import/model.h"

#include <jansson.h>

/* A primitive that has been made into a mesh. */
typedef struct GltfPart {
    uint32_t mesh, material;     /* Indices into the scene's arrays. */
    uint32_t rig, last_deformer; /* Such indices too, or NO_INDEX. */
} GltfPart;

typedef struct GltfMesh {
    bool is_read;
    ARRAY(GltfPart) parts;
    uint32_t weights; /* The curve of its default morph weights, or NO_INDEX. */
} GltfMesh;

/* An image or a skin, which is read on first use. */
typedef struct GltfCached {
    bool is_read;
    uint32_t index; /* Into the scene's images or skins, or NO_INDEX. */
} GltfCached;

/* A node's animatable properties: each PosePart, and its morph weights. */
enum {
    GLTF_WEIGHTS = POSE_PART_COUNT,
    GLTF_PROPERTY_COUNT,
};

typedef struct GltfNode {
    bool has_parent, is_in_scene, is_hidden, is_placed, is_being_measured;
    uint32_t parent;
    uint32_t levels; /* The height of this node's subtree, or 0 until it is measured. */
    const json_t *samplers[GLTF_PROPERTY_COUNT]; /* From the animations that play, or NULL. */
    Placement placement;
} GltfNode;

/* What a buffer's URI holds. Any number of buffers may name one file. */
typedef struct GltfLoaded {
    const char *path; /* From import_find_file; NULL for a data URI. */
    Bytes bytes;
} GltfLoaded;

typedef struct Gltf {
    const Import *import;
    json_t *root;
    Bytes binary_chunk;               /* Borrowed from a GLB file. */
    uint32_t first_material;          /* The scene's index of the document's first material. */
    uint32_t default_material;        /* NO_INDEX until a primitive needs it. */
    uint32_t bare_point_materials[2]; /* Likewise, for points without colours and with them. */
    uint32_t variant;                 /* The chosen material variant, or NO_INDEX. */
    ARRAY(GltfLoaded) loaded;
    /* One for each entry of the document's list. All but nodes are read on demand. */
    Bytes *buffers; /* Borrowed from `loaded`. */
    Bytes *decompressed_views;
    GltfCached *skins, *images;
    GltfMesh *meshes;
    GltfNode *nodes;
} Gltf;

/* Records an error in the field `key` of `owner`, or in `owner` itself when `key` is NULL. */
void gltf_report(Gltf *gltf, const json_t *owner, const char *key, const char *format, ...)
    PRINTF_LIKE(4);
#define gltf_fail(...) (gltf_report(__VA_ARGS__), error_result())

static inline bool gltf_failed(const Gltf *gltf)
{
    return import_failed(gltf->import);
}

bool gltf_out_of_memory(Gltf *gltf);
/* Reports `why` at that field. Running out of memory is reported without a location. */
bool gltf_pass_on(Gltf *gltf, const json_t *owner, const char *key, const HelioError *why);

bool gltf_has(const json_t *owner, const char *key);
/* Fails when the field is absent. */
bool gltf_require(Gltf *gltf, const json_t *owner, const char *key);

/* These give NULL for an absent field. */
json_t *gltf_object(Gltf *gltf, const json_t *owner, const char *key);
json_t *gltf_array(Gltf *gltf, const json_t *owner, const char *key);
const char *gltf_string(Gltf *gltf, const json_t *owner, const char *key);
json_t *gltf_extension(Gltf *gltf, const json_t *owner, const char *name);
const char *gltf_name(Gltf *gltf, const json_t *owner); /* Kept by the scene. */

bool gltf_flag(Gltf *gltf, const json_t *owner, const char *key);
/* Within the range of a float. */
double gltf_number(Gltf *gltf, const json_t *owner, const char *key, double fallback);
/* Leaves `numbers` alone when the field is absent. */
void gltf_numbers(Gltf *gltf, const json_t *owner, const char *key, double *numbers, size_t count);
/* A whole number from 0 to 2^48, so that a size times a stride cannot overflow. */
uint64_t gltf_size(Gltf *gltf, const json_t *owner, const char *key, uint64_t fallback);

/* The length of one of the document's top-level lists, and an entry of it or NULL. */
size_t gltf_count(const Gltf *gltf, const char *list);
json_t *gltf_entry(const Gltf *gltf, const char *list, size_t index);

/* An index into `list`, from a field or from an item of an array; NO_INDEX when absent. */
uint32_t gltf_index(Gltf *gltf, const json_t *owner, const char *key, const char *list);
uint32_t gltf_index_at(Gltf *gltf, const json_t *array, size_t position, const char *list);
/* The entry of `list` that a field names, or NULL. */
json_t *gltf_follow(Gltf *gltf, const json_t *owner, const char *key, const char *list);
/* Likewise for a required field, and a list of objects that is not at the top level. */
json_t *gltf_follow_within(Gltf *gltf, const json_t *owner, const char *key, const json_t *list);
