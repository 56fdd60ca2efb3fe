/* What a pixel sees, for pixel kernels that take no samples. */
#pragma once

#include "kernel/camera/sight.h"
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

/* The first hit that a pixel's camera does not clip or cull. The ray is moved on past any others,
 * and the hit's distance is from its new origin. */
HELIO_KERNEL Hit first_hit(const KernelScene *scene, uint32_t pixel, Ray *ray, uint32_t alpha_seed)
{
    for (bool is_fresh = true;; is_fresh = false) {
        const Query query = {*ray, hit_none(FAR_AWAY), alpha_seed, 0, 0};
        Hit hit = trace_closest(scene, &query);
        if (scene->clips && hit.object != NO_INDEX &&
            camera_clip_hit(scene, camera_of_pixel(scene, pixel), ray, &hit, is_fresh))
            continue;
        if (hit.object == NO_INDEX || !hit_is_culled(scene, scene->objects[hit.object].flags, &hit))
            return hit;
        const Surface surface = surface_at(scene, &scene->objects[hit.object], ray, &hit);
        ray->origin = surface_far_side(&surface);
    }
}
