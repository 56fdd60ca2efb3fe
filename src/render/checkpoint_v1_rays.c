#define KERNEL_BUILDS_QUICKLY
#include "render/checkpoint_v1_rays.h"

#include "compile/passes.h"
#include "kernel/camera/sight.h"
#include "kernel/medium/stack.h"
#include "kernel/sample/warp.h"

#define BATCH_RAYS 16384U

/* Every pixel gets a camera ray, and those of a small picture get more. */
#define LEAST_CAMERA_RAYS 262144U
#define MOST_RAYS_A_PIXEL 64U

/* Chords are rays that go straight through the scene, each aimed at a solid or at alpha. */
#define TARGETS_A_BATCH 256U
#define MOST_CHORD_BATCHES 16U
#define MOST_CROSSINGS 64

/* A chord that clips a corner can miss its way out, so a few in a batch prove nothing. */
#define MOST_STRAY_CHORDS 3U

#define PARALLEL_COSINE 0.9999f

typedef struct Batch {
    Device *device;
    const KernelScene *scene; /* In the host's memory. */
    HelioError *error;
    uint32_t count;
    Query queries[BATCH_RAYS];
    Search results[BATCH_RAYS];
    Hit hits[BATCH_RAYS];
    Media media[BATCH_RAYS];
} Batch;

static bool trace_batch(Batch *batch)
{
    return batch->device->methods->trace(batch->device, batch->queries, batch->count, false,
                                         batch->results, batch->error);
}

/* ---- Camera rays --------------------------------------------------------------------------- */

static void note_first_hit(const KernelScene *scene, const Ray *ray, const Hit *hit,
                           RayEvidence *evidence)
{
    const Clipping clipping = camera_clip(scene, &scene->views->camera, ray, hit);
    evidence->is_clipped |= clipping.is_too_near || clipping.is_too_far;
    evidence->sees_back |= hit_is_culled(scene, scene->objects[hit->object].flags, hit);
}

static bool trace_camera_rays(Batch *batch, RayEvidence *evidence)
{
    const KernelScene *scene = batch->scene;
    const KernelView *view = scene->views;
    const uint32_t pixels = scene->width * scene->height;
    const uint32_t total = pixels * min_uint(LEAST_CAMERA_RAYS / pixels + 1, MOST_RAYS_A_PIXEL);
    for (uint32_t first = 0; first < total; first += BATCH_RAYS) {
        batch->count = min_uint(total - first, BATCH_RAYS);
        for (uint32_t i = 0; i < batch->count; i++) {
            const uint32_t pixel = (first + i) % pixels;
            const Sampler sampler = sampler_create(view->seed, pixel, (first + i) / pixels);
            batch->queries[i] =
                (Query){camera_ray(scene, &view->camera, pixel % scene->width, pixel / scene->width,
                                   sampler),
                        hit_none(FAR_AWAY), .alpha_seed = sampler_hash(sampler, 0, SAMPLE_ALPHA)};
        }
        if (!trace_batch(batch))
            return false;
        for (uint32_t i = 0; i < batch->count; i++) {
            if (batch->results[i].best.object != NO_INDEX)
                note_first_hit(scene, &batch->queries[i].ray, &batch->results[i].best, evidence);
        }
    }
    return true;
}

/* ---- Chords -------------------------------------------------------------------------------- */

/* It comes from `distance` away, towards a point on a mesh or in a shape's box. */
static Query aim_chord(const KernelScene *scene, const KernelObject *object, float distance,
                       Sampler sampler)
{
    const Vec2 u = sampler_2d(sampler, 0, SAMPLE_PIXEL);
    const float time = sampler_1d(sampler, 0, SAMPLE_TIME);
    Vec3 target = vec3(u.x - 0.5f, 0.0f, u.y - 0.5f);
    if (!object_is_shape(object)) {
        const uint32_t triangle = sampler_hash(sampler, 0, SAMPLE_LIGHT) % object->triangle_count;
        const TriangleVertices t = triangle_vertices(scene, object->first_triangle + triangle);
        const Vec3 weights = warp_to_triangle(u);
        target = vec3_add_scaled(vec3_scale(t.a.position, weights.x), t.b.position, weights.y);
        target = vec3_add_scaled(target, t.c.position, weights.z);
    }
    if (object->flags & (OBJECT_SHAPE | OBJECT_INSTANCE)) {
        const Affine to_world = object_to_world(scene, object, time);
        target = affine_point_to_world(&to_world, target);
    }
    const Vec3 direction = warp_to_cone(sampler_2d(sampler, 0, SAMPLE_SCATTER), 2.0f);
    return (Query){{vec3_add_scaled(target, direction, -distance), direction, time},
                   hit_none(FAR_AWAY),
                   .alpha_seed = sampler_hash(sampler, 0, SAMPLE_ALPHA)};
}

