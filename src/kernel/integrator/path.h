/* The state of one path between stages, and the steps that every integrator takes with it. */
#pragma once

#include "kernel/bsdf/delta_lobes.h"
#include "kernel/camera/camera.h"
#include "kernel/film/film.h"
#include "kernel/light/light.h"
#include "kernel/medium/absorption.h"
#include "kernel/medium/stack.h"

/* A path with none of the first three flags is finished. A pending shadow ray is traced first. */
#define PATH_NEEDS_SHADOW 0x1U
#define PATH_NEEDS_HIT 0x2U
#define PATH_NEEDS_SHADING 0x4U /* It has its hit already. */
#define PATH_BUSY (PATH_NEEDS_SHADOW | PATH_NEEDS_HIT | PATH_NEEDS_SHADING)
#define PATH_TRANSPARENT 0x8U /* Its camera ray met the backdrop. */
#define PATH_DISPERSED 0x10U  /* It has been narrowed to one wavelength. */
#define PATH_GUIDED 0x20U     /* It has given the denoiser its albedo and normal. */
#define PATH_ASKS_CACHE 0x40U /* Its shadow ray is to a cell of the radiance cache. */
#define PATH_ON_CATCHER 0x80U /* Its camera ray landed on the shadow catcher. */
#define PATH_RESTARTED                                                                             \
    0x100U                  /* Its camera ray began again, beyond something culled or clipped.     \
                             */
#define PATH_BLURRED 0x200U /* It has scattered from a lobe that is not a delta. */
#define PATH_THROUGH_GLASS 0x400U /* It has been transmitted by glass, and done nothing else. */
#define PATH_BEYOND_PANE 0x800U   /* Its ray has passed a pane, as a shadow ray could have. */
#define PATH_IN_SOLID 0x1000U
/* Above the flags are two counts: of the surfaces that it went straight through, and of all its
 * scattering events, those included. */
#define PATH_CROSSING_SHIFT 13
#define PATH_MOST_CROSSINGS 63U
#define PATH_BOUNCE_SHIFT 19

/* Russian roulette spares the first bounce, which carries most of the light, and then keeps a
 * path's throughput from falling below the second value. Both gave the least error in equal time,
 * in bright and in dark rooms. */
#define ROULETTE_FIRST_BOUNCE 2U
#define ROULETTE_THROUGHPUT 0.3f

typedef struct Shadow {
    Vec3 origin, direction;
    float distance;
    uint32_t triangle, object; /* With `distance`, these identify the hit on the light. */
    Vec3 contribution;
    /* The MIS weight if nothing is in the way. Behind an object that casts no shadow the weight is
     * 1, because no BSDF-sampled ray can find the light there. */
    float clear_weight;
} Shadow;

/* The irradiance that a path on the shadow catcher has found so far, as a mean of channels. */
typedef struct CatcherTally {
    float light, lost; /* The unshadowed light, and the part that the scene blocks. */
    float at_stake;    /* The light along the pending shadow ray. */
} CatcherTally;

typedef struct Path {
    uint32_t state; /* PATH_ flags, and its counts. */
    uint32_t pixel; /* In the film, counting through all its layers. */
    Sampler sampler;
    Ray ray;
    Vec3 throughput, radiance;
    float scatter_pdf;      /* Of `ray`; 0 when light sampling could not have made it. */
    uint32_t culled;        /* An ObjectList of those whose backs its camera ray passed through. */
    uint32_t light_step;    /* How far Whitted or the shadow catcher is through the lights. */
    uint32_t receiver_word; /* Receiver.word at the origin of `ray`. */
    Shadow shadow;
    CatcherTally catcher; /* Set only with PATH_ON_CATCHER. */
    /* With PATH_BEYOND_PANE, the distance from where the ray was scattered to its origin. */
    float travelled;
    Media media; /* Set only with PATH_IN_SOLID. */
} Path;

HELIO_KERNEL bool path_is_in_solid(const Path *path)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && (path->state & PATH_IN_SOLID);
}

HELIO_KERNEL Media path_media(const Path *path)
{
    return path_is_in_solid(path) ? path->media : media_none();
}

