/* What a camera sees through: the backs of single-sided surfaces, and all that it clips. Few rays
 * meet either, so traversal knows nothing of them, and such a ray is traced again from beyond. */
#pragma once

#include "kernel/camera/camera.h"
#include "kernel/film/window.h"

HELIO_KERNEL bool hit_is_culled(const KernelScene *scene, uint32_t object_flags, const Hit *hit)
{
    return KERNEL_HAS(FEATURE_CULLING) && (object_flags & OBJECT_SINGLE_SIDED) && scene->culls &&
           !hit_is_front(hit);
}

/* A quick test, which needs no camera. `is_fresh` says that the ray still starts at one. */
HELIO_KERNEL bool hit_may_be_clipped(const KernelScene *scene, const Hit *hit, bool is_fresh)
{
    if (!SCENE_USES(scene, FEATURE_CLIPPING))
        return false;
    return !is_fresh || hit->distance < scene->unclipped.x || hit->distance > scene->unclipped.y;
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

typedef enum SightKind {
    SIGHT_SEEN,
    SIGHT_TOO_FAR, /* The ray meets nothing. */
    SIGHT_TOO_NEAR,
    SIGHT_CULLED,
} SightKind;

typedef struct Sight {
    SightKind kind;
    float advance; /* For the last two kinds, how far along the ray to begin again. */
} Sight;

/* What a pixel's camera makes of a hit on an object. Only a fresh ray can be too near, so the near
 * plane is passed once, however its position was rounded. */
HELIO_KERNEL Sight sight_of_hit(const KernelScene *scene, uint32_t pixel, const Ray *ray,
                                const Hit *hit, uint32_t object_flags, bool is_fresh)
{
    Sight sight = {SIGHT_SEEN, 0.0f};
    if (hit_may_be_clipped(scene, hit, is_fresh)) {
        const Clipping clipping = camera_clip(scene, camera_of_pixel(scene, pixel), ray, hit);
        sight.advance = clipping.to_near_plane;
        if (clipping.is_too_far || (clipping.is_too_near && is_fresh)) {
            sight.kind = clipping.is_too_far ? SIGHT_TOO_FAR : SIGHT_TOO_NEAR;
            return sight;
        }
    }
    if (hit_is_culled(scene, object_flags, hit)) {
        /* A culled back's rank puts its hit beyond it. The rest allows for the origin's rounding.
         */
        sight.kind = SIGHT_CULLED;
        sight.advance =
            fmaf(vec3_max_component(vec3_abs(ray->origin)), 8.0f * ROUNDOFF, hit->distance);
    }
    return sight;
}
