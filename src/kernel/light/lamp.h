/* Lamps: lights that are in no BVH and block nothing. Choosing one, aiming at it, and finding where
 * a scattered ray crosses it. There are few, so each shading point weighs them all. */
#pragma once

#include "kernel/light/light.h"
#include "kernel/sample/spherical_rectangle.h"

/* Rays stop this much short of a lamp, so that one on a wall is not hidden by that wall. */
#define LAMP_NEARNESS (1.0f - 1e-4f)

/* Added to cosines, for the rounding of a receiver's normal to bytes. */
#define LAMP_COSINE_MARGIN 0.01f

/* Scattered rays find a lamp that fills the sky, so its weight is cut down to this share. */
#define LEAST_BROAD_LAMP_WEIGHT 0.01f

/* Samples are split between the lamps and the scene's own lights in this many equal parts. */
#define LAMP_SHARE_BITS 3
#define LAMP_SHARE_PARTS (1U << LAMP_SHARE_BITS)

HELIO_KERNEL bool lamp_has_size(const KernelLamp *lamp)
{
    return lamp->half_size.x > 0.0f;
}

HELIO_KERNEL bool lamp_is_flat(const KernelLamp *lamp)
{
    return lamp->shape >= LAMP_RECTANGLE;
}

/* `cosine` is between a spot lamp's axis and its light. Other lamps give 1. */
HELIO_KERNEL float lamp_cone(const KernelLamp *lamp, float cosine)
{
    return spot_strength(cosine, lamp->cone_scale, lamp->cone_offset);
}

/* The point, in the lamp's frame. A flat lamp shines on those with a positive z. */
HELIO_KERNEL Vec3 lamp_local_point(const KernelLamp *lamp, Vec3 point)
{
    const Vec3 offset = vec3_sub(point, lamp->position);
    return vec3(vec3_dot(offset, lamp->across), vec3_dot(offset, lamp->up),
                vec3_dot(offset, lamp->direction));
}

/* ---- Choosing ------------------------------------------------------------------------------ */

/* What a lamp means to a receiver, if nothing is in the way. */
typedef struct LampEstimate {
    float irradiance; /* It is 0 only if the lamp can give no light. */
    float coverage;   /* The share of a hemisphere that the lamp fills. */
} LampEstimate;

HELIO_KERNEL LampEstimate lamp_estimate(const KernelLamp *lamp, const Receiver *receiver)
{
    const Vec3 normal = direction_from_bytes(receiver->word);
    const Vec3 toward = lamp->shape == LAMP_SUN ? vec3_negate(lamp->direction)
                                                : vec3_sub(lamp->position, receiver->position);
    const float centre_squared = max_float(vec3_dot(toward, toward), 1e-36f);
    float nearest_squared = centre_squared;
    float rise = lamp->half_size.x; /* Of its highest point over its centre, along the normal. */
    float facing = 1.0f;
    float projected_area = lamp->area;
    if (lamp_is_flat(lamp)) {
        const Vec3 local = lamp_local_point(lamp, receiver->position);
        const Vec3 gap = vec3(max_float(fabsf(local.x) - lamp->half_size.x, 0.0f),
                              max_float(fabsf(local.y) - lamp->half_size.y, 0.0f), local.z);
        nearest_squared = max_float(vec3_dot(gap, gap), 1e-36f);
        facing = max_float(local.z, 0.0f) * inverse_sqrt(nearest_squared);
        projected_area *= facing;
        rise = fmaf(fabsf(vec3_dot(normal, lamp->across)), lamp->half_size.x,
                    fabsf(vec3_dot(normal, lamp->up)) * lamp->half_size.y);
    } else if (lamp->cone_scale > 0.0f) {
        /* The second term bounds how far the ball's light turns from that of its centre. */
        facing = lamp_cone(lamp, (2.0f * rise - vec3_dot(toward, lamp->direction)) *
                                     inverse_sqrt(centre_squared));
    }
    const float height = vec3_dot(normal, toward);
    const float top = (receiver_transmits(receiver) ? fabsf(height) : height) + rise;
    const float cosine = clamp_float(
        fmaf(top, inverse_sqrt(fmaf(rise, rise, centre_squared)), LAMP_COSINE_MARGIN), 0.0f, 1.0f);
    /* This term keeps the solid angle, area / distance^2, within a hemisphere. */
    const float spread = projected_area * (1.0f / TWO_PI);
    const float falloff = 1.0f / (nearest_squared + spread);
    const LampEstimate estimate = {min_float(lamp->intensity * facing * cosine * falloff, 1e35f),
                                   spread * falloff};
    return estimate;
}

