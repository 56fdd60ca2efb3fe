/* MTL material libraries: what they say, and the materials that they mean. */
#pragma once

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
    MTL_SHEEN,
    MTL_CLEARCOAT,
    MTL_ANISOTROPY,
    MTL_DISPLACEMENT,
    MTL_REFLECTION,
    MTL_KEY_COUNT,
} MtlKey;

typedef struct MtlMap {
    const char *file; /* Kept by the scene. NULL when there is no map. */
    Vec2 scale, offset;
    float bump_scale;
    bool clamps;
} MtlMap;

typedef struct MtlEntry {
    bool is_given;
    Vec3 value; /* A single number fills all three. */
    MtlMap map;
} MtlEntry;

typedef struct MtlDefinition {
    const char *name; /* Kept by the scene, with the file's own bytes. */
    const char *path; /* Of its library. */
    bool is_from_blender;
    MtlEntry entries[MTL_KEY_COUNT];
} MtlDefinition;

typedef ARRAY(MtlDefinition) MtlLibrary;

/* Adds the definitions in the file at `path`. Its faults are warnings. */
bool mtl_read(const Import *import, const char *path, MtlLibrary *library);

/* The statement that sets a key's map, such as "map_Kd". */
const char *mtl_map_keyword(MtlKey key);

/* Adds the material that a definition means to the scene, with its textures. */
bool mtl_add_material(const Import *import, const MtlDefinition *definition, uint32_t *index);
