/* Forward optical flow: where a point that a pixel sees will be in a later picture. */
#pragma once

#include "kernel/film/window.h"
#include "kernel/geometry/surface.h"

/* `point` is where the hit is in the world. */
HELIO_KERNEL Vec3 displacement_of_point(const KernelScene *scene, const Hit *hit, Vec3 point)
{
    if (!scene->object_flows)
        return vec3_splat(0.0f);
    const KernelObjectFlow *flow = &scene->object_flows[hit->object];
    const Vec3 rigid = affine_point_to_world(&flow->rigid, point);
    if (!flow->deforms)
        return rigid;
    const KernelTriangle triangle = scene->triangles[hit->triangle];
    const Vec3 local = vec3_combine(scene->vertex_flows[triangle.vertices[0] + flow->vertex_offset],
                                    scene->vertex_flows[triangle.vertices[1] + flow->vertex_offset],
                                    scene->vertex_flows[triangle.vertices[2] + flow->vertex_offset],
                                    hit_weights(hit));
    return vec3_add(rigid, affine_direction(&flow->next_pose, local));
}

/* In pixels, right and down. Both ends are projected alike, so the flow is exactly 0 where nothing
 * moves. A point that ends behind the camera has no place in the picture, and gets 0 too. */
HELIO_KERNEL Vec2 flow_of_point(const KernelScene *scene, uint32_t pixel, const Hit *hit,
                                Vec3 point)
{
    if (!scene->view_flows)
        return vec2(0.0f, 0.0f);
    const KernelViewFlow *view = &scene->view_flows[place_of_pixel(scene, pixel).view];
    const Vec3 moved = vec3_add(point, displacement_of_point(scene, hit, point));
    const Vec3 from = affine_point_to_world(&view->now, point);
    const Vec3 to = affine_point_to_world(&view->next, moved);
    if (!(from.z > 0.0f && to.z > 0.0f))
        return vec2(0.0f, 0.0f);
    return vec2(to.x / to.z - from.x / from.z, to.y / to.z - from.y / from.z);
}
