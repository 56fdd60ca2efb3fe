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
        const Query query = {*ray, hit_none(FAR_AWAY), alpha_seed, scene->unseen_flag, 0};
        const Hit hit = trace_closest(scene, &query);
        if (hit.object == NO_INDEX)
            return hit;
        const Sight sight =
            sight_of_hit(scene, pixel, ray, &hit, scene->objects[hit.object].flags, is_fresh);
        if (sight.kind == SIGHT_SEEN || sight.kind == SIGHT_TOO_FAR)
            return sight.kind == SIGHT_SEEN ? hit : hit_none(FAR_AWAY);
        ray->origin = vec3_add_scaled(ray->origin, ray->direction, sight.advance);
    }
}
