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
    /* Other formats may embed the image, and then `file` only names it in messages. The bytes are
     * borrowed, and maps of one image give the same address. */
    Bytes embedded;
    /* They may also give a UV set, wrap modes and a transform here, in place of the options. */
    const Texture *placement;
    Vec2 scale, offset;
    float bump_scale;
    float base, gain; /* From -mm. They apply to stored values from 0 to 1. */
    bool clamps;
    bool names_channel;
    ImageChannel channel;
} MtlMap;

/* A map with no options. */
static inline MtlMap mtl_plain_map(const char *file)
{
    return (MtlMap){.file = file, .scale = {1.0f, 1.0f}, .bump_scale = 1.0f, .gain = 1.0f};
}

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

/* The number of the illumination model, from 0 to 10. */
static inline int mtl_illumination(const MtlDefinition *definition)
{
    const MtlEntry *entry = &definition->entries[MTL_ILLUMINATION];
    return entry->is_given ? (int)clamp_float(entry->value.x, 0.0f, 10.0f) : 2;
}

/* Whether the illumination model refracts. Blender writes 6 for what is metallic and clear. */
static inline bool mtl_is_glass(const MtlDefinition *definition)
{
    const int model = mtl_illumination(definition);
    return model == 7 || (model == 6 && !definition->is_from_blender);
}

/* One material that a model uses. */
typedef struct MtlMaterial {
    MtlDefinition *definition; /* If this is NULL, the material is passed over. */
    /* The results, which mtl_add_materials fills. */
    uint32_t index;     /* Into the scene's materials. */
    bool has_color_map; /* A colour map was found, and stands in for Kd. */
} MtlMaterial;

/* Changes the definitions of a model's materials where an exporter plainly meant something else,
 * with a warning for each guess. */
void mtl_mend_slips(const Import *import, const MtlMaterial *materials, size_t count);

/* Adds all of a model's materials to the scene at once, so that they share their images and these
 * are made in parallel. Any format with Phong materials can fill definitions for it. */
bool mtl_add_materials(const Import *import, MtlMaterial *materials, size_t count);
