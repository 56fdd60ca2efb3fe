/* The state of one path between stages. */
#pragma once

#include "kernel/camera/camera.h"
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
#define PATH_SPARE_BOUNCE 0x2000U /* Its first bounce was a free refraction. */
/* Above the flags are two counts: of the crossings that were no bounce, and of all its
 * scattering events, those included. */
#define PATH_CROSSING_SHIFT 14
#define PATH_MOST_CROSSINGS 31U
#define PATH_BOUNCE_SHIFT 19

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

HELIO_KERNEL uint32_t path_spare_bounces(const Path *path)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && (path->state & PATH_SPARE_BOUNCE) ? 1U : 0U;
}

/* The depth at which the path may scatter no more. */
HELIO_KERNEL uint32_t path_depth_limit(const KernelScene *scene, const Path *path)
{
    return scene->max_bounces + path_spare_bounces(path);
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

HELIO_KERNEL float path_travelled(const Path *path)
{
    return KERNEL_HAS(FEATURE_TRANSMISSION) && (path->state & PATH_BEYOND_PANE) ? path->travelled
                                                                                : 0.0f;
}
