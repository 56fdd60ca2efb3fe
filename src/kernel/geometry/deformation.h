/* The triangles of a mesh that deforms while the shutter is open. Each vertex is interpolated by
 * itself, so triangles that share it agree on where it is, and the mesh stays watertight. */
#pragma once

#include "kernel/scene_data.h"

HELIO_KERNEL bool object_deforms(uint32_t object_flags)
{
    return KERNEL_HAS(FEATURE_MOTION) && (object_flags & OBJECT_DEFORMS);
}

HELIO_KERNEL KernelDeformation object_deformation(const KernelScene *scene,
                                                  const KernelObject *object)
{
    return scene->deformations[object->id - 1];
}

HELIO_KERNEL const KernelStep *vertex_steps(const KernelScene *scene,
                                            const KernelDeformation *deformation, uint32_t vertex)
{
    return scene->vertex_steps + deformation->first_step +
           (uint64_t)(vertex - deformation->first_vertex) * deformation->step_count;
}

typedef struct TrianglePositions {
    Vec3 a, b, c;
} TrianglePositions;

HELIO_KERNEL TrianglePositions deformed_positions(const KernelScene *scene,
                                                  const KernelObject *object, uint32_t index,
                                                  float time)
{
    const KernelDeformation deformation = object_deformation(scene, object);
    const KernelTriangle triangle = scene->triangles[index];
    const StepSpan span = step_span(deformation.step_count, time);
    const TrianglePositions positions = {
        steps_position(vertex_steps(scene, &deformation, triangle.vertices[0]), span),
        steps_position(vertex_steps(scene, &deformation, triangle.vertices[1]), span),
        steps_position(vertex_steps(scene, &deformation, triangle.vertices[2]), span)};
    return positions;
}

/* Replaces the vertex's position and normal. */
HELIO_KERNEL void vertex_follow_steps(KernelVertex *vertex, const KernelStep *steps, StepSpan span)
{
    vertex->position = steps_position(steps, span);
    vertex->normal = steps_direction(steps, span, vec3_splat(0.0f));
}

HELIO_KERNEL_RARE TriangleVertices deformed_vertices(const KernelScene *scene,
                                                     const KernelObject *object, uint32_t index,
                                                     float time)
{
    const KernelDeformation deformation = object_deformation(scene, object);
    const KernelTriangle triangle = scene->triangles[index];
    const StepSpan span = step_span(deformation.step_count, time);
    TriangleVertices vertices = triangle_vertices(scene, index);
    vertex_follow_steps(&vertices.a, vertex_steps(scene, &deformation, triangle.vertices[0]), span);
    vertex_follow_steps(&vertices.b, vertex_steps(scene, &deformation, triangle.vertices[1]), span);
    vertex_follow_steps(&vertices.c, vertex_steps(scene, &deformation, triangle.vertices[2]), span);
    return vertices;
}

/* A triangle of any mesh, in the space that its vertices are stored in. */
HELIO_KERNEL TriangleVertices triangle_vertices_at(const KernelScene *scene,
                                                   const KernelObject *object, uint32_t index,
                                                   float time)
{
    if (object_deforms(object->flags))
        return deformed_vertices(scene, object, index, time);
    return triangle_vertices(scene, index);
}

/* Applies to `direction` the linear map that takes one triangle's sides and unit normal to the
 * other's. The result is not unit, and is zero if the first triangle has no area. */
HELIO_KERNEL Vec3 carry_direction(const TrianglePositions *from, const TriangleVertices *to,
                                  Vec3 direction)
{
    const Vec3 zero = vec3_splat(0.0f);
    const Vec3 old_b = vec3_sub(from->b, from->a);
    const Vec3 old_c = vec3_sub(from->c, from->a);
    const Vec3 across = vec3_cross(old_b, old_c);
    const Vec3 normal = vec3_normalize_or(across, zero);
    const float twice_area = vec3_dot(across, normal);
    if (!(twice_area > 0.0f))
        return zero;
    const Vec3 weights = vec3(vec3_dot(vec3_cross(direction, old_c), normal) / twice_area,
                              vec3_dot(vec3_cross(old_b, direction), normal) / twice_area,
                              vec3_dot(direction, normal));
    const Vec3 new_b = vec3_sub(to->b.position, to->a.position);
    const Vec3 new_c = vec3_sub(to->c.position, to->a.position);
    return vec3_combine(new_b, new_c, vec3_normalize_or(vec3_cross(new_b, new_c), zero), weights);
}
