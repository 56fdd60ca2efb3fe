/* From the scene that assimp read to a document. Much here makes up for a habit of assimp 5.2. */
#pragma once

#include "base/map.h"
#include "import/convert/helper/helper.h"
#include "import/mesh/polygons.h"
#include "scene/upright.h"

#include <assimp/scene.h>

typedef struct aiMesh AiMesh;
typedef struct aiNode AiNode;
typedef struct aiVector3D AiVector;

typedef struct Node {
    const AiNode *source;
    json_t *json;
    uint32_t index;      /* Into the document's nodes. */
    uint32_t namesake;   /* The next Node of the same name, or NO_INDEX. */
    Transform world;     /* At rest. */
    Transform geometric; /* FBX's transform of a node's meshes, which its children do not share. */
    bool is_animated, is_hidden;
    struct aiQuaternion rotation_mend;         /* Follows each animated rotation. */
    double scale_mend;                         /* Multiplies each animated scale. */
    uint32_t first_mesh_node, mesh_node_count; /* The document's nodes for its meshes, in order. */
} Node;

/* One of assimp's meshes or materials, which is converted on first use. */
typedef struct Cached {
    bool is_converted;
    uint32_t index;   /* Into the document's list, or NO_INDEX if nothing came of it. */
    uint32_t uv_sets; /* A bit for each set that a material's maps use. */
    Bounds bounds;    /* A mesh's. */
} Cached;

typedef struct Conversion {
    Document *document;
    ConvertedFormat format;
    Bytes model;
    const struct aiScene *scene;
    const char *program; /* That wrote the file, or "". */
    double unit;         /* In metres. */
    HelioUpAxis up;
    bool has_surfaces;
    ARRAY(Node) nodes;  /* The root is first. */
    Map first_nodes;    /* From a name to `nodes`. */
    Map animated_names; /* The set of names that channels move. */
    Map decoded_images; /* From the path of a hexadecimal image to its buffer view. */
    Cached *meshes, *materials, *images;
    Bounds bounds; /* Of the meshes at rest, without their skins. */
} Conversion;

static inline Point point_from_assimp(AiVector v)
{
    return (Point){v.x, v.y, v.z};
}

/* ---- collada_mend.c, fbx_mend.c, fbx_byte_order.c and fbx_objects.c ---- */

/* The properties that mend_fbx adds. A model has the resting weight of each blend shape, by its
 * index, and the zoom of its orthographic camera. A material says that it clamps an axis of the
 * texture with a certain path. */
#define FBX_WEIGHT_FORMAT "Heliograph|weight|%zu"
#define FBX_ZOOM "Heliograph|zoom"
#define FBX_CLAMP_FORMAT "Heliograph|clamp|%d|%.*s"

/* mend_collada gives a hexadecimal image this path, followed by its offset in the model. */
#define HEXADECIMAL_PATH "*hexadecimal-"

/* These may change the model, or give another for the caller to free. */
Bytes mend_collada(Document *document, Bytes model);
Bytes mend_fbx(Document *document, Bytes model);
Bytes fbx_make_little_endian(Bytes model);
Bytes fbx_mend_objects(Document *document, Bytes model);

/* ---- holes.c ---- */

typedef ARRAY(Corner) Outline;

/* mend_collada writes a polygon with holes as its first point, and then each ring with its own
 * first point again at the end. If the outline is such a one, it is replaced by one that can be
 * filled. */
void join_holes(const Point *points, Outline *outline);

/* ---- scene.c ---- */

/* NULL unless there is an entry of that name and type. */
const void *metadata_find(const struct aiMetadata *metadata, const char *key, aiMetadataType type);

/* ---- nodes.c ---- */

Transform transform_from_assimp(const struct aiMatrix4x4 *matrix);

/* Adds the hierarchy, with `root` in place of the transform of assimp's root, and its meshes. */
void convert_nodes(Conversion *conversion, const Transform *root);

/* The weight of one of the morph targets of a node's mesh, when no curve moves it. */
float resting_weight(const Node *node, const AiMesh *mesh, uint32_t target);

/* The first node of that name, and the next after one. Either may be NULL. */
Node *find_node(const Conversion *conversion, const char *name);
Node *next_namesake(const Conversion *conversion, const Node *node);

/* ---- mesh.c and skin.c ---- */

const Cached *convert_mesh(Conversion *conversion, uint32_t index);

/* For each vertex, `width` joints or weights, which is a multiple of 4. */
typedef struct Influences {
    float *joints, *weights;
    uint32_t width;
} Influences;

Influences gather_influences(const AiMesh *mesh);

/* The document's skin for a mesh with bones, as `owner` shows it. */
uint32_t convert_skin(Conversion *conversion, const Node *owner, const AiMesh *mesh);

/* ---- material.c and maps.c ---- */

const Cached *convert_material(Conversion *conversion, uint32_t index, bool has_colors);

typedef struct MaterialConversion {
    Conversion *conversion;
    const struct aiMaterial *source;
    json_t *json;
    uint32_t uv_sets;
} MaterialConversion;

/* Each puts a map under one of MTL's keywords and gives it, or gives NULL if the material has none.
 * The first takes it from one of assimp's slots, and the second from an FBX property. */
json_t *put_map(MaterialConversion *material, const char *keyword, enum aiTextureType slot);
json_t *put_property_map(MaterialConversion *material, const char *keyword, const char *property);

/* ---- animation.c, cameras.c and lights.c ---- */

void convert_animations(Conversion *conversion);
void convert_cameras(Conversion *conversion);
void convert_lights(Conversion *conversion);

/* Whether a direction in the world is, once the model stands with Y up, that of `upright`. */
bool points_along(const Conversion *conversion, Point direction, Point upright, double tolerance);

/* The node of a camera or light. `taken` makes those that share a name take its nodes in turn. */
const Node *take_node(const Conversion *conversion, Map *taken, const char *name);
