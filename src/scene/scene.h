/* The editable description of a scene: what readers make, and the compiler flattens.
 *
 * Readers push onto its arrays, and the scene then owns every pointer in them. They see to it that
 * indices are in range and numbers are finite; collapsed triangles and objects are allowed. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "image/image.h"
#include "scene/animation.h"
#include "scene/material.h"
#include "settings/settings.h"

/* Of a mesh's vertices or indices: far past what memory holds, and low enough that no count or
 * index overflows 32 bits. */
#define MAX_ELEMENTS (1U << 30)

/* Placements, nodes, instances and primitives multiply, so a small file can ask for any number. */
#define MAX_OBJECTS (1U << 24)

/* Over all the meshes and images that a scene's files give. */
#define MAX_TRIANGLES (1U << 28)
#define MAX_TEXTURE_PIXELS (1ULL << 33)

/* Points and lines are stored as triangles with no area, so that skins, morphs and instances serve
 * them too. A line from vertex a to vertex b is (a, b, b), and a point is (a, a, a). */
typedef enum Topology {
    TOPOLOGY_TRIANGLES,
    TOPOLOGY_POINTS, /* In the order that cloud_sort gives. */
    TOPOLOGY_LINES,
} Topology;

typedef struct Mesh {
    uint32_t vertex_count, triangle_count;
    uint32_t *indices; /* Three a triangle, anticlockwise from the front. */
    Vec3 *positions;
    /* Any of the rest may be NULL. */
    Vec3 *normals;          /* Need not be unit. Where they are zero, shading is flat. */
    Vec2 *uvs[MAX_UV_SETS]; /* (0, 0) is the top left of an image. */
    Vec4 *tangents;         /* As in glTF: w is the sign of the bitangent. */
    Vec4 *colors;           /* Linear RGBA, which multiplies the material's colour and alpha. */
    /* Meshes of any scenes that have one identity and one revision are equal, and are stored once.
     * With 0, the mesh is known by its scene's serial number and its index. */
    uint64_t identity;
    uint64_t revision; /* Differs whenever the vertices do, so that a compiler can tell. */
    Point origin;      /* What a snapshot's skinned positions are measured from. */
    bool is_rewound;   /* A mirrored joint has swapped corners, which another pose may not do. */
    Topology topology;
    float *radii; /* For each vertex of points and lines, and otherwise NULL. */
} Mesh;

typedef struct Texture {
    uint32_t image;  /* One that failed to decode has no pixels, and its textures do nothing. */
    uint32_t uv_set; /* Below MAX_UV_SETS. A mesh that lacks it has (0, 0) everywhere. */
    WrapMode wrap_u, wrap_v;
    bool nearest;
    bool srgb;                /* Whether RGB is decoded before it is filtered. */
    float uv_transform[2][3]; /* Affine, on (u, v, 1). */
    uint32_t driver;          /* Of the transform. Counted from 1, or 0 for none. */
} Texture;

typedef struct Object {
    const char *name; /* From scene_keep_name, or NULL. */
    GeometryKind geometry;
    uint32_t mesh; /* For GEOMETRY_MESH. Objects that share one are instances. */
    uint32_t material;
    Transform transform;
    uint32_t track;    /* Applied after `transform`; or NO_INDEX. */
    uint32_t deformer; /* Bends the mesh; or NO_INDEX. */
    bool casts_shadow;
    /* A program has given it a transform. It is then an instance, so that moving it is quick. */
    bool is_placed;
    bool is_hidden;             /* It keeps its id. A snapshot gives it an empty mesh. */
    bool is_hidden_from_camera; /* It still emits, reflects and casts a shadow. */
    uint32_t visibility;        /* Counted from 1, or 0 if it always shows. */
} Object;

/* A light with no surface. An area light is an object with an emissive material. */
typedef struct Light {
    const char *name; /* From scene_keep_name, or NULL. */
    LightKind kind;
    Point position;
    Point direction; /* That light travels in; not zero. */
    Vec3 intensity;  /* Candela, or lux for a directional light. */
    Vec3 color;      /* The intensity is this times the strength, unless both are 0. */
    float strength;
    /* Point and spot lights are divided by x + y d + z d^2 at distance d; (0, 0, 1) is physical. */
    Vec3 attenuation;
    float radius; /* Spreads a point or spot light over an unseen disc that faces `direction`. */
    float range;  /* Where a point or spot light has faded to nothing, as in glTF; 0 for never. */
    float inner_cone_degrees, outer_cone_degrees; /* From a spot's axis. */
    uint32_t track;              /* Moves its position and direction; or NO_INDEX. */
    uint32_t driver, visibility; /* Counted from 1, or 0 for none. */
} Light;

/* Any light as a program edits it: in its own space, and whether or not it is hidden. */
typedef struct Lamp {
    Light beam;
    uint32_t object; /* The shape of an area light, or NO_INDEX. The rest are for that. */
    Point up;
    double size[2];
} Lamp;

typedef struct CameraKey {
    double time;
    Point eye, look_at, up; /* `look_at` is not `eye`. */
} CameraKey;

