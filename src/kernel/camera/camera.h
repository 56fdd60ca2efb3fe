/* From a pixel to a ray. */
#pragma once

#include "kernel/geometry/ray.h"
#include "kernel/sample/sampler.h"
#include "kernel/sample/warp.h"

HELIO_KERNEL float blackman_harris_offset(const KernelTables *tables, float u)
{
    const float in_tails = 2.0f * min_float(u, 1.0f - u);
    const TableStep step = table_step(sqrtf(in_tails), FILTER_STEPS + 1);
    return copysignf(table_read(tables->filter_offset, step), u - 0.5f);
}

/* Samples an offset from the pixel's centre. The filter is importance sampled, not splatted, so
 * pixels stay independent. */
HELIO_KERNEL Vec2 filter_sample(const KernelScene *scene, Vec2 u)
{
    /* The table is read whatever the filter, because SIMD lanes cannot skip a read. */
    const Vec2 smooth = vec2(blackman_harris_offset(scene->tables, u.x),
                             blackman_harris_offset(scene->tables, u.y));
    if (scene->filter == FILTER_CENTRE)
        return vec2(0.0f, 0.0f);
    return scene->filter == FILTER_BOX ? vec2(u.x - 0.5f, u.y - 0.5f) : smooth;
}

#define MID_SHUTTER 0.5f

/* `time` is the share of the shutter interval that has passed. */
HELIO_KERNEL Affine camera_pose_at(const KernelScene *scene, const KernelCamera *camera, float time)
{
    if (KERNEL_HAS(FEATURE_MOTION) && camera->step_count > 1)
        return affine_at_time(scene->camera_steps + camera->first_step, camera->step_count, time);
    return camera->pose;
}

/* Maps a place in the picture, in pixels from its top left corner, to the camera's plane z = 0. */
HELIO_KERNEL Vec3 camera_view_point(const KernelScene *scene, const KernelCamera *camera,
                                    Vec2 place)
{
    const float right = fmaf(place.x, 2.0f / (float)scene->width, -1.0f);
    const float up = fmaf(place.y, -2.0f / (float)scene->height, 1.0f);
    return vec3(fmaf(right, camera->half_view.x, camera->view_centre.x),
                fmaf(up, camera->half_view.y, camera->view_centre.y), 0.0f);
}

/* The ray through the lens's centre, in camera space. `offset` is from the pixel's centre. */
HELIO_KERNEL Ray camera_local_ray(const KernelScene *scene, const KernelCamera *camera, uint32_t x,
                                  uint32_t y, Vec2 offset)
{
    const Vec3 in_view = camera_view_point(
        scene, camera, vec2((float)x + 0.5f + offset.x, (float)y + 0.5f + offset.y));
    const Vec3 origin = camera->orthographic ? in_view : vec3_splat(0.0f);
    const Ray ray = {origin, vec3_sub(vec3(in_view.x, in_view.y, -1.0f), origin), 0.0f};
    return ray;
}

HELIO_KERNEL Ray camera_ray_to_world(const Ray *local, const Affine *pose)
{
    const Ray ray = {affine_point_to_world(pose, local->origin),
                     vec3_normalize(affine_direction(pose, local->direction)), local->time};
    return ray;
}

HELIO_KERNEL Ray camera_ray(const KernelScene *scene, const KernelCamera *camera, uint32_t x,
                            uint32_t y, Sampler sampler)
{
    const Vec2 offset = filter_sample(scene, sampler_2d(sampler, 0, SAMPLE_PIXEL));
    Ray ray = camera_local_ray(scene, camera, x, y, offset);
    if (camera->aperture > 0.0f) {
        const Vec2 disc = warp_to_disc(sampler_2d(sampler, 0, SAMPLE_LENS));
        const Vec3 on_lens = vec3_scale(vec3(disc.x, disc.y, 0.0f), camera->aperture);
        ray.origin = vec3_add(ray.origin, on_lens);
        ray.direction = vec3_add_scaled(ray.direction, on_lens, -1.0f / camera->focus_distance);
    }
    if (SCENE_USES(scene, FEATURE_MOTION))
        ray.time = sampler_1d(sampler, 0, SAMPLE_TIME);
    const Affine pose = camera_pose_at(scene, camera, ray.time);
    return camera_ray_to_world(&ray, &pose);
}
