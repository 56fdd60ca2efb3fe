/* Which of a material's maps go into which texture. */
#pragma once

#include "import/mesh/mtl.h"
#include "import/mesh/polygons.h"
#include "import/mesh/recipes.h"

typedef struct MtlTexture {
    const MtlMap *map; /* That places it. NULL when there is no such texture. */
    uint32_t recipe;   /* NO_INDEX when the map's file serves as it is. */
} MtlTexture;

/* A material whose images are yet to be made. */
typedef struct MtlPlan {
    const MtlDefinition *definition;
    MtlTexture color, finish, normal, emission, specular; /* `finish` is metal and roughness. */
} MtlPlan;

/* Adds the recipes that the definition needs. */
bool mtl_plan(const Import *import, const MtlDefinition *definition, Recipes *recipes,
              MtlPlan *out);

/* Once the recipes are made, adds the material that a plan means to the scene. */
bool mtl_add_material(const Import *import, const MtlPlan *plan, const Recipes *recipes,
                      FaceGroup *group);

/* The roughness that means the same as an Ns. */
float mtl_roughness_of_exponent(const MtlDefinition *definition, float exponent);

/* The map of opacity or transparency, or NULL. */
const MtlMap *mtl_mask_map(const MtlDefinition *definition);
