/* The colour of a place on a mesh, straight from the scene's description. It needs no compiled
 * scene, so it is quick for a few places, but it does not filter textures. */
#pragma once

#include "scene/scene.h"

typedef struct MeshPlace {
    const Mesh *mesh;
    const uint32_t *corners; /* Of one triangle. */
    float weights[3];
} MeshPlace;

/* The base colour plus any emission, as 8-bit sRGB. False where alpha cuts the surface away. */
bool surface_color_at(const Scene *scene, const Material *material, const MeshPlace *place,
                      uint8_t out[3]);