typedef struct Camera {
    const char *name;      /* From scene_keep_name, or NULL. */
    ARRAY(CameraKey) keys; /* At least one, in order of time. */
    bool stepped;
    bool has_default_up; /* Its file gives none, so the up axis replaces that of its keys. */
    bool has_track;      /* Its keys are then in the space of `track`. */
    uint32_t track;
    double fov_degrees;         /* Full and vertical. */
    double orthographic_height; /* In scene units; 0 for a perspective camera. */
    double aperture;            /* Lens radius; 0 for a pinhole. */
    double focus_distance;      /* Along the view axis; 0 focuses on `look_at`. */
    double aspect_ratio;        /* Width over height; 0 takes the picture's. */
    double near_clip, far_clip; /* Along the view axis; 0 for none. */
    uint32_t driver;            /* Of the lens. Counted from 1, or 0 for none. */
} Camera;

typedef ARRAY(const char *) NameList; /* Entries may be NULL. */

typedef struct SceneFile {
    const char *path;
    uint64_t hash; /* Of its bytes as they were loaded; 0 if the load did not read it. */
} SceneFile;

typedef struct HelioScene {
    ARRAY(Mesh) meshes;
    ARRAY(TextureImage) images;
    ARRAY(Texture) textures;
    ARRAY(Material) materials;
    ARRAY(Curve) curves;
    ARRAY(Channel) channels;
    ARRAY(Driver) drivers;
    ARRAY(VisibilityTrack) visibilities;
    ARRAY(Track) tracks;
    ARRAY(Rig) rigs;
    ARRAY(Skin) skins;
    ARRAY(Deformer) deformers;
    ARRAY(Object) objects;
    ARRAY(Light) lights;
    /* Only editing reads these. They cover every area light, and the first `lamp_lights` lights. */
    ARRAY(Lamp) lamps;
    size_t lamp_lights;
    ARRAY(Camera) cameras;
    ARRAY(struct Shared *) shares; /* The owners of what the scene borrows. */
    struct Editor *editor;         /* NULL until a program asks for a handle or adds something. */
    HelioSceneSettings settings;
    bool has_ambient; /* Otherwise the Whitted integrator takes the environment's mean. */
    Vec3 ambient;
    NameList scene_names, animation_names, variant_names;
    ARRAY(const char *) warnings;
    ARRAY(SceneFile) files;
    NameList searched_folders;
    uint64_t files_hash;  /* Of their hashes, each tied to the references that led to its file. */
    uint32_t checksum;    /* Of what the files do not tell: the load options, and added meshes. */
    bool has_lost_a_name; /* Memory ran out, so the load must fail even if the reader went on. */
    /* A reader sets this to a clause that says how it reads the files otherwise than release 0.1.0
     * did, so that no checkpoint of that release is blended with the new picture. Or NULL. */
    const char *change_since_v1;
    ARRAY(char *) kept_text;
    uint64_t serial; /* No other scene of this process has had it. */
    struct Witness *witness;
    /* Edits are counted, so that each renderer can ask what has changed since it last looked. */
    uint64_t revision;
    uint64_t last_changes[CHANGE_BITS]; /* For each CHANGE_ bit, the last revision that had it. */
    uint64_t last_freeing;              /* The last one that freed an image or a mesh. */
    /* What a snapshot was taken of, and when. NULL in any other scene. */
    const struct HelioScene *source;
    double time;
    bool has_empty_mesh; /* A snapshot's last mesh is that of its hidden objects. */
} Scene;

/* An empty scene with default settings, or NULL. Free it with helio_scene_destroy. */
Scene *scene_create(void);

/* Call it after each edit of a scene that a renderer may have, with the CHANGE_ bits of the parts
 * that were edited. For new vertices, also give the mesh a new revision. */
void scene_note_change(Scene *scene, uint32_t changes);
/* The last revision that changed which objects there are, or where they or their vertices are. */
uint64_t scene_shape_revision(const Scene *scene);
uint32_t scene_changes_since(const Scene *scene, uint64_t revision);

/* Gives a scene's meshes, images and deformers their identities, once its files are read. */
void scene_identify_parts(Scene *scene);

/* These copy `length` bytes for the life of the scene, or give NULL. A name is made printable. */
const char *scene_keep_text(Scene *scene, const char *text, size_t length);
const char *scene_keep_name(Scene *scene, const char *text, size_t length);

/* Records a warning, unless it repeats one. Past a hundred, one more says that others follow. */
void scene_warn(Scene *scene, const char *format, ...) PRINTF_LIKE(2);

/* Records that the scene reads `path`, so that no output replaces it. */
bool scene_note_file(Scene *scene, const char *path, HelioError *error);

bool scene_material_uses_uv_set(const Scene *scene, uint32_t material, uint32_t set);

/* A copy to be freed with free, or NULL for NULL. Without memory it also clears `ok`. */
void *copy_bytes(const void *data, size_t size, bool *ok);

/* False without memory. Free `out` in either case. */
bool mesh_copy(const Mesh *mesh, Mesh *out);
void mesh_free(Mesh *mesh);

/* Repeating and bilinear, with no transform. */
Texture texture_of_image(uint32_t image, bool srgb);
/* Still, untransformed and casting a shadow. */
Object object_of_geometry(GeometryKind geometry, uint32_t material);
/* White and of unit strength at the origin, pointing down, with physical attenuation. */
Light light_of_kind(LightKind kind);
/* Sets the intensity, and remembers its two factors. */
void light_set_strength(Light *light, Vec3 color, float strength);

/* Makes lamps for the lights that have none, which keeps them all in order. False without memory.
 */
bool scene_cover_lights(Scene *scene);
/* Where an area light's shape goes, so that it shines along the beam from its front. */
Transform lamp_shape_transform(const Lamp *lamp, GeometryKind shape);
