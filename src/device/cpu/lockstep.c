/* The arithmetic of shading, for opaque principled materials with no layers. Each loop calls the
 * kernel's own functions and is left to the compiler to vectorize, so the bits are path_shade's.
 * That takes a body with no loop, no call, and no lookup under a condition. The build defines
 * LOCKSTEP_STAGES. */
#ifndef __clang__
/* These passes would leave a loop with branches that the vectorizer cannot handle. */
#pragma GCC optimize("no-thread-jumps", "no-tree-pre", "no-tree-sink", "no-code-hoisting")
#pragma GCC optimize("no-split-paths", "no-tree-tail-merge", "no-unswitch-loops")
/* Interleaving long chains of arithmetic gains a few percent. */
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "device/cpu/lockstep.h"

/* The scene is copied, because gcc vectorizes a conditional read only from a local variable. */
#define DEFINE_STAGE(name)                                                                         \
    static void name(const KernelScene *shared, Lockstep *restrict lockstep)                       \
    {                                                                                              \
        KernelScene scene = *shared;                                                               \
        const uint32_t lanes = whole_vectors(lockstep->count);                                     \
        _Pragma("omp simd simdlen(8)") for (uint32_t lane = 0; lane < lanes; lane++)               \
            name##_in_lane(&scene, lockstep, lane);                                                \
    }

/* ---- Camera rays and surfaces -------------------------------------------------------------- */

HELIO_KERNEL void begin_paths_in_lane(const KernelScene *scene, Lockstep *lockstep, uint32_t lane)
{
    KernelView view = lockstep->view;
    view.camera.aperture = 0.0f; /* It is already 0, but this removes the lens's code. */
    const PathStart start = LOAD(lockstep->starts, lane);
    PathSlot slot = LOAD(lockstep->slots, lane);
    path_begin(scene, &view, &slot.path, start.x, start.y, start.sample);
    STORE(lockstep->slots, lane, slot);
}

HELIO_KERNEL void find_surfaces_in_lane(const KernelScene *scene, Lockstep *lockstep, uint32_t lane)
{
    (void)scene;
    const PathSlot slot = LOAD(lockstep->slots, lane);
    const TriangleVertices triangle = LOAD(lockstep->triangles, lane);
    STORE(lockstep->surfaces, lane,
          surface_of_opaque_triangle(&triangle, &slot.path.ray, &slot.hit));
}

HELIO_KERNEL void find_normal(const KernelScene *scene, Lockstep *lockstep, uint32_t lane,
                              uint32_t kind)
{
    const PathSlot slot = LOAD(lockstep->slots, lane);
    const Bump bump = LOAD(lockstep->bumps, lane);
    Surface surface = LOAD(lockstep->surfaces, lane);
    surface.tangent = vec4(bump.tangent, bump.handedness);
    const Vec3 outward = (kind & LANE_BUMPY) ? tilted_normal(&surface, bump.tilt) : surface.normal;
    const Vec3 normal = shading_normal(&surface, outward, !(kind & LANE_GLOSSY));
    STORE(lockstep->normals, lane, normal);
    STORE(lockstep->receivers, lane, receiver_at(scene, &surface, normal, false));
    STORE(lockstep->light_bits, lane, path_light_bits(&slot.path));
}

HELIO_KERNEL void find_normals_in_lane(const KernelScene *scene, Lockstep *lockstep, uint32_t lane)
{
    find_normal(scene, lockstep, lane, LOAD(lockstep->kinds, lane));
}

HELIO_KERNEL void find_plain_normals_in_lane(const KernelScene *scene, Lockstep *lockstep,
                                             uint32_t lane)
{
    find_normal(scene, lockstep, lane, 0);
}

/* ---- Lights -------------------------------------------------------------------------------- */

HELIO_KERNEL void begin_descents_in_lane(const KernelScene *scene, Lockstep *lockstep,
                                         uint32_t lane)
{
    const LightNode root = LOAD(lockstep->light_nodes, lane);
    const SampleBits bits = LOAD(lockstep->light_bits, lane);
    Receiver receiver = LOAD(lockstep->receivers, lane);
    const Descent descent = descent_begin(&scene->lights, &root, &receiver, bits);
    STORE(lockstep->descents, lane, descent);
    STORE(lockstep->receivers, lane, receiver);
}

