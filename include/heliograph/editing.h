/* Changing a scene, whether it was loaded or created.
 *
 * Use a scene from one thread at a time, and edit it only while the renderers that have it are
 * idle. They show the edit from their next restart, exactly as they would show a scene that was
 * built that way. A call that fails changes nothing. `error` may always be NULL. */
#ifndef HELIOGRAPH_EDITING_H
#define HELIOGRAPH_EDITING_H

#include "building.h"
#include "properties.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Handles ------------------------------------------------------------------------------- */

/* Names one thing in one scene. It is a plain value that needs no freeing, and handles of the same
 * thing have the same bytes. Using one that is zeroed, removed or another scene's is an error. */
typedef struct HelioHandle {
    uint64_t scene;
    uint32_t slot, generation;
} HelioHandle;

/* HELIO_KIND_NONE if the handle names nothing in the scene. */
HELIO_API HelioKind helio_scene_kind(const HelioScene *scene, HelioHandle handle);

/* Lists the things of one kind in `owner`, or in the whole scene if that is NULL. Writes up to
 * `capacity` handles, and sets `count` to how many there are.
 *
 * A model has objects, materials and lights. An object has itself and the material that it shows.
 * An area light is listed both as a light and as an object, so the scene's object number N has the
 * id N + 1. */
HELIO_API bool helio_scene_parts(HelioScene *scene, const HelioHandle *owner, HelioKind kind,
                                 HelioHandle *parts, size_t capacity, size_t *count,
                                 HelioError *error);

/* The first of those things that has this name. */
HELIO_API bool helio_scene_find(HelioScene *scene, const HelioHandle *owner, HelioKind kind,
                                const char *name, HelioHandle *out, HelioError *error);

/* The model that a thing is part of, or a zeroed handle if there is none. */
HELIO_API bool helio_scene_owner(const HelioScene *scene, HelioHandle handle, HelioHandle *out,
                                 HelioError *error);

/* Empty if it has none, and NULL on failure. It is valid until the scene's next edit. A model is
 * named after its file at first. */
HELIO_API const char *helio_scene_name(const HelioScene *scene, HelioHandle handle,
                                       HelioError *error);
HELIO_API bool helio_scene_set_name(HelioScene *scene, HelioHandle handle, const char *name,
                                    HelioError *error);

/* The values that a model, an object or an area light has in the `id` pass, listed as parts are.
 * Hiding changes no id, and removing lowers the later ones. HELIO_SCENE_OBJECTS has their names. */
HELIO_API bool helio_scene_ids(const HelioScene *scene, HelioHandle handle, uint32_t *ids,
                               size_t capacity, size_t *count, HelioError *error);

/* ---- Adding and removing ------------------------------------------------------------------- */

/* A file that was read to be placed in scenes. It never changes, and any threads may share it. Its
 * meshes and images are stored once, however often it is placed. */
typedef struct HelioModel HelioModel;

/* Reads what helio_scene_load reads. The model is freed when the caller has released it and no
 * scene uses it. */
HELIO_API HelioModel *helio_model_load(const char *path, const HelioLoadOptions *options,
                                       HelioError *error);
HELIO_API void helio_model_release(HelioModel *model);

/* For helio_scene_info and helio_scene_list. It lives as long as the model. */
HELIO_API const HelioScene *helio_model_scene(const HelioModel *model);

/* Says which way is up in a scene that is still empty. Models and shapes are then turned to match,
 * lights point down that axis, and the scene's settings name it. It is Y at first. */
HELIO_API bool helio_scene_set_up_axis(HelioScene *scene, HelioUpAxis up, HelioError *error);

/* In the calls below, a transform is an affine 4x4 matrix by rows, or NULL for the identity, and
 * `out` may be NULL. */

/* Places a model's objects and lights, with their animation and with materials of their own. The
 * model is first turned so that its up axis is the scene's. `up` names the model's, or is
 * HELIO_UP_AUTO for that of its format. Its warnings and files join the scene's. Its cameras and
 * settings are left out. */
HELIO_API bool helio_scene_add_model(HelioScene *scene, HelioModel *model, HelioUpAxis up,
                                     const double *transform, HelioHandle *out, HelioError *error);

