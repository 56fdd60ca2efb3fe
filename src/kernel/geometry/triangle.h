/* The watertight ray-triangle test of Woop, Benthin and Wald (2013). Its edge functions use
 * compensated products, so their signs are exact and need no fallback to double precision. */
#pragma once

#include "kernel/geometry/deformation.h"
#include "kernel/geometry/ray.h"

/* Swaps the ray's largest axis with z, then shears so that the ray runs up z at unit speed. */
typedef struct RayShear {
    uint32_t axis;
    Vec3 factors;
} RayShear;

HELIO_KERNEL Vec3 swap_axis_with_z(Vec3 v, uint32_t axis)
{
    return vec3(axis == 0 ? v.z : v.x, axis == 1 ? v.z : v.y, vec3_component(v, axis));
}

HELIO_KERNEL RayShear shear_of_swapped(uint32_t axis, Vec3 swapped)
{
    const float inverse = 1.0f / swapped.z;
    const RayShear shear = {axis, vec3(-swapped.x * inverse, -swapped.y * inverse, inverse)};
    return shear;
}

HELIO_KERNEL RayShear ray_shear(Vec3 direction)
{
    const uint32_t axis = vec3_largest_axis(vec3_abs(direction));
    return shear_of_swapped(axis, swap_axis_with_z(direction, axis));
}

HELIO_KERNEL Vec3 shear_vertex(const RayShear *shear, Vec3 origin, Vec3 vertex)
{
    const Vec3 v = swap_axis_with_z(vec3_sub(vertex, origin), shear->axis);
    return vec3(fmaf(shear->factors.x, v.z, v.x), fmaf(shear->factors.y, v.z, v.y), v.z);
}

/* The second half of the test, for a ray that is inside all three edges. `edges` are the unscaled
 * barycentric weights and `depths` the vertices' sheared z. Fills the distance and the weights. */
HELIO_KERNEL bool triangle_locate(const RayShear *shear, Vec3 edges, Vec3 depths,
                                  uint32_t object_flags, Hit *hit)
{
    const float sum = edges.x + edges.y + edges.z;
    const Vec3 weights = vec3_scale(edges, 1.0f / sum);
    const float distance = vec3_dot(weights, depths) * shear->factors.z;
    const bool is_mirrored = (shear->factors.z < 0.0f) != (shear->axis != 2);
    const bool from_front = (sum < 0.0f) != is_mirrored;
    const float rounding =
        vec3_max_component(vec3_abs(depths)) * fabsf(shear->factors.z) * (8.0f * ROUNDOFF);
    hit->distance = fmaf(hit_rank(from_front, object_flags), rounding, distance);
    hit->u = from_front ? fabsf(weights.y) : -fabsf(weights.y);
    hit->v = weights.z;
    return (fabsf(sum) > 1e-37f) & (distance > 0.0f);
}

HELIO_KERNEL WideBool triangle_intersect(const RayShear *shear, Vec3 origin, Vec3 first,
                                         Vec3 second, Vec3 third, uint32_t object_flags, Hit *hit)
{
    const Vec3 a = shear_vertex(shear, origin, first);
    const Vec3 b = shear_vertex(shear, origin, second);
    const Vec3 c = shear_vertex(shear, origin, third);
    const Vec3 edges =
        vec3(difference_of_products(b.x, c.y, b.y, c.x), difference_of_products(c.x, a.y, c.y, a.x),
             difference_of_products(a.x, b.y, a.y, b.x));
    const bool has_negative = vec3_min_component(edges) < 0.0f;
    const bool has_positive = vec3_max_component(edges) > 0.0f;
    if (has_negative && has_positive)
        return false;
    return triangle_locate(shear, edges, vec3(a.z, b.z, c.z), object_flags, hit);
}

/* The same, for a triangle that is fetched through its indices. `ray` is in its space. */
HELIO_KERNEL bool triangle_intersect_indexed(const KernelScene *scene, const KernelObject *object,
                                             const RayShear *shear, const Ray *ray, Hit *hit)
{
    const TriangleVertices vertices = triangle_vertices_at(scene, object, hit->triangle, ray->time);
    return triangle_intersect(shear, ray->origin, vertices.a.position, vertices.b.position,
                              vertices.c.position, object->flags, hit);
}
