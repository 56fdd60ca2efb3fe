#include "import/mesh/mtl_textures.h"

#include <strings.h>

#define LARGEST_EXPONENT 1000.0f

/* Materials share the image that is made from one map_Ns while their values of Ns + 2 lie within
 * this ratio. A factor then makes the roughness exact where the map is white, and at worst, where
 * it is black, too low by the fourth root of the ratio. */
#define SHARED_EXPONENT_RATIO 2.0f

/* What one channel of a texture is to hold. */
typedef struct Source {
    const MtlMap *map; /* May be NULL. */
    ImageChannel channel;
    ChannelLevels levels;
} Source;

typedef struct TexturePlanner {
    Import import; /* Its path is the library's, so that maps are looked for beside that. */
    const MtlDefinition *definition;
    MtlPlan *plan;
    float shared_exponent; /* The Ns for which the image of its map_Ns is made. */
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

static Source source_of(const MtlMap *map, ImageChannel channel)
{
    return map ? (Source){map, channel, {map->base, map->gain, NULL, 1.0f}} : (Source){0};
}

static Source scalar_source(const MtlMap *map, ImageChannel usual)
{
    return source_of(map, map && map->names_channel ? map->channel : usual);
}

/* Takes the gain of -mm out of a source, if a factor of the material's can stand for it. */
static float take_factor(const TexturePlanner *planner, Source *source)
{
    const ChannelLevels levels = source->levels;
    if (!source->map || levels.curve || levels.base != 0.0f || levels.gain < 0.0f ||
        levels.gain >= 1.0f)
        return 1.0f;
    source->levels.gain = 1.0f;
    planner->import.scene->change_since_v1 = "the gain of a map is no longer rounded";
    return levels.gain;
}

static bool name_one_image(const MtlMap *a, const MtlMap *b)
{
    return a && b && a->embedded.data == b->embedded.data &&
           (a->embedded.data || strcasecmp(a->file, b->file) == 0);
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

/* A missing file gives a warning and no path. False only if memory runs out. */
static bool find_image(const Import *import, const MtlMap *map, MapImage *image)
{
    *image = (MapImage){map->file, map->embedded};
    return map->embedded.data || import_find_texture(import, map->file, &image->path);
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
        if (!find_image(import, map, &source->image))
            return false;
        source->channel = sources[i].channel;
        source->levels = sources[i].levels;
        if (!are_placed_alike(map, texture->map))
            import_warn(import, "%s takes the -s and -o of %s, as they share a texture", map->file,
                        texture->map->file);
    }
    return composites_add(import, &composite, &texture->composite);
}

/* An image is used unchanged when each of its channels is already where the texture needs it. */
static bool plan_texture(const TexturePlanner *planner, const Source sources[COMPOSITE_CHANNELS],
                         MtlTexture *texture)
{
    *texture = (MtlTexture){.composite = NO_INDEX};
    bool serves = true;
    for (int i = 0; i < COMPOSITE_CHANNELS; i++) {
        const MtlMap *map = sources[i].map;
        if (!map)
            continue;
        const ChannelLevels *levels = &sources[i].levels;
        texture->map = texture->map ? texture->map : map;
        serves = serves && name_one_image(map, texture->map) &&
                 sources[i].channel == (ImageChannel)i && !levels->curve && levels->base == 0.0f &&
                 levels->gain == 1.0f;
    }
    return serves || plan_composite(planner, sources, false, texture);
}

static bool plan_colors(const TexturePlanner *planner, MtlKey key, Source alpha,
                        MtlTexture *texture)
{
    const MtlMap *map = mtl_map(planner->definition, key);
    const Source sources[] = {source_of(map, CHANNEL_RED), source_of(map, CHANNEL_GREEN),
                              source_of(map, CHANNEL_BLUE), alpha};
    return plan_texture(planner, sources, texture);
}

static Source mask_source(const MtlDefinition *definition)
{
    const MtlMap *mask = mtl_mask_map(definition);
    if (name_one_image(mask, mtl_map(definition, MTL_DIFFUSE)))
        return scalar_source(mask, CHANNEL_ALPHA);
    if (mtl_map(definition, MTL_OPACITY))
        return scalar_source(mask, CHANNEL_MASK);
    Source source = scalar_source(mask, CHANNEL_GREY);
    source.levels.curve = invert;
    return source;
}

/* Without an opacity map, the colour map keeps its own alpha, which -mm does not change. */
static bool plan_base_color(const TexturePlanner *planner)
{
    const MtlDefinition *definition = planner->definition;
    MtlPlan *plan = planner->plan;
    MapImage mask = {0};
    if (mtl_mask_map(definition) && !find_image(&planner->import, mtl_mask_map(definition), &mask))
        return false;
    plan->has_mask = mask.path != NULL;
    Source alpha = {mtl_map(definition, MTL_DIFFUSE), CHANNEL_ALPHA, {0.0f, 1.0f, NULL, 1.0f}};
    if (plan->has_mask)
        alpha = mask_source(definition);
    plan->mask_factor = take_factor(planner, &alpha);
    return plan_colors(planner, MTL_DIFFUSE, alpha, &plan->color);
}

/* The map_Ns whose values are shares of Ns, or NULL. Blender's holds the roughness itself. */
static const MtlMap *exponent_map(const MtlDefinition *definition)
{
    const bool has_roughness =
        definition->entries[MTL_ROUGHNESS].is_given || mtl_map(definition, MTL_ROUGHNESS);
    return has_roughness || definition->is_from_blender ? NULL : mtl_map(definition, MTL_EXPONENT);
}

static float exponent_of_white(const MtlDefinition *definition)
{
    const float exponent = definition->entries[MTL_EXPONENT].value.x;
    return exponent > 0.0f ? exponent : LARGEST_EXPONENT;
}

static Source exponent_source(const TexturePlanner *planner)
{
    Source source = scalar_source(exponent_map(planner->definition), CHANNEL_GREY);
    source.levels.curve = roughness_of_exponent;
    source.levels.curve_scale = planner->shared_exponent;
    const float factor = roughness_of_exponent(exponent_of_white(planner->definition)) /
                         roughness_of_exponent(planner->shared_exponent);
    planner->plan->roughness_factor = factor;
    if (factor != 1.0f)
        planner->import.scene->change_since_v1 = "materials now share the image of their map_Ns";
    return source;
}

/* Blender writes its roughness map as map_Ns, and its metallic map as map_refl. Green and blue are
 * right for grey files as well as for packed ones. */
static bool plan_metallic_roughness(const TexturePlanner *planner)
{
    const MtlDefinition *definition = planner->definition;
    MtlPlan *plan = planner->plan;
    MtlTexture *texture = &plan->metallic_roughness;
    const MtlMap *roughness = mtl_map(definition, MTL_ROUGHNESS);
    const MtlMap *metallic = mtl_map(definition, MTL_METALLIC);
    if (definition->is_from_blender) {
        roughness = roughness ? roughness : mtl_map(definition, MTL_EXPONENT);
        metallic = metallic ? metallic : mtl_map(definition, MTL_REFLECTION);
    }
    Source sources[COMPOSITE_CHANNELS] = {
        [CHANNEL_GREEN] = scalar_source(roughness, CHANNEL_GREEN),
        [CHANNEL_BLUE] = scalar_source(metallic, CHANNEL_BLUE),
    };
    plan->roughness_factor = take_factor(planner, &sources[CHANNEL_GREEN]);
    plan->metallic_factor = take_factor(planner, &sources[CHANNEL_BLUE]);
    if (exponent_map(definition))
        sources[CHANNEL_GREEN] = exponent_source(planner);
    if (!plan_texture(planner, sources, texture))
        return false;
    /* A lone map is repacked, since its other channel would scale the other quantity. */
    const bool is_lone = !sources[CHANNEL_GREEN].map != !sources[CHANNEL_BLUE].map;
    return !is_lone || texture->composite != NO_INDEX ||
           plan_composite(planner, sources, false, texture);
}

/* Blender and others write a normal map as a bump map, so only its pixels tell what it is. */
static bool plan_normals(const TexturePlanner *planner)
{
    const MtlMap *normals = mtl_map(planner->definition, MTL_NORMAL);
    const MtlMap *bump = mtl_map(planner->definition, MTL_BUMP);
    MtlTexture *texture = &planner->plan->normal;
    *texture = (MtlTexture){normals ? normals : bump, NO_INDEX};
    if (normals || !bump)
        return true;
    Source sources[COMPOSITE_CHANNELS] = {[CHANNEL_ALPHA] = scalar_source(bump, CHANNEL_GREY)};
    /* Its gain goes into the normal scale, to keep precision. */
    sources[CHANNEL_ALPHA].levels.base = 0.0f;
    sources[CHANNEL_ALPHA].levels.gain = 1.0f;
    return plan_composite(planner, sources, true, texture);
}

static bool plan_material(const Import *import, const MtlDefinition *definition,
                          float shared_exponent, MtlPlan *plan)
{
    TexturePlanner planner = {*import, definition, plan, shared_exponent};
    planner.import.path = definition->path;
    plan->definition = definition;
    return plan_base_color(&planner) &&
           plan_colors(&planner, MTL_EMISSION, (Source){0}, &plan->emission) &&
           plan_colors(&planner, MTL_SPECULAR, (Source){0}, &plan->specular) &&
           plan_metallic_roughness(&planner) && plan_normals(&planner);
}

/* A material that has an exponent map. */
typedef struct ExponentUse {
    const char *file;
    float exponent;
    size_t material;
} ExponentUse;

static int compare_exponent_uses(const void *first, const void *second)
{
    const ExponentUse *a = first;
    const ExponentUse *b = second;
    const int order = strcasecmp(a->file, b->file);
    return order != 0 ? order : (a->exponent > b->exponent) - (a->exponent < b->exponent);
}

/* Chooses the Ns for which each material's map_Ns is turned into roughness. That is the least one
 * among those that share the image, since a material's factor cannot exceed 1. */
static bool share_exponents(const MtlMaterial *materials, size_t count, float *shared)
{
    ARRAY(ExponentUse) uses = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const MtlDefinition *definition = materials[i].definition;
        const MtlMap *map = definition ? exponent_map(definition) : NULL;
        ok = !map || array_push(&uses, (ExponentUse){map->file, exponent_of_white(definition), i});
    }
    if (uses.count > 0)
        qsort(uses.items, uses.count, sizeof *uses.items, compare_exponent_uses);
    for (size_t i = 0, first = 0; i < uses.count; i++) {
        const ExponentUse *use = &uses.items[i];
        if (strcasecmp(use->file, uses.items[first].file) != 0 ||
            use->exponent + 2.0f > SHARED_EXPONENT_RATIO * (uses.items[first].exponent + 2.0f))
            first = i;
        shared[use->material] = uses.items[first].exponent;
    }
    array_free(&uses);
    return ok;
}

bool mtl_plan(const Import *import, const MtlMaterial *materials, size_t count, MtlPlan *plans)
{
    float *exponents = calloc(count + 1, sizeof *exponents);
    bool ok = (exponents && share_exponents(materials, count, exponents)) ||
              error_out_of_memory(import->error);
    for (size_t i = 0; ok && i < count; i++) {
        const MtlDefinition *definition = materials[i].definition;
        ok = !definition || plan_material(import, definition, exponents[i], &plans[i]);
    }
    free(exponents);
    return ok;
}
