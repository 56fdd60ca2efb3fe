/* Sampling the visible part of a shape. This is done in object space: an affine map takes cones to
 * cones, so one Jacobian serves for any scale or shear. */
#pragma once

#include "kernel/geometry/shape.h"
#include "kernel/sample/warp.h"

/* A solid is not sampled from this close to its surface, where rounding decides inside or
 * outside. */
#define SHAPE_SURFACE_MARGIN 1e-3f

HELIO_KERNEL bool shape_can_be_sampled(uint32_t geometry, Vec3 viewer)
{
    if (geometry == GEOMETRY_SPHERE)
        return fabsf(vec3_length(viewer) - 0.5f) > SHAPE_SURFACE_MARGIN;
    if (geometry == GEOMETRY_BOX)
        return fabsf(vec3_max_component(vec3_abs(viewer)) - 0.5f) > SHAPE_SURFACE_MARGIN;
    return viewer.y != 0.0f;
}

/* 1 - cos of the half angle of the cone that the sphere subtends. */
HELIO_KERNEL float sphere_one_minus_cos_max(Vec3 viewer)
{
    const float sine_squared = 0.25f / vec3_dot(viewer, viewer);
    return sine_squared < 1.0f ? sine_squared / (1.0f + sqrtf(1.0f - sine_squared)) : 2.0f;
}

HELIO_KERNEL Vec3 sphere_sample_toward(Vec3 viewer, Vec2 u)
{
    const Frame frame = frame_around(vec3_normalize_or(vec3_negate(viewer), vec3(0, 0, 1)));
    const Vec3 in_cone = warp_to_cone(u, sphere_one_minus_cos_max(viewer));
    const float centre_squared = vec3_dot(viewer, viewer);
    const float miss_squared = centre_squared * fmaf(in_cone.x, in_cone.x, in_cone.y * in_cone.y);
    const float half_chord = safe_sqrt(0.25f - miss_squared);
    const float to_nearest = sqrtf(centre_squared) * in_cone.z;
    const float distance = to_nearest + (centre_squared > 0.25f ? -half_chord : half_chord);
    return vec3_scale(frame_to_world(&frame, in_cone), distance);
}

/* A face's weight is the viewer's height over it, which from afar follows its solid angle. */
HELIO_KERNEL float box_face_weight(Vec3 viewer, uint32_t face)
{
    const float height = vec3_dot(viewer, box_face_normal(face)) - 0.5f;
    const bool is_inside = vec3_max_component(vec3_abs(viewer)) < 0.5f;
    return is_inside ? -height : max_float(height, 0.0f);
}

HELIO_KERNEL float box_total_weight(Vec3 viewer)
{
    float total = 0.0f;
    for (uint32_t face = 0; face < 6; face++)
        total += box_face_weight(viewer, face);
    return total;
}

HELIO_KERNEL Vec3 box_sample_point(Vec3 viewer, Vec2 u)
{
    float rest = u.x * box_total_weight(viewer);
    uint32_t chosen = 0;
    float across = 0.0f;
    for (uint32_t face = 0; face < 6; face++) {
        const float weight = box_face_weight(viewer, face);
        if (weight > 0.0f && rest >= 0.0f) {
            chosen = face;
            across = remap_sample(rest, 0.0f, weight);
        }
        rest -= weight;
    }
    const Vec3 normal = box_face_normal(chosen);
    return vec3_combine(normal, vec3(normal.z, normal.x, normal.y),
                        vec3(normal.y, normal.z, normal.x), vec3(0.5f, across - 0.5f, u.y - 0.5f));
}

/* The vector from `viewer` to a point on the shape. */
HELIO_KERNEL Vec3 shape_sample_toward(uint32_t geometry, Vec3 viewer, Vec2 u)
{
    if (geometry == GEOMETRY_SPHERE)
        return sphere_sample_toward(viewer, u);
    if (geometry == GEOMETRY_BOX)
        return vec3_sub(box_sample_point(viewer, u), viewer);
    if (geometry == GEOMETRY_RECTANGLE)
        return vec3_sub(vec3(u.x - 0.5f, 0.0f, u.y - 0.5f), viewer);
    const Vec2 disc = warp_to_disc(u);
    return vec3_sub(vec3(0.5f * disc.x, 0.0f, 0.5f * disc.y), viewer);
}

/* The pdf of shape_sample_toward, over solid angle in world space, for a ray's first hit. */
HELIO_KERNEL float shape_sample_pdf(uint32_t geometry, const Affine *to_local, const Ray *ray,
                                    float distance)
{
    const Ray local = ray_to_local(ray, to_local);
    if (!shape_can_be_sampled(geometry, local.origin))
        return 0.0f;
    const float determinant = fabsf(affine_determinant(to_local));
    if (geometry == GEOMETRY_SPHERE) {
        const float speed = vec3_length(local.direction);
        return determinant /
               (speed * speed * speed * TWO_PI * sphere_one_minus_cos_max(local.origin));
    }
    /* On a flat patch it is distance^3 / (area * height). A box picks its face by height. */
    const float area = geometry == GEOMETRY_DISC ? 0.25f * PI : 1.0f;
    const float height =
        geometry == GEOMETRY_BOX ? box_total_weight(local.origin) : fabsf(local.origin.y);
    return determinant * distance * distance * distance / (area * height);
}
