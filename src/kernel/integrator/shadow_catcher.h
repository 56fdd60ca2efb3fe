/* The shadow catcher: an invisible floor that darkens the background by the share of its light that
 * the scene blocks. Only camera rays that hit nothing but glass land on it, and they end there.
 *
 * A sample takes one step for each kind of light. A path holds only one shadow ray, so it is shaded
 * again after each. Most steps need none, because their ray misses the scene's bounds. */
#pragma once

#include "kernel/camera/sight.h"
#include "kernel/film/film.h"
#include "kernel/integrator/direct_light.h"
#include "kernel/light/lamp.h"

/* Distances from the scene's centre, in its radii. A sky's shadow never quite ends, and would leave
 * a haze up to the horizon. Faint shadows therefore fade out between the first two distances, and
 * the long shadows of low lights between the last two. */
#define CATCHER_EXACT_REACH 2.0f
#define CATCHER_FAINT_REACH 4.0f
#define CATCHER_STRONG_REACH 12.0f
#define CATCHER_FULL_REACH 24.0f

/* A shadow is faint if it could take at most the first share of all the light. */
#define CATCHER_FAINT_SHARE 0.02f
#define CATCHER_STRONG_SHARE 0.06f

/* If the squared sine of the scene's half angle exceeds this, the scene fills so much of the sky
 * that cosine sampling is better than aiming at it. */
#define CATCHER_WIDEST_AIM 0.6f

/* Aiming at the scene finds the shadow of a broad sky, and sampling the map finds that of its sun.
 * The balance heuristic joins the two. */
typedef enum CatcherStep {
    CATCHER_AIM_AT_SCENE,
    CATCHER_SAMPLE_MAP,
    CATCHER_SAMPLE_PUNCTUALS,
    CATCHER_SAMPLE_EMITTERS,
    CATCHER_SAMPLE_LAMPS,
} CatcherStep;

/* All light here is irradiance, in the mean of its channels. */
typedef struct CatcherPoint {
    Surface surface;
    float time;
    float reach;       /* Its distance from the scene's centre, in radii. */
    float known_light; /* The unshadowed light of the sky, the punctual lights and the lamps. */
} CatcherPoint;

/* What one step finds. */
typedef struct CatcherRay {
    LightSample sample;
    float light;    /* Its part of the estimate of all the unshadowed light. */
    float at_stake; /* What is lost if the sample's ray is blocked. */
} CatcherRay;

/* A bit for each step that the scene's lights call for. */
HELIO_KERNEL uint32_t catcher_steps(const KernelScene *scene)
{
    const bool has_sky = scene->catcher.sky_light > 0.0f;
    return (has_sky ? 1U << CATCHER_AIM_AT_SCENE : 0U) |
           (has_sky && SCENE_USES(scene, FEATURE_ENVIRONMENT_MAP) ? 1U << CATCHER_SAMPLE_MAP : 0U) |
           (SCENE_USES(scene, FEATURE_PUNCTUAL_LIGHTS) ? 1U << CATCHER_SAMPLE_PUNCTUALS : 0U) |
           (scene->catcher.emitter_light > 0.0f ? 1U << CATCHER_SAMPLE_EMITTERS : 0U) |
           (SCENE_USES(scene, FEATURE_LAMPS) ? 1U << CATCHER_SAMPLE_LAMPS : 0U);
}

HELIO_KERNEL float catcher_irradiance(const LightSample *sample)
{
    return vec3_mean(sample->radiance) * max_float(sample->ray.direction.y, 0.0f);
}

/* How much a sample's shadow counts, from 0 to 1. `share` is about the most of the point's light
 * that shadows like it could take. */
HELIO_KERNEL float catcher_shadow_weight(const KernelScene *scene, const CatcherPoint *point,
                                         const LightSample *sample, float share)
{
    if (!ray_meets_box(&sample->ray, &scene->catcher.casters, sample->limit.distance))
        return 0.0f;
    const float nearness = smooth_ramp(CATCHER_FAINT_REACH, CATCHER_EXACT_REACH, point->reach);
    const float strength = smooth_ramp(CATCHER_FAINT_SHARE, CATCHER_STRONG_SHARE, share);
    return mix_float(strength, 1.0f, nearness) *
           smooth_ramp(CATCHER_FULL_REACH, CATCHER_STRONG_REACH, point->reach);
}

/* The cone in which a point sees the scene, or else the whole hemisphere. */
typedef struct CatcherCone {
    bool is_wide;
    float drop; /* 1 - cos of its half angle. */
} CatcherCone;

