/* Recording the denoisers' guides along a path. They come from the picture's own samples, so they
 * have the same edges, blur and noise, which dividing by the albedo then cancels. */
#pragma once

#include "kernel/bsdf/dispersion.h"
#include "kernel/bsdf/shading.h"
#include "kernel/film/film.h"
#include "kernel/film/window.h"
#include "kernel/integrator/path.h"

#define GUIDE_SCALE 0x1p24f

/* Added to log2 of a depth and to a normal's parts, to make them positive. */
#define GUIDE_LOG_DEPTH_OFFSET 128.0f
#define GUIDE_NORMAL_OFFSET 1.0f

/* As its specular share rises between these, a surface is more often treated as a mirror, and the
 * guides come from the next surface. The choice is random, so it leaves no seam. */
#define GUIDE_NEVER_MIRROR 0.45f
#define GUIDE_ALWAYS_MIRROR 0.75f

/* A surface this many powers of two away, in widths of a pixel, no longer occludes. */
#define GUIDE_OCCLUSION_STOPS 6.0f

HELIO_KERNEL bool film_has_guides(const KernelFilm *film)
{
    return KERNEL_HAS(FEATURE_DENOISING) && film->guides;
}

HELIO_KERNEL bool path_owes_guides(const KernelScene *scene, const Path *path)
{
    return film_has_guides(&scene->film) && !(path->state & PATH_GUIDED);
}

/* The colour of a path's wavelength is noise, so the guide of a dispersed path is not tinted. */
HELIO_KERNEL Vec3 guide_throughput(const KernelScene *scene, const Path *path)
{
    if (!KERNEL_HAS(FEATURE_LAYERS) || !(path->state & PATH_DISPERSED))
        return path->throughput;
    const Vec3 hue = wavelength_of_path(scene->tables, path->sampler).weight;
    return vec3_splat(vec3_mean(path->throughput) / max_float(vec3_mean(hue), 1e-9f));
}

HELIO_KERNEL void guides_add_surface(const KernelScene *scene, Path *path, Vec3 albedo, Vec3 normal)
{
    GuideSum *sum = &scene->film.guides[path->pixel];
    film_add_color(&sum->albedo, vec3_mul(guide_throughput(scene, path), albedo), GUIDE_SCALE);
    film_add_color(&sum->normal, vec3_add(normal, vec3_splat(GUIDE_NORMAL_OFFSET)), GUIDE_SCALE);
    add_to_pixel(&sum->surfaces, 1);
    path->state |= PATH_GUIDED;
}

/* Direct light has the sharp shadows, and often far less noise than the whole. */
HELIO_KERNEL void guides_add_direct_light(const KernelFilm *film, const Path *path)
{
    add_to_pixel(&film->guides[path->pixel].direct,
                 film_quantize(vec3_mean(path->radiance), film->scale));
}

/* A short scattered ray shows a crease or a contact, where indirect light changes quickly. */
HELIO_KERNEL void guides_add_occlusion(const KernelScene *scene, const Path *path, float distance)
{
    const KernelCamera *camera = camera_of_pixel(scene, path->pixel);
    const Vec3 from_eye = vec3_sub(path->ray.origin, affine_origin(&camera->pose));
    const float view_height =
        2.0f * camera->half_view.y * (camera->orthographic ? 1.0f : vec3_length(from_eye));
    const float stops = log2f(distance * (float)scene->height / view_height);
    add_to_pixel(&scene->film.guides[path->pixel].occlusion,
                 film_quantize(min_float(1.0f - stops / GUIDE_OCCLUSION_STOPS, 1.0f), GUIDE_SCALE));
}

/* Whether the end of the path's present ray adds to any guide. */
HELIO_KERNEL bool path_arrival_adds_guides(const KernelScene *scene, const Path *path)
{
    return path_owes_guides(scene, path) ||
           (film_has_guides(&scene->film) && path_bounce(path) == 1);
}

/* Call this at the end of each ray, after the light found there has been added. */
HELIO_KERNEL void guides_note_arrival(const KernelScene *scene, Path *path, const Hit *hit)
{
    if (!path_arrival_adds_guides(scene, path))
        return;
    GuideSum *sum = &scene->film.guides[path->pixel];
    const bool is_miss = hit->object == NO_INDEX;
    if (path_bounce(path) == 1) {
        guides_add_direct_light(&scene->film, path);
        if (!is_miss)
            guides_add_occlusion(scene, path, hit->distance);
        if (!path_owes_guides(scene, path))
            return;
    }
    if (path_bounce(path) > 0) {
        add_to_pixel(&sum->mirrored, path_bounce(path) == 1 ? 1U : 0U);
        if (is_miss)
            guides_add_surface(scene, path, vec3_splat(1.0f), vec3_negate(path->ray.direction));
        return;
    }
    film_add_color(&sum->seen, path->radiance, scene->film.scale);
    if (is_miss)
        return;
    float distance = hit->distance;
    if (path->state & PATH_RESTARTED) {
        const Vec3 eye = affine_origin(&camera_of_pixel(scene, path->pixel)->pose);
        distance += max_float(vec3_dot(vec3_sub(path->ray.origin, eye), path->ray.direction), 0.0f);
    }
    add_to_pixel(&sum->hits, 1);
    add_to_pixel(&sum->log_depth,
                 film_quantize(log2f(distance) + GUIDE_LOG_DEPTH_OFFSET, GUIDE_SCALE));
}

HELIO_KERNEL void guides_note_surface(const KernelScene *scene, Path *path, ShadingGuide guide,
                                      Vec3 normal)
{
    const float chance =
        fraction_from_bits(sampler_hash(path->sampler, path_bounce(path), SAMPLE_ROULETTE));
    if (guide.specularity <= mix_float(GUIDE_NEVER_MIRROR, GUIDE_ALWAYS_MIRROR, chance))
        guides_add_surface(scene, path, guide.albedo, normal);
}

/* Any other path gave its direct light at the end of its second ray. */
HELIO_KERNEL void guides_note_finish(const KernelFilm *film, const Path *path)
{
    if (film_has_guides(film) && path_bounce(path) == 0)
        guides_add_direct_light(film, path);
}
