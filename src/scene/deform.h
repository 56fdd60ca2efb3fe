/* Morph targets and skinning. */
#pragma once

#include "scene/scene.h"

/* The floats of one attribute, `width` a vertex, of which a morph changes the first `morphed`. */
typedef struct MorphedValues {
    float *values; /* NULL when the mesh lacks it. */
    uint32_t width, morphed;
} MorphedValues;

MorphedValues mesh_morphed_values(const Mesh *mesh, MorphAttribute attribute);

/* Makes a new mesh: `rest` as it is deformed at `time`. Its positions are measured from `origin`,
 * so that floats hold them well wherever the skeleton is. If that is NULL, one is chosen. False
 * without memory. */
bool mesh_deform(const Scene *scene, const Mesh *rest, const Deformer *deformer, double time,
                 const Point *origin, Mesh *out);

/* The weight of a morph target, for a deformer that has weights. */
double deformer_weight(const Scene *scene, const Deformer *deformer, uint32_t target, double time);