HELIO_KERNEL CatcherCone catcher_cone(const CatcherPoint *point)
{
    const float sine_squared = 1.0f / max_float(square(point->reach), 1.0f);
    const bool is_wide = sine_squared > CATCHER_WIDEST_AIM;
    const CatcherCone cone = {is_wide,
                              is_wide ? 1.0f : sine_squared / (1.0f + sqrtf(1.0f - sine_squared))};
    return cone;
}

/* A wide cone is sampled by the cosine, and another uniformly. */
HELIO_KERNEL Vec3 catcher_aim(const KernelScene *scene, const CatcherPoint *point, CatcherCone cone,
                              Vec2 u)
{
    const Vec3 to_scene = vec3_sub(scene->catcher.centre, point->surface.position);
    const Frame frame =
        frame_around(cone.is_wide ? point->surface.normal : vec3_normalize(to_scene));
    return frame_to_world(&frame,
                          cone.is_wide ? warp_to_cosine_hemisphere(u) : warp_to_cone(u, cone.drop));
}

HELIO_KERNEL CatcherRay catcher_sample_sky(const KernelScene *scene, const CatcherPoint *point,
                                           Sampler sampler, bool aims_at_scene)
{
    const CatcherCone cone = catcher_cone(point);
    CatcherRay ray = {light_sample_none(&point->surface, point->time), 0.0f, 0.0f};
    Vec3 *direction = &ray.sample.ray.direction;
    EnvironmentValue sky;
    if (aims_at_scene) {
        *direction = catcher_aim(scene, point, cone, sampler_2d(sampler, 0, SAMPLE_SCATTER));
        sky = environment_evaluate(scene, *direction);
        ray.light = scene->catcher.sky_light;
    } else {
        sky = environment_sample(scene, sampler_bits(sampler, 0, SAMPLE_LIGHT), direction);
    }
    ray.sample.radiance = sky.radiance;
    const float light = catcher_irradiance(&ray.sample);
    if (light > 0.0f) {
        const float aim_pdf = cone.is_wide ? direction->y * INV_PI : 1.0f / (TWO_PI * cone.drop);
        const float share = light * TWO_PI * cone.drop / point->known_light;
        ray.at_stake =
            catcher_shadow_weight(scene, point, &ray.sample, share) * light / (aim_pdf + sky.pdf);
    }
    return ray;
}

HELIO_KERNEL LightSample catcher_punctual(const KernelScene *scene, const CatcherPoint *point,
                                          uint32_t light, Vec2 u)
{
    LightSample sample = light_sample_none(&point->surface, point->time);
    punctual_sample(&sample, &scene->lights, &scene->lights.punctuals[light - FIRST_PUNCTUAL_LIGHT],
                    &point->surface, u);
    return sample;
}

/* Evaluates every punctual light, and picks one shadow ray among them by reservoir sampling. */
HELIO_KERNEL CatcherRay catcher_sample_punctuals(const KernelScene *scene,
                                                 const CatcherPoint *point, Sampler sampler)
{
    const Vec2 u = sampler_2d(sampler, 0, SAMPLE_REFRACT);
    const float share = 1.0f - scene->catcher.sky_light / max_float(point->known_light, 1e-30f);
    float choice = sampler_1d(sampler, 0, SAMPLE_ROULETTE);
    CatcherRay ray = {light_sample_none(&point->surface, point->time), 0.0f, 0.0f};
    for (uint32_t i = FIRST_PUNCTUAL_LIGHT; i < scene->lights.first_emitter; i++) {
        const LightSample sample = catcher_punctual(scene, point, i, u);
        const float light = catcher_irradiance(&sample);
        const float weight = light * catcher_shadow_weight(scene, point, &sample, share);
        ray.light += light;
        if (reservoir_takes(&ray.at_stake, &choice, weight))
            ray.sample = sample;
    }
    return ray;
}

HELIO_KERNEL LampEstimate catcher_estimate_lamp(const CatcherPoint *point, const KernelLamp *lamp)
{
    const Receiver receiver = {point->surface.position,
                               bytes_from_direction(point->surface.normal)};
    return lamp_estimate(lamp, &receiver);
}

HELIO_KERNEL float catcher_sampled_light(const LightSample *sample)
{
    return sample->pdf > 0.0f ? catcher_irradiance(sample) / sample->pdf : 0.0f;
}

