/* The parts of the glTF reader. Those that return a bool are false once the import has failed. */
#pragma once

#include "import/gltf/elements.h"
#include "import/gltf/fields.h"

enum {
    MAX_NODE_DEPTH = 1024,
    MAX_PADDING = 3, /* Data is padded to a multiple of four bytes. */
};

/* The modes of a primitive, numbered as in glTF. */
enum {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_STRIP,
    MODE_FAN,
};

/* How many points, lines or triangles so many indices make. */
static inline uint32_t gltf_primitive_count(uint64_t mode, uint32_t indices)
{
    if (mode == MODE_POINTS || mode == MODE_LINE_LOOP)
        return indices;
    if (mode == MODE_LINES || mode == MODE_TRIANGLES)
        return indices / (mode == MODE_LINES ? 2 : 3);
    const uint32_t shared = mode == MODE_LINE_STRIP ? 1 : 2;
    return max_uint(indices, shared) - shared;
}

/* ---- document.c and slips.c ---- */

bool gltf_read_document(const Import *import, json_t *root, GlbBinary binary);
bool gltf_reads_extension(const char *name);

/* Turns quoted numbers into numbers, and an index of -1 into null. */
void gltf_mend_slips(Gltf *gltf);
/* As a signed number, or as an unsigned one of 32 bits. */
bool gltf_is_minus_one(const json_t *value);

/* ---- hierarchy.c, sharing.c and estimate.c ---- */

/* Checks that the nodes form trees, gives each its parent, and marks those of the chosen scene. */
void gltf_choose_nodes(Gltf *gltf);

/* Whether KHR_node_visibility hides the node when it is not animated. */
bool gltf_is_invisible(Gltf *gltf, const json_t *node);

/* Lists the parts of the meshes that those nodes show, and gives equal ones one geometry. */
void gltf_find_geometries(Gltf *gltf);

/* A hash of where the bytes lie that the field "bufferView" of `owner` names. */
uint64_t gltf_view_identity(const Gltf *gltf, const json_t *owner);

/* The numbers that a vertex takes for an attribute, or 0 for one that is never read. */
uint32_t gltf_attribute_width(const char *name);

/* Fails if the chosen nodes and animations could exceed a limit. The later steps rely on this. */
void gltf_check_size(Gltf *gltf);

/* ---- buffer.c ---- */

typedef struct GltfView {
    Bytes bytes;     /* Borrowed. */
    uint64_t stride; /* 0 when elements are packed. */
} GltfView;

static inline bool gltf_lacks_only_padding(uint64_t promised, uint64_t present)
{
    return promised > present && promised - present <= MAX_PADDING && promised % 4 == 0;
}

bool gltf_is_data_uri(const char *uri);

/* The part of a buffer that `owner` gives by "buffer", "byteOffset" and "byteLength". */
bool gltf_open_range(Gltf *gltf, const json_t *owner, Bytes *out);

/* Opens the buffer view that `owner` names in its field "bufferView". */
bool gltf_open_view(Gltf *gltf, const json_t *owner, GltfView *view);

/* Reads all the files that buffers name, and adds up their sizes. */
uint64_t gltf_buffer_file_bytes(Gltf *gltf);

/* The scene's image for an entry of "images", or NO_INDEX after a warning. */
uint32_t gltf_image(Gltf *gltf, uint32_t index);

/* Notes the files of unused images and buffers too, so that no output may overwrite them. */
void gltf_note_unread_files(Gltf *gltf);

/* ---- meshopt.c ---- */

/* Gives the content of a compressed view, borrowed. `out` has no data for an uncompressed view. */
bool gltf_decompress_view(Gltf *gltf, uint32_t index, Bytes *out);

/* The size that a view claims to unpack to. 0 if it is uncompressed or the claim is impossible. */
double gltf_decompressed_size(const json_t *view);

/* ---- accessor.c ---- */

typedef struct Accessor {
    const json_t *json;
    Elements elements;
    bool normalized;
    Elements sparse_indices, sparse_values;
} Accessor;

