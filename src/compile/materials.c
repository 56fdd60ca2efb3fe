/* Materials. Kernel material N is scene material N; any extras follow them. */
#include "compile/passes.h"
#include "kernel/bsdf/microfacet.h"

#define LARGEST_EXPONENT 1e6f
#define LEAST_WARD_SLOPE 1e-3f

/* Past this reflectance, the light that bounces more than once among a dielectric's microfacets is
 * too much to leave to the diffuse base, which may be black. */
#define BRIGHT_DIELECTRIC_F0 0.1f

typedef ARRAY(KernelMaterial) KernelMaterials;

static MaterialKind resolve_kind(MaterialKind kind, HelioLobe lobe)
{
    static const MaterialKind lobes[] = {
        [HELIO_LOBE_PHONG] = MATERIAL_PHONG,
        [HELIO_LOBE_BLINN] = MATERIAL_BLINN,
        [HELIO_LOBE_MICROFACET] = MATERIAL_MICROFACET,
    };
    return kind == MATERIAL_CHOSEN_LOBE ? lobes[lobe] : kind;
}

static KernelLayers convert_layers(const Material *material)
{
    return (KernelLayers){
        .clearcoat = clamp_float(material->clearcoat, 0.0f, 1.0f),
        .clearcoat_roughness = clamp_float(material->clearcoat_roughness, 0.0f, 1.0f),
        .clearcoat_normal_scale = material->clearcoat_normal_scale,
        .sheen_color = vec3_clamp(material->sheen_color, 0.0f, 1.0f),
        .sheen_roughness = clamp_float(material->sheen_roughness, 0.0f, 1.0f),
        .anisotropy = clamp_float(material->anisotropy, 0.0f, 1.0f),
        .anisotropy_axis =
            vec2(cosf(material->anisotropy_rotation), sinf(material->anisotropy_rotation)),
        .iridescence = clamp_float(material->iridescence, 0.0f, 1.0f),
        .iridescence_ior = clamp_float(material->iridescence_ior, 1.0f, 1000.0f),
        .film_thickness = clamp_float(material->film_thickness, 0.0f, 1e6f),
        .least_film_thickness = clamp_float(material->least_film_thickness, 0.0f, 1e6f),
        .dispersion = clamp_float(material->dispersion, 0.0f, 1000.0f),
        .diffuse_transmission = clamp_float(material->diffuse_transmission, 0.0f, 1.0f),
        .diffuse_transmission_color = vec3_clamp(material->diffuse_transmission_color, 0.0f, 1.0f),
    };
}

static bool is_bright_dielectric(const Material *material)
{
    const float f0 = fresnel_f0(material->ior) * vec3_max_component(material->specular_color);
    return f0 * material->specular > BRIGHT_DIELECTRIC_F0 && material->transmission < 1.0f &&
           (material->metallic < 1.0f || material->textures[SLOT_METALLIC_ROUGHNESS] != NO_INDEX);
}

static uint16_t layers_in_use(const Material *material, const KernelMaterial *out)
{
    const KernelLayers *layers = &out->layers;
    if (material->unlit)
        return LAYER_UNLIT;
    return (layers->clearcoat > 0.0f ? LAYER_CLEARCOAT : 0) |
           (vec3_max_component(layers->sheen_color) > 0.0f ? LAYER_SHEEN : 0) |
           (layers->anisotropy > 0.0f ? LAYER_ANISOTROPY : 0) |
           (layers->iridescence > 0.0f ? LAYER_IRIDESCENCE : 0) |
           (layers->dispersion > 0.0f && out->solid ? LAYER_DISPERSION : 0) |
           (layers->diffuse_transmission > 0.0f ? LAYER_DIFFUSE_TRANSMISSION : 0) |
           (material->specular_glossiness || is_bright_dielectric(material)
                ? LAYER_SPECULAR_GLOSSINESS
                : 0);
}

static void finish_principled(const Material *material, KernelMaterial *out)
{
    out->layers = convert_layers(material);
    if (material->specular_glossiness) {
        out->metallic = out->transmission = 0.0f;
        out->specular = 1.0f;
        out->ior = 1.5f;
        out->specular_color = vec3_scale(out->specular_color, 1.0f / fresnel_f0(out->ior));
    }
    const bool transmits =
        !material->unlit && (out->transmission > 0.0f || out->layers.diffuse_transmission > 0.0f);
    out->solid = transmits && material->solid;
    if (transmits)
        out->passage = out->solid ? PASSAGE_SOLID : PASSAGE_THIN;
    out->layer_flags = layers_in_use(material, out);
    out->is_lambert = material->unlit || (out->metallic == 0.0f && out->specular == 0.0f &&
                                          !transmits && !out->layer_flags);
}

