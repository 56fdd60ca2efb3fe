/* The ground: an unseen floor that darkens the background by the share of its light that the scene
 * keeps from it. Only camera rays that meet nothing else land on it, and they end there.
 *
 * A sample takes a step for each kind of light. A path has room for one shadow ray, so it comes
 * back after each; but most steps need none, as their ray passes wide of the scene. */
#pragma once

#include "kernel/film.h"
#include "kernel/path.h"

/* In radii of the scene, from its centre. A sky's shadow never quite ends, and would leave a haze
 * up to the horizon. So between the first two distances, what is faint fades out; and between the
 * last two, the long shadows of low lights do too. */
#define GROUND_EXACT_REACH 2.0f
#define GROUND_FAINT_REACH 4.0f
#define GROUND_STRONG_REACH 12.0f
#define GROUND_FULL_REACH 24.0f

/* A light's shadow is faint if at most the first share of all light could be lost to it. */
#define GROUND_FAINT_SHARE 0.02f
#define GROUND_STRONG_SHARE 0.06f

/* Past this squared sine of its half angle, the scene fills so much of the sky that aiming at it is
 * worse than following the cosine. */
#define GROUND_WIDEST_AIM 0.6f

/* Aiming at the scene finds the shadow of a broad sky, and sampling the map finds that of its sun.
 * The balance heuristic joins the two. */
typedef enum GroundStep {
    GROUND_AIM_AT_SCENE,
    GROUND_SAMPLE_MAP,
    GROUND_SAMPLE_PUNCTUALS,
    GROUND_SAMPLE_EMITTERS,
} GroundStep;

/* All light here is irradiance, in the mean of its channels. */
typedef struct GroundPoint {
    Surface surface;
    float time;
    float reach;       /* Its distance from the scene's centre, in radii. */
    float known_light; /* From the sky and the punctual lights, were nothing in the way. */
} GroundPoint;

/* What one step finds. */
typedef struct GroundRay {
    LightSample sample;
    float light;    /* Its part of an estimate of all that would reach the open floor. */
    float at_stake; /* What is lost if the sample's ray is blocked. */
} GroundRay;

/* A bit for each step that the scene's lights call for. */
HELIO_KERNEL uint32_t ground_steps(const KernelScene *scene)
{
    const bool has_sky = scene->ground.sky_light > 0.0f;
    return (has_sky ? 1U << GROUND_AIM_AT_SCENE : 0U) |
           (has_sky && SCENE_USES(scene, FEATURE_ENVIRONMENT_MAP) ? 1U << GROUND_SAMPLE_MAP : 0U) |
           (SCENE_USES(scene, FEATURE_PUNCTUAL_LIGHTS) ? 1U << GROUND_SAMPLE_PUNCTUALS : 0U) |
           (scene->ground.emitter_light > 0.0f ? 1U << GROUND_SAMPLE_EMITTERS : 0U);
}

HELIO_KERNEL float smooth_ramp(float from, float to, float x)
{
    const float share = clamp_float((x - from) / (to - from), 0.0f, 1.0f);
    return share * share * fmaf(share, -2.0f, 3.0f);
}

HELIO_KERNEL float ground_irradiance(const LightSample *sample)
{
    return vec3_mean(sample->radiance) * max_float(sample->ray.direction.y, 0.0f);
}

/* How much a sample's shadow counts, from 0 to 1. `share` is about the most of the point's light
 * that shadows like it could take. */
HELIO_KERNEL float ground_shadow_weight(const KernelScene *scene, const GroundPoint *point,
                                        const LightSample *sample, float share)
{
    if (!ray_meets_box(&sample->ray, &scene->ground.casters, sample->limit.distance))
        return 0.0f;
    const float nearness = smooth_ramp(GROUND_FAINT_REACH, GROUND_EXACT_REACH, point->reach);
    const float strength = smooth_ramp(GROUND_FAINT_SHARE, GROUND_STRONG_SHARE, share);
    return mix_float(strength, 1.0f, nearness) *
           smooth_ramp(GROUND_FULL_REACH, GROUND_STRONG_REACH, point->reach);
}