/* A lamp is chosen in proportion to this. */
HELIO_KERNEL float lamp_weight(const KernelLamp *lamp, const Receiver *receiver)
{
    const LampEstimate estimate = lamp_estimate(lamp, receiver);
    return estimate.irradiance *
           max_float(square(1.0f - estimate.coverage), LEAST_BROAD_LAMP_WEIGHT);
}

/* The chance that a receiver chooses this one, when it chooses a lamp. */
HELIO_KERNEL float lamp_probability(const KernelLamps *lamps, uint32_t index,
                                    const Receiver *receiver)
{
    float own = 0.0f;
    float total = 0.0f;
    for (uint32_t i = 0; i < lamps->count; i++) {
        const float weight = lamp_weight(&lamps->items[i], receiver);
        own = i == index ? weight : own;
        total += weight;
    }
    return own > 0.0f ? own / total : 0.0f;
}

typedef struct LampChoice {
    Choice lamp; /* Among the lamps. Its probability is 0 if none is to be sampled. */
    /* The probability of the group that was chosen: the lamps, or else the scene's own lights. It
     * is 0 if there is nothing to sample. MIS weights leave it out, on both sides. */
    float share;
} LampChoice;

/* If this chooses the scene's own lights, it leaves `bits` uniform for choosing among them. */
HELIO_KERNEL LampChoice lamp_choose(const KernelLamps *lamps, const Receiver *receiver,
                                    SampleBits *bits)
{
    const bool is_alone = lamps->other_irradiance == 0.0f;
    const uint32_t part = bits->x >> (32 - LAMP_SHARE_BITS);
    LampChoice choice = {{0, 0.0f, fraction_from_bits(bits->y)}, 0.0f};
    float total = 0.0f;
    for (uint32_t i = 0; i < lamps->count; i++) {
        const float weight = lamp_weight(&lamps->items[i], receiver);
        if (reservoir_takes(&total, &choice.lamp.remainder, weight)) {
            choice.lamp.index = i;
            choice.lamp.probability = weight;
        }
    }
    if (!(total > 0.0f)) {
        choice.share = is_alone ? 0.0f : 1.0f;
        return choice;
    }
    const float all = (float)LAMP_SHARE_PARTS;
    const float wanted = fmaf(total / (total + lamps->other_irradiance), all, 0.5f);
    const uint32_t lamp_parts =
        is_alone ? LAMP_SHARE_PARTS : (uint32_t)clamp_float(wanted, 1.0f, all - 1.0f);
    const bool is_lamp = part < lamp_parts;
    const uint32_t parts = is_lamp ? lamp_parts : LAMP_SHARE_PARTS - lamp_parts;
    const uint32_t start = is_lamp ? 0 : lamp_parts << (32 - LAMP_SHARE_BITS);
    bits->x = (bits->x - start) / parts << LAMP_SHARE_BITS;
    choice.lamp.probability = is_lamp ? choice.lamp.probability / total : 0.0f;
    choice.share = (float)parts * (1.0f / all);
    return choice;
}

/* ---- Aiming -------------------------------------------------------------------------------- */

/* 1 - cos of the half angle of the cone that a round lamp fills. From inside a ball it is 2. */
HELIO_KERNEL float lamp_one_minus_cos_max(const KernelLamp *lamp, float centre_squared)
{
    const float sine_squared = square(lamp->half_size.x) / centre_squared;
    if (lamp->shape == LAMP_BALL && sine_squared > 1.0f)
        return 2.0f;
    return sine_squared / (1.0f + safe_sqrt(1.0f - sine_squared));
}

/* The distance along a ray to where it first meets a ball, which is `along` ahead and lies
 * sqrt(`miss_squared`) to the side. */
