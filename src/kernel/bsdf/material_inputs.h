/* A material's values and normals at a hit, with its textures applied. */
#pragma once

#include "kernel/bsdf/layers_prepare.h"
#include "kernel/geometry/surface.h"

/* Rotates `v` by the angle whose cosine and sine are in `turn`. */
HELIO_KERNEL Vec2 vec2_turn(Vec2 v, Vec2 turn)
{
    return vec2(turn.x * v.x - turn.y * v.y, turn.y * v.x + turn.x * v.y);
}

HELIO_KERNEL Vec3 surface_from_tangent_space(const Surface *surface, Vec3 v)
{
    const Frame frame = frame_with_tangent(surface->normal, vec4_xyz(surface->tangent));
    return frame_to_world(&frame, vec3(v.x, v.y * copysignf(1.0f, surface->tangent.w), v.z));
}

HELIO_KERNEL Vec3 direction_of_texel(Vec4 texel)
{
    return vec3_sub(vec4_xyz(texel), vec3_splat(TEXEL_OF_ZERO));
}

/* A normal map's texel, as a vector in tangent space. */
HELIO_KERNEL Vec3 tilt_of_texel(Vec4 texel, float scale)
{
    const Vec3 mapped = direction_of_texel(texel);
    return vec3(mapped.x * scale, mapped.y * scale, mapped.z);
}

HELIO_KERNEL Vec3 tilted_normal(const Surface *surface, Vec3 tilt)
{
    return vec3_normalize_or(surface_from_tangent_space(surface, tilt), surface->normal);
}

HELIO_KERNEL bool material_has_normal_map(const KernelMaterial *material)
{
    return KERNEL_HAS(FEATURE_TEXTURES) && material->textures[SLOT_NORMAL] != NO_INDEX;
}

HELIO_KERNEL Vec3 material_tilt(const KernelScene *scene, const KernelMaterial *material,
                                const SurfacePaint *paint)
{
    const Vec4 texel = texture_sample(scene, material, SLOT_NORMAL, paint);
    return tilt_of_texel(texel, material->normal_scale);
}

/* The smooth normal with the normal map applied, on the outside. */
HELIO_KERNEL Vec3 shading_outward_normal(const KernelScene *scene, const KernelMaterial *material,
                                         const Surface *surface)
{
    if (!material_has_normal_map(material))
        return surface->normal;
    return tilted_normal(surface, material_tilt(scene, material, &surface->paint));
}

/* Tilts a shading normal just enough for the reflected ray to clear the geometric surface, which
 * would otherwise absorb it and leave a black rim (Keller et al. 2017). */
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
    const Vec4 texel = material_texture(scene, material, SLOT_COLOR, paint);
    return vec3_mul(vec3_mul(material->color, vec4_xyz(paint->color)), vec4_xyz(texel));
}

HELIO_KERNEL PrincipledInputs material_principled_inputs(const KernelScene *scene,
                                                         const KernelMaterial *material,
                                                         const SurfacePaint *paint)
{
    const Vec4 finish = material_texture(scene, material, SLOT_METALLIC_ROUGHNESS, paint);
    const Vec4 tint = material_texture(scene, material, SLOT_SPECULAR_COLOR, paint);
    PrincipledInputs inputs;
    inputs.specular_color = vec3_mul(material->specular_color, vec4_xyz(tint));
    inputs.metallic = min_float(material->metallic * finish.z, 1.0f);
    inputs.roughness = material->roughness * finish.y;
    inputs.specular =
        material->specular * material_texture(scene, material, SLOT_SPECULAR, paint).w;
    inputs.transmission = min_float(
        material->transmission * material_texture(scene, material, SLOT_TRANSMISSION, paint).x,
        1.0f);
    inputs.solid = material->solid;
    return inputs;
}

HELIO_KERNEL void layers_apply_texel(LayerInputs *in, PrincipledInputs *base,
                                     const Surface *surface, uint32_t slot, Vec4 texel)
{
    KernelLayers *values = &in->values;
    const Vec3 color = vec4_xyz(texel);
    switch (slot) {
    case SLOT_CLEARCOAT_NORMAL:
        in->coat_normal =
            tilted_normal(surface, tilt_of_texel(texel, values->clearcoat_normal_scale));
        break;
    case SLOT_CLEARCOAT:
        values->clearcoat *= texel.x;
        break;
    case SLOT_CLEARCOAT_ROUGHNESS:
        values->clearcoat_roughness *= texel.y;
        break;
    case SLOT_SHEEN_COLOR:
        values->sheen_color = vec3_mul(values->sheen_color, color);
        break;
    case SLOT_SHEEN_ROUGHNESS:
        values->sheen_roughness *= texel.w;
        break;
    case SLOT_ANISOTROPY: {
        const Vec3 mapped = direction_of_texel(texel);
        values->anisotropy_axis = vec2_turn(vec2(mapped.x, mapped.y), values->anisotropy_axis);
        values->anisotropy *= texel.z;
        break;
    }
    case SLOT_IRIDESCENCE:
        values->iridescence *= texel.x;
        break;
    case SLOT_IRIDESCENCE_THICKNESS:
        values->film_thickness =
            mix_float(values->least_film_thickness, values->film_thickness, texel.y);
        break;
    case SLOT_DIFFUSE_TRANSMISSION:
        values->diffuse_transmission *= min_float(texel.w, 1.0f);
        break;
    case SLOT_DIFFUSE_TRANSMISSION_COLOR:
        values->diffuse_transmission_color = vec3_mul(values->diffuse_transmission_color, color);
        break;
    default: /* SLOT_SPECULAR_GLOSSINESS */
        base->specular_color = vec3_mul(base->specular_color, color);
        base->roughness = mix_float(1.0f, base->roughness, texel.w);
    }
}

/* `wo` is in `frame`. Specular-glossiness changes `base` too. */
HELIO_KERNEL LayerInputs material_layer_inputs(const KernelScene *scene,
                                               const KernelMaterial *material,
                                               const Surface *surface, const Frame *frame, Vec3 wo,
                                               PrincipledInputs *base)
{
    LayerInputs in = {material->layer_flags, material->layers, surface->normal};
    /* A loop, so that all of these share one copy of the filtering code. */
    uint32_t slot = FIRST_LAYER_SLOT;
    for (uint32_t left = in.values.textured_slots; left != 0; left >>= 1, slot++) {
        if (left & 1U)
            layers_apply_texel(&in, base, surface, slot,
                               texture_sample(scene, material, slot, &surface->paint));
    }
    if (in.flags & LAYER_CLEARCOAT) {
        const Vec3 normal =
            surface->normal_faces_away ? vec3_negate(in.coat_normal) : in.coat_normal;
        in.coat_normal = normal_with_valid_reflection(
            frame_to_local(frame, normal), frame_to_local(frame, surface->geometric_normal), wo);
    }
    if (in.flags & LAYER_ANISOTROPY) {
        const Vec2 axis = in.values.anisotropy_axis;
        const Vec3 on_mesh = vec3(axis.x, axis.y, 0.0f);
        const Vec3 local = frame_to_local(frame, surface_from_tangent_space(surface, on_mesh));
        const Vec3 flat = vec3_normalize_or(vec3(local.x, local.y, 0.0f), vec3(1.0f, 0.0f, 0.0f));
        in.values.anisotropy_axis = vec2(flat.x, flat.y);
    }
    return in;
}
