/* What a pixel sees, for pixel kernels that take no samples. */
#pragma once

#include "kernel/camera/camera.h"
#include "kernel/film/window.h"
#include "kernel/geometry/tracer.h"

/* The ray through the lens's centre at mid-shutter. `offset` is from the pixel's centre. */
HELIO_KERNEL Ray pinhole_ray(const KernelScene *scene, uint32_t pixel, Vec2 offset)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    const KernelCamera *camera = &scene->views[place.view].camera;
    const Affine pose = camera_pose_at(scene, camera, MID_SHUTTER);
    Ray ray = camera_local_ray(scene, camera, (uint32_t)place.x, (uint32_t)place.y, offset);
    ray.time = MID_SHUTTER;
    return camera_ray_to_world(&ray, &pose);
}

HELIO_KERNEL Hit first_hit(const KernelScene *scene, const Ray *ray, uint32_t alpha_seed)
{
    const Query query = {*ray, hit_none(FAR_AWAY), alpha_seed};
    return trace_query(scene, &query, false).best;
}