/* The shadow of a lamp that looks larger than the scene is found by aiming at the scene. */
HELIO_KERNEL CatcherRay catcher_sample_lamp(const KernelScene *scene, const CatcherPoint *point,
                                            const KernelLamp *lamp, Vec2 u)
{
    CatcherRay ray = {lamp_sample(lamp, &point->surface, point->time, u), 0.0f, 0.0f};
    ray.light = catcher_sampled_light(&ray.sample);
    if (!lamp->casts_shadow)
        return ray;
    const LampEstimate estimate = catcher_estimate_lamp(point, lamp);
    const CatcherCone cone = catcher_cone(point);
    float share = estimate.irradiance / max_float(point->known_light, 1e-30f);
    if (!cone.is_wide && estimate.coverage > cone.drop) {
        LightSample *sample = &ray.sample;
        light_sample_distant(sample, &point->surface, catcher_aim(scene, point, cone, u));
        const float distance = lamp_distance(lamp, &sample->ray);
        sample->limit.distance = lamp->shape == LAMP_SUN ? FAR_AWAY : LAMP_NEARNESS * distance;
        sample->radiance = lamp_radiance(lamp, &sample->ray);
        sample->pdf = distance > 0.0f ? 1.0f / (TWO_PI * cone.drop) : 0.0f;
        share = catcher_sampled_light(sample) / max_float(point->known_light, 1e-30f);
    }
    ray.at_stake = catcher_sampled_light(&ray.sample) *
                   catcher_shadow_weight(scene, point, &ray.sample, share);
    return ray;
}

/* As catcher_sample_punctuals. */
HELIO_KERNEL CatcherRay catcher_sample_lamps(const KernelScene *scene, const CatcherPoint *point,
                                             Sampler sampler)
{
    const Vec2 u = sampler_2d(sampler, 0, SAMPLE_ALPHA);
    float choice = sampler_2d(sampler, 0, SAMPLE_ROULETTE).y;
    CatcherRay all = {light_sample_none(&point->surface, point->time), 0.0f, 0.0f};
    for (uint32_t i = 0; i < scene->lamps.count; i++) {
        const CatcherRay ray = catcher_sample_lamp(scene, point, &scene->lamps.items[i], u);
        all.light += ray.light;
        if (reservoir_takes(&all.at_stake, &choice, ray.at_stake))
            all.sample = ray.sample;
    }
    return all;
}

HELIO_KERNEL CatcherRay catcher_sample_emitters(const KernelScene *scene, const CatcherPoint *point,
                                                Sampler sampler)
{
    Receiver receiver = receiver_at(scene, &point->surface, point->surface.normal, false);
    CatcherRay ray = {light_sample(scene, &point->surface, &receiver, point->time,
                                   sampler_bits(sampler, 0, SAMPLE_LIGHT)),
                      0.0f, 0.0f};
    if (!ray.sample.is_punctual && ray.sample.pdf > 0.0f) {
        ray.light = catcher_irradiance(&ray.sample) / ray.sample.pdf;
        ray.at_stake = ray.light * catcher_shadow_weight(scene, point, &ray.sample, 1.0f);
    }
    return ray;
}

/* Where a ray that falls toward the floor meets it. */
HELIO_KERNEL Vec3 catcher_landing(const KernelShadowCatcher *catcher, const Ray *ray)
{
    const float distance = (catcher->height - ray->origin.y) / ray->direction.y;
    const Vec3 point = vec3_add_scaled(ray->origin, ray->direction, distance);
    return vec3(point.x, catcher->height, point.z);
}

HELIO_KERNEL float catcher_reach(const KernelShadowCatcher *catcher, Vec3 position)
{
    return vec3_length(vec3_sub(position, catcher->centre)) / catcher->radius;
}

/* The results are divided by an estimate of the total light, so that they suit fixed point. */
HELIO_KERNEL_RARE CatcherRay catcher_take_step(const KernelScene *scene, Ray sight, Sampler sampler,
                                               uint32_t step)
{
    const KernelShadowCatcher *catcher = &scene->catcher;
    CatcherPoint point = {0};
    point.surface.position = catcher_landing(catcher, &sight);
    point.surface.geometric_normal = point.surface.normal = vec3(0.0f, 1.0f, 0.0f);
    point.surface.passage = PASSAGE_NONE;
    point.time = sight.time;
    point.reach = catcher_reach(catcher, point.surface.position);
    point.known_light = catcher->sky_light;
    for (uint32_t i = FIRST_PUNCTUAL_LIGHT; i < scene->lights.first_emitter; i++) {
        const LightSample centre = catcher_punctual(scene, &point, i, vec2(0.5f, 0.5f));
        point.known_light += catcher_irradiance(&centre);
    }
    for (uint32_t i = 0; KERNEL_HAS(FEATURE_LAMPS) && i < scene->lamps.count; i++)
        point.known_light += catcher_estimate_lamp(&point, &scene->lamps.items[i]).irradiance;
    CatcherRay ray;
    if (KERNEL_HAS(FEATURE_LAMPS) && step == CATCHER_SAMPLE_LAMPS)
        ray = catcher_sample_lamps(scene, &point, sampler);
    else if (step == CATCHER_SAMPLE_EMITTERS)
        ray = catcher_sample_emitters(scene, &point, sampler);
    else if (step == CATCHER_SAMPLE_PUNCTUALS)
        ray = catcher_sample_punctuals(scene, &point, sampler);
    else
        ray = catcher_sample_sky(scene, &point, sampler, step == CATCHER_AIM_AT_SCENE);

    const float remoteness = max_float(point.reach, 1.0f);
    const float measure =
        point.known_light + catcher->emitter_light / (square(remoteness) * remoteness);
    ray.light = measure > 0.0f ? ray.light / measure : 0.0f;
    ray.at_stake = measure > 0.0f ? ray.at_stake / measure : 0.0f;
    return ray;
}

