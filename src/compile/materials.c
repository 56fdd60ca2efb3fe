/* Materials and textures. Kernel material N is scene material N; any extras follow them. */
#include "compile/passes.h"

#define SHARPEST_EXPONENT 1e6f
#define LEAST_WARD_SLOPE 1e-3f

typedef ARRAY(KernelMaterial) KernelMaterials;

static bool compile_textures(const Scene *scene, CompiledScene *out)
{
    KernelTexture *textures =
        buffer_allocate(&out->buffers[BUFFER_TEXTURES], scene->textures.count, sizeof *textures);
    for (size_t i = 0; textures && i < scene->textures.count; i++) {
        const Texture *texture = &scene->textures.items[i];
        const ByteImage *image = &scene->images.items[texture->image];
        textures[i] = (KernelTexture){
            .texels = {.memory = image->pixels},
            .width = (int32_t)image->width,
            .height = (int32_t)image->height,
            .to_u = vec3_from_array(texture->uv_transform[0]),
            .to_v = vec3_from_array(texture->uv_transform[1]),
            .wrap_u = (uint8_t)texture->wrap_u,
            .wrap_v = (uint8_t)texture->wrap_v,
            .nearest = texture->nearest,
            .srgb = texture->srgb,
        };
    }
    return textures != NULL;
}

static MaterialKind resolve_kind(MaterialKind kind, HelioLobe lobe)
{
    static const MaterialKind lobes[] = {
        [HELIO_LOBE_PHONG] = MATERIAL_PHONG,
        [HELIO_LOBE_BLINN] = MATERIAL_BLINN,
        [HELIO_LOBE_MICROFACET] = MATERIAL_MICROFACET,
    };
    return kind == MATERIAL_CHOSEN_LOBE ? lobes[lobe] : kind;
}

/* Values are held to the ranges in which no material gains energy. */
static KernelMaterial convert_material(const Compiler *compiler, const Material *material)
{
    const float least_roughness = material->kind == MATERIAL_WARD ? LEAST_WARD_SLOPE : 0.0f;
    KernelMaterial out = {
        .color = vec3_clamp(material->color, 0.0f, 1.0f),
        .kind = resolve_kind(material->kind, compiler->options->techniques.lobe),
        .metallic = clamp_float(material->metallic, 0.0f, 1.0f),
        .roughness = clamp_float(material->roughness, least_roughness, 1.0f),
        .specular = clamp_float(material->specular, 0.0f, 1.0f),
        .ior = clamp_float(material->ior, 0.01f, 1000.0f),
        .specular_color = vec3_clamp(material->specular_color, 0.0f, 1e6f),
        .transmission = clamp_float(material->transmission, 0.0f, 1.0f),
        .emission = vec3_clamp(material->emission, 0.0f, 1e30f),
        .emits_from_back = material->emits_from_back,
        .alpha_mode = (uint8_t)material->alpha_mode,
        .normal_scale = material->normal_scale,
        .absorption = vec3_clamp(material->absorption, 0.0f, 1e30f),
        .alpha = clamp_float(material->alpha, 0.0f, 1.0f),
        .alpha_cutoff = material->alpha_cutoff,
        .exponent = clamp_float(material->exponent, 0.0f, SHARPEST_EXPONENT),
        .roughness_across = clamp_float(material->roughness_across, least_roughness, 1.0f),
        .ambient = material->ambient,
        .reflection = vec3_clamp(material->reflection, 0.0f, 1.0f),
    };
    const bool is_principled = out.kind == MATERIAL_PRINCIPLED;
    out.is_lambert =
        is_principled && out.metallic == 0.0f && out.specular == 0.0f && out.transmission == 0.0f;
    out.solid = out.kind == MATERIAL_REFRACTION ||
                (is_principled && material->solid && out.transmission > 0.0f);
    const Scene *scene = compiler->scene;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const uint32_t texture = material->textures[slot];
        const bool is_usable =
            texture != NO_INDEX && scene->images.items[scene->textures.items[texture].image].pixels;
        out.textures[slot] = is_usable ? texture : NO_INDEX;
    }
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
        if (part->solid && !mix->solid) {
            mix->solid = true;
            mix->ior = part->ior;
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

static bool convert_materials(const Compiler *compiler, KernelMaterials *materials)
{
    const Scene *scene = compiler->scene;
    const HelioWorldOptions *world = &compiler->options->world;
    const Material clay = material_lambert(vec3_from_array(world->clay_color));
    for (size_t i = 0; i < scene->materials.count; i++) {
        const Material *material = world->clay ? &clay : &scene->materials.items[i];
        if (!array_push(materials, convert_material(compiler, material)))
            return error_out_of_memory(compiler->error);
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

static uint32_t material_features(const KernelMaterial *material)
{
    uint32_t features = material->alpha_mode != ALPHA_OPAQUE ? FEATURE_TEXTURES : 0;
    for (int slot = 0; slot < SLOT_COUNT; slot++)
        features |= material->textures[slot] != NO_INDEX ? FEATURE_TEXTURES : 0;
    if (material->kind != MATERIAL_PRINCIPLED)
        return features | FEATURE_CLASSIC;
    return material->is_lambert ? features : features | FEATURE_PRINCIPLED;
}

bool compile_materials(const Compiler *compiler, CompiledScene *out)
{
    KernelMaterials materials = {0};
    const bool ok = convert_materials(compiler, &materials);
    for (size_t i = 0; i < materials.count; i++) {
        out->kernel.features |= material_features(&materials.items[i]);
        out->has_blended_alpha |= materials.items[i].alpha_mode == ALPHA_BLEND;
    }
    buffer_take_array(&out->buffers[BUFFER_MATERIALS], &materials);
    if (!ok || !(out->kernel.features & FEATURE_TEXTURES))
        return ok;
    return compile_textures(compiler->scene, out) || error_out_of_memory(compiler->error);
}

uint32_t material_object_flags(const CompiledScene *compiled, uint32_t index)
{
    const KernelMaterial *materials = compiled->buffers[BUFFER_MATERIALS].data;
    const KernelMaterial *material = &materials[index];
    bool needs_tangent =
        material->textures[SLOT_NORMAL] != NO_INDEX || material->kind == MATERIAL_WARD;
    for (uint32_t i = 0; i < material->part_count; i++)
        needs_tangent |= materials[material->part_materials[i]].kind == MATERIAL_WARD;
    return (needs_tangent ? OBJECT_NEEDS_TANGENT : 0) |
           (material->alpha_mode != ALPHA_OPAQUE ? OBJECT_ALPHA : 0) |
           (vec3_max_component(material->emission) > 0.0f ? OBJECT_EMITS : 0);
}
