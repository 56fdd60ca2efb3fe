/* Parsing MTL material libraries. mtl_material.c converts the result to our materials. */
#pragma once

#include "image/channels.h"
#include "import/mesh/cursor.h"
#include "import/model.h"

typedef enum MtlKey {
    MTL_DIFFUSE,
    MTL_SPECULAR,
    MTL_AMBIENT,
    MTL_EMISSION,
    MTL_FILTER,
    MTL_EXPONENT,
    MTL_IOR,
    MTL_OPACITY,
    MTL_TRANSPARENCY,
    MTL_ILLUMINATION,
    MTL_ROUGHNESS,
    MTL_METALLIC,
    MTL_NORMAL,
    MTL_BUMP,
    MTL_SHEEN, /* The maps of this and the later keys are not rendered. */
    MTL_CLEARCOAT,
    MTL_CLEARCOAT_ROUGHNESS,
    MTL_ANISOTROPY,
    MTL_ANISOTROPY_ROTATION,
    MTL_DECAL,
    MTL_DISPLACEMENT,
    MTL_REFLECTION,
    MTL_KEY_COUNT,
} MtlKey;

typedef struct MtlMap {
    const char *file; /* Kept by the scene. NULL when there is no map. */
    Vec2 scale, offset;
    float bump_scale;
    float base, gain; /* From -mm. They apply to stored values from 0 to 1. */
    bool clamps;
    bool names_channel;
    ImageChannel channel;
} MtlMap;

typedef struct MtlEntry {
    bool is_given;
    Vec3 value; /* A single number fills all three. */
    MtlMap map;
} MtlEntry;

typedef struct MtlDefinition {
    const char *name; /* Owned by the scene, and not made printable. */
    const char *path; /* The path of its library. */
    bool is_from_blender;
    MtlEntry entries[MTL_KEY_COUNT];
} MtlDefinition;

typedef ARRAY(MtlDefinition) MtlLibrary;

/* Adds the definitions in the file at `path`. Mistakes in the file are only warnings. */
bool mtl_read(const Import *import, const char *path, MtlLibrary *library);

/* The statements that set a key's value and its map. The usual spelling comes first. */
typedef struct MtlKeywords {
    const char *value[2], *map[2];
} MtlKeywords;

extern const MtlKeywords mtl_keywords[MTL_KEY_COUNT];

/* NULL when the definition has no such map. */
static inline const MtlMap *mtl_map(const MtlDefinition *definition, MtlKey key)
{
    return definition->entries[key].map.file ? &definition->entries[key].map : NULL;
}