/* ---- Paths on the shadow catcher ----------------------------------------------------------- */

HELIO_KERNEL bool path_is_on_catcher(const Path *path)
{
    return KERNEL_HAS(FEATURE_SHADOW_CATCHER) && (path->state & PATH_ON_CATCHER);
}

/* Call this for a ray that hit nothing, with the result of path_escape. The floor cannot be seen
 * from below. */
HELIO_KERNEL void path_try_landing(const KernelScene *scene, Path *path, Vec3 behind)
{
    const KernelShadowCatcher *catcher = &scene->catcher;
    if (!SCENE_USES(scene, FEATURE_SHADOW_CATCHER) || !scene->film.catcher ||
        (path_bounce(path) > 0 && !(path_is_through_glass(path) && scene->film.glass_shadow)) ||
        !(path->ray.origin.y > catcher->height && path->ray.direction.y < 0.0f) ||
        !(catcher_reach(catcher, catcher_landing(catcher, &path->ray)) < CATCHER_FULL_REACH))
        return;
    const Hit landing = hit_none((catcher->height - path->ray.origin.y) / path->ray.direction.y);
    if (SCENE_USES(scene, FEATURE_CLIPPING) && path_depth(path) == 0 &&
        camera_clip(scene, camera_of_pixel(scene, path->pixel), &path->ray, &landing).is_too_far)
        return;
    path->state |= PATH_ON_CATCHER;
    path->catcher.light = path->catcher.lost = path->catcher.at_stake = 0.0f;
    const KernelFilm *film = &scene->film;
    if (!scene->environment.hidden) {
        film_add_color(&film->catcher[path->pixel].backdrop, behind, film->scale);
    } else if (path_is_through_glass(path)) {
        film_add_color(&film->glass_shadow[path->pixel].backdrop, behind, UNTONED_SCALE);
        add_to_pixel(&film->glass_shadow[path->pixel].samples, 1);
    }
}

/* `passed` is the share of the last shadow ray's light that reached the floor. */
HELIO_KERNEL void catcher_take_light(const KernelScene *scene, Path *path, Vec3 passed)
{
    const float least = min_float(vec3_min_component(passed), 1.0f);
    path->catcher.lost += path->catcher.at_stake * (1.0f - least);
    if (scene->film.glass_shadow && vec3_max_component(passed) > least)
        film_add_color(&scene->film.glass_shadow[path->pixel].tint,
                       vec3_scale(vec3_sub(passed, vec3_splat(least)), path->catcher.at_stake),
                       CATCHER_SCALE);
}

/* Takes steps until one needs a shadow ray. */
HELIO_KERNEL void path_weigh_catcher(const KernelScene *scene, Path *path)
{
    const uint32_t steps = catcher_steps(scene);
    while (steps >> path->light_step != 0) {
        const uint32_t step = path->light_step++;
        if (!(steps >> step & 1U))
            continue;
        const CatcherRay ray = catcher_take_step(scene, path->ray, path->sampler, step);
        path->catcher.light += ray.light;
        path->catcher.at_stake = ray.at_stake;
        if (ray.at_stake > 0.0f) {
            path->shadow = shadow_toward(&ray.sample, vec3_splat(1.0f), 1.0f);
            path->state |=
                PATH_NEEDS_SHADOW | (steps >> path->light_step != 0 ? PATH_NEEDS_SHADING : 0U);
            return;
        }
    }
}

HELIO_KERNEL void catcher_add_path(const KernelFilm *film, const Path *path)
{
    CatcherSum *sum = &film->catcher[path->pixel];
    add_to_pixel(&sum->samples, 1);
    add_to_pixel(&sum->light, film_quantize(path->catcher.light, CATCHER_SCALE));
    add_to_pixel(&sum->lost, film_quantize(path->catcher.lost, CATCHER_SCALE));
    add_to_pixel(&sum->lost_squares, film_quantize(square(path->catcher.lost), CATCHER_SCALE));
}