HELIO_KERNEL void path_set_media(Path *path, Media media)
{
    path->media = media;
    path->state = (path->state & ~PATH_IN_SOLID) | (media.solids != 0 ? PATH_IN_SOLID : 0U);
}

HELIO_KERNEL void path_begin(const KernelScene *scene, const KernelView *view, Path *path,
                             uint32_t x, uint32_t y, uint32_t sample)
{
    path->state = PATH_NEEDS_HIT;
    path->pixel = view->first_pixel + y * scene->width + x;
    path->sampler = sampler_create(view->seed, y * scene->width + x, sample);
    path->ray = camera_ray(scene, &view->camera, x, y, path->sampler);
    path->throughput = vec3_splat(1.0f);
    path->radiance = vec3_splat(0.0f);
    path->scatter_pdf = 0.0f;
    path->culled = 0;
    if (KERNEL_HAS(FEATURE_TRANSMISSION) && view->solids != 0)
        path_set_media(path, media_of_solids(scene, view->solids));
    path->light_step = 0;
    path->receiver_word = 0;
}

HELIO_KERNEL uint32_t path_bounce(const Path *path)
{
    return path->state >> PATH_BOUNCE_SHIFT;
}

HELIO_KERNEL uint32_t path_crossings(const Path *path)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION)
               ? path->state >> PATH_CROSSING_SHIFT & PATH_MOST_CROSSINGS
               : 0;
}

/* The bounces that count toward the limit. Going straight through a surface is not one, since a
 * shadow ray does so too. */
HELIO_KERNEL uint32_t path_depth(const Path *path)
{
    return path_bounce(path) - path_crossings(path);
}

HELIO_KERNEL bool path_is_through_glass(const Path *path)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && (path->state & PATH_THROUGH_GLASS);
}

/* Whether the camera looks along the path's ray, directly or through glass. */
HELIO_KERNEL bool path_is_in_view(const Path *path)
{
    return path_bounce(path) == 0 || path_is_through_glass(path);
}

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
    return KERNEL_HAS(FEATURE_TEXTURES) && !object_is_shape(object) &&
           scene->triangles[hit->triangle].is_dark;
}

HELIO_KERNEL void path_absorb(const KernelScene *scene, Path *path, float distance)
{
    if (path_is_in_solid(path))
        path->throughput =
            vec3_mul(path->throughput, medium_transmittance(scene, path->media.material, distance));
}

HELIO_KERNEL float path_travelled(const Path *path)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && (path->state & PATH_BEYOND_PANE) ? path->travelled
                                                                                : 0.0f;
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

/* What a path needs to know in order to pass through a surface. Only builds with
 * FEATURE_TRANSMISSION read it. */
typedef struct Crossing {
    uint32_t object_flags;
    float distance;    /* To the hit. */
    Boundary boundary; /* Set only for a solid. */
} Crossing;

/* This also sets the surface's relative index of refraction. */
HELIO_KERNEL Crossing path_find_crossing(const KernelScene *scene, Path *path,
                                         const KernelObject *object, Surface *surface,
                                         const Hit *hit)
{
    Crossing crossing = {object->flags, hit->distance, {media_none(), NO_INDEX}};
    if (!KERNEL_HAS(FEATURE_TRANSMISSION) || !(object->flags & OBJECT_SOLID))
        return crossing;
    /* The back of a solid is met only from inside it, however the path got there. */
    if (!surface->from_front && !path_is_in_solid(path))
        path_set_media(path, media_of_one(hit->object, object->material));
    crossing.boundary = boundary_of_solid(scene, path_media(path), hit, object->material,
                                          surface->from_front, &surface->eta);
    return crossing;
}

HELIO_KERNEL bool direction_crosses(const Surface *surface, Vec3 direction)
{
    return !surface_is_opaque(surface) && !(surface_side(surface, direction) > 0.0f);
}

HELIO_KERNEL Shadow shadow_toward(const LightSample *light, Vec3 contribution, float clear_weight)
{
    const Shadow shadow = {light->ray.origin,     light->ray.direction, light->limit.distance,
                           light->limit.triangle, light->limit.object,  contribution,
                           clear_weight};
    return shadow;
}

