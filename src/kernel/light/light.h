/* Choosing a light, and a direction toward it. */
#pragma once

#include "kernel/light/emitter.h"
#include "kernel/light/environment.h"
#include "kernel/light/light_tree.h"

typedef struct LightSample {
    Ray ray;
    Hit limit;     /* The light is visible unless some hit precedes this one. */
    Vec3 radiance; /* For a punctual light, this is irradiance. */
    /* The solid angle pdf times the probability of choosing this light; 0 for no sample. */
    float pdf;
    float replayed_pdf; /* For MIS: what light_pdf_of_hit would give for `ray`. */
    WideBool is_punctual, is_lamp;
} LightSample;

HELIO_KERNEL LightSample light_sample_none(const Surface *surface, float time)
{
    const LightSample sample = {{surface->position, surface->geometric_normal, time},
                                hit_none(FAR_AWAY),
                                vec3_splat(0.0f),
                                0.0f,
                                0.0f,
                                false,
                                false};
    return sample;
}

/* Aims the shadow ray at the surface's position plus `toward`, and returns the distance. */
HELIO_KERNEL float light_sample_aim(LightSample *sample, const Surface *surface, Vec3 toward)
{
    sample->ray.origin = surface_ray_origin(surface, toward);
    const Vec3 span = vec3_add(toward, vec3_sub(surface->position, sample->ray.origin));
    sample->ray.direction = vec3_normalize_or(span, surface->geometric_normal);
    return vec3_dot(span, sample->ray.direction);
}

HELIO_KERNEL void light_sample_distant(LightSample *sample, const Surface *surface, Vec3 direction)
{
    sample->ray.origin = surface_ray_origin(surface, direction);
    sample->ray.direction = direction;
}

HELIO_KERNEL bool punctual_moves(const KernelPunctual *light)
{
    return KERNEL_HAS(FEATURE_MOTION) && light->first_step != NO_INDEX;
}

HELIO_KERNEL Vec3 punctual_position(const KernelLights *lights, const KernelPunctual *light,
                                    float time)
{
    if (punctual_moves(light))
        return steps_position(lights->steps + light->first_step, step_span(LIGHT_STEPS, time));
    return light->position;
}

HELIO_KERNEL Vec3 punctual_direction(const KernelLights *lights, const KernelPunctual *light,
                                     float time)
{
    if (punctual_moves(light))
        return steps_direction(lights->steps + light->first_step, step_span(LIGHT_STEPS, time),
                               light->direction);
    return light->direction;
}

HELIO_KERNEL float spot_strength(float cosine, float cone_scale, float cone_offset)
{
    return square(clamp_float(fmaf(cosine, cone_scale, cone_offset), 0.0f, 1.0f));
}

/* `sample` is from light_sample_none, which gave it its time. */
HELIO_KERNEL void punctual_sample(LightSample *sample, const KernelLights *lights,
                                  const KernelPunctual *light, const Surface *surface, Vec2 u)
{
    const float time = sample->ray.time;
    sample->is_punctual = true;
    sample->pdf = 1.0f;
    sample->radiance = light->intensity;
    if (light->kind == LIGHT_DIRECTIONAL) {
        light_sample_distant(sample, surface, vec3_negate(punctual_direction(lights, light, time)));
        return;
    }
    Vec3 toward = vec3_sub(punctual_position(lights, light, time), surface->position);
    if (light->radius > 0.0f) {
        const Frame frame = frame_around(punctual_direction(lights, light, time));
        const Vec2 disc = warp_to_disc(u);
        toward = vec3_add_scaled(toward, frame_to_world(&frame, vec3(disc.x, disc.y, 0.0f)),
                                 light->radius);
    }
    const float distance = light_sample_aim(sample, surface, toward);
    const float divisor = vec3_dot(light->attenuation, vec3(1.0f, distance, distance * distance));
    float strength = 1.0f / max_float(divisor, 1e-20f);
    strength *= max_float(1.0f - square(square(distance * light->inverse_range)), 0.0f);
    if (light->kind == LIGHT_SPOT) {
        const float cosine =
            -vec3_dot(sample->ray.direction, punctual_direction(lights, light, time));
        strength *= spot_strength(cosine, light->cone_scale, light->cone_offset);
    }
    sample->radiance = vec3_scale(light->intensity, strength);
    /* Stops short, so that a lamp placed on a wall is not hidden by that wall. */
    sample->limit.distance = distance * (1.0f - 1e-4f);
}

