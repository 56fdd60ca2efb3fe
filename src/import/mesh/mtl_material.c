/* From MTL's Phong terms to a physical material. docs/file-support.md has the table. */
#include "import/mesh/mtl.h"
#include "import/place.h"

#include <strings.h>

#define DEFAULT_GREY 0.5f
#define DEFAULT_ROUGHNESS 0.5f

typedef struct Conversion {
    Import import; /* Of the library, so that maps are looked for beside it. */
    const MtlDefinition *definition;
    Material material;
} Conversion;

static const MtlEntry *entry(const Conversion *conversion, MtlKey key)
{
    return &conversion->definition->entries[key];
}

static Vec3 color_or(const Conversion *conversion, MtlKey key, float fallback)
{
    const MtlEntry *found = entry(conversion, key);
    const Vec3 color = found->is_given ? found->value : vec3_splat(fallback);
    return vec3_clamp(color, 0.0f, 1.0f);
}

static float weight_or(const Conversion *conversion, MtlKey key, float fallback)
{
    return color_or(conversion, key, fallback).x;
}

static bool has_map(const Conversion *conversion, MtlKey key)
{
    return entry(conversion, key)->map.file != NULL;
}

static bool share_a_map(const Conversion *conversion, MtlKey first, MtlKey second)
{
    return has_map(conversion, first) && has_map(conversion, second) &&
           strcasecmp(entry(conversion, first)->map.file, entry(conversion, second)->map.file) == 0;
}

/* The colour at full brightness. Black has no hue, and gives white. */
static Vec3 hue_of(Vec3 color)
{
    const float largest = vec3_max_component(color);
    return largest > 1e-6f ? vec3(color.x / largest, color.y / largest, color.z / largest)
                           : vec3_splat(1.0f);
}

static void warn_of_loss(const Conversion *conversion, const char *what, const char *advice)
{
    scene_warn(conversion->import.scene, "%s: %s is not supported, and is ignored%s",
               conversion->import.path, what, advice);
}

/* Beckmann's slope for a Blinn-Phong exponent (Walter et al. 2007) is the roughness squared.
 * Blender writes its own roughness by a rule of its own, which is undone here. */
static float roughness_or(const Conversion *conversion, float fallback)
{
    const MtlEntry *exponent = entry(conversion, MTL_EXPONENT);
    const float shininess = max_float(exponent->value.x, 0.0f);
    if (entry(conversion, MTL_ROUGHNESS)->is_given || !exponent->is_given)
        return weight_or(conversion, MTL_ROUGHNESS, fallback);
    if (conversion->definition->is_from_blender)
        return max_float(1.0f - sqrtf(shininess / 1000.0f), 0.0f);
    return sqrtf(sqrtf(2.0f / (shininess + 2.0f)));
}

static Material choose_surface(const Conversion *conversion, int model)
{
    const bool is_blender = conversion->definition->is_from_blender;
    const bool is_pbr =
        entry(conversion, MTL_ROUGHNESS)->is_given || has_map(conversion, MTL_ROUGHNESS);
    const Vec3 diffuse = color_or(conversion, MTL_DIFFUSE, DEFAULT_GREY);
    const Vec3 specular =
        color_or(conversion, MTL_SPECULAR, is_pbr || has_map(conversion, MTL_SPECULAR) ? 0.5f : 0);
    const float strength = vec3_max_component(specular);
    const float polish = weight_or(conversion, MTL_ROUGHNESS, 0.0f); /* Traced rays are sharp. */
    if (model == 7 || (model == 6 && !is_blender)) {
        /* Files disagree on whether Tf is what passes or what does not, so only its hue counts. */
        const MtlEntry *ior = entry(conversion, MTL_IOR);
        return material_glass(hue_of(color_or(conversion, MTL_FILTER, 1.0f)),
                              ior->is_given ? clamp_float(ior->value.x, 1.0f, 10.0f) : 1.5f,
                              polish);
    }
    Material material = material_plastic(diffuse, roughness_or(conversion, DEFAULT_ROUGHNESS));
    /* Exporters write Ks 0.5 for an ordinary dielectric. */
    material.specular = model <= 1 ? 0.0f : min_float(2.0f * strength, 1.0f);
    material.specular_color = hue_of(specular);
    const bool reflects = model == 3 || model == 5 || model == 6 || model == 8;
    if (entry(conversion, MTL_METALLIC)->is_given)
        material.metallic = weight_or(conversion, MTL_METALLIC, 0.0f);
    else if (reflects && is_blender) /* It writes its metallic weight as Ka. */
        material.metallic = weight_or(conversion, MTL_AMBIENT, 1.0f);
    else if (reflects && strength > 0.0f && strength >= vec3_max_component(diffuse) &&
             !has_map(conversion, MTL_DIFFUSE))
        return material_metal(specular, model == 8 ? material.roughness : polish);
    return material;
}

