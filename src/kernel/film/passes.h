/* Passes: what the camera sees at each pixel, other than light.
 *
 * A new pass takes a name in HelioPass, a row in image/pass.c, a PassKind, and a line here. */
#pragma once

#include "kernel/bsdf/base_color.h"
#include "kernel/film/first_surface.h"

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

/* The one surface at a place in a pixel. Normals are on the side that the camera sees. */
typedef struct SeenSurface {
    uint32_t object;
    /* The point comes from the surface, because a hit's own distance is lengthened to break ties.
     */
    Vec3 point, from_eye;
    Vec3 smooth, mapped;
    bool has_map;
} SeenSurface;

HELIO_KERNEL SeenSurface see_surface(const KernelScene *scene, uint32_t pixel, Vec2 offset,
                                     bool needs_normals)
{
    Ray ray = pinhole_ray(scene, pixel, offset);
    const Vec3 eye = ray.origin;
    const Hit hit = first_hit(scene, pixel, &ray, FIRM_ALPHA);
    SeenSurface seen = {0};
    seen.object = hit.object;
    if (hit.object == NO_INDEX)
        return seen;
    const KernelObject object = scene->objects[hit.object];
    const Surface surface = surface_at(scene, &object, &ray, &hit);
    seen.point = surface.position;
    seen.from_eye = vec3_sub(surface.position, eye);
    if (!needs_normals)
        return seen;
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

/* From upright coordinates to the scene's own, with the bits of the host's point_from_upright. */
HELIO_KERNEL Vec3 turn_to_scene(const KernelScene *scene, Vec3 upright)
{
    const Vec3 up = scene->scene_axes[1];
    if (up.x != 0.0f)
        return vec3(upright.y, 0.0f - upright.x, upright.z);
    return up.z != 0.0f ? vec3(upright.x, 0.0f - upright.z, upright.y) : upright;
}

/* One ray would turn a fine normal map into speckle. So the map is averaged over a grid in the
 * pixel, wherever the grid meets the same surface as the pixel's centre. */
HELIO_KERNEL Vec3 pass_normal(const KernelScene *scene, uint32_t pixel, const SeenSurface *centre)
{
    Vec3 sum = centre->mapped;
    FOR_WINDOW (centre->has_map ? 1 : 0) {
        if (dx == 0 && dy == 0)
            continue;
        const SeenSurface other =
            see_surface(scene, pixel, vec2((float)dx / 3.0f, (float)dy / 3.0f), true);
        if (other.object == centre->object &&
            vec3_dot(other.smooth, centre->smooth) > CREASE_COSINE)
            sum = vec3_add(sum, other.mapped);
    }
    return vec3_normalize_or(sum, centre->smooth);
}

HELIO_KERNEL Vec3 pass_position(const KernelScene *scene, Vec3 point)
{
    return turn_to_scene(scene, vec3((float)(scene->origin[0] + (double)point.x),
                                     (float)(scene->origin[1] + (double)point.y),
                                     (float)(scene->origin[2] + (double)point.z)));
}

/* The passes that describe the surface at the pixel's centre, all from one ray. */
HELIO_KERNEL void trace_surface_passes(const KernelScene *scene, const PassArgs *args,
                                       uint32_t pixel)
{
    Vec3 *normals = (Vec3 *)args->values[PASS_NORMAL];
    Vec3 *camera_normals = (Vec3 *)args->values[PASS_CAMERA_NORMAL];
    float *depths = (float *)args->values[PASS_DEPTH];
    float *distances = (float *)args->values[PASS_DISTANCE];
    Vec3 *positions = (Vec3 *)args->values[PASS_POSITION];
    uint32_t *ids = (uint32_t *)args->values[PASS_ID];
    const bool needs_normals = normals || camera_normals;
    if (!needs_normals && !depths && !distances && !positions && !ids)
        return;
    const SeenSurface seen = see_surface(scene, pixel, vec2(0.0f, 0.0f), needs_normals);
    const bool is_hit = seen.object != NO_INDEX;
    if (depths)
        depths[pixel] = is_hit ? -direction_in_camera(scene, pixel, seen.from_eye).z : 0.0f;
    if (distances)
        distances[pixel] = vec3_length(seen.from_eye);
    if (positions)
        positions[pixel] = is_hit ? pass_position(scene, seen.point) : vec3_splat(0.0f);
    if (ids)
        ids[pixel] = is_hit ? scene->objects[seen.object].id : 0;
    if (!needs_normals)
        return;
    const Vec3 normal = pass_normal(scene, pixel, &seen);
    if (normals)
        normals[pixel] = turn_to_scene(scene, normal);
    if (camera_normals)
        camera_normals[pixel] = direction_in_camera(scene, pixel, normal);
}

/* A pass's rays are not part of the picture's statistics, so this reports none. */
HELIO_KERNEL uint32_t pass_trace(const KernelScene *scene, const PassArgs *args, uint32_t pixel)
{
    if (args->values[PASS_ALBEDO])
        ((Vec3 *)args->values[PASS_ALBEDO])[pixel] = pass_albedo(scene, pixel);
    trace_surface_passes(scene, args, pixel);
    return 0;
}
