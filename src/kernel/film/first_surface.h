/* What a pixel sees, for pixel kernels that take no samples. */
#pragma once

#include "kernel/camera/camera.h"
#include "kernel/film/window.h"
#include "kernel/geometry/tracer.h"

/* Through the middle of the lens, in mid-shutter. `offset` is from the pixel's centre. */
HELIO_KERNEL Ray pinhole_ray(const KernelScene *scene, uint32_t pixel, Vec2 offset)
{
    const Affine pose = camera_pose_in_mid_shutter(&scene->camera);
    Ray ray = camera_local_ray(scene, pixel % scene->width, pixel / scene->width, offset);
    ray.time = MID_SHUTTER;
    return camera_ray_to_world(&ray, &pose);
}

HELIO_KERNEL Hit first_hit(const Tracer *tracer, const Ray *ray, uint32_t alpha_seed)
{
    const Query query = {*ray, hit_none(FAR_AWAY), alpha_seed};
    return tracer_search(tracer, &query, false).best;
}