static void convert_opacity(Conversion *conversion)
{
    Material *material = &conversion->material;
    /* Exporters that take Tr for opacity give themselves away by writing a lone "Tr 1". */
    const float transparency = weight_or(conversion, MTL_TRANSPARENCY, 0.0f);
    material->alpha =
        weight_or(conversion, MTL_OPACITY, transparency == 1.0f ? 1.0f : 1.0f - transparency);
    const bool is_in_color_map = share_a_map(conversion, MTL_OPACITY, MTL_DIFFUSE);
    if (material->alpha < 1.0f || is_in_color_map)
        material->alpha_mode = ALPHA_BLEND;
    if (has_map(conversion, MTL_OPACITY) && !is_in_color_map)
        warn_of_loss(conversion, "a separate opacity map", "; put it in the alpha of map_Kd");
    if (material->alpha == 0.0f)
        scene_warn(conversion->import.scene, "%s: the material \"%s\" has d 0, so it is invisible",
                   conversion->import.path, conversion->definition->name);
}

static bool set_map(Conversion *conversion, MtlKey key, TextureSlot slot, bool srgb)
{
    const MtlMap *map = &entry(conversion, key)->map;
    if (!map->file)
        return true;
    Texture texture = texture_of_image(NO_INDEX, srgb);
    texture.wrap_u = texture.wrap_v = map->clamps ? WRAP_CLAMP : WRAP_REPEAT;
    texture.uv_transform[0][0] = map->scale.x;
    texture.uv_transform[0][2] = map->offset.x;
    texture.uv_transform[1][1] = map->scale.y;
    texture.uv_transform[1][2] = 1.0f - map->scale.y - map->offset.y; /* Our V runs downward. */
    return import_image_file(&conversion->import, map->file, &texture.image) &&
           import_set_texture(&conversion->import, &conversion->material, slot, texture);
}

/* A map takes the place of Kd, as in the programs that write these files: beside one, they leave
 * Kd at black or at some stale grey. */
static bool convert_color_map(Conversion *conversion)
{
    Material *material = &conversion->material;
    if (!set_map(conversion, MTL_DIFFUSE, SLOT_COLOR, true))
        return false;
    if (material->textures[SLOT_COLOR] != NO_INDEX)
        material->color = vec3_splat(1.0f);
    else if (has_map(conversion, MTL_DIFFUSE) && vec3_max_component(material->color) == 0.0f)
        material->color = vec3_splat(DEFAULT_GREY);
    return true;
}

static bool convert_emission(Conversion *conversion)
{
    Material *material = &conversion->material;
    material->emission = vec3_max(entry(conversion, MTL_EMISSION)->value, vec3_splat(0.0f));
    /* Scenes made for renderers hang a one-sided lamp just under the ceiling, which its back would
     * scorch. In Blender both sides shine, so its users pay no heed to which is which. */
    material->emits_from_back = conversion->definition->is_from_blender;
    if (has_map(conversion, MTL_EMISSION) && !material_emits(material))
        material->emission = vec3_splat(1.0f);
    return set_map(conversion, MTL_EMISSION, SLOT_EMISSION, true);
}

