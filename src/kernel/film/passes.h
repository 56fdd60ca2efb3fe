/* Passes: what the camera sees at each pixel, other than light.
 *
 * A new pass takes a name in HelioPass, a row in image/pass.c, and a name and a case here. */
#pragma once

#include "kernel/bsdf/base_color.h"
#include "kernel/film/first_surface.h"

/* In the order of the public HelioPass. */
typedef enum PassKind {
    PASS_ALBEDO,
    PASS_NORMAL,
    PASS_CAMERA_NORMAL,
    PASS_DEPTH,
    PASS_DISTANCE,
    PASS_POSITION,
    PASS_ID,
} PassKind;

#define ALBEDO_SAMPLES 16U

/* Smooth normals with a smaller cosine between them, about 25 degrees, lie across an edge. */
#define CREASE_COSINE 0.9f

/* It uses the picture's own first camera rays, so the two have the same edges and blur. */
HELIO_KERNEL Vec3 pass_albedo(const KernelScene *scene, uint32_t pixel)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    const KernelView *view = &scene->views[place.view];
    Vec3 sum = vec3_splat(0.0f);
    for (uint32_t sample = 0; sample < ALBEDO_SAMPLES; sample++) {
        const Sampler sampler = sampler_create(view->seed, pixel - view->first_pixel, sample);
        Ray ray = camera_ray(scene, &view->camera, (uint32_t)place.x, (uint32_t)place.y, sampler);
        const Hit hit = first_hit(scene, pixel, &ray, sampler_hash(sampler, 0, SAMPLE_ALPHA));
        if (hit.object == NO_INDEX)
            continue;
        const KernelObject object = scene->objects[hit.object];
        const Surface surface = surface_at(scene, &object, &ray, &hit);
        sum = vec3_add(sum, base_color(scene, &scene->materials[object.material], &surface.paint));
    }
    return vec3_scale(sum, 1.0f / ALBEDO_SAMPLES);
}

/* Normals are on the side that the camera sees. */
typedef struct SeenNormals {
    uint32_t object;
    Vec3 smooth, mapped;
    bool has_map;
} SeenNormals;

HELIO_KERNEL SeenNormals see_normals(const KernelScene *scene, uint32_t pixel, Vec2 offset)
{
    Ray ray = pinhole_ray(scene, pixel, offset);
    const Hit hit = first_hit(scene, pixel, &ray, 0);
    SeenNormals seen = {hit.object, vec3_splat(0.0f), vec3_splat(0.0f), false};
    if (hit.object == NO_INDEX)
        return seen;
    const KernelObject object = scene->objects[hit.object];
    const Surface surface = surface_at(scene, &object, &ray, &hit);
    const KernelMaterial *material = &scene->materials[object.material];
    const Vec3 outward = shading_outward_normal(scene, material, &surface);
    seen.has_map = material_has_normal_map(material);
    seen.smooth = surface_facing_normal(&surface);
    seen.mapped = surface.normal_faces_away ? vec3_negate(outward) : outward;
    return seen;
}

/* From world to camera space. The pose is a rotation, so its transpose is its inverse. */
HELIO_KERNEL Vec3 direction_in_camera(const KernelScene *scene, uint32_t pixel, Vec3 direction)
{
    const Affine pose = camera_pose_at(scene, camera_of_pixel(scene, pixel), MID_SHUTTER);
    return affine_normal_to_world(&pose, direction);
}

/* One ray would turn a fine normal map into speckle. So the map is averaged over a grid in the
 * pixel, wherever the grid meets the same surface as the pixel's centre. */
HELIO_KERNEL Vec3 pass_normal(const KernelScene *scene, uint32_t pixel)
{
    const SeenNormals centre = see_normals(scene, pixel, vec2(0.0f, 0.0f));
    Vec3 sum = centre.mapped;
    FOR_WINDOW (centre.has_map ? 1 : 0) {
        if (dx == 0 && dy == 0)
            continue;
        const SeenNormals other =
            see_normals(scene, pixel, vec2((float)dx / 3.0f, (float)dy / 3.0f));
        if (other.object == centre.object && vec3_dot(other.smooth, centre.smooth) > CREASE_COSINE)
            sum = vec3_add(sum, other.mapped);
    }
    return vec3_normalize_or(sum, centre.smooth);
}

/* The passes that describe the one surface at the pixel's centre. The point comes from the surface,
 * because a hit's own distance is lengthened to break ties. */
HELIO_KERNEL Vec3 pass_at_centre(const KernelScene *scene, const PassArgs *args, uint32_t pixel)
{
    Ray ray = pinhole_ray(scene, pixel, vec2(0.0f, 0.0f));
    const Vec3 eye = ray.origin;
    const Hit hit = first_hit(scene, pixel, &ray, 0);
    if (hit.object == NO_INDEX)
        return vec3_splat(0.0f);
    const KernelObject object = scene->objects[hit.object];
    const Vec3 point = surface_at(scene, &object, &ray, &hit).position;
    const Vec3 span = vec3_sub(point, eye);
    switch (args->kind) {
    case PASS_DEPTH:
        return vec3_splat(-direction_in_camera(scene, pixel, span).z);
    case PASS_DISTANCE:
        return vec3_splat(vec3_length(span));
    case PASS_POSITION:
        return vec3((float)(scene->origin[0] + (double)point.x),
                    (float)(scene->origin[1] + (double)point.y),
                    (float)(scene->origin[2] + (double)point.z));
    default:
        return vec3_splat((float)object.id);
    }
}

/* A pass's rays are not part of the picture's statistics, so this reports none. */
HELIO_KERNEL uint32_t pass_trace(const KernelScene *scene, const PassArgs *args, uint32_t pixel)
{
    Vec3 value;
    if (args->kind == PASS_ALBEDO)
        value = pass_albedo(scene, pixel);
    else if (args->kind == PASS_NORMAL || args->kind == PASS_CAMERA_NORMAL)
        value = pass_normal(scene, pixel);
    else
        value = pass_at_centre(scene, args, pixel);
    if (args->kind == PASS_CAMERA_NORMAL)
        value = direction_in_camera(scene, pixel, value);
    for (uint32_t i = 0; i < args->channels; i++)
        args->values[(size_t)pixel * args->channels + i] = vec3_component(value, i);
    return 0;
}
