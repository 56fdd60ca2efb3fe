/* Passes: what the camera sees at each pixel, other than light.
 *
 * A new pass takes a name in HelioPass, a row in image/pass.c and in image/pass_png.c, a PassKind,
 * and a line here. */
#pragma once

#include "kernel/bsdf/surface_finish.h"
#include "kernel/film/first_surface.h"
#include "kernel/film/flow.h"

#define FILTERED_SAMPLES 16U

/* Smooth normals with a smaller cosine between them, about 25 degrees, lie across an edge. */
#define CREASE_COSINE 0.9f

HELIO_KERNEL void store_float(const PassArgs *args, uint32_t pass, uint32_t pixel, float value)
{
    if (args->values[pass])
        ((float *)args->values[pass])[pixel] = value;
}

HELIO_KERNEL void store_vec3(const PassArgs *args, uint32_t pass, uint32_t pixel, Vec3 value)
{
    if (args->values[pass])
        ((Vec3 *)args->values[pass])[pixel] = value;
}

/* These passes use the picture's own first camera rays, so they have its edges and its blur. */
HELIO_KERNEL void trace_filtered_passes(const KernelScene *scene, const PassArgs *args,
                                        uint32_t pixel)
{
    const bool needs_finish = args->values[PASS_ROUGHNESS] || args->values[PASS_METALLIC];
    const bool needs_surface =
        args->values[PASS_ALBEDO] || needs_finish || args->values[PASS_EMISSION];
    if (!needs_surface && !args->values[PASS_MASK])
        return;
    const PixelPlace place = place_of_pixel(scene, pixel);
    const KernelView *view = &scene->views[place.view];
    const float share = 1.0f / FILTERED_SAMPLES;
    Vec3 albedo = vec3_splat(0.0f), emission = vec3_splat(0.0f);
    Finish finish = {0.0f, 0.0f};
    float mask = 0.0f;
    for (uint32_t sample = 0; sample < FILTERED_SAMPLES; sample++) {
        const Sampler sampler = sampler_create(view->seed, pixel - view->first_pixel, sample);
        Ray ray = camera_ray(scene, &view->camera, (uint32_t)place.x, (uint32_t)place.y, sampler);
        const Hit hit = first_hit(scene, pixel, &ray, sampler_hash(sampler, 0, SAMPLE_ALPHA));
        if (hit.object == NO_INDEX)
            continue;
        mask += share;
        if (!needs_surface)
            continue;
        const KernelObject object = scene->objects[hit.object];
        const KernelMaterial *material = &scene->materials[object.material];
        const Surface surface = surface_at(scene, &object, &ray, &hit);
        if (args->values[PASS_ALBEDO])
            albedo = vec3_add(albedo, base_color(scene, material, &surface.paint));
        if (needs_finish)
            finish =
                finish_add_scaled(finish, material_finish(scene, material, &surface.paint), share);
        if (args->values[PASS_EMISSION])
            emission =
                vec3_add_scaled(emission, surface_emission(scene, material, &surface), share);
    }
    store_vec3(args, PASS_ALBEDO, pixel, vec3_scale(albedo, share));
    store_float(args, PASS_ROUGHNESS, pixel, finish.roughness);
    store_float(args, PASS_METALLIC, pixel, finish.metallic);
    store_vec3(args, PASS_EMISSION, pixel, emission);
    store_float(args, PASS_MASK, pixel, mask);
}

/* The one surface at a place in a pixel. Normals are on the side that the camera sees. */
typedef struct SeenSurface {
    Hit hit;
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
    seen.hit = hit;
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
        if (other.hit.object == centre->hit.object &&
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
    uint32_t *ids = (uint32_t *)args->values[PASS_ID];
    Vec2 *flows = (Vec2 *)args->values[PASS_FLOW];
    const bool needs_normals = args->values[PASS_NORMAL] || args->values[PASS_CAMERA_NORMAL];
    if (!needs_normals && !args->values[PASS_DEPTH] && !args->values[PASS_DISTANCE] &&
        !args->values[PASS_POSITION] && !ids && !flows)
        return;
    const SeenSurface seen = see_surface(scene, pixel, vec2(0.0f, 0.0f), needs_normals);
    const bool is_hit = seen.hit.object != NO_INDEX;
    store_float(args, PASS_DEPTH, pixel,
                is_hit ? -direction_in_camera(scene, pixel, seen.from_eye).z : 0.0f);
    store_float(args, PASS_DISTANCE, pixel, vec3_length(seen.from_eye));
    store_vec3(args, PASS_POSITION, pixel,
               is_hit ? pass_position(scene, seen.point) : vec3_splat(0.0f));
    if (ids)
        ids[pixel] = is_hit ? scene->objects[seen.hit.object].id : 0;
    if (flows)
        flows[pixel] =
            is_hit ? flow_of_point(scene, pixel, &seen.hit, seen.point) : vec2(0.0f, 0.0f);
    if (!needs_normals)
        return;
    const Vec3 normal = pass_normal(scene, pixel, &seen);
    store_vec3(args, PASS_NORMAL, pixel, turn_to_scene(scene, normal));
    store_vec3(args, PASS_CAMERA_NORMAL, pixel, direction_in_camera(scene, pixel, normal));
}

/* A pass's rays are not part of the picture's statistics, so this reports none. */
HELIO_KERNEL uint32_t pass_trace(const KernelScene *scene, const PassArgs *args, uint32_t pixel)
{
    trace_filtered_passes(scene, args, pixel);
    trace_surface_passes(scene, args, pixel);
    return 0;
}