/* A texture of a layer that is not there would only cost time and a larger kernel. */
static bool slot_is_read(const KernelMaterial *material, TextureSlot slot)
{
    static const uint16_t layers[SLOT_COUNT] = {
        [SLOT_CLEARCOAT_NORMAL] = LAYER_CLEARCOAT,
        [SLOT_CLEARCOAT] = LAYER_CLEARCOAT,
        [SLOT_CLEARCOAT_ROUGHNESS] = LAYER_CLEARCOAT,
        [SLOT_SHEEN_COLOR] = LAYER_SHEEN,
        [SLOT_SHEEN_ROUGHNESS] = LAYER_SHEEN,
        [SLOT_ANISOTROPY] = LAYER_ANISOTROPY,
        [SLOT_IRIDESCENCE] = LAYER_IRIDESCENCE,
        [SLOT_IRIDESCENCE_THICKNESS] = LAYER_IRIDESCENCE,
        [SLOT_DIFFUSE_TRANSMISSION] = LAYER_DIFFUSE_TRANSMISSION,
        [SLOT_DIFFUSE_TRANSMISSION_COLOR] = LAYER_DIFFUSE_TRANSMISSION,
        [SLOT_SPECULAR_GLOSSINESS] = LAYER_SPECULAR_GLOSSINESS,
    };
    return slot < FIRST_LAYER_SLOT || (material->layer_flags & layers[slot]);
}

static void link_textures(const Scene *scene, const Material *material, KernelMaterial *out)
{
    for (TextureSlot slot = 0; slot < SLOT_COUNT; slot++) {
        const uint32_t texture = material->textures[slot];
        const bool is_usable = texture != NO_INDEX && slot_is_read(out, slot) &&
                               scene->images.items[scene->textures.items[texture].image].pixels;
        out->textures[slot] = is_usable ? texture : NO_INDEX;
        if (is_usable && slot >= FIRST_LAYER_SLOT)
            out->layers.textured_slots |= 1U << (slot - FIRST_LAYER_SLOT);
    }
}

/* Values are clamped to the ranges in which no material gains energy. */
static KernelMaterial convert_material(const Compiler *compiler, const Material *material)
{
    const float least_roughness = material->kind == MATERIAL_WARD ? LEAST_WARD_SLOPE : 0.0f;
    KernelMaterial out = {
        .color = vec3_clamp(material->color, 0.0f, 1.0f),
        .kind = resolve_kind(material->kind, compiler->options->techniques.lobe),
        .passage = material->kind == MATERIAL_REFRACTION ? PASSAGE_SOLID : PASSAGE_NONE,
        .solid = material->kind == MATERIAL_REFRACTION,
        .metallic = clamp_float(material->metallic, 0.0f, 1.0f),
        .roughness = clamp_float(material->roughness, least_roughness, 1.0f),
        .specular = clamp_float(material->specular, 0.0f, 1.0f),
        .ior = clamp_float(material->ior, 0.01f, 1000.0f),
        .specular_color = vec3_clamp(material->specular_color, 0.0f, 1e6f),
        .transmission = clamp_float(material->transmission, 0.0f, 1.0f),
        .emission = vec3_clamp(material->emission, 0.0f, material->unlit ? 0.0f : 1e30f),
        .emits_from_back = material->emits_from_back,
        .culls_back = material_culls_back(material),
        .priority = material->priority,
        .alpha_mode = (uint8_t)material->alpha_mode,
        .normal_scale = material->normal_scale,
        .absorption = vec3_clamp(material->absorption, 0.0f, 1e30f),
        .alpha = clamp_float(material->alpha, 0.0f, 1.0f),
        .alpha_cutoff = material->alpha_cutoff,
        .exponent = clamp_float(material->exponent, 0.0f, LARGEST_EXPONENT),
        .roughness_across = clamp_float(material->roughness_across, least_roughness, 1.0f),
        .ambient = material->ambient,
        .reflection = vec3_clamp(material->reflection, 0.0f, 1.0f),
    };
    if (out.kind == MATERIAL_PRINCIPLED)
        finish_principled(material, &out);
    link_textures(compiler->scene, material, &out);
    return out;
}

static bool add_part(KernelMaterial *mix, uint32_t material, float weight)
{
    if (!(weight > 0.0f))
        return true;
    if (mix->part_count == MAX_MIX_PARTS)
        return false;
    mix->part_materials[mix->part_count] = material;
    mix->part_weights[mix->part_count++] = weight;
    return true;
}

