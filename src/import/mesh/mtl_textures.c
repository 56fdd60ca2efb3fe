#include "import/mesh/mtl_textures.h"

#include <strings.h>

#define LARGEST_EXPONENT 1000.0f

typedef enum Response {
    RESPONSE_PLAIN,
    RESPONSE_INVERSE,
    RESPONSE_EXPONENT, /* From a share of Ns to a roughness. */
} Response;

/* What one channel of a texture is to hold. */
typedef struct Source {
    const MtlMap *map; /* May be NULL. */
    ImageChannel channel;
    Response response;
} Source;

typedef struct TexturePlanner {
    Import import; /* Its path is the library's, so that maps are looked for beside that. */
    const MtlDefinition *definition;
    Composites *composites;
} TexturePlanner;

const MtlMap *mtl_mask_map(const MtlDefinition *definition)
{
    const MtlMap *opacity = mtl_map(definition, MTL_OPACITY);
    return opacity ? opacity : mtl_map(definition, MTL_TRANSPARENCY);
}

/* The Beckmann alpha of a Blinn-Phong exponent (Walter et al. 2007) is the roughness squared. */
static float roughness_of_exponent(float exponent)
{
    return sqrtf(sqrtf(2.0f / (max_float(exponent, 0.0f) + 2.0f)));
}

/* Blender derives Ns from its roughness by another rule, which is inverted here. */
float mtl_roughness_of_exponent(const MtlDefinition *definition, float exponent)
{
    if (definition->is_from_blender)
        return max_float(1.0f - sqrtf(max_float(exponent, 0.0f) / LARGEST_EXPONENT), 0.0f);
    return roughness_of_exponent(exponent);
}

static Source scalar_source(const MtlMap *map, ImageChannel usual, Response response)
{
    return (Source){map, map && map->names_channel ? map->channel : usual, response};
}

static bool name_one_file(const MtlMap *a, const MtlMap *b)
{
    return a && b && strcasecmp(a->file, b->file) == 0;
}

static bool are_placed_alike(const MtlMap *a, const MtlMap *b)
{
    return a->scale.x == b->scale.x && a->scale.y == b->scale.y && a->offset.x == b->offset.x &&
           a->offset.y == b->offset.y;
}

static float invert(float value)
{
    return 1.0f - value;
}

static ChannelLevels levels_of(const MtlDefinition *definition, Source source)
{
    ChannelLevels levels = {source.map->base, source.map->gain, NULL, 1.0f};
    if (source.response == RESPONSE_INVERSE)
        levels.curve = invert;
    if (source.response == RESPONSE_EXPONENT) { /* Blender's map_Ns never takes this path. */
        const float exponent = definition->entries[MTL_EXPONENT].value.x;
        levels.curve = roughness_of_exponent;
        levels.curve_scale = exponent > 0.0f ? exponent : LARGEST_EXPONENT;
    }
    return levels;
}

static bool plan_composite(const TexturePlanner *planner, const Source sources[COMPOSITE_CHANNELS],
                           bool is_bump, MtlTexture *texture)
{
    const Import *import = &planner->import;
    Composite composite = {.is_bump = is_bump, .repeats = is_bump && !texture->map->clamps};
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        const MtlMap *map = sources[i].map;
        if (!map)
            continue;
        ChannelSource *source = &composite.sources[i];
        if (!import_find_texture(import, map->file, &source->path))
            return false;
        source->channel = sources[i].channel;
        source->levels = levels_of(planner->definition, sources[i]);
        if (!are_placed_alike(map, texture->map))
            import_warn(import, "%s takes the -s and -o of %s, as they share a texture", map->file,
                        texture->map->file);
    }
    return composites_add(planner->composites, &composite, &texture->composite) ||
           error_out_of_memory(import->error);
}

/* A file is used unchanged when each of its channels is already where the texture needs it. */
static bool plan_texture(const TexturePlanner *planner, const Source sources[COMPOSITE_CHANNELS],
                         MtlTexture *texture)
{
    *texture = (MtlTexture){.composite = NO_INDEX};
    bool serves = true;
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        const MtlMap *map = sources[i].map;
        if (!map)
            continue;
        texture->map = texture->map ? texture->map : map;
        serves = serves && name_one_file(map, texture->map) &&
                 sources[i].channel == (ImageChannel)i && sources[i].response == RESPONSE_PLAIN &&
                 map->base == 0.0f && map->gain == 1.0f;
    }
    return serves || plan_composite(planner, sources, false, texture);
}

