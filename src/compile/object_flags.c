/* The flags that objects take from their compiled material. */
#include "compile/passes.h"
#include "kernel/bsdf/microfacet.h"

/* The flags that a mixture has if any of its parts has them. */
static uint32_t flags_of_lobes(const KernelMaterial *material)
{
    const bool needs_tangent = material->kind == MATERIAL_WARD ||
                               (material->layer_flags & LAYER_ANISOTROPY) ||
                               material->textures[SLOT_CLEARCOAT_NORMAL] != NO_INDEX;
    const bool has_finish_map = material->textures[SLOT_METALLIC_ROUGHNESS] != NO_INDEX;
    const bool transmits = material->kind == MATERIAL_PRINCIPLED &&
                           material->passage != PASSAGE_NONE && material->transmission > 0.0f &&
                           (material->metallic < 1.0f || has_finish_map);
    const bool is_glass = material->kind == MATERIAL_REFRACTION ||
                          (transmits && !(material->layer_flags & LAYER_DIFFUSE_TRANSMISSION));
    const bool may_be_smooth = square(material->roughness) < SMOOTH_ALPHA || has_finish_map;
    return (needs_tangent ? OBJECT_NEEDS_TANGENT : 0) | (is_glass ? OBJECT_GLASS : 0) |
           (transmits && may_be_smooth ? OBJECT_PANE : 0);
}

/* Where faces coincide, one that faces the ray wins, and after that an emitter, and then one with
 * alpha, such as a decal. A back that the camera would see through comes last, so that it cannot
 * take another face with it. Only scenes with alpha need the wide steps: a small decal's distance
 * is rounded less than that of the large wall behind it. */
static uint32_t rank_flags(uint32_t flags, bool scene_has_alpha)
{
    uint32_t front = (flags & OBJECT_EMITS) ? 0 : 1;
    uint32_t step = 2;
    if (scene_has_alpha) {
        front = 4 * front + ((flags & OBJECT_ALPHA) ? 0 : 3);
        step = (flags & OBJECT_SOLID) ? step : 8;
    }
    const uint32_t back = front + ((flags & OBJECT_SINGLE_SIDED) ? 2 * step : step);
    return front << OBJECT_FRONT_RANK_SHIFT | back << OBJECT_BACK_RANK_SHIFT;
}

uint32_t material_object_flags(const CompiledScene *compiled, uint32_t index)
{
    const KernelMaterial *materials = compiled->buffers[BUFFER_MATERIALS].data;
    const KernelMaterial *material = &materials[index];
    uint32_t flags = flags_of_lobes(material);
    for (uint32_t i = 0; i < material->part_count; i++)
        flags |= flags_of_lobes(&materials[material->part_materials[i]]);
    if (material->solid)
        flags = (flags & ~OBJECT_PANE) | OBJECT_SOLID;
    flags |= (material->textures[SLOT_NORMAL] != NO_INDEX ? OBJECT_NEEDS_TANGENT : 0) |
             ((material->layer_flags & LAYER_TURNED_TANGENTS) ? OBJECT_TURNS_TANGENTS : 0) |
             (material->alpha_mode != ALPHA_OPAQUE ? OBJECT_ALPHA : 0) |
             (vec3_max_component(material->emission) > 0.0f ? OBJECT_EMITS : 0) |
             (material->culls_back ? OBJECT_SINGLE_SIDED : 0);
    return flags | rank_flags(flags, compiled->has_alpha_material);
}