HELIO_KERNEL float ball_distance(float radius, float along, float miss_squared, bool is_inside)
{
    const float half_chord = safe_sqrt(square(radius) - miss_squared);
    return is_inside ? along + half_chord : along - half_chord;
}

/* A disc is sampled as the rectangle round it, if either is sampled by solid angle. */
HELIO_KERNEL SphericalRectangle lamp_rectangle(const KernelLamp *lamp, Vec3 local)
{
    const Vec2 half = lamp->half_size;
    return spherical_rectangle(vec2(-half.x - local.x, -half.y - local.y),
                               vec2(half.x - local.x, half.y - local.y), local.z);
}

/* `place` is in the plane of a flat lamp. */
HELIO_KERNEL bool lamp_covers(const KernelLamp *lamp, Vec2 place)
{
    const float x = square(place.x / lamp->half_size.x);
    const float y = square(place.y / lamp->half_size.y);
    return lamp->shape == LAMP_DISC ? x + y <= 1.0f : x <= 1.0f && y <= 1.0f;
}

HELIO_KERNEL float flat_lamp_pdf(const KernelLamp *lamp, const SphericalRectangle *seen,
                                 float distance)
{
    return seen->solid_angle > 0.0f
               ? 1.0f / seen->solid_angle
               : min_float(distance / seen->height * (square(distance) / lamp->area), 1e30f);
}

HELIO_KERNEL void flat_lamp_sample(LightSample *sample, const KernelLamp *lamp,
                                   const Surface *surface, Vec2 u)
{
    const Vec3 local = lamp_local_point(lamp, surface->position);
    if (!(local.z > 0.0f))
        return;
    const SphericalRectangle seen = lamp_rectangle(lamp, local);
    Vec2 offset;
    if (seen.solid_angle > 0.0f) {
        offset = spherical_rectangle_sample(&seen, u);
        if (lamp->shape == LAMP_DISC &&
            !lamp_covers(lamp, vec2(offset.x + local.x, offset.y + local.y)))
            return;
    } else {
        const Vec2 place = lamp->shape == LAMP_DISC
                               ? warp_to_disc(u)
                               : vec2(fmaf(u.x, 2.0f, -1.0f), fmaf(u.y, 2.0f, -1.0f));
        offset = vec2(fmaf(place.x, lamp->half_size.x, -local.x),
                      fmaf(place.y, lamp->half_size.y, -local.y));
    }
    const Vec3 toward =
        vec3_combine(lamp->across, lamp->up, lamp->direction, vec3(offset.x, offset.y, -local.z));
    sample->limit.distance = LAMP_NEARNESS * light_sample_aim(sample, surface, toward);
    sample->pdf = flat_lamp_pdf(lamp, &seen, vec3_length(toward));
}

HELIO_KERNEL void round_lamp_sample(LightSample *sample, const KernelLamp *lamp,
                                    const Surface *surface, Vec2 u)
{
    const bool is_sun = lamp->shape == LAMP_SUN;
    const Vec3 toward =
        is_sun ? vec3_negate(lamp->direction) : vec3_sub(lamp->position, surface->position);
    const float centre_squared = is_sun ? 1.0f : max_float(vec3_dot(toward, toward), 1e-36f);
    Vec3 direction = vec3_normalize_or(toward, surface->geometric_normal);
    float distance = sqrtf(centre_squared);
    if (lamp_has_size(lamp)) {
        const float one_minus_cos = lamp_one_minus_cos_max(lamp, centre_squared);
        const Vec3 in_cone = warp_to_cone(u, one_minus_cos);
        const Frame frame = frame_around(direction);
        direction = frame_to_world(&frame, in_cone);
        distance = ball_distance(lamp->half_size.x, distance * in_cone.z,
                                 centre_squared * fmaf(in_cone.x, in_cone.x, square(in_cone.y)),
                                 one_minus_cos == 2.0f);
        sample->pdf = 1.0f / (TWO_PI * one_minus_cos);
    } else {
        sample->is_punctual = true;
        sample->pdf = 1.0f;
        sample->radiance = vec3_scale(sample->radiance, 1.0f / centre_squared);
    }
    if (is_sun) {
        light_sample_distant(sample, surface, direction);
        return;
    }
    sample->limit.distance =
        LAMP_NEARNESS * light_sample_aim(sample, surface, vec3_scale(direction, distance));
    sample->radiance =
        vec3_scale(sample->radiance, lamp_cone(lamp, -vec3_dot(direction, lamp->direction)));
}