/* The pdf with which light_sample would give this ray, which has hit an emitter. `receiver_word` is
 * Receiver.word of the point that the ray left. */
HELIO_KERNEL float light_pdf_of_hit(const KernelScene *scene, const KernelObject *object,
                                    const Ray *ray, const Hit *hit, const Surface *surface,
                                    uint32_t receiver_word)
{
    if (!KERNEL_HAS(FEATURE_SAMPLED_EMITTERS) || object->first_light == NO_INDEX)
        return 0.0f;
    const uint32_t light = object->first_light +
                           (object_is_shape(object) ? 0 : hit->triangle - object->first_triangle);
    const float solid_angle = emitter_solid_angle(scene, object, hit->triangle, ray);
    const Receiver receiver = {ray->origin, receiver_word};
    const float probability = SCENE_USES(scene, FEATURE_LIGHT_TREE)
                                  ? light_tree_probability(&scene->lights, &receiver, light)
                                  : distribution_probability(scene->lights.table, light);
    return probability * emitter_pdf(scene, object, ray, hit, surface, solid_angle);
}

/* The chance that light_sample chose the environment. */
HELIO_KERNEL float light_environment_probability(const KernelScene *scene, uint32_t receiver_word)
{
    const float probability = distribution_probability(scene->lights.table, LIGHT_ENVIRONMENT);
    return SCENE_USES(scene, FEATURE_LIGHT_TREE)
               ? probability * receiver_distant_share(receiver_word)
               : probability;
}

HELIO_KERNEL bool point_is_behind(Vec3 point, const Surface *surface)
{
    return vec3_dot(vec3_sub(point, surface->position), surface->geometric_normal) < 0.0f;
}

/* The shadow ray ends at exactly the hit that a BSDF-sampled ray would find on the emitter. The two
 * strategies therefore always agree on what is visible, even among coincident faces. */
HELIO_KERNEL void emitter_sample(LightSample *sample, const KernelScene *scene,
                                 KernelEmitter emitter, const Surface *surface, Vec3 viewer, Vec2 u)
{
    const KernelObject object = scene->objects[emitter.object];
    /* The pdf depends on the ray's origin, and the origin's offset depends on the direction. If the
     * origin moves, the direction is therefore sampled again from the new origin. */
    sample->ray.origin = viewer;
    Aim aim;
    for (bool is_first_try = true;; is_first_try = false) {
        aim = emitter_aim(scene, &object, emitter.triangle, &sample->ray, u);
        sample->ray.direction = vec3_normalize_or(aim.toward, vec3_splat(0.0f));
        if (points_coincide(sample->ray.direction, vec3_splat(0.0f)))
            return;
        const Vec3 origin = surface_ray_origin(surface, sample->ray.direction);
        if (points_coincide(origin, sample->ray.origin))
            break;
        if (!is_first_try) {
            if (point_is_behind(origin, surface) != point_is_behind(sample->ray.origin, surface))
                return;
            break;
        }
        sample->ray.origin = origin;
    }
    Hit *hit = &sample->limit;
    hit->object = emitter.object;
    hit->triangle = emitter.triangle;
    if (!emitter_intersect(scene, &object, &sample->ray, hit))
        return;
    const KernelMaterial *material = &scene->materials[object.material];
    const Surface lit = surface_at(scene, &object, &sample->ray, hit);
    sample->radiance = surface_emission(scene, material, &lit);
    if (has_alpha(object.flags))
        sample->radiance =
            vec3_scale(sample->radiance, surface_opacity(scene, material, &lit.paint));
    sample->pdf = emitter_pdf(scene, &object, &sample->ray, hit, &lit, aim.solid_angle);
}

/* `normal` is the shading normal, on the side that the ray came from. */
HELIO_KERNEL Receiver receiver_at(const KernelScene *scene, const Surface *surface, Vec3 normal,
                                  bool transmits)
{
    /* This is the origin of every ray on that side, except grazing ones. */
    Receiver receiver = {
        vec3_add_scaled(surface->position, surface->geometric_normal, surface->clearance), 0};
    if (SCENE_USES(scene, FEATURE_LIGHT_TREE | FEATURE_LAMPS))
        receiver.word = bytes_from_direction(normal) | (transmits ? RECEIVER_TRANSMITS : 0U);
    return receiver;
}

HELIO_KERNEL bool sky_is_only_light(const KernelScene *scene)
{
    return SCENE_USES(scene, FEATURE_LIGHT_SAMPLING) && scene->lights.count == FIRST_PUNCTUAL_LIGHT;
}