/* Scales the weights down to a sum of 1 if they pass it. A mixture of nothing is black. */
static void finish_mix(const KernelMaterials *materials, KernelMaterial *mix)
{
    float total = 0.0f;
    for (uint32_t i = 0; i < mix->part_count; i++)
        total += mix->part_weights[i];
    for (uint32_t i = 0; i < mix->part_count; i++) {
        const KernelMaterial *part = &materials->items[mix->part_materials[i]];
        mix->part_weights[i] /= max_float(total, 1.0f);
        mix->passage = min_uint(mix->passage, part->passage);
        mix->layer_flags |= part->layer_flags & LAYER_DISPERSION;
        if (part->solid && !mix->solid) {
            mix->solid = true;
            mix->ior = part->ior;
            mix->priority = part->priority;
            mix->absorption = part->absorption;
        }
    }
    mix->is_lambert = mix->part_count == 0;
    mix->kind = mix->is_lambert ? MATERIAL_PRINCIPLED : MATERIAL_MIX;
    if (mix->is_lambert)
        mix->color = vec3_splat(0.0f);
}

/* Adds a diffuse, a Phong and a mirror material that stand for Whitted's terms, and mixes them. */
static bool mix_whitted_terms(KernelMaterials *materials, size_t index, KernelMaterial *mix)
{
    const KernelMaterial whitted = materials->items[index];
    const MaterialKind kinds[] = {MATERIAL_PRINCIPLED, MATERIAL_PHONG, MATERIAL_MIRROR};
    const Vec3 colors[] = {whitted.color, whitted.specular_color, whitted.reflection};
    *mix = whitted;
    mix->was_whitted = true;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const float weight = vec3_max_component(colors[i]);
        KernelMaterial part = whitted;
        part.kind = kinds[i];
        part.is_lambert = kinds[i] == MATERIAL_PRINCIPLED;
        part.color = vec3_scale(colors[i], 1.0f / max_float(weight, 1e-20f));
        if (!part.is_lambert)
            part.textures[SLOT_COLOR] = NO_INDEX;
        add_part(mix, (uint32_t)materials->count, weight);
        if (!array_push(materials, part))
            return false;
    }
    finish_mix(materials, mix);
    return true;
}

static bool link_mix(const Compiler *compiler, KernelMaterials *materials, size_t index)
{
    const Material *source = &compiler->scene->materials.items[index];
    KernelMaterial mix = materials->items[index];
    bool fits = true;
    for (uint32_t i = 0; fits && i < source->part_count; i++) {
        const MixPart part = source->parts[i];
        if (materials->items[part.material].kind != MATERIAL_WHITTED) {
            fits = add_part(&mix, part.material, part.weight);
            continue;
        }
        KernelMaterial terms;
        if (!mix_whitted_terms(materials, part.material, &terms))
            return error_out_of_memory(compiler->error);
        for (uint32_t k = 0; fits && k < terms.part_count; k++)
            fits = add_part(&mix, terms.part_materials[k], part.weight * terms.part_weights[k]);
    }
    if (!fits)
        return error_set(compiler->error, HELIO_BAD_INPUT,
                         "material \"%s\" mixes over %d lobes; each Whitted term counts as one",
                         source->name ? source->name : "", MAX_MIX_PARTS);
    finish_mix(materials, &mix);
    materials->items[index] = mix;
    return true;
}

/* Generated tangents follow the normal map's UV transform, while tangents from the file are used as
 * they are. Khronos's viewer and three.js do the same. */
static void turn_tangents(const Scene *scene, KernelMaterial *material)
{
    uint32_t map = material->textures[SLOT_NORMAL];
    if (map == NO_INDEX)
        map = material->textures[SLOT_CLEARCOAT_NORMAL];
    if (map == NO_INDEX)
        return;
    const Texture *texture = &scene->textures.items[map];
    const float *to_u = texture->uv_transform[0];
    const float *to_v = texture->uv_transform[1];
    const float mirror = to_u[0] * to_v[1] < to_u[1] * to_v[0] ? -1.0f : 1.0f;
    const Vec3 along =
        vec3_normalize_or(vec3(mirror * to_v[1], mirror * to_v[0], 0.0f), vec3(1.0f, 0.0f, 0.0f));
    material->tangent_turn = vec3(along.x, along.y, mirror);
    if (along.x < 0.0f || along.y != 0.0f || mirror < 0.0f)
        material->layer_flags |= LAYER_TURNED_TANGENTS;
}

/* Whether a material lets the light through somewhere, and is not a metal all over. */
static bool material_is_glass(const Material *material)
{
    if (material->kind != MATERIAL_PRINCIPLED)
        return material->kind == MATERIAL_REFRACTION;
    return material->transmission > 0.0f && !material->unlit && !material->specular_glossiness &&
           (material->metallic < 1.0f || material->textures[SLOT_METALLIC_ROUGHNESS] != NO_INDEX);
}

/* Windows must still let the light in, so glass stays, without its colour. So does an even blend,
 * which is how most older models make theirs. */
