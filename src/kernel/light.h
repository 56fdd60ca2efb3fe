/* Choosing a light, and a direction toward it. */
#pragma once

#include "kernel/environment.h"
#include "kernel/search.h"
#include "kernel/shape_sampling.h"

typedef struct LightSample {
    Ray ray;
    Hit limit;     /* The light is seen unless some hit precedes this one. */
    Vec3 radiance; /* Irradiance, from a punctual light. */
    float
        density; /* Over solid angle, times the chance of this light; 0 when there is no sample. */
    bool is_punctual;
} LightSample;

HELIO_KERNEL LightSample light_sample_none(const Surface *surface, float time)
{
    const LightSample sample = {{surface->position, surface->geometric_normal, time},
                                hit_none(FAR_AWAY),
                                vec3_splat(0.0f),
                                0.0f,
                                false};
    return sample;
}

/* Aims at `toward` from the surface's position, starting clear of it. Returns the distance. */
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

HELIO_KERNEL void punctual_sample(LightSample *sample, const KernelPunctual *light,
                                  const Surface *surface, Vec2 u)
{
    sample->is_punctual = true;
    sample->density = 1.0f;
    sample->radiance = light->intensity;
    if (light->kind == LIGHT_DIRECTIONAL) {
        light_sample_distant(sample, surface, vec3_negate(light->direction));
        return;
    }
    Vec3 toward = vec3_sub(light->position, surface->position);
    if (light->radius > 0.0f) {
        const Frame frame = frame_around(light->direction);
        const Vec2 disc = warp_to_disc(u);
        toward = vec3_add_scaled(toward, frame_to_world(&frame, vec3(disc.x, disc.y, 0.0f)),
                                 light->radius);
    }
    const float distance = light_sample_aim(sample, surface, toward);
    const float divisor = vec3_dot(light->attenuation, vec3(1.0f, distance, distance * distance));
    float strength = 1.0f / max_float(divisor, 1e-20f);
    if (light->kind == LIGHT_SPOT) {
        const float cosine = -vec3_dot(sample->ray.direction, light->direction);
        strength *=
            square(clamp_float(fmaf(cosine, light->cone_scale, light->cone_offset), 0.0f, 1.0f));
    }
    sample->radiance = vec3_scale(light->intensity, strength);
    /* Stops short, so that a lamp placed on a wall is not hidden by that wall. */
    sample->limit.distance = distance * (1.0f - 1e-4f);
}

/* The density with which an emitter, once chosen, gives the ray that hit it. */
HELIO_KERNEL float emitter_density(const KernelScene *scene, const KernelObject *object,
                                   const Ray *ray, const Hit *hit, const Surface *surface)
{
    if (object_is_shape(object)) {
        const Affine to_local = object_to_local(scene, object, ray->time);
        const Ray local = ray_to_local(ray, &to_local);
        /* Of a solid seen from outside only the near side is sampled, though alpha shows both. */
        Span span;
        const bool is_far_side = shape_span(object->geometry, &local, &span) && span.enter > 0.0f &&
                                 !surface->from_front;
        return is_far_side ? 0.0f
                           : shape_sample_density(object->geometry, &to_local, ray, hit->distance);
    }
    const float projected = -vec3_dot(surface->geometric_normal, ray->direction) * surface->area;
    return projected > 0.0f ? square(hit->distance) / projected : 0.0f;
}

/* The same, times the chance that light_sample chooses that emitter. */
HELIO_KERNEL float light_density_of_hit(const KernelScene *scene, const KernelObject *object,
                                        const Ray *ray, const Hit *hit, const Surface *surface)
{
    if (object->first_light == NO_INDEX)
        return 0.0f;
    const uint32_t within = object_is_shape(object) ? 0 : hit->triangle - object->first_triangle;
    return distribution_probability(scene->lights.table, object->first_light + within) *
           emitter_density(scene, object, ray, hit, surface);
}

/* The vector from `viewer` to a point on the emitter; zero when it cannot be sampled from there. */
HELIO_KERNEL Vec3 emitter_sample_toward(const KernelScene *scene, const KernelObject *object,
                                        uint32_t triangle_index, const Ray *viewer, Vec2 u)
{
    const Vec3 from = ray_for_object(scene, object, viewer).origin;
    Vec3 toward = vec3_splat(0.0f);
    if (!object_is_shape(object)) {
        const KernelTriangle triangle = scene->triangles[triangle_index];
        toward = vec3_combine(vec3_sub(scene->vertices[triangle.vertices[0]].position, from),
                              vec3_sub(scene->vertices[triangle.vertices[1]].position, from),
                              vec3_sub(scene->vertices[triangle.vertices[2]].position, from),
                              warp_to_triangle(u));
    } else if (shape_can_be_sampled(object->geometry, from)) {
        toward = shape_sample_toward(object->geometry, from, u);
    }
    if (!object_is_posed(object))
        return toward;
    const Affine to_world = object_to_world(scene, object, viewer->time);
    return affine_direction(&to_world, toward);
}

HELIO_KERNEL bool emitter_intersect(const KernelScene *scene, const KernelObject *object,
                                    const Ray *ray, Hit *hit)
{
    const Ray local = ray_for_object(scene, object, ray);
    if (object_is_shape(object)) {
        Span span;
        return shape_span(object->geometry, &local, &span) &&
               span_end(&span, span.enter > 0.0f, object->flags, hit);
    }
    const RayShear shear = ray_shear(local.direction);
    return triangle_intersect_indexed(scene, &shear, local.origin, object->flags, hit);
}

/* The shadow ray ends at the very hit that a scattered ray would find on the emitter. So the two
 * ways of finding light always agree on what is visible, even among coincident faces. */
HELIO_KERNEL void emitter_sample(LightSample *sample, const KernelScene *scene,
                                 KernelEmitter emitter, const Surface *surface, Vec2 u)
{
    const KernelObject object = scene->objects[emitter.object];
    const Vec3 toward = emitter_sample_toward(scene, &object, emitter.triangle, &sample->ray, u);
    if (vec3_max_component(vec3_abs(toward)) == 0.0f)
        return;
    light_sample_aim(sample, surface, toward);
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
    sample->density = emitter_density(scene, &object, &sample->ray, hit, &lit);
}

HELIO_KERNEL LightSample light_sample(const KernelScene *scene, const Surface *surface, float time,
                                      SampleBits bits)
{
    const KernelLights *lights = &scene->lights;
    const Choice choice = distribution_pick(lights->table, lights->count, bits.x);
    const Vec2 u = vec2(choice.remainder, fraction_from_bits(bits.y));
    LightSample sample = light_sample_none(surface, time);
    if (choice.index >= lights->first_emitter) {
        emitter_sample(&sample, scene, lights->emitters[choice.index - lights->first_emitter],
                       surface, u);
    } else if (KERNEL_HAS(FEATURE_PUNCTUAL_LIGHTS) && choice.index != LIGHT_ENVIRONMENT) {
        punctual_sample(&sample, &lights->punctuals[choice.index - FIRST_PUNCTUAL_LIGHT], surface,
                        u);
    } else if (KERNEL_HAS(FEATURE_ENVIRONMENT_MAP)) {
        bits.x = (uint32_t)(choice.remainder * 0x1p32f);
        Vec3 direction;
        const EnvironmentValue value = environment_sample(scene, bits, &direction);
        light_sample_distant(&sample, surface, direction);
        sample.radiance = value.radiance;
        sample.density = value.density;
    }
    sample.density *= choice.probability;
    return sample;
}