HELIO_KERNEL GroundRay ground_sample_sky(const KernelScene *scene, const GroundPoint *point,
                                         Sampler sampler, bool aims_at_scene)
{
    const float sine_squared = 1.0f / max_float(square(point->reach), 1.0f);
    const bool is_wide = sine_squared > GROUND_WIDEST_AIM;
    const float drop = is_wide ? 1.0f : sine_squared / (1.0f + sqrtf(1.0f - sine_squared));
    GroundRay ray = {light_sample_none(&point->surface, point->time), 0.0f, 0.0f};
    Vec3 *direction = &ray.sample.ray.direction;
    EnvironmentValue sky;
    if (aims_at_scene) {
        const Vec2 u = sampler_2d(sampler, 0, SAMPLE_SCATTER);
        const Vec3 to_scene = vec3_sub(scene->ground.centre, point->surface.position);
        const Frame frame =
            frame_around(is_wide ? point->surface.normal : vec3_normalize(to_scene));
        *direction =
            frame_to_world(&frame, is_wide ? warp_to_cosine_hemisphere(u) : warp_to_cone(u, drop));
        sky = environment_evaluate(scene, *direction);
        ray.light = scene->ground.sky_light;
    } else {
        sky = environment_sample(scene, sampler_bits(sampler, 0, SAMPLE_LIGHT), direction);
    }
    ray.sample.radiance = sky.radiance;
    const float light = ground_irradiance(&ray.sample);
    if (light > 0.0f) {
        const float aim_density = is_wide ? direction->y * INV_PI : 1.0f / (TWO_PI * drop);
        const float share = light * TWO_PI * drop / point->known_light;
        ray.at_stake = ground_shadow_weight(scene, point, &ray.sample, share) * light /
                       (aim_density + sky.density);
    }
    return ray;
}

HELIO_KERNEL LightSample ground_punctual(const KernelScene *scene, const GroundPoint *point,
                                         uint32_t light, Vec2 u)
{
    LightSample sample = light_sample_none(&point->surface, point->time);
    punctual_sample(&sample, &scene->lights.punctuals[light - FIRST_PUNCTUAL_LIGHT],
                    &point->surface, u);
    return sample;
}

/* All are weighed, and one of those that could be blocked is chosen by weight to stand for them. */
HELIO_KERNEL GroundRay ground_sample_punctuals(const KernelScene *scene, const GroundPoint *point,
                                               Sampler sampler)
{
    const Vec2 u = sampler_2d(sampler, 0, SAMPLE_REFRACT);
    const float share = 1.0f - scene->ground.sky_light / max_float(point->known_light, 1e-30f);
    float choice = sampler_1d(sampler, 0, SAMPLE_ROULETTE);
    GroundRay ray = {light_sample_none(&point->surface, point->time), 0.0f, 0.0f};
    for (uint32_t i = FIRST_PUNCTUAL_LIGHT; i < scene->lights.first_emitter; i++) {
        const LightSample sample = ground_punctual(scene, point, i, u);
        const float light = ground_irradiance(&sample);
        const float weight = light * ground_shadow_weight(scene, point, &sample, share);
        ray.light += light;
        if (!(weight > 0.0f))
            continue;
        const float kept = ray.at_stake / (ray.at_stake + weight);
        ray.at_stake += weight;
        if (choice < kept) {
            choice = reuse_choice(choice, 0.0f, kept);
        } else {
            choice = reuse_choice(choice, kept, 1.0f - kept);
            ray.sample = sample;
        }
    }
    return ray;
}

HELIO_KERNEL GroundRay ground_sample_emitters(const KernelScene *scene, const GroundPoint *point,
                                              Sampler sampler)
{
    Receiver receiver = receiver_at(scene, &point->surface, point->surface.normal, false);
    GroundRay ray = {light_sample(scene, &point->surface, &receiver, point->time,
                                  sampler_bits(sampler, 0, SAMPLE_LIGHT)),
                     0.0f, 0.0f};
    if (!ray.sample.is_punctual && ray.sample.density > 0.0f) {
        ray.light = ground_irradiance(&ray.sample) / ray.sample.density;
        ray.at_stake = ray.light * ground_shadow_weight(scene, point, &ray.sample, 1.0f);
    }
    return ray;
}

/* Where a ray that falls toward the floor meets it. */
HELIO_KERNEL Vec3 ground_landing(const KernelGround *ground, const Ray *ray)
{
    const float distance = (ground->height - ray->origin.y) / ray->direction.y;
    const Vec3 point = vec3_add_scaled(ray->origin, ray->direction, distance);
    return vec3(point.x, ground->height, point.z);
}