/* The shadow ray of a lamp that casts no shadow has no length. */
HELIO_KERNEL LightSample lamp_sample(const KernelLamp *lamp, const Surface *surface, float time,
                                     Vec2 u)
{
    LightSample sample = light_sample_none(surface, time);
    sample.is_lamp = true;
    sample.radiance = lamp->emission;
    if (lamp_is_flat(lamp))
        flat_lamp_sample(&sample, lamp, surface, u);
    else
        round_lamp_sample(&sample, lamp, surface, u);
    sample.limit.distance = lamp->casts_shadow ? max_float(sample.limit.distance, 0.0f) : 0.0f;
    return sample;
}

/* Finishes what lamp_choose began, which left `bits`. `sample` is of the scene's own lights, and is
 * read only if those were chosen. */
HELIO_KERNEL void lamp_choice_apply(LightSample *sample, const KernelLamps *lamps,
                                    LampChoice choice, const Surface *surface, float time,
                                    SampleBits bits)
{
    if (choice.lamp.probability > 0.0f) {
        *sample = lamp_sample(&lamps->items[choice.lamp.index], surface, time,
                              vec2(choice.lamp.remainder, fraction_from_bits(bits.x)));
        light_sample_weigh(sample, choice.lamp.probability, choice.lamp.probability);
    }
    sample->pdf *= choice.share;
}

/* ---- Crossing ------------------------------------------------------------------------------ */

/* How far along the ray it meets the lamp's shining side: FAR_AWAY / 2 for a sun, and negative if
 * it does not. */
HELIO_KERNEL float lamp_distance(const KernelLamp *lamp, const Ray *ray)
{
    const float nowhere = -1.0f;
    const float approach = -vec3_dot(ray->direction, lamp->direction);
    if (!lamp_has_size(lamp))
        return nowhere;
    if (lamp_is_flat(lamp)) {
        const Vec3 local = lamp_local_point(lamp, ray->origin);
        if (!(approach > 0.0f && local.z > 0.0f))
            return nowhere;
        const float distance = local.z / approach;
        const Vec2 place = vec2(fmaf(vec3_dot(ray->direction, lamp->across), distance, local.x),
                                fmaf(vec3_dot(ray->direction, lamp->up), distance, local.y));
        return lamp_covers(lamp, place) ? distance : nowhere;
    }
    const bool is_sun = lamp->shape == LAMP_SUN;
    const Vec3 toward =
        is_sun ? vec3_negate(lamp->direction) : vec3_sub(lamp->position, ray->origin);
    const Vec3 miss = vec3_cross(toward, ray->direction);
    const float radius = lamp->half_size.x;
    if (!(vec3_dot(miss, miss) <= square(radius)))
        return nowhere;
    if (is_sun)
        return approach > 0.0f ? 0.5f * FAR_AWAY : nowhere;
    return ball_distance(radius, vec3_dot(toward, ray->direction), vec3_dot(miss, miss),
                         vec3_dot(toward, toward) < square(radius));
}

HELIO_KERNEL Vec3 lamp_radiance(const KernelLamp *lamp, const Ray *ray)
{
    return vec3_scale(lamp->emission, lamp_cone(lamp, -vec3_dot(ray->direction, lamp->direction)));
}

/* The pdf with which lamp_sample would give this ray, which meets the lamp at `distance`. */
HELIO_KERNEL float lamp_pdf(const KernelLamp *lamp, const Ray *ray, float distance)
{
    const Vec3 local = lamp_local_point(lamp, ray->origin);
    if (lamp_is_flat(lamp)) {
        const SphericalRectangle seen = lamp_rectangle(lamp, local);
        return flat_lamp_pdf(lamp, &seen, distance);
    }
    const float centre_squared = lamp->shape == LAMP_SUN ? 1.0f : vec3_dot(local, local);
    return 1.0f / (TWO_PI * lamp_one_minus_cos_max(lamp, centre_squared));
}
