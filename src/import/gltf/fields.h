/* Typed access to a glTF document.
 *
 * The first error is recorded with its JSON path, and fails the import. After it these functions
 * still return safe values, so a reader can make several calls and then check once. An `owner` may
 * be NULL, and then has no fields. A null field counts as absent. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "import/model.h"

#include <jansson.h>

/* The data of one or more primitives, which becomes one mesh. */
typedef struct GltfGeometry {
    const json_t *json; /* The first of those primitives. */
    uint32_t uv_sets;   /* A bit for each set that some primitive's material uses. */
    bool is_read;
    uint32_t mesh, rig; /* Indices into the scene's arrays, or NO_INDEX. */
} GltfGeometry;

/* A primitive. */
typedef struct GltfPart {
    uint32_t geometry;
    uint32_t material; /* In the document, or NO_INDEX. */
} GltfPart;

typedef struct GltfMesh {
    bool is_listed, is_read;
    ARRAY(GltfPart) parts;
    uint32_t weights;             /* The curve of its default morph weights, or NO_INDEX. */
    const json_t *weight_sampler; /* Animates those, or is NULL. */
} GltfMesh;

/* An image, which is read on first use. */
typedef struct GltfImage {
    bool is_read;
    uint32_t index; /* Into the scene's images, or NO_INDEX. */
} GltfImage;

typedef struct GltfSkin {
    bool is_read;
    uint32_t index;      /* Into the scene's skins, or NO_INDEX. */
    bool *broken_joints; /* For each joint, whether it could not be read; NULL if all could. */
} GltfSkin;

/* A node's animatable properties: each PosePart, its morph weights, and its visibility. */
enum {
    GLTF_WEIGHTS = POSE_PART_COUNT,
    GLTF_VISIBLE,
    GLTF_PROPERTY_COUNT,
};

typedef struct GltfNode {
    bool has_parent, is_in_scene, is_hidden, is_placed, has_visibility, is_being_measured;
    bool is_listed; /* By the chosen scene itself. */
    uint32_t parent;
    uint32_t mesh;   /* NO_INDEX unless it shows one. */
    uint32_t levels; /* The height of this node's subtree, or 0 until it is measured. */
    const json_t *samplers[GLTF_PROPERTY_COUNT]; /* From the animations that play, or NULL. */
    ARRAY(uint32_t) single_weights;              /* Indices into the pointers. */
    Placement placement;
    uint32_t visibility; /* As an Object has it. */
} GltfNode;

/* A target of KHR_animation_pointer that is none of those properties. */
typedef struct GltfPointer {
    const json_t *json;    /* Holds the field "pointer". */
    const json_t *sampler; /* NULL unless an animation that plays has this target. */
    bool is_read;
    uint32_t curve;
    uint32_t node, target; /* For a single morph weight. Otherwise `node` is NO_INDEX. */
} GltfPointer;

/* What a buffer's URI holds. Any number of buffers may name one file. */
typedef struct GltfLoaded {
    const char *path; /* From import_find_file; NULL for a data URI. */
    Bytes bytes;
} GltfLoaded;

typedef struct GlbBinary {
    Bytes bytes;   /* Borrowed from a GLB file. */
    bool is_short; /* It lacks what may be only its padding. */
} GlbBinary;

/* The state of reading a part that the model can do without. */
typedef struct GltfOptional {
    const char *consequence; /* Of an error, such as "the camera is left out". NULL outside one. */
    bool has_failed;
} GltfOptional;

typedef struct Gltf {
    const Import *import;
    json_t *root;
    GlbBinary binary;
    uint32_t first_material;          /* The scene's index of the document's first material. */
    uint32_t default_material;        /* NO_INDEX until a primitive needs it. */
    uint32_t bare_point_materials[2]; /* Likewise, for points without colours and with them. */
    uint32_t variant;                 /* The chosen material variant, or NO_INDEX. */
    ARRAY(GltfLoaded) loaded;
    bool lacks_padding; /* Some length promises up to three bytes that are not there. */
    Transform to_world; /* Places the nodes that have no parent. */
    GltfOptional optional;
    Map warning_counts; /* For each kind of warning. */
    ARRAY(GltfGeometry) geometries;
    ARRAY(GltfPointer) pointers;
    Map pointer_indices; /* From their text. */
    Map deformers;       /* From a Deformer to its index in the scene. */
    Map view_images;     /* From gltf_view_identity to the scene's image. */
    /* One for each entry of the document's list. All but nodes are read on demand. */
    Bytes *buffers; /* Borrowed from `loaded`. */
    Bytes *decompressed_views;
    GltfSkin *skins;
    GltfImage *images;
    bool *broken_materials;
    GltfMesh *meshes;
    GltfNode *nodes;
} Gltf;

