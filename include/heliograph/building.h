/* Scenes from arrays. */
#ifndef HELIOGRAPH_BUILDING_H
#define HELIOGRAPH_BUILDING_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct HelioMesh {
    size_t vertex_count, triangle_count;
    const float *positions;  /* XYZ for each vertex. */
    const uint32_t *indices; /* Three for each triangle, anticlockwise from the front. */
    /* Any of the rest may be NULL. */
    const float *normals;    /* XYZ, of any length. Without them, shading is flat. */
    const float *uvs;        /* UV. (0, 0) is the top left of the texture, which repeats. */
    const float *colors;     /* Linear RGBA from 0 to 1, which multiplies the base colour. */
    const double *transform; /* An affine 4x4 matrix, by rows, that places the mesh. */
    /* What the positions are measured from, so that floats hold a distant mesh well. */
    double origin[3];
} HelioMesh;

typedef struct HelioTexture {
    size_t width, height;
    const uint8_t *pixels; /* sRGB with straight alpha, top row first. May be NULL. */
} HelioTexture;

/* glTF's metallic-roughness model. Numbers are from 0 to 1 unless noted. Wherever the product of
 * the alphas is under 1, the surface is partly absent. */
typedef struct HelioMaterial {
    float base_color[4];  /* Linear RGBA. */
    HelioTexture texture; /* Multiplies the base colour. */
    float metallic, roughness;
    float emission[3]; /* Radiance of any size, from both sides. */
    float transmission;
    float ior;  /* From 1 to 10. */
    bool solid; /* Whether transmitted light refracts. Otherwise the mesh is a thin wall. */
    /* Give these in place of `texture.pixels` for more than 8 bits: linear RGBA with straight
     * alpha, of the texture's size. */
    const float *linear_pixels;
} HelioMaterial;

/* White, opaque, solid plastic, of roughness 0.5 and index 1.5. */
HELIO_API HelioMaterial helio_material_default(void);

/* An empty scene, which is framed and lit as a model file is. Free it with helio_scene_destroy. */
HELIO_API HelioScene *helio_scene_create(HelioError *error);

/* Checks and copies a mesh and its material into any scene, as its next object. A failure leaves
 * the scene as it was. A renderer that has the scene must be idle, and shows the mesh from its next
 * restart. The mesh is then like one from a file: its transform is its own, and any that a program
 * sets later is applied after it. */
HELIO_API bool helio_scene_add_mesh(HelioScene *scene, const HelioMesh *mesh,
                                    const HelioMaterial *material, HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
