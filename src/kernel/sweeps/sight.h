/* What a pixel sees, for sweeps that take no samples. */
#pragma once

#include "kernel/camera.h"
#include "kernel/sweeps/tracer.h"
#include "kernel/sweeps/window.h"

/* Through the middle of the lens, in mid-shutter. `offset` is from the pixel's centre. */
HELIO_KERNEL Ray pinhole_ray(const KernelScene *scene, uint32_t pixel, Vec2 offset)
{
    const KernelCamera *camera = &scene->camera;
    const Affine pose = camera_pose_in_mid_shutter(camera);
    const Place place = place_of_pixel(scene, pixel);
    const Vec3 in_view = camera_view_point(
        scene, vec2((float)place.x + 0.5f + offset.x, (float)place.y + 0.5f + offset.y));
    const Vec3 origin = camera->orthographic ? in_view : vec3_splat(0.0f);
    const Vec3 direction = vec3_sub(vec3(in_view.x, in_view.y, -1.0f), origin);
    const Ray ray = {vec3_add(affine_direction(&pose, origin), affine_origin(&pose)),
                     vec3_normalize(affine_direction(&pose, direction)), MID_SHUTTER};
    return ray;
}

HELIO_KERNEL Hit first_hit(const Tracer *tracer, const Ray *ray, uint32_t alpha_seed)
{
    const Query query = {*ray, hit_none(FAR_AWAY), alpha_seed};
    return tracer_search(tracer, &query, false).best;
}