static Material clay_in_place_of(const Scene *scene, const Material *material, Vec3 color)
{
    Material clay = material_lambert(color);
    const Material *glass = material;
    for (uint32_t i = 0; i < material->part_count; i++) {
        const Material *part = &scene->materials.items[material->parts[i].material];
        glass = material->parts[i].weight >= 0.5f && material_is_glass(part) ? part : glass;
    }
    if (material_is_glass(glass)) {
        clay = material_glass(vec3_splat(1.0f), glass->ior, 0.0f);
        clay.solid = glass->solid || glass->kind == MATERIAL_REFRACTION;
        clay.priority = glass->priority;
        clay.textures[SLOT_TRANSMISSION] = glass->textures[SLOT_TRANSMISSION];
    } else if (material->alpha_mode == ALPHA_BLEND && material->alpha < 1.0f) {
        clay.alpha_mode = ALPHA_BLEND;
        clay.alpha = material->alpha;
    }
    clay.is_single_sided = material_culls_back(material);
    return clay;
}

static bool convert_materials(const Compiler *compiler, KernelMaterials *materials)
{
    const Scene *scene = compiler->scene;
    const HelioWorldOptions *world = &compiler->options->world;
    for (size_t i = 0; i < scene->materials.count; i++) {
        Material material = scene->materials.items[i];
        if (world->clay)
            material = clay_in_place_of(scene, &material, vec3_from_array(world->clay_color));
        if (!array_push(materials, convert_material(compiler, &material)))
            return error_out_of_memory(compiler->error);
    }
    for (size_t i = 0; materials->count > 0 && i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        if (object->geometry != GEOMETRY_MESH || !scene->meshes.items[object->mesh].tangents)
            turn_tangents(scene, &materials->items[object->material]);
    }
    for (size_t i = 0; i < scene->materials.count; i++) {
        if (materials->items[i].kind == MATERIAL_MIX && !link_mix(compiler, materials, i))
            return false;
    }
    const bool keeps_whitted = compiler->options->integrator == HELIO_INTEGRATOR_WHITTED;
    for (size_t i = 0; i < scene->materials.count && !keeps_whitted; i++) {
        if (materials->items[i].kind != MATERIAL_WHITTED)
            continue;
        KernelMaterial mix;
        if (!mix_whitted_terms(materials, i, &mix))
            return error_out_of_memory(compiler->error);
        materials->items[i] = mix;
    }
    return true;
}

static uint32_t material_features(const Scene *scene, const KernelMaterial *material)
{
    uint32_t features = (material->alpha_mode != ALPHA_OPAQUE ? FEATURE_TEXTURES : 0) |
                        (material->layer_flags ? FEATURE_LAYERS : 0) |
                        (material->passage != PASSAGE_NONE ? FEATURE_TRANSMISSION : 0);
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const uint32_t texture = material->textures[slot];
        if (texture != NO_INDEX)
            features |= texture_features(scene, texture);
    }
    if (material->kind != MATERIAL_PRINCIPLED)
        return features | FEATURE_CLASSIC;
    return material->is_lambert ? features : features | FEATURE_PRINCIPLED;
}

bool compile_materials(const Compiler *compiler, CompiledScene *out)
{
    KernelMaterials materials = {0};
    const bool ok = convert_materials(compiler, &materials);
    out->material_features = 0;
    for (size_t i = 0; i < materials.count; i++) {
        KernelMaterial *material = &materials.items[i];
        const uint32_t features = material_features(compiler->scene, material);
        material->suits_lockstep = (features & ~FEATURES_LOCKSTEP_MATERIALS) == 0;
        out->material_features |= features;
    }
    buffer_take_array(&out->buffers[BUFFER_MATERIALS], &materials);
    return ok && (compile_textures(compiler->scene, out) || error_out_of_memory(compiler->error));
}

static void note_traits(const KernelMaterial *materials, size_t index, CompiledScene *out)
{
    const KernelMaterial *material = &materials[index];
    out->has_alpha_material |= material->alpha_mode != ALPHA_OPAQUE;
    out->has_blended_alpha |= material->alpha_mode == ALPHA_BLEND;
    out->has_unlit_material |= material_is_unlit(material);
    for (uint32_t i = 0; i < material->part_count; i++)
        note_traits(materials, material->part_materials[i], out);
}

void compile_material_traits(const Scene *scene, CompiledScene *out)
{
    const KernelMaterial *materials = out->buffers[BUFFER_MATERIALS].data;
    out->has_alpha_material = out->has_blended_alpha = out->has_unlit_material = false;
    for (size_t i = 0; i < scene->materials.count; i++) {
        if (!scene->materials.items[i].is_added)
            note_traits(materials, i, out);
    }
    for (size_t i = 0; scene->editor && i < scene->objects.count; i++)
        note_traits(materials, scene->objects.items[i].material, out);
}
