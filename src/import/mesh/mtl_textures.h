/* Which of a material's maps go into which texture. */
#pragma once

#include "import/mesh/composite.h"
#include "import/mesh/mtl.h"
#include "import/mesh/polygons.h"

typedef struct MtlTexture {
    const MtlMap *map;  /* Gives the UV transform. NULL when there is no such texture. */
    uint32_t composite; /* NO_INDEX when the map's file is used unchanged. */
} MtlTexture;

/* A material whose images are yet to be made. */
typedef struct MtlPlan {
    const MtlDefinition *definition;
    MtlTexture color, metallic_roughness, normal, emission, specular;
} MtlPlan;

/* Adds the composites that the definition needs. */
bool mtl_plan(const Import *import, const MtlDefinition *definition, Composites *composites,
              MtlPlan *out);

/* Adds a plan's material to the scene. The composites must have been made. */
bool mtl_add_material(const Import *import, const MtlPlan *plan, const Composites *composites,
                      FaceGroup *group);

/* The roughness that means the same as an Ns. */
float mtl_roughness_of_exponent(const MtlDefinition *definition, float exponent);

/* The map of opacity or transparency, or NULL. */
const MtlMap *mtl_mask_map(const MtlDefinition *definition);