typedef enum GltfSeverity {
    GLTF_SLIP,   /* A warning: the meaning is plain. */
    GLTF_FAULT,  /* An error, or within an optional part a warning that fails only the part. */
    GLTF_DAMAGE, /* Always an error, since data is missing or a limit is passed. */
} GltfSeverity;

/* Reports on the field `key` of `owner`, or on `owner` itself when `key` is NULL. */
void gltf_diagnose(Gltf *gltf, GltfSeverity severity, const json_t *owner, const char *key,
                   const char *format, ...) PRINTF_LIKE(5);
#define gltf_warn(gltf, ...) gltf_diagnose(gltf, GLTF_SLIP, __VA_ARGS__)
#define gltf_report(gltf, ...) gltf_diagnose(gltf, GLTF_FAULT, __VA_ARGS__)
#define gltf_fail(...) (gltf_report(__VA_ARGS__), error_result())
#define gltf_refuse(gltf, ...) (gltf_diagnose(gltf, GLTF_DAMAGE, __VA_ARGS__), error_result())

static inline bool gltf_failed(const Gltf *gltf)
{
    return gltf->optional.has_failed || import_failed(gltf->import);
}

/* These two enclose the reading of an optional part. The second takes what the first returned, and
 * tells whether the part was read. */
GltfOptional gltf_begin_optional(Gltf *gltf, const char *consequence);
bool gltf_end_optional(Gltf *gltf, GltfOptional outer);

bool gltf_out_of_memory(Gltf *gltf);
/* Refuses the file with `why` at that field. Running out of memory is reported without a location.
 */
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

/* The index of a string field among `words`, in any letter case; or -1. */
int gltf_keyword(Gltf *gltf, const json_t *owner, const char *key, const char *const *words,
                 size_t count);
/* Some exporters write 1 or "true". */
bool gltf_is_true(const json_t *value);
bool gltf_flag(Gltf *gltf, const json_t *owner, const char *key);
/* Within the range of a float. */
double gltf_number(Gltf *gltf, const json_t *owner, const char *key, double fallback);
/* Leaves `numbers` alone when the field is absent or empty. */
void gltf_numbers(Gltf *gltf, const json_t *owner, const char *key, double *numbers, size_t count);
/* Likewise, for `count` of 3 or 4 where the field may have the other. */
void gltf_color(Gltf *gltf, const json_t *owner, const char *key, double *numbers, size_t count);
/* A whole number from 0 to 2^48, so that a size times a stride cannot overflow. */
uint64_t gltf_size(Gltf *gltf, const json_t *owner, const char *key, uint64_t fallback);

/* The length of one of the document's top-level lists, and an entry of it or NULL. */
size_t gltf_count(const Gltf *gltf, const char *list);
json_t *gltf_entry(const Gltf *gltf, const char *list, size_t index);

/* An index into `list`, from a field or from an item of an array; NO_INDEX when absent. */
uint32_t gltf_index(Gltf *gltf, const json_t *owner, const char *key, const char *list);
/* Likewise, but only a warning if the document has no such list. */
uint32_t gltf_index_if_listed(Gltf *gltf, const json_t *owner, const char *key, const char *list);
uint32_t gltf_index_at(Gltf *gltf, const json_t *array, size_t position, const char *list);
/* The entry of `list` that a field names, or NULL. */
json_t *gltf_follow(Gltf *gltf, const json_t *owner, const char *key, const char *list);
/* Likewise for a required field, and a list of objects that is not at the top level. */
json_t *gltf_follow_within(Gltf *gltf, const json_t *owner, const char *key, const json_t *list);

/* These two report nothing, and give NULL for what is absent or invalid. */
const json_t *gltf_peek(const Gltf *gltf, const json_t *owner, const char *key, const char *list);
const json_t *gltf_peek_extension(const json_t *owner, const char *name);
