/* What a camera sees through: the backs of single-sided surfaces, and all that it clips. Few rays
 * meet either, so traversal knows nothing of them, and such a ray is traced again from beyond. */
#pragma once

#include "kernel/camera/camera.h"
#include "kernel/geometry/surface.h"

HELIO_KERNEL bool hit_is_culled(const KernelScene *scene, uint32_t object_flags, const Hit *hit)
{
    return (object_flags & OBJECT_SINGLE_SIDED) && scene->culls && !hit_is_front(hit);
}

typedef struct Clipping {
    bool is_too_near, is_too_far;
    float to_near_plane; /* Along the ray. */
} Clipping;

HELIO_KERNEL Clipping camera_clip(const KernelScene *scene, const KernelCamera *camera,
                                  const Ray *ray, const Hit *hit)
{
    const Affine pose = camera_pose_at(scene, camera, ray->time);
    const Vec3 forward = affine_direction(&pose, vec3(0.0f, 0.0f, -1.0f));
    const float start = vec3_dot(vec3_sub(ray->origin, affine_origin(&pose)), forward);
    const float slope = vec3_dot(ray->direction, forward);
    const float depth = fmaf(slope, hit->distance, start);
    const Clipping clipping = {depth<camera->near_clip, camera->far_clip> 0.0f &&
                                   depth > camera->far_clip,
                               (camera->near_clip - start) / slope};
    return clipping;
}

/* Applies the clipping planes to a ray's hit, which becomes a miss if it is too far. If it is too
 * near, this moves the ray to the near plane and returns true. `is_fresh` says that the ray still
 * starts at the camera: the near plane is passed only once, however its position was rounded. */
HELIO_KERNEL bool camera_clip_hit(const KernelScene *scene, const KernelCamera *camera, Ray *ray,
                                  Hit *hit, bool is_fresh)
{
    const Clipping clipping = camera_clip(scene, camera, ray, hit);
    if (clipping.is_too_far)
        *hit = hit_none(FAR_AWAY);
    if (!clipping.is_too_near || !is_fresh)
        return false;
    ray->origin = vec3_add_scaled(ray->origin, ray->direction, clipping.to_near_plane);
    return true;
}
