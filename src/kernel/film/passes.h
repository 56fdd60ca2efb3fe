/* Passes: what the camera sees at each pixel, other than light. Each step gives the rays it traced.
 */
#pragma once

#include "kernel/bsdf/base_color.h"
#include "kernel/film/first_surface.h"

#define ALBEDO_SAMPLES 16U

/* Smooth normals with a smaller cosine between them, about 25 degrees, lie across an edge. */
#define CREASE_COSINE 0.9f

HELIO_KERNEL void pass_store(const PassArgs *args, uint32_t pixel, Vec3 value)
{
    float *values = args->values + 3 * (size_t)pixel;
    values[0] = value.x;
    values[1] = value.y;
    values[2] = value.z;
}

/* The rays are the picture's own first ones, so the two have the same edges and blur. */
HELIO_KERNEL uint32_t pass_trace_albedo(const Tracer *tracer, const KernelScene *scene,
                                        const PassArgs *args, uint32_t pixel)
{
    Vec3 sum = vec3_splat(0.0f);
    for (uint32_t sample = 0; sample < ALBEDO_SAMPLES; sample++) {
        const Sampler sampler = sampler_create(scene->seed, pixel, sample);
        const Ray ray = camera_ray(scene, pixel % scene->width, pixel / scene->width, sampler);
        const Hit hit = first_hit(tracer, &ray, sampler_hash(sampler, 0, SAMPLE_ALPHA));
        if (hit.object == NO_INDEX)
            continue;
        const KernelObject object = scene->objects[hit.object];
        const Surface surface = surface_at(scene, &object, &ray, &hit);
        sum = vec3_add(sum, base_color(scene, &scene->materials[object.material], &surface.paint));
    }
    pass_store(args, pixel, vec3_scale(sum, 1.0f / ALBEDO_SAMPLES));
    return ALBEDO_SAMPLES;
}

/* Normals are on the side that the camera sees. */
typedef struct SeenNormals {
    uint32_t object;
    Vec3 smooth, mapped;
} SeenNormals;

HELIO_KERNEL SeenNormals see_normals(const Tracer *tracer, const KernelScene *scene, uint32_t pixel,
                                     Vec2 offset)
{
    const Ray ray = pinhole_ray(scene, pixel, offset);
    const Hit hit = first_hit(tracer, &ray, 0);
    SeenNormals seen = {hit.object, vec3_splat(0.0f), vec3_splat(0.0f)};
    if (hit.object == NO_INDEX)
        return seen;
    const KernelObject object = scene->objects[hit.object];
    const Surface surface = surface_at(scene, &object, &ray, &hit);
    const Vec3 outward =
        shading_outward_normal(scene, &scene->materials[object.material], &surface);
    seen.smooth = surface_facing_normal(&surface);
    seen.mapped = surface.normal_faces_away ? vec3_negate(outward) : outward;
    return seen;
}

HELIO_KERNEL bool has_normal_map(const KernelScene *scene, uint32_t object)
{
    return object != NO_INDEX &&
           scene->materials[scene->objects[object].material].textures[SLOT_NORMAL] != NO_INDEX;
}

/* Given a direction in the world. The pose only turns, so its transpose is its inverse. */
HELIO_KERNEL Vec3 direction_in_camera(const KernelScene *scene, Vec3 direction)
{
    const Affine pose = camera_pose_in_mid_shutter(&scene->camera);
    return affine_normal_to_world(&pose, direction);
}

/* One ray would turn a fine normal map into speckle, so that is averaged over a grid in the pixel,
 * wherever the grid meets the same surface as its centre. */
HELIO_KERNEL uint32_t pass_trace_normal(const Tracer *tracer, const KernelScene *scene,
                                        const PassArgs *args, uint32_t pixel)
{
    const SeenNormals centre = see_normals(tracer, scene, pixel, vec2(0.0f, 0.0f));
    const int32_t radius = has_normal_map(scene, centre.object) ? 1 : 0;
    Vec3 sum = centre.mapped;
    uint32_t rays = 1;
    FOR_WINDOW (radius) {
        if (dx == 0 && dy == 0)
            continue;
        const SeenNormals other =
            see_normals(tracer, scene, pixel, vec2((float)dx / 3.0f, (float)dy / 3.0f));
        if (other.object == centre.object && vec3_dot(other.smooth, centre.smooth) > CREASE_COSINE)
            sum = vec3_add(sum, other.mapped);
        rays++;
    }
    const Vec3 normal = vec3_normalize_or(sum, centre.smooth);
    pass_store(args, pixel, args->in_camera_space ? direction_in_camera(scene, normal) : normal);
    return rays;
}

HELIO_KERNEL Vec3 position_in_scene(const PassArgs *args, Vec3 position)
{
    return vec3((float)(args->origin[0] + (double)position.x),
                (float)(args->origin[1] + (double)position.y),
                (float)(args->origin[2] + (double)position.z));
}

/* The point comes from the surface, as a hit's own distance is lengthened to break ties. */
HELIO_KERNEL uint32_t pass_trace_point(const Tracer *tracer, const KernelScene *scene,
                                       const PassArgs *args, uint32_t pixel)
{
    const Ray ray = pinhole_ray(scene, pixel, vec2(0.0f, 0.0f));
    const Hit hit = first_hit(tracer, &ray, 0);
    Vec3 position = vec3_splat(0.0f);
    float value = 0.0f;
    if (hit.object != NO_INDEX) {
        const KernelObject object = scene->objects[hit.object];
        const Vec3 point = surface_at(scene, &object, &ray, &hit).position;
        const Vec3 span = vec3_sub(point, ray.origin);
        position = position_in_scene(args, point);
        if (args->point_pass == POINT_DEPTH)
            value = -direction_in_camera(scene, span).z;
        else
            value = args->point_pass == POINT_ID ? (float)object.id : vec3_length(span);
    }
    if (args->point_pass == POINT_POSITION)
        pass_store(args, pixel, position);
    else
        args->values[pixel] = value;
    return 1;
}