/* `reflected` is what the surface would send along the path if the light were seen. */
HELIO_KERNEL bool path_queue_shadow(const KernelScene *scene, Path *path, const Crossing *crossing,
                                    const Surface *surface, const LightSample *light,
                                    Vec3 reflected, float clear_weight)
{
    Vec3 contribution = vec3_mul(path->throughput, reflected);
    if (KERNEL_HAS(FEATURE_TRANSMISSION) && light->limit.distance < FAR_AWAY) {
        const bool changes_media = (crossing->object_flags & OBJECT_SOLID) &&
                                   direction_crosses(surface, light->ray.direction);
        const uint32_t medium =
            changes_media ? crossing->boundary.beyond.material : path_media(path).material;
        contribution =
            vec3_mul(contribution, medium_transmittance(scene, medium, light->limit.distance));
    }
    if (!(vec3_max_component(contribution) > 0.0f))
        return false;
    const bool weighs_later = SCENE_USES(scene, FEATURE_SHADOWLESS);
    path->shadow = shadow_toward(
        light,
        film_limit(scene, weighs_later ? contribution : vec3_scale(contribution, clear_weight)),
        weighs_later ? clear_weight : 1.0f);
    path->state |= PATH_NEEDS_SHADOW;
    return true;
}

/* Light from behind the shading normal counts only where it can pass through, or where a coat
 * with a normal of its own can reflect it. */
HELIO_KERNEL Receiver shading_receiver(const KernelScene *scene, const Shading *shading,
                                       const Surface *surface)
{
    const bool transmits =
        !surface_is_opaque(surface) || clearcoat_has_non_delta(&shading->mixture.parts[0]);
    return receiver_at(scene, surface, shading->frame.z, transmits);
}

HELIO_KERNEL SampleBits path_light_bits(const Path *path)
{
    return sampler_bits(path->sampler, path_bounce(path), SAMPLE_LIGHT);
}

/* Glints are shown only to paths that are still sharp. After a diffuse bounce they would be
 * caustics, which this would find only as rare and very bright samples. */
HELIO_KERNEL WideBool path_sees_glints(const KernelScene *scene, const Path *path)
{
    return SCENE_USES(scene, FEATURE_PUNCTUAL_LIGHTS) ? ~path->state & PATH_BLURRED : 0;
}

/* Whether a ray that went through this surface could still show the backdrop. */
HELIO_KERNEL bool path_stays_in_view(const Path *path, const Crossing *crossing)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && (crossing->object_flags & OBJECT_GLASS) &&
           path_is_in_view(path);
}

/* Queues the shadow ray toward a light that was drawn for `receiver`. */
HELIO_KERNEL void path_connect_light(const KernelScene *scene, Path *path, const Crossing *crossing,
                                     const Surface *surface, const Shading *shading,
                                     Receiver receiver, LightSample light, WideBool glints)
{
    if (KERNEL_HAS(FEATURE_LIGHT_TREE))
        path->receiver_word = receiver.word;
    if (!(light.pdf > 0.0f))
        return;
    const Vec3 direction = light.ray.direction;
    const bool is_sky = !light.is_punctual && light.limit.object == NO_INDEX;
    /* Behind rough glass, as behind smooth, the backdrop takes the sky's place. */
    if (path_stays_in_view(path, crossing) && is_sky && scene->film.through_glass &&
        direction_crosses(surface, direction))
        return;
    BsdfValue bsdf = shading_evaluate(shading, surface, direction);
    float weight = 1.0f;
    if (light.is_punctual) {
        if (glints && !direction_crosses(surface, direction))
            bsdf.value = vec3_add(bsdf.value, shading_glint(shading, direction));
    } else if (!KERNEL_HAS(FEATURE_SAMPLED_EMITTERS) || is_sky ||
               !object_list_has(scene, path->culled, light.limit.object)) {
        /* An emitter that the path ignores keeps a weight of 1: no scattered ray can find it. */
        weight = scene->lights.balanced ? power_heuristic(light.replayed_pdf, bsdf.pdf) : 0.0f;
    }
    const Vec3 reflected = vec3_scale(vec3_mul(bsdf.value, light.radiance), 1.0f / light.pdf);
    path_queue_shadow(scene, path, crossing, surface, &light, reflected, weight);
}

