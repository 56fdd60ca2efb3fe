/* A material at a hit: its textures read, its normal mapped, and its BSDF ready to use. */
#pragma once

#include "kernel/bsdf.h"
#include "kernel/sampler.h"
#include "kernel/surface.h"

typedef struct Shading {
    Frame frame; /* Its z is on the side that the ray came from. */
    Mixture mixture;
} Shading;

/* The smooth normal with the normal map applied, on the outside. */
HELIO_KERNEL Vec3 shading_outward_normal(const KernelScene *scene, const KernelMaterial *material,
                                         const Surface *surface)
{
    if (!KERNEL_HAS(FEATURE_TEXTURES) || material->textures[SLOT_NORMAL] == NO_INDEX)
        return surface->normal;
    const Vec4 texel = texture_sample(scene, material->textures[SLOT_NORMAL], surface->paint.uv);
    /* Eight bits cannot hold 0.5. Maps write 128 for no tilt, so 128 is taken as exactly that. */
    const Vec3 mapped = vec3_sub(vec4_xyz(texel), vec3_splat(128.0f * (1.0f / 255.0f)));
    const float across = copysignf(1.0f, surface->tangent.w) * material->normal_scale;
    const Vec3 tilted = vec3(mapped.x * material->normal_scale, mapped.y * across, mapped.z);
    const Frame frame = frame_with_tangent(surface->normal, vec4_xyz(surface->tangent));
    return vec3_normalize_or(frame_to_world(&frame, tilted), surface->normal);
}

/* Tilts a shading normal just enough for its mirror ray to clear the true surface, which would
 * otherwise absorb it and leave a black rim (Keller et al. 2017). */
HELIO_KERNEL Vec3 normal_with_valid_reflection(Vec3 normal, Vec3 geometric_normal, Vec3 outgoing)
{
    const Vec3 mirrored = vec3_reflect(outgoing, normal);
    const float height = vec3_dot(mirrored, geometric_normal);
    const float least = min_float(0.9f * vec3_dot(outgoing, geometric_normal), 0.02f);
    if (height >= least)
        return normal;
    const Vec3 lifted = vec3_normalize(vec3_add_scaled(mirrored, geometric_normal, least - height));
    return vec3_normalize_or(vec3_add(outgoing, lifted), geometric_normal);
}

HELIO_KERNEL Vec3 material_color(const KernelScene *scene, const KernelMaterial *material,
                                 const SurfacePaint *paint)
{
    const Vec4 texel = material_texture(scene, material, SLOT_COLOR, paint->uv);
    return vec3_mul(vec3_mul(material->color, vec4_xyz(paint->color)), vec4_xyz(texel));
}

HELIO_KERNEL PrincipledInputs material_principled_inputs(const KernelScene *scene,
                                                         const KernelMaterial *material, Vec2 uv)
{
    const Vec4 finish = material_texture(scene, material, SLOT_METALLIC_ROUGHNESS, uv);
    const Vec4 tint = material_texture(scene, material, SLOT_SPECULAR_COLOR, uv);
    PrincipledInputs inputs;
    inputs.specular_color = vec3_mul(material->specular_color, vec4_xyz(tint));
    inputs.metallic = min_float(material->metallic * finish.z, 1.0f);
    inputs.roughness = material->roughness * finish.y;
    inputs.specular = material->specular * material_texture(scene, material, SLOT_SPECULAR, uv).w;
    inputs.transmission = min_float(
        material->transmission * material_texture(scene, material, SLOT_TRANSMISSION, uv).x, 1.0f);
    inputs.solid = material->solid;
    return inputs;
}

HELIO_KERNEL void bsdf_prepare(Bsdf *bsdf, const KernelScene *scene, const KernelMaterial *material,
                               const Surface *surface, float view_cosine)
{
    const Vec3 color = material_color(scene, material, &surface->paint);
    bsdf->kind = MATERIAL_PRINCIPLED;
    if (!KERNEL_HAS(FEATURE_PRINCIPLED | FEATURE_CLASSIC) || material->is_lambert) {
        principled_prepare_lambert(bsdf, color);
        return;
    }
    const float eta =
        material->solid && !surface->from_front ? 1.0f / material->ior : material->ior;
    if (KERNEL_HAS(FEATURE_CLASSIC) && material->kind != MATERIAL_PRINCIPLED) {
        const bool has_roughness =
            material->kind == MATERIAL_OREN_NAYAR || material->kind == MATERIAL_WARD;
        bsdf->kind = material->kind;
        bsdf->color = color;
        bsdf->alpha = has_roughness ? material->roughness : material->exponent;
        bsdf->alpha_across = material->roughness_across;
        bsdf->eta = eta;
        return;
    }
    PrincipledInputs inputs = material_principled_inputs(scene, material, surface->paint.uv);
    inputs.color = color;
    inputs.eta = eta;
    principled_prepare(bsdf, scene->tables, &inputs, view_cosine);
}

