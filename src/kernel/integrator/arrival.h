/* What a path finds at the end of its ray: the sky, the backdrop or an emitter. */
#pragma once

#include "kernel/film/film.h"
#include "kernel/integrator/path.h"
#include "kernel/light/light.h"
#include "kernel/medium/absorption.h"

/* Scales scattered light down to the film's clamp, which keeps its hue. */
HELIO_KERNEL Vec3 film_limit(const KernelScene *scene, Vec3 light)
{
    if (!KERNEL_HAS(FEATURE_DENOISING) || scene->film.clamp == 0.0f)
        return light;
    return vec3_scale(light, min_float(scene->film.clamp / vec3_max_component(light), 1.0f));
}

HELIO_KERNEL void path_add_light(const KernelScene *scene, Path *path, Vec3 radiance)
{
    const Vec3 light = vec3_mul(path->throughput, radiance);
    path->radiance =
        vec3_add(path->radiance, path_depth(path) > 0 ? film_limit(scene, light) : light);
}

/* Veach's power heuristic, as a ratio so that huge pdfs do not overflow. */
HELIO_KERNEL float power_heuristic(float pdf, float other_pdf)
{
    return 1.0f / (1.0f + square(min_float(other_pdf / pdf, 1e18f)));
}

/* Whether the light that the path's ray finds could have been found by light sampling too. */
HELIO_KERNEL bool path_shares_light(const KernelScene *scene, const Path *path)
{
    return SCENE_USES(scene, FEATURE_LIGHT_SAMPLING) && scene->lights.balanced &&
           path->scatter_pdf > 0.0f;
}

/* Whether the path's ray would meet a colour or transparency in place of the environment. */
HELIO_KERNEL bool path_faces_backdrop(const KernelScene *scene, const Path *path)
{
    return scene->environment.hidden &&
           (path_bounce(path) == 0 || (path_is_through_glass(path) && scene->film.through_glass));
}

/* Returns what the shadow catcher can darken: the sky's light, or the share of the backdrop that is
 * seen through glass. */
HELIO_KERNEL Vec3 path_escape(const KernelScene *scene, Path *path, const EnvironmentValue *known)
{
    if (path_faces_backdrop(scene, path)) {
        if (path_is_through_glass(path))
            film_add_untoned(&scene->film.through_glass[path->pixel], path->throughput, false);
        else
            path->state |= PATH_TRANSPARENT;
        return path->throughput;
    }
    const EnvironmentValue sky = known ? *known : environment_evaluate(scene, path->ray.direction);
    float weight = 1.0f;
    if (path_shares_light(scene, path)) {
        const float chance = light_environment_probability(scene, path->receiver_word);
        weight = power_heuristic(path->scatter_pdf, chance * sky.pdf);
    }
    path_add_light(scene, path, vec3_scale(sky.radiance, weight));
    return vec3_mul(path->throughput, vec3_scale(sky.radiance, weight));
}

HELIO_KERNEL void path_add_unlit(const KernelScene *scene, Path *path, Vec3 color)
{
    if (scene->film.unlit && path_is_in_view(path))
        film_add_untoned(&scene->film.unlit[path->pixel], vec3_mul(path->throughput, color),
                         path_bounce(path) == 0);
    else
        path_add_light(scene, path, color);
}

HELIO_KERNEL bool hit_is_dark(const KernelScene *scene, const KernelObject *object, const Hit *hit)
{
    return KERNEL_HAS(FEATURE_TEXTURES) && object_has_triangles(object) &&
           scene->triangles[hit->triangle].is_dark;
}

HELIO_KERNEL void path_absorb(const KernelScene *scene, Path *path, float distance)
{
    if (path_is_in_solid(path))
        path->throughput =
            vec3_mul(path->throughput, medium_transmittance(scene, path->media.material, distance));
}

/* The pdf with which light sampling would have found this hit on an emitter. */
HELIO_KERNEL float path_light_pdf(const KernelScene *scene, const Path *path,
                                  const KernelObject *object, const Surface *surface, Hit hit)
{
    Ray ray = path->ray;
    if (path_travelled(path) > 0.0f) {
        ray.origin = vec3_add_scaled(ray.origin, ray.direction, -path->travelled);
        hit.distance += path->travelled;
    }
    return light_pdf_of_hit(scene, object, &ray, &hit, surface, path->receiver_word);
}

HELIO_KERNEL void path_add_emission(const KernelScene *scene, Path *path,
                                    const KernelObject *object, const Surface *surface,
                                    const Hit *hit)
{
    if (!(object->flags & OBJECT_EMITS) || hit_is_dark(scene, object, hit))
        return;
    const Vec3 emission = surface_emission(scene, &scene->materials[object->material], surface);
    float weight = 1.0f;
    if (path_shares_light(scene, path) && vec3_max_component(emission) > 0.0f)
        weight =
            power_heuristic(path->scatter_pdf, path_light_pdf(scene, path, object, surface, *hit));
    path_add_light(scene, path, vec3_scale(emission, weight));
}