/* The random bits that remain for sampling the sky, after it has been chosen. */
HELIO_KERNEL SampleBits bits_for_sky(const KernelScene *scene, SampleBits bits, Choice choice)
{
    if (!sky_is_only_light(scene))
        bits.x = (uint32_t)(choice.remainder * 0x1p32f);
    return bits;
}

HELIO_KERNEL Choice light_by_power(const KernelScene *scene, SampleBits bits)
{
    const KernelLights *lights = &scene->lights;
    const Choice sky = {LIGHT_ENVIRONMENT, 1.0f, 0.0f};
    return sky_is_only_light(scene) ? sky : distribution_pick(lights->table, lights->count, bits.x);
}

HELIO_KERNEL bool choice_is_emitter(const KernelScene *scene, Choice choice)
{
    return KERNEL_HAS(FEATURE_SAMPLED_EMITTERS) && choice.index >= scene->lights.first_emitter;
}

/* The random numbers that remain for sampling a point on the chosen light. */
HELIO_KERNEL Vec2 place_on_light(SampleBits bits, Choice choice)
{
    return vec2(choice.remainder, fraction_from_bits(bits.y));
}

HELIO_KERNEL void light_sample_sky(LightSample *sample, const Surface *surface, Vec3 direction,
                                   EnvironmentValue value)
{
    light_sample_distant(sample, surface, direction);
    sample->radiance = value.radiance;
    sample->pdf = value.pdf;
}

/* Multiplies the pdfs by the probability with which the light was chosen. */
HELIO_KERNEL void light_sample_weigh(LightSample *sample, float probability,
                                     float replayed_probability)
{
    sample->replayed_pdf = sample->pdf * replayed_probability;
    sample->pdf *= probability;
}

HELIO_KERNEL LightSample light_sample_chosen(const KernelScene *scene, const Surface *surface,
                                             const Receiver *receiver, float time, SampleBits bits,
                                             Choice choice)
{
    const KernelLights *lights = &scene->lights;
    const bool has_tree = SCENE_USES(scene, FEATURE_LIGHT_TREE);
    const Vec2 u = place_on_light(bits, choice);
    LightSample sample = light_sample_none(surface, time);
    if (has_tree && choice.probability == 0.0f)
        return sample;
    float replayed_probability = choice.probability;
    if (choice_is_emitter(scene, choice)) {
        emitter_sample(&sample, scene, lights->emitters[choice.index - lights->first_emitter],
                       surface, receiver->position, u);
        /* A BSDF-sampled ray knows only its own origin. If that differs from the receiver's
         * position, the MIS weights sum to 1 only when both are computed from the ray's origin. */
        if (has_tree && sample.pdf > 0.0f &&
            !points_coincide(sample.ray.origin, receiver->position)) {
            const Receiver moved = {sample.ray.origin, receiver->word};
            replayed_probability = light_tree_probability(lights, &moved, choice.index);
        }
    } else if (KERNEL_HAS(FEATURE_PUNCTUAL_LIGHTS) && choice.index != LIGHT_ENVIRONMENT) {
        punctual_sample(&sample, lights, &lights->punctuals[choice.index - FIRST_PUNCTUAL_LIGHT],
                        surface, u);
    } else if (KERNEL_HAS(FEATURE_ENVIRONMENT_MAP)) {
        Vec3 direction;
        const EnvironmentValue value =
            environment_sample(scene, bits_for_sky(scene, bits, choice), &direction);
        light_sample_sky(&sample, surface, direction, value);
    }
    light_sample_weigh(&sample, choice.probability, replayed_probability);
    return sample;
}

/* This also stores the distant lights' probability in `receiver->word`. */
HELIO_KERNEL Choice light_choose(const KernelScene *scene, Receiver *receiver, SampleBits bits)
{
    return SCENE_USES(scene, FEATURE_LIGHT_TREE) ? light_tree_pick(&scene->lights, receiver, bits)
                                                 : light_by_power(scene, bits);
}

/* Samples one of the scene's own lights, and so never a lamp. */
HELIO_KERNEL LightSample light_sample(const KernelScene *scene, const Surface *surface,
                                      Receiver *receiver, float time, SampleBits bits)
{
    const Choice choice = light_choose(scene, receiver, bits);
    return light_sample_chosen(scene, surface, receiver, time, bits, choice);
}