HELIO_KERNEL void mixture_prepare(Mixture *mixture, const KernelScene *scene,
                                  const KernelMaterial *material, const Surface *surface, Vec3 wo)
{
    const bool is_mix = KERNEL_HAS(FEATURE_CLASSIC) && material->kind == MATERIAL_MIX;
    mixture->wo = wo;
    mixture->count = is_mix ? material->part_count : 1;
    mixture->total_weight = is_mix ? 0.0f : 1.0f;
    for (uint32_t i = 0; is_mix && i < mixture->count; i++)
        mixture->total_weight += material->part_weights[i];
    uint32_t i = 0;
    do {
        const KernelMaterial *part =
            is_mix ? &scene->materials[material->part_materials[i]] : material;
        mixture->chances[i] = is_mix ? material->part_weights[i] / mixture->total_weight : 1.0f;
        bsdf_prepare(&mixture->parts[i], scene, part, surface, wo.z);
    } while (++i < mixture_count(mixture));
}

HELIO_KERNEL void shading_prepare(Shading *shading, const KernelScene *scene,
                                  const KernelObject *object, const Surface *surface, Vec3 outgoing)
{
    const KernelMaterial *material = &scene->materials[object->material];
    Vec3 normal = shading_outward_normal(scene, material, surface);
    if (vec3_dot(surface->normal, surface->geometric_normal) < 0.0f)
        normal = vec3_negate(normal);
    if (KERNEL_HAS(FEATURE_PRINCIPLED | FEATURE_CLASSIC) && !material->is_lambert)
        normal = normal_with_valid_reflection(normal, surface->geometric_normal, outgoing);
    const bool may_be_anisotropic =
        KERNEL_HAS(FEATURE_CLASSIC) &&
        (material->kind == MATERIAL_WARD || material->kind == MATERIAL_MIX);
    shading->frame = may_be_anisotropic ? frame_with_tangent(normal, vec4_xyz(surface->tangent))
                                        : frame_around(normal);
    Vec3 wo = frame_to_local(&shading->frame, outgoing);
    wo.z = max_float(wo.z, 1e-6f);
    mixture_prepare(&shading->mixture, scene, material, surface, wo);
}

/* Where the shading and the true surface disagree on a direction's side, light would leak. */
HELIO_KERNEL bool sides_agree(const Surface *surface, Vec3 direction, Vec3 local)
{
    return vec3_dot(surface->geometric_normal, direction) * local.z > 0.0f;
}

HELIO_KERNEL BsdfValue shading_evaluate(const Shading *shading, const Surface *surface,
                                        Vec3 direction)
{
    const Vec3 wi = frame_to_local(&shading->frame, direction);
    return sides_agree(surface, direction, wi) ? mixture_evaluate(&shading->mixture, wi)
                                               : bsdf_value_none();
}

/* The direction is in the world. */
HELIO_KERNEL Scattering shading_sample(const Shading *shading, const Surface *surface,
                                       Sampler sampler, uint32_t bounce)
{
    const Vec2 u = sampler_2d(sampler, bounce, SAMPLE_SCATTER);
    const float refraction_choice =
        mixture_transmits(&shading->mixture) ? sampler_1d(sampler, bounce, SAMPLE_REFRACT) : 0.0f;
    Scattering result = mixture_sample(&shading->mixture, vec3(u.x, u.y, refraction_choice));
    const Vec3 wi = result.direction;
    result.direction = vec3_normalize(frame_to_world(&shading->frame, wi));
    if (!sides_agree(surface, result.direction, wi))
        result.weight = vec3_splat(0.0f);
    return result;
}
