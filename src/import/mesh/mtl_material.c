/* From MTL's Phong terms to a physical material. docs/file-support.md has the table. */
#include "import/cutout.h"
#include "import/mesh/mtl_textures.h"
#include "import/place.h"

#define DEFAULT_GREY 0.5f
#define DEFAULT_ROUGHNESS 0.5f
#define MAX_NORMAL_SCALE 1e6f

typedef struct Conversion {
    Import import; /* Its path is the library's, so that maps are looked for beside that. */
    const MtlDefinition *definition;
    const MtlPlan *plan;
    Map *embedded_images; /* From the address of an embedded image to the scene's image. */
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

/* The colour at full brightness. Black has no hue, and gives white. */
static Vec3 hue_of(Vec3 color)
{
    const float largest = vec3_max_component(color);
    return largest > 1e-6f ? vec3(color.x / largest, color.y / largest, color.z / largest)
                           : vec3_splat(1.0f);
}

static float roughness_or(const Conversion *conversion, float fallback)
{
    const MtlEntry *exponent = entry(conversion, MTL_EXPONENT);
    if (entry(conversion, MTL_ROUGHNESS)->is_given || !exponent->is_given)
        return weight_or(conversion, MTL_ROUGHNESS, fallback);
    return mtl_roughness_of_exponent(conversion->definition, exponent->value.x);
}

static float index_of_refraction(const Conversion *conversion)
{
    const MtlEntry *ior = entry(conversion, MTL_IOR);
    return ior->is_given ? clamp_float(ior->value.x, 1.0f, 10.0f) : 1.5f;
}

static float mean_filter(const Conversion *conversion)
{
    const Vec3 filter = color_or(conversion, MTL_FILTER, 0.0f);
    return (filter.x + filter.y + filter.z) / 3.0f;
}

static Material choose_surface(const Conversion *conversion, int model)
{
    const bool is_blender = conversion->definition->is_from_blender;
    const bool is_pbr = entry(conversion, MTL_ROUGHNESS)->is_given ||
                        mtl_map(conversion->definition, MTL_ROUGHNESS) ||
                        mtl_map(conversion->definition, MTL_METALLIC);
    const Vec3 diffuse = color_or(conversion, MTL_DIFFUSE, DEFAULT_GREY);
    const Vec3 specular =
        color_or(conversion, MTL_SPECULAR,
                 is_pbr || mtl_map(conversion->definition, MTL_SPECULAR) ? 0.5f : 0);
    const float strength = vec3_max_component(specular);
    /* Ray-traced models ignore Ns. */
    const float traced_roughness = weight_or(conversion, MTL_ROUGHNESS, 0.0f);
    if (mtl_is_glass(conversion->definition)) {
        /* Files disagree on whether Tf is passed or absorbed, so only its hue is used. */
        return material_glass(hue_of(color_or(conversion, MTL_FILTER, 1.0f)),
                              index_of_refraction(conversion), traced_roughness);
    }
    Material material = material_plastic(diffuse, roughness_or(conversion, DEFAULT_ROUGHNESS));
    /* Exporters write Ks 0.5 for an ordinary dielectric. */
    material.specular = model <= 1 ? 0.0f : min_float(2.0f * strength, 1.0f);
    material.specular_color = hue_of(specular);
    if (is_blender && mean_filter(conversion) > 0.0f) { /* Blender's Tf is transmission. */
        material.transmission = mean_filter(conversion);
        material.solid = true;
        material.ior = index_of_refraction(conversion);
    }
    const bool reflects = model == 3 || model == 5 || model == 6 || model == 8;
    if (entry(conversion, MTL_METALLIC)->is_given)
        material.metallic = weight_or(conversion, MTL_METALLIC, 0.0f);
    else if (reflects && is_blender) /* Blender writes its metallic weight as Ka. */
        material.metallic = weight_or(conversion, MTL_AMBIENT, 1.0f);
    else if (reflects && strength > 0.0f && strength >= vec3_max_component(diffuse) &&
             !mtl_map(conversion->definition, MTL_DIFFUSE))
        return material_metal(specular, model == 8 ? material.roughness : traced_roughness);
    return material;
}

static void convert_layers(Conversion *conversion)
{
    Material *material = &conversion->material;
    material->clearcoat = weight_or(conversion, MTL_CLEARCOAT, 0.0f);
    material->clearcoat_roughness = weight_or(conversion, MTL_CLEARCOAT_ROUGHNESS, 0.0f);
    material->sheen_color = color_or(conversion, MTL_SHEEN, 0.0f);
    material->sheen_roughness = DEFAULT_ROUGHNESS;
    material->anisotropy = weight_or(conversion, MTL_ANISOTROPY, 0.0f);
    const float turns = entry(conversion, MTL_ANISOTROPY_ROTATION)->value.x;
    material->anisotropy_rotation = 2.0f * (float)M_PI * (turns - floorf(turns));
}

static float choose_opacity(const Conversion *conversion, int model)
{
    if (entry(conversion, MTL_OPACITY)->is_given)
        return weight_or(conversion, MTL_OPACITY, 1.0f);
    if (entry(conversion, MTL_TRANSPARENCY)->is_given)
        return 1.0f - weight_or(conversion, MTL_TRANSPARENCY, 0.0f);
    /* Maya writes its opacity only as Tf. Other exporters leave an unused Tf black. */
    const bool may_be_clear = (model == 4 || model == 9) && !conversion->material.solid;
    return may_be_clear && mean_filter(conversion) > 0.0f ? mean_filter(conversion) : 1.0f;
}

static void convert_opacity(Conversion *conversion, int model)
{
    Material *material = &conversion->material;
    const MtlDefinition *definition = conversion->definition;
    /* Glass ignores d, which only repeats that the illumination model is transparent. */
    if (mtl_is_glass(definition))
        return;
    material->alpha = choose_opacity(conversion, model);
    if (mtl_mask_map(definition) && material->alpha == 0.0f) /* A d of 0 would hide the map. */
        material->alpha = 1.0f;
    if (material->alpha < 1.0f || conversion->plan->has_mask)
        material->alpha_mode = ALPHA_BLEND;
    if (material->alpha == 0.0f)
        import_warn(&conversion->import, "the material \"%s\" has d 0, so it is invisible",
                    definition->name);
}

static const Composite *composite_of(const Conversion *conversion, MtlTexture planned)
{
    return composites_get(&conversion->import, planned.composite);
}

/* Adds a map's image unchanged, unless the scene has it already. */
static bool add_image(const Conversion *conversion, const MtlMap *map, uint32_t *image)
{
    const Import *import = &conversion->import;
    if (!map->embedded.data)
        return import_image_file(import, map->file, image);
    const char *key = (const char *)&map->embedded;
    const size_t *known = map_find_bytes(conversion->embedded_images, key, sizeof map->embedded);
    if (known) {
        *image = (uint32_t)*known;
        return true;
    }
    const Bytes copy = {calloc(map->embedded.size + 1, 1), map->embedded.size};
    if (!copy.data)
        return error_out_of_memory(import->error);
    memcpy(copy.data, map->embedded.data, copy.size);
    return import_embedded_image(import, copy, map->file, image) &&
           import_check_memory(import, map_set_bytes(conversion->embedded_images, key,
                                                     sizeof map->embedded, *image));
}

static void set_texture(Conversion *conversion, MtlTexture planned, TextureSlot slot)
{
    const MtlMap *map = planned.map;
    if (!map)
        return;
    const Composite *composite = composite_of(conversion, planned);
    Texture texture =
        texture_of_image(composite ? composite->image : NO_INDEX, texture_slot_is_color(slot));
    texture.wrap_u = texture.wrap_v = map->clamps ? WRAP_CLAMP : WRAP_REPEAT;
    texture.uv_transform[0][0] = map->scale.x;
    texture.uv_transform[0][2] = map->offset.x;
    texture.uv_transform[1][1] = map->scale.y;
    texture.uv_transform[1][2] = 1.0f - map->scale.y - map->offset.y; /* Our V runs downward. */
    if (map->placement) {
        texture.uv_set = map->placement->uv_set;
        texture.wrap_u = map->placement->wrap_u;
        texture.wrap_v = map->placement->wrap_v;
        memcpy(texture.uv_transform, map->placement->uv_transform, sizeof texture.uv_transform);
    }
    if (composite || add_image(conversion, map, &texture.image))
        import_set_texture(&conversion->import, &conversion->material, slot, texture);
}

/* Whether a file was found for that channel of the texture in `slot`. */
static bool is_mapped(const Conversion *conversion, MtlTexture planned, TextureSlot slot,
                      ImageChannel channel)
{
    const Composite *composite = composite_of(conversion, planned);
    return conversion->material.textures[slot] != NO_INDEX &&
           (!composite || composite->has[channel]);
}

/* A map replaces Kd, as it does in the programs that write these files. When there is a map, they
 * leave Kd at black or at some unused grey. */
static void convert_color_map(Conversion *conversion, MtlTexture planned, MtlMaterial *out)
{
    Material *material = &conversion->material;
    set_texture(conversion, planned, SLOT_COLOR);
    const bool names_map = mtl_map(conversion->definition, MTL_DIFFUSE);
    out->has_color_map = names_map && is_mapped(conversion, planned, SLOT_COLOR, CHANNEL_RED);
    if (out->has_color_map)
        material->color = vec3_splat(1.0f);
    else if (names_map && vec3_max_component(material->color) == 0.0f)
        material->color = vec3_splat(DEFAULT_GREY);
    if (is_mapped(conversion, planned, SLOT_COLOR, CHANNEL_ALPHA))
        material->alpha *= conversion->plan->mask_factor;
}

static void convert_emission(Conversion *conversion, MtlTexture planned)
{
    Material *material = &conversion->material;
    material->emission = vec3_max(entry(conversion, MTL_EMISSION)->value, vec3_splat(0.0f));
    /* Scenes made for renderers hang a one-sided lamp just under the ceiling, which its back would
     * overexpose. In Blender both sides emit, so its users do not orient their lamps. */
    material->emits_from_back = conversion->definition->is_from_blender;
    if (planned.map && !material_emits(material))
        material->emission = vec3_splat(1.0f);
    set_texture(conversion, planned, SLOT_EMISSION);
}

/* Each map replaces its number, which is used only when the map is missing. */
static void convert_metallic_roughness(Conversion *conversion, MtlTexture planned)
{
    Material *material = &conversion->material;
    const float metallic = material->metallic;
    set_texture(conversion, planned, SLOT_METALLIC_ROUGHNESS);
    if (is_mapped(conversion, planned, SLOT_METALLIC_ROUGHNESS, CHANNEL_GREEN))
        material->roughness = conversion->plan->roughness_factor;
    material->metallic = is_mapped(conversion, planned, SLOT_METALLIC_ROUGHNESS, CHANNEL_BLUE)
                             ? conversion->plan->metallic_factor
                             : metallic;
}

static void convert_normal_map(Conversion *conversion, MtlTexture planned)
{
    if (!planned.map)
        return;
    const Composite *composite = composite_of(conversion, planned);
    const float for_heights =
        composite && composite->had_heights ? composite->normal_scale * planned.map->gain : 1.0f;
    conversion->material.normal_scale =
        clamp_float(planned.map->bump_scale * for_heights, -MAX_NORMAL_SCALE, MAX_NORMAL_SCALE);
    set_texture(conversion, planned, SLOT_NORMAL);
}

static void warn_of_unused_maps(const Conversion *conversion)
{
    for (MtlKey key = MTL_SHEEN; key < MTL_KEY_COUNT; key++) {
        const bool is_metallic = key == MTL_REFLECTION && conversion->definition->is_from_blender;
        if (mtl_map(conversion->definition, key) && !is_metallic)
            import_warn(&conversion->import, "%s is not supported, and is ignored",
                        mtl_keywords[key].map[0]);
    }
}

static bool add_material(const Import *import, const MtlPlan *plan, Map *embedded_images,
                         MtlMaterial *out)
{
    const MtlDefinition *definition = plan->definition;
    Conversion conversion = {*import, definition, plan, embedded_images, {0}};
    conversion.import.path = definition->path;
    const int model = mtl_illumination(definition);
    Material *material = &conversion.material;
    *material = choose_surface(&conversion, model);
    material->name = import_keep_name(import, definition->name);
    convert_layers(&conversion);
    convert_opacity(&conversion, model);
    warn_of_unused_maps(&conversion);
    convert_color_map(&conversion, plan->color, out);
    convert_emission(&conversion, plan->emission);
    if (material->specular != 0.0f)
        set_texture(&conversion, plan->specular, SLOT_SPECULAR_COLOR);
    convert_metallic_roughness(&conversion, plan->metallic_roughness);
    convert_normal_map(&conversion, plan->normal);
    if (import_failed(import) || !import_add_material(import, *material, &out->index))
        return false;
    const bool may_cut_out = out->has_color_map && !plan->has_mask && !mtl_is_glass(definition);
    return !may_cut_out || cutouts_add(&conversion.import, out->index, plan->color.map->file);
}

bool mtl_add_materials(const Import *import, MtlMaterial *materials, size_t count)
{
    MtlPlan *plans = calloc(count + 1, sizeof *plans);
    if (!plans)
        return error_out_of_memory(import->error);
    Map embedded_images = {0};
    bool ok = mtl_plan(import, materials, count, plans) && composites_make(import);
    for (size_t i = 0; ok && i < count; i++) {
        ok = !materials[i].definition ||
             add_material(import, &plans[i], &embedded_images, &materials[i]);
    }
    map_free(&embedded_images);
    free(plans);
    return ok;
}
