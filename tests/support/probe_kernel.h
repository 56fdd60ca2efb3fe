/* Calls one of the kernel's samplers by itself. Valid as C17 and CUDA, so that tests reach the very
 * code that each device runs. */
#pragma once

#include "kernel/stages.h"

typedef enum ProbeKind {
    PROBE_SCATTER, /* Samples the material. */
    PROBE_BSDF,    /* Evaluates it. */
    PROBE_LIGHT,   /* Samples a light, and keeps it if it is seen. The scene must have no tree. */
    PROBE_LIGHT_DENSITY,
    PROBE_CAMERA,
} ProbeKind;

typedef struct ProbeSetting {
    uint32_t kind;
    uint32_t material;
    bool from_front;
    Vec3 viewer; /* A direction in the shading frame; for lights, a position. */
} ProbeSetting;

typedef struct Probe {
    uint32_t bits[3]; /* In: random, for the kinds that sample. */
    Vec3 direction;   /* In for the kinds that evaluate; out for the others. */
    Vec3 value;       /* Out: a weight, a BSDF, or a camera ray's origin. */
    float density;    /* Out: 0 for a sharp or failed sample. */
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
        probe->density = value.density;
        return;
    }
    const Vec3 u = vec3(fraction_from_bits(probe->bits[0]), fraction_from_bits(probe->bits[1]),
                        fraction_from_bits(probe->bits[2]));
    const Scattering scattering = mixture_sample(&mixture, u);
    probe->direction = scattering.direction;
    probe->value = scattering.weight;
    probe->density = scattering.density;
}

HELIO_KERNEL void probe_light(const KernelScene *scene, const ProbeSetting *setting, Probe *probe)
{
    const Surface surface = probe_surface(setting);
    const SampleBits bits = {probe->bits[0], probe->bits[1]};
    const LightSample light = light_sample(scene, &surface, 0.5f, bits);
    const Query query = {light.ray, light.limit, 0};
    Search search = search_begin(&query, true);
    search_loose_objects(scene, &search, &light.ray);
    probe->direction = light.ray.direction;
    probe->density = search.visibility == VISIBILITY_CLEAR ? light.density : 0.0f;
}

HELIO_KERNEL float probe_light_density(const KernelScene *scene, Vec3 origin, Vec3 direction)
{
    const Query query = {{origin, direction, 0.5f}, hit_none(FAR_AWAY), 0};
    Search search = search_begin(&query, false);
    search_loose_objects(scene, &search, &query.ray);
    if (search.best.object == NO_INDEX)
        return environment_evaluate(scene, direction).density *
               distribution_probability(scene->lights.table, LIGHT_ENVIRONMENT);
    const KernelObject *object = &scene->objects[search.best.object];
    const Surface surface = surface_at(scene, object, &query.ray, &search.best);
    return light_density_of_hit(scene, object, &query.ray, &search.best, &surface);
}

HELIO_KERNEL void probe_run(const KernelScene *scene, const ProbeSetting *setting, Probe *probe)
{
    if (setting->kind == PROBE_LIGHT) {
        probe_light(scene, setting, probe);
    } else if (setting->kind == PROBE_LIGHT_DENSITY) {
        probe->density = probe_light_density(scene, setting->viewer, probe->direction);
    } else if (setting->kind == PROBE_CAMERA) {
        const Ray ray = camera_ray(scene, 0, 0, sampler_create(probe->bits[0], probe->bits[1], 0));
        probe->value = ray.origin;
        probe->direction = ray.direction;
    } else {
        probe_material(scene, setting, probe);
    }
}