/* Takes `media` across the hit. True if that does more than part one solid from empty space. */
static bool cross_nests(const KernelScene *scene, const Hit *hit, Media *media)
{
    const KernelObject *object = &scene->objects[hit->object];
    if (!(object->flags & OBJECT_SOLID))
        return media->solids != 0 &&
               vec3_max_component(scene->materials[media->material].absorption) > 0;
    const bool enters = hit_is_front(hit);
    if (media->solids == 0 && !enters)
        return false;
    const Media near = *media;
    float eta = 0.0f;
    *media = boundary_of_solid(scene, near, hit, object->material, enters, &eta).beyond;
    return (enters ? near : *media).solids != 0 ||
           (enters ? *media : near).material != object->material;
}

/* `behind` is what the ray meets if it ignores the object of `hit`. */
static bool is_decal(const KernelScene *scene, const Ray *ray, const Hit *hit, const Hit *behind)
{
    if (behind->object == NO_INDEX || behind->object == hit->object ||
        hit_is_front(behind) != hit_is_front(hit) ||
        behind->distance - hit->distance >
            contact_slack(vec3_max_component(vec3_abs(ray->origin)), hit->distance))
        return false;
    const Surface near = surface_at(scene, &scene->objects[hit->object], ray, hit);
    const Surface far = surface_at(scene, &scene->objects[behind->object], ray, behind);
    return vec3_dot(near.geometric_normal, far.geometric_normal) > PARALLEL_COSINE;
}

/* Finds each chord's next hit, and then what lies behind those that have alpha. */
static bool trace_chords(Batch *batch)
{
    const KernelScene *scene = batch->scene;
    if (!trace_batch(batch))
        return false;
    for (uint32_t i = 0; i < batch->count; i++) {
        const Hit hit = batch->hits[i] = search_hit(&batch->results[i]);
        if (hit.object != NO_INDEX && has_alpha(scene->objects[hit.object].flags))
            batch->queries[i].ignored = (uint32_t)object_list_add(scene, 0, hit.object, 32);
    }
    return !scene->has_alpha || trace_batch(batch);
}

static bool follow_chords(Batch *batch, RayEvidence *evidence)
{
    const KernelScene *scene = batch->scene;
    uint32_t nested = 0;
    for (int crossing = 0; crossing < MOST_CROSSINGS && batch->count > 0; crossing++) {
        if (!trace_chords(batch))
            return false;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < batch->count; i++) {
            const Hit *hit = &batch->hits[i];
            Query query = batch->queries[i];
            if (hit->object == NO_INDEX)
                continue;
            evidence->has_decal |= is_decal(scene, &query.ray, hit, &batch->results[i].best);
            if (cross_nests(scene, hit, &batch->media[i])) {
                nested++;
                continue;
            }
            const Surface surface =
                surface_at(scene, &scene->objects[hit->object], &query.ray, hit);
            query.ray.origin = surface_far_side(&surface);
            query.ignored = 0;
            batch->queries[kept] = query;
            batch->media[kept++] = batch->media[i];
        }
        batch->count = kept;
    }
    evidence->solids_nest |= nested > MOST_STRAY_CHORDS;
    return true;
}

static bool is_target(const KernelObject *object)
{
    return (object->flags & (OBJECT_SOLID | OBJECT_ALPHA)) &&
           (object_is_shape(object) || object->triangle_count > 0);
}

static bool cast_chords(Batch *batch, const CompiledScene *compiled, RayEvidence *evidence)
{
    const KernelObject *objects = batch->scene->objects;
    ARRAY(uint32_t) targets = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < compiled_object_count(compiled); i++)
        ok =
            !is_target(&objects[i]) || array_push(&targets, i) || error_out_of_memory(batch->error);
    const float distance =
        bounds_are_empty(&compiled->bounds) ? 1.0f : 2.1f * (float)bounds_radius(&compiled->bounds);
    const uint32_t batches = min_uint(
        (uint32_t)(targets.count + TARGETS_A_BATCH - 1) / TARGETS_A_BATCH, MOST_CHORD_BATCHES);
    for (uint32_t round = 0; ok && round < batches; round++) {
        for (uint32_t i = 0; i < BATCH_RAYS; i++) {
            const uint32_t target = targets.items[hash_pair(hash_uint(round), i) % targets.count];
            batch->queries[i] =
                aim_chord(batch->scene, &objects[target], distance, sampler_create(round, i, 0));
            batch->media[i] = media_none();
        }
        batch->count = BATCH_RAYS;
        ok = follow_chords(batch, evidence);
    }
    array_free(&targets);
    return ok;
}

bool gather_ray_evidence(Device *device, const CompiledScene *compiled, RayEvidence *out,
                         HelioError *error)
{
    *out = (RayEvidence){0};
    Batch *batch = malloc(sizeof *batch);
    if (!batch)
        return error_out_of_memory(error);
    batch->device = device;
    batch->scene = &compiled->kernel;
    batch->error = error;
    const bool ok = trace_camera_rays(batch, out) && cast_chords(batch, compiled, out);
    free(batch);
    return ok;
}