static bool plan_colors(const TexturePlanner *planner, MtlKey key, Source alpha,
                        MtlTexture *texture)
{
    const MtlMap *map = mtl_map(planner->definition, key);
    const Source sources[] = {{map, CHANNEL_RED, RESPONSE_PLAIN},
                              {map, CHANNEL_GREEN, RESPONSE_PLAIN},
                              {map, CHANNEL_BLUE, RESPONSE_PLAIN},
                              alpha};
    return plan_texture(planner, sources, texture);
}

static Source mask_source(const MtlDefinition *definition)
{
    const MtlMap *mask = mtl_mask_map(definition);
    if (name_one_file(mask, mtl_map(definition, MTL_DIFFUSE)))
        return scalar_source(mask, CHANNEL_ALPHA, RESPONSE_PLAIN);
    if (mtl_map(definition, MTL_OPACITY))
        return scalar_source(mask, CHANNEL_MASK, RESPONSE_PLAIN);
    return scalar_source(mask, CHANNEL_GREY, RESPONSE_INVERSE);
}

/* Blender writes its roughness map as map_Ns, and its metallic map as map_refl. Green and blue are
 * right for grey files as well as for packed ones. */
static bool plan_metallic_roughness(const TexturePlanner *planner, MtlTexture *texture)
{
    const MtlDefinition *definition = planner->definition;
    const MtlMap *roughness = mtl_map(definition, MTL_ROUGHNESS);
    const MtlMap *exponent = mtl_map(definition, MTL_EXPONENT);
    const MtlMap *metallic = mtl_map(definition, MTL_METALLIC);
    if (definition->is_from_blender) {
        roughness = roughness ? roughness : exponent;
        metallic = metallic ? metallic : mtl_map(definition, MTL_REFLECTION);
    }
    Source sources[COMPOSITE_CHANNELS] = {
        [CHANNEL_GREEN] = scalar_source(roughness, CHANNEL_GREEN, RESPONSE_PLAIN),
        [CHANNEL_BLUE] = scalar_source(metallic, CHANNEL_BLUE, RESPONSE_PLAIN),
    };
    if (!roughness && !definition->entries[MTL_ROUGHNESS].is_given)
        sources[CHANNEL_GREEN] = scalar_source(exponent, CHANNEL_GREY, RESPONSE_EXPONENT);
    if (!plan_texture(planner, sources, texture))
        return false;
    /* A lone map is repacked, since its other channel would scale the other quantity. */
    const bool is_lone = !sources[CHANNEL_GREEN].map != !sources[CHANNEL_BLUE].map;
    return !is_lone || texture->composite != NO_INDEX ||
           plan_composite(planner, sources, false, texture);
}

/* Blender and others write a normal map as a bump map, so only its pixels tell what it is. */
static bool plan_normals(const TexturePlanner *planner, MtlTexture *texture)
{
    const MtlMap *normals = mtl_map(planner->definition, MTL_NORMAL);
    const MtlMap *bump = mtl_map(planner->definition, MTL_BUMP);
    *texture = (MtlTexture){normals ? normals : bump, NO_INDEX};
    if (normals || !bump)
        return true;
    MtlMap heights = *bump; /* Its gain goes into the normal scale, to keep precision. */
    heights.base = 0.0f;
    heights.gain = 1.0f;
    const Source sources[COMPOSITE_CHANNELS] = {
        [CHANNEL_ALPHA] = scalar_source(&heights, CHANNEL_GREY, RESPONSE_PLAIN),
    };
    return plan_composite(planner, sources, true, texture);
}

bool mtl_plan(const Import *import, const MtlDefinition *definition, Composites *composites,
              MtlPlan *out)
{
    TexturePlanner planner = {*import, definition, composites};
    planner.import.path = definition->path;
    out->definition = definition;
    return plan_colors(&planner, MTL_DIFFUSE, mask_source(definition), &out->color) &&
           plan_colors(&planner, MTL_EMISSION, (Source){0}, &out->emission) &&
           plan_colors(&planner, MTL_SPECULAR, (Source){0}, &out->specular) &&
           plan_metallic_roughness(&planner, &out->metallic_roughness) &&
           plan_normals(&planner, &out->normal);
}