/* Opens the accessor that a field names, which must have from `fewest` to `most` components. */
bool gltf_open_accessor(Gltf *gltf, const json_t *owner, const char *key, uint32_t fewest,
                        uint32_t most, Accessor *accessor);
/* Leaves out, with a warning, any components past the first `most`. */
void gltf_trim_accessor(Gltf *gltf, Accessor *accessor, uint32_t most);
/* In bytes, or 0 for an accessor whose types are not valid. It reports nothing. */
size_t gltf_element_size(const json_t *accessor);
bool component_is_unsigned(ComponentType type);
/* Writes as many values as the accessor has components. */
void accessor_read_floats(const Accessor *accessor, uint32_t element, float *values);
/* For a scalar accessor. A signed type is read as unsigned, and a fraction as NO_INDEX. */
uint32_t accessor_read_index(const Accessor *accessor, uint32_t element);

bool floats_are_finite(const float *values, size_t count);

/* ---- choice.c ---- */

/* Fills `names` from `list`, and finds the entry that is called, or else numbered, `wanted`.
 * NO_INDEX when that is NULL. */
uint32_t gltf_choose(Gltf *gltf, const json_t *list, const char *kind, const char *wanted,
                     NameList *names);

/* ---- animation.c and curves.c ---- */

#define CHANNEL_IS_SKIPPED "the channel is skipped"

/* The components in each element of a sampler's output. */
extern const uint32_t gltf_property_widths[GLTF_PROPERTY_COUNT];

/* Gives each node and pointer the samplers of the animations that are to play. */
void gltf_choose_animations(Gltf *gltf);
void gltf_warn_of_unread_pointers(Gltf *gltf);

/* These add a curve to the scene. They return NO_INDEX for a property that is not animated, and for
 * the "weights" of a node or a mesh when those are all 0. */
uint32_t gltf_animated_curve(Gltf *gltf, uint32_t node, int property);
uint32_t gltf_pointer_curve(Gltf *gltf, const char *pointer, uint32_t width);
uint32_t gltf_fixed_weights(Gltf *gltf, const json_t *owner);
uint32_t gltf_zero_curve(Gltf *gltf);

/* Adds a channel for each morph weight of the node that is animated by itself. */
ChannelRange gltf_single_weights(Gltf *gltf, uint32_t node);

/* ---- material.c, mesh.c and skin.c ---- */

/* Adds all of the document's materials to the scene, in order. */
void gltf_read_materials(Gltf *gltf);

/* Fails, naming the fault, if a material that is now needed could not be read. */
bool gltf_check_material(Gltf *gltf, uint32_t index);

/* Tells each geometry which UV sets to read, once the materials are known. */
void gltf_choose_uv_sets(Gltf *gltf);

/* Reads the geometries of an entry of "meshes" on first use. NULL on failure. */
GltfMesh *gltf_mesh(Gltf *gltf, uint32_t index);

/* The scene's material for a part whose geometry has a mesh. */
uint32_t gltf_part_material(Gltf *gltf, const GltfPart *part);

/* The scene's skin for an entry of "skins", read on first use. NO_INDEX on failure. */
uint32_t gltf_skin(Gltf *gltf, uint32_t index);

/* Fails, naming the fault, if a geometry's vertices follow a joint that could not be read. */
bool gltf_check_joints(Gltf *gltf, uint32_t skin, const GltfGeometry *geometry);

/* ---- node.c, and what nodes carry: objects.c, light.c and camera.c ---- */

Transform gltf_transform_of_matrix(const double columns[16]);

bool gltf_has_matrix(Gltf *gltf, const json_t *node);

/* Gives a node its placement, unless it has one. */
bool gltf_place_node(Gltf *gltf, uint32_t index);

/* Adds the objects, lights and cameras of the chosen scene. */
void gltf_read_nodes(Gltf *gltf);

extern const char *const gltf_instance_attributes[POSE_PART_COUNT];

void gltf_add_objects(Gltf *gltf, uint32_t index);
void gltf_add_light(Gltf *gltf, uint32_t node);
void gltf_add_cameras(Gltf *gltf);