HELIO_KERNEL float ground_reach(const KernelGround *ground, Vec3 position)
{
    return vec3_length(vec3_sub(position, ground->centre)) / ground->radius;
}

/* The light is given over a rough measure of it, so that it suits fixed point. */
HELIO_KERNEL_RARE GroundRay ground_take_step(const KernelScene *scene, Ray sight, Sampler sampler,
                                             uint32_t step)
{
    const KernelGround *ground = &scene->ground;
    GroundPoint point = {0};
    point.surface.position = ground_landing(ground, &sight);
    point.surface.geometric_normal = point.surface.normal = vec3(0.0f, 1.0f, 0.0f);
    point.surface.passage = PASSAGE_NONE;
    point.time = sight.time;
    point.reach = ground_reach(ground, point.surface.position);
    point.known_light = ground->sky_light;
    for (uint32_t i = FIRST_PUNCTUAL_LIGHT; i < scene->lights.first_emitter; i++) {
        const LightSample centre = ground_punctual(scene, &point, i, vec2(0.5f, 0.5f));
        point.known_light += ground_irradiance(&centre);
    }
    GroundRay ray;
    if (step == GROUND_SAMPLE_EMITTERS)
        ray = ground_sample_emitters(scene, &point, sampler);
    else if (step == GROUND_SAMPLE_PUNCTUALS)
        ray = ground_sample_punctuals(scene, &point, sampler);
    else
        ray = ground_sample_sky(scene, &point, sampler, step == GROUND_AIM_AT_SCENE);

    const float remoteness = max_float(point.reach, 1.0f);
    const float measure =
        point.known_light + ground->emitter_light / (square(remoteness) * remoteness);
    ray.light = measure > 0.0f ? ray.light / measure : 0.0f;
    ray.at_stake = measure > 0.0f ? ray.at_stake / measure : 0.0f;
    return ray;
}

/* ---- Paths on the ground ------------------------------------------------------------------- */

/* Such a path has no more use for its throughput. There it keeps the light that it has weighed in
 * x, the part that was lost in y, and what its shadow ray has at stake in z. */
HELIO_KERNEL bool path_is_on_ground(const Path *path)
{
    return KERNEL_HAS(FEATURE_GROUND) && (path->state & PATH_ON_GROUND);
}

/* For a ray that hit nothing. From below, the floor is not there. */
HELIO_KERNEL void path_try_landing(const KernelScene *scene, Path *path)
{
    const KernelGround *ground = &scene->ground;
    if (!SCENE_USES(scene, FEATURE_GROUND) || !scene->film.squares || path_bounce(path) > 0 ||
        !(path->ray.origin.y > ground->height && path->ray.direction.y < 0.0f) ||
        !(ground_reach(ground, ground_landing(ground, &path->ray)) < GROUND_FULL_REACH))
        return;
    path->state |= PATH_ON_GROUND;
    path->throughput = vec3_splat(0.0f);
}

/* Takes steps until one needs a shadow ray. */
HELIO_KERNEL void path_weigh_ground(const KernelScene *scene, Path *path)
{
    const uint32_t steps = ground_steps(scene);
    while (steps >> path->light_step != 0) {
        const uint32_t step = path->light_step++;
        if (!(steps >> step & 1U))
            continue;
        const GroundRay ray = ground_take_step(scene, path->ray, path->sampler, step);
        path->throughput.x += ray.light;
        path->throughput.z = ray.at_stake;
        if (ray.at_stake > 0.0f) {
            path->shadow = shadow_toward(&ray.sample, vec3_splat(0.0f), 1.0f);
            path->state |=
                PATH_NEEDS_SHADOW | (steps >> path->light_step != 0 ? PATH_NEEDS_SHADING : 0U);
            return;
        }
    }
}

HELIO_KERNEL void ground_add_path(const KernelFilm *film, const Path *path)
{
    GroundSum *sum = &film->squares[path->pixel].ground;
    film_add_color(&sum->backdrop, path->radiance, film->scale);
    add_to_pixel(&sum->samples, 1);
    add_to_pixel(&sum->light, film_quantize(path->throughput.x, GROUND_SCALE));
    add_to_pixel(&sum->lost, film_quantize(path->throughput.y, GROUND_SCALE));
    add_to_pixel(&sum->lost_squares, film_quantize(square(path->throughput.y), GROUND_SCALE));
}