HELIO_KERNEL WideBool shading_wants_light(const KernelScene *scene, const Shading *shading,
                                          WideBool glints)
{
    if (!SCENE_USES(scene, FEATURE_LIGHT_SAMPLING))
        return false;
    return glints | (WideBool)mixture_has_non_delta(&shading->mixture);
}

HELIO_KERNEL WideBool path_survives_roulette(const KernelScene *scene, Path *path, Vec3 *throughput)
{
    const uint32_t bounce = path_bounce(path);
    if (!scene->roulette || path_depth(path) < ROULETTE_FIRST_BOUNCE)
        return true;
    /* Paths that may show the backdrop are short, and their noise would be in the alpha. */
    if (path_is_through_glass(path) && scene->film.through_glass)
        return true;
    float strength = vec3_max_component(*throughput);
    /* Refraction scaled the throughput down on entry, and will scale it up again on exit. */
    if (path_is_in_solid(path))
        strength *= square(medium_ior(scene, path->media.material));
    const float chance = strength * (1.0f / ROULETTE_THROUGHPUT);
    if (chance >= 1.0f)
        return true;
    *throughput = vec3_scale(*throughput, 1.0f / chance);
    return sampler_1d(path->sampler, bounce, SAMPLE_ROULETTE) < chance;
}

/* The origin of a ray that has crossed a surface. It starts beyond a face that touches it too. */
HELIO_KERNEL Vec3 path_origin_beyond(const Path *path, const Crossing *crossing,
                                     const Surface *surface)
{
    const Vec3 origin = surface_far_side(surface);
    if (crossing->boundary.touched == NO_INDEX)
        return origin;
    const float slack =
        contact_slack(vec3_max_component(vec3_abs(path->ray.origin)), crossing->distance);
    return vec3_add_scaled(origin, surface->geometric_normal,
                           slack * vec3_dot(surface->geometric_normal, path->ray.direction));
}

/* Sends the path on, unless it is absorbed. */
HELIO_KERNEL void path_scatter(const KernelScene *scene, Path *path, const Crossing *crossing,
                               const Surface *surface, const Scattering *scattering)
{
    const bool is_straight = scattering_is_straight(scattering, surface);
    const bool crosses = is_straight || direction_crosses(surface, scattering->direction);
    Vec3 throughput = vec3_mul(path->throughput, scattering->weight);
    if (crosses && crossing->boundary.touched != NO_INDEX)
        throughput = vec3_mul(throughput, scene->materials[crossing->boundary.touched].color);
    if (!(vec3_max_component(throughput) > 0.0f))
        return;
    /* Past a pane, the ray keeps the pdf that it was scattered with. Light sampling can reach the
     * same lights, so the two are still weighed against each other. */
    const bool passes_pane = is_straight && (crossing->object_flags & OBJECT_PANE);
    uint32_t flags = scattering->pdf > 0.0f ? PATH_BLURRED : 0U;
    if (crosses) {
        flags |= (path_stays_in_view(path, crossing) ? PATH_THROUGH_GLASS : 0U) |
                 (passes_pane ? PATH_BEYOND_PANE : 0U);
        path->travelled = path_travelled(path) + crossing->distance;
        if (crossing->object_flags & OBJECT_SOLID)
            path_set_media(path, crossing->boundary.beyond);
    }
    path->state = (path->state & ~(PATH_THROUGH_GLASS | PATH_BEYOND_PANE)) | flags;
    path->state += 1U << PATH_BOUNCE_SHIFT;
    if (is_straight && path_crossings(path) < PATH_MOST_CROSSINGS)
        path->state += 1U << PATH_CROSSING_SHIFT;
    if (!path_survives_roulette(scene, path, &throughput))
        return;
    path->throughput = throughput;
    path->ray.origin = crosses ? path_origin_beyond(path, crossing, surface)
                               : surface_ray_origin(surface, scattering->direction);
    path->ray.direction = scattering->direction;
    path->scatter_pdf = passes_pane ? path->scatter_pdf : scattering->pdf;
    path->state |= PATH_NEEDS_HIT;
}