HELIO_KERNEL void step_descents_in_lane(const KernelScene *scene, Lockstep *lockstep, uint32_t lane)
{
    (void)scene;
    const LightNode node = LOAD(lockstep->light_nodes, lane);
    const Receiver receiver = LOAD(lockstep->receivers, lane);
    Descent descent = LOAD(lockstep->descents, lane);
    if (!descent_is_over(&descent))
        descent_step(&descent, &node, light_node_weights(&node, &receiver));
    STORE(lockstep->descents, lane, descent);
}

HELIO_KERNEL void aim_at_sky_in_lane(const KernelScene *scene, Lockstep *lockstep, uint32_t lane)
{
    const Surface surface = LOAD(lockstep->surfaces, lane);
    const EnvironmentCell cell = LOAD(lockstep->cells, lane);
    const float chance = LOAD(lockstep->choices, lane).probability;
    SkySample sky = LOAD(lockstep->skies, lane);
    sky_place_in_cell(&scene->environment, &cell, &sky);
    sky_aim(&scene->environment, &cell, &sky);
    LightSample light = light_sample_none(&surface, LOAD(lockstep->slots, lane).path.ray.time);
    light_sample_sky(&light, &surface, sky.direction, sky.value);
    light_sample_weigh(&light, chance, chance);
    STORE(lockstep->lights, lane, light);
}

/* As emitter_sample, but false where that would sample a second direction. */
HELIO_KERNEL WideBool plain_emitter_sample(LightSample *sample, const KernelScene *scene,
                                           const PlainEmitter *emitter,
                                           const TriangleVertices *triangle, const Surface *surface,
                                           Vec2 u)
{
    Ray *ray = &sample->ray;
    const Aim aim = triangle_aim(corners_from(triangle, ray->origin), u);
    ray->direction = vec3_normalize_or(aim.toward, vec3_splat(0.0f));
    if (points_coincide(ray->direction, vec3_splat(0.0f)) ||
        !points_coincide(surface_ray_origin(surface, ray->direction), ray->origin))
        return false;
    Hit *hit = &sample->limit;
    hit->object = emitter->object;
    hit->triangle = emitter->triangle;
    const RayShear shear = ray_shear(ray->direction);
    if (triangle_intersect(&shear, ray->origin, triangle->a.position, triangle->b.position,
                           triangle->c.position, emitter->object_flags, hit)) {
        const Surface lit = surface_of_opaque_triangle(triangle, ray, hit);
        sample->radiance = lit.from_front ? emitter->front : emitter->back;
        sample->pdf = emitter_pdf(scene, NULL, ray, hit, &lit, aim.solid_angle);
    }
    return true;
}

HELIO_KERNEL void aim_at_emitters_in_lane(const KernelScene *scene, Lockstep *lockstep,
                                          uint32_t lane)
{
    const Surface surface = LOAD(lockstep->surfaces, lane);
    const Choice choice = LOAD(lockstep->choices, lane);
    const PlainEmitter emitter = LOAD(lockstep->emitters, lane);
    const TriangleVertices triangle = LOAD(lockstep->triangles, lane);
    const Vec2 u = place_on_light(LOAD(lockstep->light_bits, lane), choice);
    const LightSample before = LOAD(lockstep->lights, lane);
    const WideBool has_emitter = LOAD(lockstep->has_emitters, lane);
    LightSample light = light_sample_none(&surface, LOAD(lockstep->slots, lane).path.ray.time);
    light.ray.origin = LOAD(lockstep->receivers, lane).position;
    const WideBool is_done = plain_emitter_sample(&light, scene, &emitter, &triangle, &surface, u);
    light_sample_weigh(&light, choice.probability, choice.probability);
    STORE(lockstep->lights, lane, has_emitter ? light : before);
    STORE(lockstep->has_emitters, lane, has_emitter & is_done);
}

/* ---- Materials ----------------------------------------------------------------------------- */

/* As the rest of shading_prepare. */
HELIO_KERNEL void prepare_shading(Shading *shading, const KernelScene *scene,
                                  const Lockstep *lockstep, uint32_t lane, bool are_all_lambert)
{
    const Surface surface = LOAD(lockstep->surfaces, lane);
    const uint32_t kind = LOAD(lockstep->kinds, lane);
    PrincipledInputs inputs = LOAD(lockstep->glosses, lane);
    inputs.color = LOAD(lockstep->colors, lane);
    inputs.solid = false;
    inputs.transmission = 0.0f;
    shading->frame = frame_around(LOAD(lockstep->normals, lane));
    shading->has_bumps = kind & LANE_BUMPY;
    Mixture *mixture = &shading->mixture;
    mixture->wo = shading_view(&shading->frame, &surface);
    mixture->total_weight = mixture->chances[0] = 1.0f;
    principled_prepare(&mixture->parts[0], scene->tables, &inputs, mixture->wo.z);
    if (are_all_lambert || !(kind & LANE_GLOSSY))
        principled_prepare_lambert(&mixture->parts[0], inputs.color);
}