/* As helio_scene_add_mesh, but gives the object's handle, and the mesh's transform is the one that
 * helio_scene_set_transform replaces. `material` may be NULL for the default.
 * Equal arrays are stored once in the process, until one of their meshes is edited. */
HELIO_API bool helio_scene_add_object(HelioScene *scene, const HelioMesh *mesh,
                                      const HelioMaterial *material, HelioHandle *out,
                                      HelioError *error);

/* Each is centred on the origin and one unit across. Flat ones face along the scene's up axis. */
typedef enum HelioShape {
    HELIO_SHAPE_SPHERE,
    HELIO_SHAPE_BOX,
    HELIO_SHAPE_RECTANGLE,
    HELIO_SHAPE_DISC,
    HELIO_SHAPE_PLANE, /* Infinite. */
} HelioShape;

/* `material` may be NULL for the default. */
HELIO_API bool helio_scene_add_shape(HelioScene *scene, HelioShape shape,
                                     const HelioMaterial *material, const double *transform,
                                     HelioHandle *out, HelioError *error);

typedef enum HelioLightType {
    HELIO_LIGHT_POINT,
    HELIO_LIGHT_SPOT,
    HELIO_LIGHT_DIRECTIONAL,
    /* Area lights. These are surfaces, which the camera sees and which shine from their front. */
    HELIO_LIGHT_RECTANGLE,
    HELIO_LIGHT_DISC,
    HELIO_LIGHT_SPHERE,
} HelioLightType;

/* A white light of intensity 1 at the origin, which points down. Its properties set the rest. */
HELIO_API bool helio_scene_add_light(HelioScene *scene, HelioLightType type, HelioHandle *out,
                                     HelioError *error);

/* A material for helio_scene_assign_material, which stays until it is removed. `material` may be
 * NULL for the default. */
HELIO_API bool helio_scene_add_material(HelioScene *scene, const HelioMaterial *material,
                                        HelioHandle *out, HelioError *error);

/* Adds a copy of a model or an object as it now is, with `transform` in place of its own. The copy
 * has its own materials, but shares the original's vertices: new vertices show in both. */
HELIO_API bool helio_scene_instance(HelioScene *scene, HelioHandle original,
                                    const double *transform, HelioHandle *out, HelioError *error);

/* Removes anything, with its parts. The materials that came with it go too, once no object shows
 * them. A material that is in use cannot be removed. */
HELIO_API bool helio_scene_remove(HelioScene *scene, HelioHandle handle, HelioError *error);

/* Lets a material go as soon as no object shows it, which may be at once. */
HELIO_API bool helio_scene_release(HelioScene *scene, HelioHandle material, HelioError *error);

/* ---- Properties and transforms ------------------------------------------------------------- */

/* `count` is the property's own, or 1 to give all its numbers one value. A value that a file
 * animates stands still from then on. So do both of a light's colour and intensity, both of its
 * angles, or both of its position and direction. */
HELIO_API bool helio_scene_set(HelioScene *scene, HelioHandle handle, HelioProperty property,
                               const double *values, size_t count, HelioError *error);

/* Writes as many numbers as the property has. An animated one is given as it is at time 0. */
HELIO_API bool helio_scene_get(const HelioScene *scene, HelioHandle handle, HelioProperty property,
                               double *values, HelioError *error);

/* The transform of a model, an object or a light. It is applied after whatever places and animates
 * the thing in its file, so it is the identity at first. A model's is applied after its parts'. */
HELIO_API bool helio_scene_set_transform(HelioScene *scene, HelioHandle handle,
                                         const double *transform, HelioError *error);
HELIO_API bool helio_scene_transform(const HelioScene *scene, HelioHandle handle,
                                     double transform[16], HelioError *error);

/* Sets `count` transforms, or none: `handles[i]` is in `scenes[i]`, and takes the 16 numbers from
 * `transforms[16 * i]`. */
HELIO_API bool helio_set_transforms(HelioScene *const *scenes, const HelioHandle *handles,
                                    const double *transforms, size_t count, HelioError *error);

/* ---- Materials and textures ---------------------------------------------------------------- */

/* Makes an object, or every object of a model, show a material of the same scene. */
HELIO_API bool helio_scene_assign_material(HelioScene *scene, HelioHandle handle,
                                           HelioHandle material, HelioError *error);

