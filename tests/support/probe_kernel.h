/* Calls one of the kernel's samplers by itself. Valid as C17 and CUDA, so that tests reach the very
 * code that each device runs. */
#pragma once

#include "kernel/integrator/stages.h"

typedef enum ProbeKind {
    PROBE_SCATTER, /* Samples the material. */
    PROBE_BSDF,    /* Evaluates it. */
    PROBE_LIGHT,   /* Samples a light, and keeps it if it is seen. The scene must have no tree. */
    PROBE_LIGHT_PDF,
    PROBE_CAMERA,
} ProbeKind;

typedef struct ProbeSetting {
    uint32_t kind;
    uint32_t material;
    bool from_front;
    Vec3 viewer; /* A direction in the shading frame; for lights, a position. */
    /* For lights: the surface that they shine on. With no normal it faces +z and transmits. */
    Vec3 normal;
    float clearance;
} ProbeSetting;

typedef struct Probe {
    uint32_t bits[3]; /* In: random, for the kinds that sample. */
    Vec3 direction;   /* In for the kinds that evaluate; out for the others. */
    Vec3 value;       /* Out: a weight, a BSDF, a camera ray's origin, or as probe_light says. */
    float pdf;        /* Out: 0 for a delta or failed sample. */
} Probe;

HELIO_KERNEL Surface probe_surface(const ProbeSetting *setting)
{
    Surface surface;
    memset(&surface, 0, sizeof surface);
    surface.position = setting->viewer;
    surface.geometric_normal = surface.normal = vec3(0.0f, 0.0f, 1.0f);
    surface.paint.color = vec4(vec3_splat(1.0f), 1.0f);
    surface.from_front = setting->from_front;
    return surface;
}

HELIO_KERNEL void probe_material(const KernelScene *scene, const ProbeSetting *setting,
                                 Probe *probe)
{
    const Surface surface = probe_surface(setting);
    const Frame frame = frame_around(surface.normal);
    Mixture mixture;
    mixture_prepare(&mixture, scene, &scene->materials[setting->material], &surface, &frame,
                    setting->viewer);
    if (setting->kind == PROBE_BSDF) {
        const BsdfValue value = mixture_evaluate(&mixture, probe->direction);
        probe->value = value.value;
        probe->pdf = value.pdf;
        return;
    }
    const Vec3 u = vec3(fraction_from_bits(probe->bits[0]), fraction_from_bits(probe->bits[1]),
                        fraction_from_bits(probe->bits[2]));
    const Scattering scattering = mixture_sample(&mixture, u);
    probe->direction = scattering.direction;
    probe->value = scattering.weight;
    probe->pdf = scattering.pdf;
}

/* Finds the pdf of a direction as a scattered ray does, and the radiance that it meets. */
HELIO_KERNEL EnvironmentValue probe_scattered_ray(const KernelScene *scene, const Surface *from,
                                                  uint32_t receiver_word, Vec3 direction)
{
    const Query query = {
        {surface_ray_origin(from, direction), direction, 0.5f}, hit_none(FAR_AWAY), 0, 0, 0};
    Search search;
    search_begin(&search, &query, false);
    search_loose_objects(scene, &search, &query.ray);
    EnvironmentValue found = environment_evaluate(scene, direction);
    found.pdf *= light_environment_probability(scene, receiver_word);
    if (search.best.object != NO_INDEX) {
        const KernelObject *object = &scene->objects[search.best.object];
        const Surface surface = surface_at(scene, object, &query.ray, &search.best);
        found.radiance = surface_emission(scene, &scene->materials[object->material], &surface);
        found.pdf =
            light_pdf_of_hit(scene, object, &query.ray, &search.best, &surface, receiver_word);
    }
    return found;
}

/* The value is the radiance and the pdf that a scattered ray finds in the probe's direction,
 * and then the pdf that the light sample expects it to find. */
HELIO_KERNEL void probe_light(const KernelScene *scene, const ProbeSetting *setting, Probe *probe)
{
    Surface surface = probe_surface(setting);
    const bool transmits = vec3_length(setting->normal) == 0.0f;
    surface.geometric_normal = vec3_normalize_or(setting->normal, surface.normal);
    surface.passage = transmits ? PASSAGE_SOLID : PASSAGE_NONE;
    surface.clearance = setting->clearance;
    Receiver receiver = receiver_at(scene, &surface, surface.geometric_normal, transmits);
    const SampleBits bits = {probe->bits[0], probe->bits[1]};
    const LightSample light = light_sample(scene, &surface, &receiver, 0.5f, bits);
    probe->value = vec3_splat(0.0f);
    probe->pdf = 0.0f;
    if (setting->kind == PROBE_LIGHT) {
        if (light.pdf == 0.0f)
            return;
        const Query query = {light.ray, light.limit, 0, 0, 0};
        Search search;
        search_begin(&search, &query, true);
        search_loose_objects(scene, &search, &light.ray);
        if (search.visibility != VISIBILITY_CLEAR)
            return;
        probe->direction = light.ray.direction;
    }
    if (!transmits && vec3_dot(probe->direction, surface.geometric_normal) <= 0.0f)
        return;
    const EnvironmentValue found =
        probe_scattered_ray(scene, &surface, receiver.word, probe->direction);
    probe->value = vec3(vec3_mean(found.radiance), found.pdf, light.replayed_pdf);
    probe->pdf = setting->kind == PROBE_LIGHT ? light.pdf : found.pdf;
}

HELIO_KERNEL void probe_run(const KernelScene *scene, const ProbeSetting *setting, Probe *probe)
{
    if (setting->kind == PROBE_LIGHT || setting->kind == PROBE_LIGHT_PDF) {
        probe_light(scene, setting, probe);
    } else if (setting->kind == PROBE_CAMERA) {
        const Ray ray = camera_ray(scene, &scene->views->camera, 0, 0,
                                   sampler_create(probe->bits[0], probe->bits[1], 0));
        probe->value = ray.origin;
        probe->direction = ray.direction;
    } else {
        probe_material(scene, setting, probe);
    }
}