HELIO_KERNEL void find_guides_in_lane(const KernelScene *scene, Lockstep *lockstep, uint32_t lane)
{
    Shading shading;
    prepare_shading(&shading, scene, lockstep, lane, false);
    STORE(lockstep->guides, lane, shading_guide(&shading));
}

HELIO_KERNEL void scatter_path(const KernelScene *scene, Lockstep *lockstep, uint32_t lane,
                               bool are_all_lambert, bool may_glint)
{
    PathSlot slot = LOAD(lockstep->slots, lane);
    Path *path = &slot.path;
    const Surface surface = LOAD(lockstep->surfaces, lane);
    const Receiver receiver = LOAD(lockstep->receivers, lane);
    const LightSample light = LOAD(lockstep->lights, lane);
    Shading shading;
    prepare_shading(&shading, scene, lockstep, lane, are_all_lambert);
    path->state &= ~(PATH_NEEDS_HIT | PATH_NEEDS_SHADING);
    const WideBool glints = may_glint ? path_sees_glints(scene, path) : 0;
    /* Nothing crosses an opaque surface. */
    if (shading_wants_light(scene, &shading, glints))
        path_connect_light(scene, path, NULL, &surface, &shading, receiver, light, glints);
    const Scattering scattering =
        shading_sample(&shading, &surface, path->sampler, path_bounce(path));
    path_scatter(scene, path, NULL, &surface, &scattering);
    STORE(lockstep->slots, lane, slot);
}

HELIO_KERNEL void scatter_with_glints_in_lane(const KernelScene *scene, Lockstep *lockstep,
                                              uint32_t lane)
{
    scatter_path(scene, lockstep, lane, false, true);
}

HELIO_KERNEL void scatter_in_lane(const KernelScene *scene, Lockstep *lockstep, uint32_t lane)
{
    scatter_path(scene, lockstep, lane, false, false);
}

HELIO_KERNEL void scatter_lambert_in_lane(const KernelScene *scene, Lockstep *lockstep,
                                          uint32_t lane)
{
    scatter_path(scene, lockstep, lane, true, false);
}

/* ---- Rays that hit nothing ----------------------------------------------------------------- */

HELIO_KERNEL void locate_escapes_in_lane(const KernelScene *scene, Lockstep *lockstep,
                                         uint32_t lane)
{
    SkySample sky = LOAD(lockstep->skies, lane);
    sky_locate(&scene->environment, LOAD(lockstep->escapes, lane), &sky);
    STORE(lockstep->skies, lane, sky);
}

HELIO_KERNEL void read_escapes_in_lane(const KernelScene *scene, Lockstep *lockstep, uint32_t lane)
{
    SkySample sky = LOAD(lockstep->skies, lane);
    const EnvironmentCell cell = LOAD(lockstep->cells, lane);
    sky.value = environment_in_cell(&scene->environment, &cell, sky.place, sky.sine);
    STORE(lockstep->skies, lane, sky);
}

DEFINE_STAGE(begin_paths)
DEFINE_STAGE(find_surfaces)
DEFINE_STAGE(find_normals)
DEFINE_STAGE(find_plain_normals)
DEFINE_STAGE(find_guides)
DEFINE_STAGE(begin_descents)
DEFINE_STAGE(step_descents)
DEFINE_STAGE(aim_at_sky)
DEFINE_STAGE(aim_at_emitters)
DEFINE_STAGE(scatter_with_glints)
DEFINE_STAGE(scatter)
DEFINE_STAGE(scatter_lambert)
DEFINE_STAGE(locate_escapes)
DEFINE_STAGE(read_escapes)

const LockstepStages LOCKSTEP_STAGES = {
    begin_paths,    find_surfaces,   find_normals,   find_plain_normals, find_guides,
    begin_descents, step_descents,   aim_at_sky,     aim_at_emitters,    scatter_with_glints,
    scatter,        scatter_lambert, locate_escapes, read_escapes,
};
