/* The geometry at a hit, in world space. */
#pragma once

#include "kernel/shape.h"
#include "kernel/texture.h"

/* What textures and alpha need. */
typedef struct SurfacePaint {
    Vec2 uv;
    Vec4 color; /* From the vertices; white without. */
} SurfacePaint;

typedef struct Surface {
    Vec3 position;
    Vec3 geometric_normal; /* Unit, on the side that the ray came from. */
    Vec3 normal;           /* Unit and smooth, on the outside. */
    Vec4 tangent;          /* As in glTF, but not unit. Only with OBJECT_NEEDS_TANGENT. */
    SurfacePaint paint;
    float clearance; /* How far off the surface a ray must start so as not to hit it again. */
    float area;      /* Of a triangle. */
    bool from_front;
} Surface;

HELIO_KERNEL Vec3 hit_weights(const Hit *hit)
{
    return vec3(1.0f - hit->u - hit->v, hit->u, hit->v);
}

HELIO_KERNEL Vec4 interpolate_vec4(const Vec4 *values, KernelTriangle triangle, Vec3 weights)
{
    const Vec4 a = values[triangle.vertices[0]];
    const Vec4 b = values[triangle.vertices[1]];
    const Vec4 c = values[triangle.vertices[2]];
    return vec4(vec3_combine(vec4_xyz(a), vec4_xyz(b), vec4_xyz(c), weights),
                vec3_dot(vec3(a.w, b.w, c.w), weights));
}

HELIO_KERNEL SurfacePaint triangle_paint(const KernelScene *scene, uint32_t object_flags,
                                         const Hit *hit)
{
    const KernelTriangle triangle = scene->triangles[hit->triangle];
    const KernelVertex *a = &scene->vertices[triangle.vertices[0]];
    const KernelVertex *b = &scene->vertices[triangle.vertices[1]];
    const KernelVertex *c = &scene->vertices[triangle.vertices[2]];
    const Vec3 weights = hit_weights(hit);
    SurfacePaint paint = {
        vec2(vec3_dot(vec3(a->u, b->u, c->u), weights), vec3_dot(vec3(a->v, b->v, c->v), weights)),
        vec4(vec3_splat(1.0f), 1.0f)};
    if (KERNEL_HAS(FEATURE_TEXTURES) && (object_flags & OBJECT_HAS_COLORS))
        paint.color = interpolate_vec4(scene->colors, triangle, weights);
    return paint;
}

HELIO_KERNEL SurfacePaint shape_paint(uint32_t geometry, const ShapePoint *point)
{
    const SurfacePaint paint = {shape_uv(geometry, point), vec4(vec3_splat(1.0f), 1.0f)};
    return paint;
}

HELIO_KERNEL ShapePoint shape_point_of_hit(uint32_t geometry, const Ray *local, const Hit *hit)
{
    return shape_point(geometry, hit->triangle,
                       vec3_add_scaled(local->origin, local->direction, hit->distance));
}

/* For a mesh that brings no tangents. An image's top is toward falling v. */
HELIO_KERNEL Vec4 tangent_from_uvs(const KernelVertex *a, const KernelVertex *b,
                                   const KernelVertex *c)
{
    const Vec2 to_b = vec2(b->u - a->u, b->v - a->v);
    const Vec2 to_c = vec2(c->u - a->u, c->v - a->v);
    const float turning = copysignf(1.0f, difference_of_products(to_b.x, to_c.y, to_b.y, to_c.x));
    const Vec3 along_u = vec3_add_scaled(vec3_scale(vec3_sub(b->position, a->position), to_c.y),
                                         vec3_sub(c->position, a->position), -to_b.y);
    return vec4(vec3_scale(along_u, turning), -turning);
}

/* `reach` bounds the coordinates whose rounding moves the hit point or the next ray's test. */
HELIO_KERNEL float clearance_for_reach(Vec3 normal, Vec3 reach)
{
    return vec3_dot(vec3_abs(normal), reach) * (8.0f * ROUNDOFF);
}

/* These two leave the surface in the object's space, with an outward geometric normal. */
HELIO_KERNEL Surface surface_of_triangle(const KernelScene *scene, uint32_t object_flags,
                                         const Hit *hit, Vec3 *reach)
{
    const KernelTriangle triangle = scene->triangles[hit->triangle];
    const KernelVertex a = scene->vertices[triangle.vertices[0]];
    const KernelVertex b = scene->vertices[triangle.vertices[1]];
    const KernelVertex c = scene->vertices[triangle.vertices[2]];
    const Vec3 to_b = vec3_sub(b.position, a.position);
    const Vec3 to_c = vec3_sub(c.position, a.position);
    const Vec3 across = vec3_cross(to_b, to_c);
    const Vec3 weights = hit_weights(hit);

    Surface surface = {0};
    surface.position =
        vec3_add(a.position, vec3_add_scaled(vec3_scale(to_b, hit->u), to_c, hit->v));
    surface.geometric_normal = vec3_normalize_or(across, vec3(0.0f, 1.0f, 0.0f));
    surface.area = 0.5f * vec3_dot(across, surface.geometric_normal);
    surface.normal = vec3_normalize_or(vec3_combine(a.normal, b.normal, c.normal, weights),
                                       surface.geometric_normal);
    surface.paint = triangle_paint(scene, object_flags, hit);
    surface.tangent = vec4(vec3_splat(0.0f), 1.0f);
    if (KERNEL_HAS(FEATURE_TEXTURES | FEATURE_CLASSIC) && (object_flags & OBJECT_NEEDS_TANGENT)) {
        surface.tangent = (object_flags & OBJECT_HAS_TANGENTS)
                              ? interpolate_vec4(scene->tangents, triangle, weights)
                              : tangent_from_uvs(&a, &b, &c);
    }
    const float size = vec3_max_component(vec3_max(vec3_abs(to_b), vec3_abs(to_c)));
    *reach = vec3_add_scaled(vec3_splat(size), vec3_abs(surface.position), 0.5f);
    return surface;
}

