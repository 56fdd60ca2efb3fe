/* Which of a material's maps go into which texture. */
#pragma once

#include "import/mesh/composite.h"
#include "import/mesh/mtl.h"

typedef struct MtlTexture {
    const MtlMap *map;  /* Gives the UV transform. NULL when there is no such texture. */
    uint32_t composite; /* NO_INDEX when the map's image is used unchanged. */
} MtlTexture;

/* A material whose images are yet to be made. */
typedef struct MtlPlan {
    const MtlDefinition *definition;
    MtlTexture color, metallic_roughness, normal, emission, specular;
    bool has_mask; /* It names an opacity map, and that was found. */
    /* What the maps are to be multiplied by. These are kept out of the images, so that materials
     * which differ only in them can share one. */
    float mask_factor, roughness_factor, metallic_factor;
} MtlPlan;

/* Fills a plan for each material that has a definition, and adds the composites that they need. */
bool mtl_plan(const Import *import, const MtlMaterial *materials, size_t count, MtlPlan *plans);

/* The roughness that means the same as an Ns. */
float mtl_roughness_of_exponent(const MtlDefinition *definition, float exponent);

/* The map of opacity or transparency, or NULL. */
const MtlMap *mtl_mask_map(const MtlDefinition *definition);