typedef enum HelioSampleType {
    HELIO_SAMPLE_UINT8,
    HELIO_SAMPLE_UINT16,
    HELIO_SAMPLE_FLOAT,
} HelioSampleType;

typedef enum HelioWrap {
    HELIO_WRAP_REPEAT,
    HELIO_WRAP_CLAMP,
    HELIO_WRAP_MIRROR,
} HelioWrap;

/* An image, and how it lies on a surface. */
typedef struct HelioTextureMap {
    /* Top row first, with straight alpha. In a slot of colours, whole numbers are sRGB. Floats are
     * linear and from 0 to 1, but may be larger for emission. */
    const void *pixels;
    size_t width, height;
    uint32_t channels; /* 1 for grey, 2 for grey and alpha, 3 for RGB or 4 for RGBA. */
    HelioSampleType type;
    const char *path; /* An image file to read, in place of the five above. */
    HelioWrap wrap_u, wrap_v;
    bool nearest;          /* Otherwise it is filtered. */
    uint32_t uv_set;       /* From 0 to 7. A mesh that lacks the set has (0, 0) everywhere. */
    float transform[2][3]; /* Affine, on (u, v, 1). */
} HelioTextureMap;

/* No image yet: four channels of 8 bits, repeating and filtered, with no transform. */
HELIO_API HelioTextureMap helio_texture_map_default(void);

/* Copies a texture into a slot of a material. NULL empties the slot. Equal images are stored once.
 * A slot that reads A takes a grey image's one channel for it. */
HELIO_API bool helio_scene_set_texture(HelioScene *scene, HelioHandle material,
                                       HelioTextureSlot slot, const HelioTextureMap *map,
                                       HelioError *error);

/* The pixels have four channels and are valid until the scene's next edit. They are NULL for an
 * empty slot. Setting a map that still has them is quick, and changes only how they lie. */
HELIO_API bool helio_scene_texture(const HelioScene *scene, HelioHandle material,
                                   HelioTextureSlot slot, HelioTextureMap *out, HelioError *error);

/* ---- Vertices ------------------------------------------------------------------------------ */

/* As in HelioMesh. What is NULL is kept, except as helio_scene_set_vertices says. */
typedef struct HelioVertices {
    size_t count; /* The mesh's own, which cannot change. */
    const float *positions, *normals, *uvs, *colors;
    double origin[3]; /* Read only with positions. */
} HelioVertices;

/* Gives new vertices to an object's mesh, in its own space and before any skin or morph.
 *
 * If a mesh has normals and is given positions alone, its normals are worked out afresh from the
 * triangles round each vertex. Once this call has given it normals, they are kept instead. A mesh
 * with no normals stays flat. Unless only colours are given, tangents from a file are dropped, and
 * are then worked out as for a mesh from arrays. */
HELIO_API bool helio_scene_set_vertices(HelioScene *scene, HelioHandle object,
                                        const HelioVertices *vertices, HelioError *error);

/* An object's mesh, in its own space. The arrays are valid until the scene's next edit, and
 * `transform` is NULL. A line from a to b is the triangle (a, b, b), and a point is (a, a, a). */
HELIO_API bool helio_scene_mesh(const HelioScene *scene, HelioHandle object, HelioMesh *out,
                                HelioError *error);

typedef struct HelioTriangles {
    size_t vertex_count, triangle_count;
    float *positions;  /* XYZ for each vertex, in the scene's own coordinates. */
    uint32_t *indices; /* Three for each triangle, anticlockwise from the front. */
    uint32_t *ids;     /* For each triangle, its object's value in the `id` pass. */
} HelioTriangles;

/* The triangles of `handle`, or of the whole scene if that is NULL, as they are placed, skinned and
 * morphed at `time`. Hidden objects, analytic shapes, points and lines have none. Free `out` with
 * helio_triangles_free. */
HELIO_API bool helio_scene_triangles(const HelioScene *scene, const HelioHandle *handle,
                                     double time, HelioTriangles *out, HelioError *error);
HELIO_API void helio_triangles_free(HelioTriangles *triangles);

#ifdef __cplusplus
}
#endif

#endif