HELIO_KERNEL Surface surface_of_shape(uint32_t geometry, const Ray *local, const Hit *hit,
                                      Vec3 *reach)
{
    const ShapePoint point = shape_point_of_hit(geometry, local, hit);
    Surface surface = {0};
    surface.position = point.position;
    surface.geometric_normal = surface.normal = point.normal;
    surface.area = 0.0f;
    surface.paint = shape_paint(geometry, &point);
    surface.tangent = vec4(point.tangent, 1.0f);
    *reach = vec3_add(vec3_abs(point.position), vec3_splat(0.5f));
    return surface;
}

HELIO_KERNEL void surface_to_world(Surface *surface, const Affine *to_world, const Affine *to_local,
                                   Vec3 *reach)
{
    const float determinant = affine_determinant(to_world);
    const Vec3 across = affine_normal_to_world(to_local, surface->geometric_normal);
    surface->position =
        vec3_add(affine_direction(to_world, surface->position), affine_origin(to_world));
    surface->geometric_normal = vec3_normalize_or(across, surface->geometric_normal);
    surface->area *= fabsf(determinant) * vec3_dot(across, surface->geometric_normal);
    surface->normal = vec3_normalize_or(affine_normal_to_world(to_local, surface->normal),
                                        surface->geometric_normal);
    surface->tangent = vec4(affine_direction(to_world, vec4_xyz(surface->tangent)),
                            determinant < 0.0f ? -surface->tangent.w : surface->tangent.w);
    /* The point is rounded on its way out, and the next ray on its way back in. */
    *reach = vec3_add_scaled(vec3_scale(affine_reach(to_world, *reach), 3.0f),
                             vec3_abs(surface->position), 0.5f);
}

HELIO_KERNEL bool object_is_shape(const KernelObject *object)
{
    return KERNEL_HAS(FEATURE_SHAPES) && (object->flags & OBJECT_SHAPE);
}

HELIO_KERNEL bool object_is_posed(const KernelObject *object)
{
    return KERNEL_HAS(FEATURE_SHAPES | FEATURE_INSTANCES) &&
           (object->flags & (OBJECT_SHAPE | OBJECT_INSTANCE));
}

HELIO_KERNEL Surface surface_at(const KernelScene *scene, const KernelObject *object,
                                const Ray *ray, const Hit *hit)
{
    Surface surface = {0};
    Vec3 reach = vec3_splat(0.0f);
    if (!object_is_shape(object))
        surface = surface_of_triangle(scene, object->flags, hit, &reach);
    if (object_is_posed(object)) {
        const Affine to_world = object_to_world(scene, object, ray->time);
        const Affine to_local = object_to_local(scene, object, ray->time);
        if (object_is_shape(object)) {
            const Ray local = ray_to_local(ray, &to_local);
            surface = surface_of_shape(object->geometry, &local, hit, &reach);
        }
        surface_to_world(&surface, &to_world, &to_local, &reach);
    }
    surface.clearance = clearance_for_reach(surface.geometric_normal, reach);
    surface.from_front = vec3_dot(surface.geometric_normal, ray->direction) < 0.0f;
    if (!surface.from_front)
        surface.geometric_normal = vec3_negate(surface.geometric_normal);
    return surface;
}

/* Where a ray that leaves in `direction` starts. */
HELIO_KERNEL Vec3 surface_ray_origin(const Surface *surface, Vec3 direction)
{
    const float side = vec3_dot(surface->geometric_normal, direction);
    return vec3_add_scaled(surface->position, surface->geometric_normal,
                           copysignf(surface->clearance, side));
}

HELIO_KERNEL Vec3 surface_emission(const KernelScene *scene, const KernelMaterial *material,
                                   const Surface *surface)
{
    if (!surface->from_front && !material->emits_from_back)
        return vec3_splat(0.0f);
    const Vec4 texel = material_texture(scene, material, SLOT_EMISSION, surface->paint.uv);
    return vec3_mul(material->emission, vec4_xyz(texel));
}

/* The chance that a ray stops here. */
HELIO_KERNEL float surface_opacity(const KernelScene *scene, const KernelMaterial *material,
                                   const SurfacePaint *paint)
{
    const float alpha = material->alpha * paint->color.w *
                        material_texture(scene, material, SLOT_COLOR, paint->uv).w;
    if (material->alpha_mode == ALPHA_MASK)
        return alpha >= material->alpha_cutoff ? 1.0f : 0.0f;
    return alpha;
}
