/* Where the point that a pixel sees was in the previous frame. The same place on the same triangle
 * is looked up in that frame's geometry, so moving and deforming objects are followed too. */
#pragma once

#include "kernel/film/first_surface.h"

#define OFF_PICTURE (-100.0f)

/* Fills in the origin's place in the past picture, from its landmark. */
HELIO_KERNEL void project_into_past(const PastScene *past, Origin *origin)
{
    const KernelCamera *camera = &past->camera;
    const bool is_sky = origin->landmark.object == NO_INDEX;
    const Vec3 position = origin->landmark.position;
    const Vec3 from_eye = is_sky ? position : vec3_sub(position, affine_origin(&camera->pose));
    /* The pose is a rotation, so its transpose is its inverse. */
    const Vec3 local = affine_normal_to_world(&camera->pose, from_eye);
    const float reach = camera->orthographic ? 1.0f : -local.z;
    origin->footprint = 2.0f * reach * camera->half_view.y / (float)past->height;
    origin->place = vec2(OFF_PICTURE, OFF_PICTURE);
    const Vec3 sight =
        camera->orthographic ? affine_direction(&camera->pose, vec3(0.0f, 0.0f, -1.0f)) : from_eye;
    const bool faced_away = vec3_dot(origin->normal, sight) > 0.0f;
    if (!(local.z < 0.0f) || faced_away)
        return;
    const float right =
        fmaf(-reach, camera->view_centre.x, local.x) / (reach * camera->half_view.x);
    const float up = fmaf(-reach, camera->view_centre.y, local.y) / (reach * camera->half_view.y);
    if (fabsf(right) < 1.0f && fabsf(up) < 1.0f)
        origin->place = vec2(fmaf(right + 1.0f, 0.5f * (float)past->width, -0.5f),
                             fmaf(1.0f - up, 0.5f * (float)past->height, -0.5f));
}

HELIO_KERNEL Surface surface_in_past(const KernelScene *scene, const PastScene *past,
                                     const Ray *ray, Hit hit)
{
    KernelScene then = *scene;
    then.vertices = past->vertices;
    then.triangles = past->triangles;
    then.poses = past->poses;
    const KernelObject *object = &scene->objects[hit.object];
    KernelObject old = past->objects[hit.object];
    /* Without OBJECT_DEFORMS, a deforming mesh is read as it was in mid-shutter. */
    old.flags &= OBJECT_SHAPE | OBJECT_INSTANCE | OBJECT_CAPSULES;
    Ray old_ray = *ray;
    if (!object_has_triangles(object)) { /* Such a hit is defined by the ray, so move it too. */
        const Ray local = ray_for_object(scene, object, ray);
        const Affine pose = object_to_world(&then, &old, ray->time);
        old_ray.origin = affine_point_to_world(&pose, local.origin);
        old_ray.direction = affine_direction(&pose, local.direction);
    }
    hit.triangle += old.first_triangle - object->first_triangle;
    return surface_at(&then, &old, &old_ray, &hit);
}

HELIO_KERNEL uint32_t temporal_find_origin(const KernelScene *scene, const TemporalArgs *args,
                                           uint32_t pixel)
{
    Ray ray = pinhole_ray(scene, pixel, vec2(0.0f, 0.0f));
    const Hit hit = first_hit(scene, pixel, &ray, 0);
    Origin origin = {0};
    origin.landmark.position = ray.direction;
    origin.landmark.object = hit.object;
    if (hit.object != NO_INDEX)
        origin.landmark.position = vec3_add_scaled(ray.origin, ray.direction, hit.distance);
    args->landmarks[pixel] = origin.landmark;
    if (!args->past_landmarks)
        return 1;
    if (hit.object != NO_INDEX) {
        const Surface surface = surface_in_past(scene, &args->past, &ray, hit);
        origin.landmark.position = surface.position;
        origin.normal = surface.geometric_normal;
    }
    project_into_past(&args->past, &origin);
    args->origins[pixel] = origin;
    return 1;
}
