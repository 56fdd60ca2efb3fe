#include "render/checkpoint_v1_changes.h"

#include "compile/passes.h"
#include "kernel/bsdf/microfacet.h"
#include "render/checkpoint_v1_rays.h"

static bool may_be_smooth(float roughness, uint32_t roughness_texture)
{
    return square(roughness) < SMOOTH_ALPHA || roughness_texture != NO_INDEX;
}

static bool may_glint(const KernelMaterial *material)
{
    const uint32_t *textures = material->textures;
    if (material->kind != MATERIAL_PRINCIPLED || material->is_lambert)
        return material->kind == MATERIAL_MIRROR;
    return may_be_smooth(material->roughness, textures[SLOT_METALLIC_ROUGHNESS]) ||
           textures[SLOT_SPECULAR_GLOSSINESS] != NO_INDEX ||
           (material_has_layer(material, LAYER_CLEARCOAT) &&
            may_be_smooth(material->layers.clearcoat_roughness,
                          textures[SLOT_CLEARCOAT_ROUGHNESS]));
}

static const char *change_of_material(const HelioRenderer *renderer,
                                      const HelioRenderOptions *options, uint32_t index)
{
    const Scene *scene = &renderer->first->snapshot;
    const KernelScene *kernel = &renderer->first->compiled.kernel;
    const KernelMaterial *material = &kernel->materials[index];
    if (options->world.clay &&
        (material->passage != PASSAGE_NONE || material->alpha_mode != ALPHA_OPAQUE))
        return "--clay now leaves glass clear";
    if (material->passage == PASSAGE_THIN && material->transmission > 0.0f)
        return "thin glass now reflects from both faces, and lets direct light through";
    if (material->alpha_mode == ALPHA_MASK &&
        (material->alpha_cutoff == 1.0f || material->alpha_cutoff == material->alpha))
        return "an alpha that equals its cutoff now passes";
    /* The compiler's own materials, which come after the scene's, have no layers. */
    if (material_has_layer(material, LAYER_SPECULAR_GLOSSINESS) &&
        !scene->materials.items[index].specular_glossiness)
        return "bright dielectrics now keep their energy";
    if ((kernel->features & FEATURE_PUNCTUAL_LIGHTS) && kernel->integrator == INTEGRATOR_PATH &&
        may_glint(material))
        return "polished surfaces now show glints of lights";
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const uint32_t texture = material->textures[slot];
        if (texture != NO_INDEX && kernel->textures[texture].texel_words > 1)
            return "16-bit and float textures now keep their precision";
    }
    return NULL;
}

static const char *change_of_surfaces(const HelioRenderer *renderer,
                                      const HelioRenderOptions *options)
{
    const KernelScene *kernel = &renderer->first->compiled.kernel;
    const char *change = NULL;
    for (size_t i = 0; !change && i < compiled_object_count(&renderer->first->compiled); i++) {
        const KernelObject *object = &kernel->objects[i];
        const KernelMaterial *material = &kernel->materials[object->material];
        if (object->flags & OBJECT_CAPSULES)
            return "points and lines are now drawn";
        if (material_has_layer(material, LAYER_TURNED_TANGENTS) &&
            !(object->flags & OBJECT_TURNS_TANGENTS))
            return "one mesh's tangents no longer turn another's normal map";
        change = change_of_material(renderer, options, object->material);
        for (uint32_t part = 0; !change && part < material->part_count; part++)
            change = change_of_material(renderer, options, material->part_materials[part]);
    }
    return change;
}

static const char *change_of_images(const HelioRenderer *renderer,
                                    const HelioRenderOptions *options)
{
    if (options->world.environment >= HELIO_ENVIRONMENT_FILE &&
        renderer->first->compiled.environment_source.differs_from_v1)
        return "the environment's primaries, exposure, window or cube faces are now honoured";
    for (size_t i = 0; i < renderer->first->scene->images.count; i++) {
        if (renderer->first->scene->images.items[i].traits.differs_from_v1)
            return "a texture that was left out or misread is now read";
    }
    return NULL;
}

static bool blurs_more(const Scene *scene, const HelioRenderOptions *options)
{
    bool moves = false;
    for (size_t i = 0; i < scene->objects.count; i++)
        moves |= scene->objects.items[i].deformer != NO_INDEX;
    for (size_t i = 0; i < scene->lights.count && !options->world.ignores_punctual_lights; i++)
        moves |= scene->lights.items[i].track != NO_INDEX;
    return moves && options->shutter > 0.0 && options->techniques.deformation_blur;
}

/* An automatic camera never turns without moving. */
static bool is_same_view(const KernelCamera *a, const KernelCamera *b)
{
    const Vec3 offset = vec3_sub(affine_origin(&a->pose), affine_origin(&b->pose));
    return vec3_max_component(vec3_abs(offset)) == 0.0f && a->half_view.y == b->half_view.y;
}

bool find_change_since_v1(HelioRenderer *renderer, const HelioRenderOptions *options,
                          const KernelCamera *former, const char **change, HelioError *error)
{
    *change = renderer->first->scene->change_since_v1;
    if (!*change)
        *change = change_of_surfaces(renderer, options);
    if (!*change)
        *change = change_of_images(renderer, options);
    if (*change)
        return true;
    RayEvidence evidence;
    if (!gather_ray_evidence(renderer->device, &renderer->first->compiled, &evidence, error))
        return false;
    const KernelView *view = renderer->first->compiled.kernel.views;
    void *const *buffers = renderer->film.buffers;
    const bool has_moved = !is_same_view(&view->camera, former);
    const bool is_framed = renderer->first->scene->cameras.count == 0;
    const struct {
        bool applies;
        const char *clause;
    } changes[] = {
        {options->world.background == HELIO_BACKGROUND_COLOR,
         "a background colour now skips the tone curve"},
        {buffers[FILM_UNLIT], "unlit materials now skip the tone curve"},
        {view->solids != 0 || evidence.solids_nest, "solids now nest"},
        {evidence.has_decal, "a decal in a wall's plane now shows"},
        {blurs_more(renderer->first->scene, options),
         "skins, morphs and lights now have motion blur (--set deformation-blur=off undoes that)"},
        {evidence.is_clipped, "the camera's clipping planes now hold"},
        {has_moved && !is_framed, "the camera's view is no longer cropped"},
        {has_moved && options->world.ground, "the automatic camera now frames the shadow"},
        {buffers[FILM_THROUGH_GLASS] || buffers[FILM_GLASS_SHADOW],
         "glass now has alpha and a lighter shadow (--set glass-alpha=off undoes that)"},
        {has_moved || evidence.sees_back,
         "the camera now sees through single-sided backs (--set culling=off undoes that)"},
    };
    for (size_t i = 0; !*change && i < COUNT_OF(changes); i++)
        *change = changes[i].applies ? changes[i].clause : NULL;
    return true;
}
