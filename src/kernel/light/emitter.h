/* Sampling a direction toward one emissive triangle or shape. Triangles and rectangles are sampled
 * by solid angle when they subtend a large one, and otherwise by area. */
#pragma once

#include "kernel/geometry/search.h"
#include "kernel/light/shape_sampling.h"
#include "kernel/sample/spherical_polygon.h"

/* The vectors, in the world, from a ray's origin to the corners of a triangle. */
typedef struct Corners {
    Vec3 a, b, c;
} Corners;

HELIO_KERNEL Corners corners_from(const TriangleVertices *vertices, Vec3 viewer)
{
    const Corners corners = {vec3_sub(vertices->a.position, viewer),
                             vec3_sub(vertices->b.position, viewer),
                             vec3_sub(vertices->c.position, viewer)};
    return corners;
}

HELIO_KERNEL Corners emitter_corners(const KernelScene *scene, const KernelObject *object,
                                     uint32_t triangle_index, const Ray *viewer)
{
    const TriangleVertices vertices =
        triangle_vertices_at(scene, object, triangle_index, viewer->time);
    Corners corners = corners_from(&vertices, ray_for_object(scene, object, viewer).origin);
    if (object_is_posed(object)) {
        const Affine to_world = object_to_world(scene, object, viewer->time);
        corners.a = affine_direction(&to_world, corners.a);
        corners.b = affine_direction(&to_world, corners.b);
        corners.c = affine_direction(&to_world, corners.c);
    }
    return corners;
}

HELIO_KERNEL SphericalQuad rectangle_seen_from(const Affine *to_world, Vec3 viewer)
{
    const Vec3 side = affine_direction(to_world, vec3(1.0f, 0.0f, 0.0f));
    const Vec3 other_side = affine_direction(to_world, vec3(0.0f, 0.0f, 1.0f));
    const Vec3 to_centre = vec3_sub(affine_origin(to_world), viewer);
    return spherical_quad(vec3_add_scaled(to_centre, vec3_add(side, other_side), -0.5f), side,
                          other_side);
}

/* The solid angle that emitter_aim samples uniformly from the ray's origin, or 0 if it uses
 * area. */
HELIO_KERNEL float emitter_solid_angle(const KernelScene *scene, const KernelObject *object,
                                       uint32_t triangle, const Ray *ray)
{
    if (!object_is_shape(object)) {
        const Corners corners = emitter_corners(scene, object, triangle, ray);
        return spherical_triangle(corners.a, corners.b, corners.c).solid_angle;
    }
    if (object->geometry != GEOMETRY_RECTANGLE)
        return 0.0f;
    const Affine to_world = object_to_world(scene, object, ray->time);
    return rectangle_seen_from(&to_world, ray->origin).solid_angle;
}

typedef struct Aim {
    Vec3 toward;       /* Of any length. Zero when the emitter cannot be sampled from there. */
    float solid_angle; /* As emitter_solid_angle gives. */
} Aim;

HELIO_KERNEL Aim shape_aim(const KernelScene *scene, const KernelObject *object, const Ray *viewer,
                           Vec2 u)
{
    const Affine to_world = object_to_world(scene, object, viewer->time);
    Aim aim = {vec3_splat(0.0f), 0.0f};
    if (object->geometry == GEOMETRY_RECTANGLE) {
        const SphericalQuad seen = rectangle_seen_from(&to_world, viewer->origin);
        if (seen.solid_angle > 0.0f) {
            aim.toward = spherical_quad_sample(&seen, u);
            aim.solid_angle = seen.solid_angle;
            return aim;
        }
    }
    const Vec3 from = ray_for_object(scene, object, viewer).origin;
    if (shape_can_be_sampled(object->geometry, from))
        aim.toward = affine_direction(&to_world, shape_sample_toward(object->geometry, from, u));
    return aim;
}

HELIO_KERNEL Aim triangle_aim(Corners corners, Vec2 u)
{
    const SphericalTriangle seen = spherical_triangle(corners.a, corners.b, corners.c);
    const Aim aim = {seen.solid_angle > 0.0f
                         ? spherical_triangle_sample(&seen, u)
                         : vec3_combine(corners.a, corners.b, corners.c, warp_to_triangle(u)),
                     seen.solid_angle};
    return aim;
}

/* Picks a direction from the origin of `viewer`, at its time. */
HELIO_KERNEL Aim emitter_aim(const KernelScene *scene, const KernelObject *object,
                             uint32_t triangle, const Ray *viewer, Vec2 u)
{
    if (object_is_shape(object))
        return shape_aim(scene, object, viewer, u);
    return triangle_aim(emitter_corners(scene, object, triangle, viewer), u);
}

/* The pdf with which an emitter, once chosen, gives the ray that hit it. */
HELIO_KERNEL float emitter_pdf(const KernelScene *scene, const KernelObject *object, const Ray *ray,
                               const Hit *hit, const Surface *surface, float solid_angle)
{
    if (solid_angle > 0.0f)
        return 1.0f / solid_angle;
    if (object_is_shape(object)) {
        const Affine to_local = object_to_local(scene, object, ray->time);
        const Ray local = ray_to_local(ray, &to_local);
        /* From outside, only a solid's near side is sampled, even if alpha reveals the far side. */
        ShapeSpan span;
        const bool is_far_side = shape_span(object->geometry, &local, &span) && span.enter > 0.0f &&
                                 !surface->from_front;
        return is_far_side ? 0.0f
                           : shape_sample_pdf(object->geometry, &to_local, ray, hit->distance);
    }
    const float projected = -vec3_dot(surface->geometric_normal, ray->direction) * surface->area;
    return projected > 0.0f ? square(hit->distance) / projected : 0.0f;
}

HELIO_KERNEL bool emitter_intersect(const KernelScene *scene, const KernelObject *object,
                                    const Ray *ray, Hit *hit)
{
    const Ray local = ray_for_object(scene, object, ray);
    if (object_is_shape(object)) {
        ShapeSpan span;
        return shape_span(object->geometry, &local, &span) &&
               span_end(&span, span.enter > 0.0f, object->flags, hit);
    }
    const RayShear shear = ray_shear(local.direction);
    return triangle_intersect_indexed(scene, object, &shear, &local, hit);
}