/* One texture holds both, and would multiply both; so a roughness map suits only a non-metal. */
static bool convert_roughness_maps(Conversion *conversion)
{
    Material *material = &conversion->material;
    const bool is_packed = share_a_map(conversion, MTL_ROUGHNESS, MTL_METALLIC);
    if (has_map(conversion, MTL_METALLIC) && !is_packed)
        warn_of_loss(conversion, "a separate map_Pm", "; pack it in the blue of map_Pr");
    if (!has_map(conversion, MTL_ROUGHNESS))
        return true;
    if (!is_packed && material->metallic > 0.0f) {
        warn_of_loss(conversion, "map_Pr on a metal", "; pack it with map_Pm");
        return true;
    }
    if (!set_map(conversion, MTL_ROUGHNESS, SLOT_METALLIC_ROUGHNESS, false))
        return false;
    if (material->textures[SLOT_METALLIC_ROUGHNESS] != NO_INDEX) {
        material->roughness = 1.0f;
        material->metallic = is_packed ? 1.0f : 0.0f;
    }
    return true;
}

/* Blender and others write a normal map as a bump map. */
static bool convert_normal_map(Conversion *conversion)
{
    Material *material = &conversion->material;
    const MtlKey key = has_map(conversion, MTL_NORMAL) ? MTL_NORMAL : MTL_BUMP;
    if (!set_map(conversion, key, SLOT_NORMAL, false))
        return false;
    if (material->textures[SLOT_NORMAL] == NO_INDEX)
        return true;
    material->normal_scale = entry(conversion, key)->map.bump_scale;
    return key == MTL_NORMAL ||
           import_check_bump_map(&conversion->import, material->textures[SLOT_NORMAL]);
}

static void warn_of_other_losses(const Conversion *conversion)
{
    static const MtlKey maps[] = {MTL_EXPONENT,  MTL_TRANSPARENCY, MTL_SHEEN,
                                  MTL_CLEARCOAT, MTL_DISPLACEMENT, MTL_REFLECTION};
    for (size_t i = 0; i < COUNT_OF(maps); i++) {
        if (has_map(conversion, maps[i]))
            warn_of_loss(conversion, mtl_map_keyword(maps[i]), "");
    }
    if (weight_or(conversion, MTL_SHEEN, 0.0f) > 0.0f)
        warn_of_loss(conversion, "sheen (Ps)", "");
    if (weight_or(conversion, MTL_CLEARCOAT, 0.0f) > 0.0f)
        warn_of_loss(conversion, "a clear coat (Pc)", "");
    if (weight_or(conversion, MTL_ANISOTROPY, 0.0f) > 0.0f)
        warn_of_loss(conversion, "anisotropy (aniso)", "");
}

bool mtl_add_material(const Import *import, const MtlDefinition *definition, uint32_t *index)
{
    Conversion conversion = {.import = *import, .definition = definition};
    conversion.import.path = definition->path;
    const MtlEntry *model = entry(&conversion, MTL_ILLUMINATION);
    Material *material = &conversion.material;
    *material =
        choose_surface(&conversion, model->is_given ? (int)clamp_float(model->value.x, 0, 10) : 2);
    material->name = scene_keep_name(import->scene, definition->name, strlen(definition->name));
    if (!material->solid) /* In glass, d says again what the illumination model has said. */
        convert_opacity(&conversion);
    warn_of_other_losses(&conversion);
    return convert_color_map(&conversion) && convert_emission(&conversion) &&
           (material->specular == 0.0f ||
            set_map(&conversion, MTL_SPECULAR, SLOT_SPECULAR_COLOR, true)) &&
           convert_roughness_maps(&conversion) && convert_normal_map(&conversion) &&
           import_add_material(import, *material, index);
}
