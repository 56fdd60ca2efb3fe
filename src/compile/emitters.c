#include "compile/emitters.h"

#include "base/hash.h"
#include "compile/emission_texture.h"
#include "compile/passes.h"
#include "compile/sweep.h"
#include "kernel/geometry/surface.h"

#define EMITTERS_PER_TASK 256
#define MOST_MEASURED_INSTANCE_TRIANGLES (1U << 20)
#define MOST_MEASURED_PLACED_TRIANGLES 256U

/* An emitter in its object's space: points whose hull holds it, and two sides of its face. */
typedef struct Outline {
    Vec3 points[8];
    uint32_t point_count;
    Vec3 side, other_side; /* Their cross product points to the front. */
    float spread;          /* The emitter's variance, as a share of that of the points. */
} Outline;

static Outline triangle_outline(const KernelScene *scene, uint32_t triangle)
{
    Outline outline = {.point_count = 3, .spread = 0.25f};
    for (int i = 0; i < 3; i++)
        outline.points[i] = scene->vertices[scene->triangles[triangle].vertices[i]].position;
    outline.side = vec3_sub(outline.points[1], outline.points[0]);
    outline.other_side = vec3_sub(outline.points[2], outline.points[0]);
    return outline;
}

/* The corners of the box that a deforming triangle sweeps. It has no sides. */
static Outline swept_outline(const KernelScene *scene, const KernelObject *object,
                             uint32_t triangle)
{
    const Aabb box = sweep_triangle(scene, object, triangle);
    Outline outline = {.point_count = 8, .spread = 1.0f / 3.0f};
    for (int i = 0; i < 8; i++)
        outline.points[i] = vec3(i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y,
                                 i & 4 ? box.max.z : box.min.z);
    return outline;
}

static bool geometry_is_solid(uint32_t geometry)
{
    return geometry == GEOMETRY_SPHERE || geometry == GEOMETRY_BOX;
}

static Outline shape_outline(uint32_t geometry)
{
    const float half_height = geometry_is_solid(geometry) ? 0.5f : 0.0f;
    Outline outline = {
        .point_count = 8, .side = {0, 0, 1}, .other_side = {1, 0, 0}, .spread = 1.0f / 3.0f};
    for (int i = 0; i < 8; i++)
        outline.points[i] =
            vec3(i & 1 ? 0.5f : -0.5f, i & 2 ? half_height : -half_height, i & 4 ? 0.5f : -0.5f);
    return outline;
}

/* The cross product of two posed sides. Its length is their parallelogram's area. */
static Point posed_cross(const Affine *pose, Vec3 side, Vec3 other_side)
{
    return point_cross(point_from_vec3(affine_direction(pose, side)),
                       point_from_vec3(affine_direction(pose, other_side)));
}

/* The area of one side. */
static double emitter_area(uint32_t geometry, const Affine *pose, const Outline *outline)
{
    const double face = point_length(posed_cross(pose, outline->side, outline->other_side));
    if (geometry == GEOMETRY_MESH)
        return 0.5 * face;
    if (!geometry_is_solid(geometry))
        return geometry == GEOMETRY_DISC ? face * M_PI / 4.0 : face;
    const Vec3 up = vec3(0, 1, 0);
    const double box = 2.0 * (face + point_length(posed_cross(pose, outline->side, up)) +
                              point_length(posed_cross(pose, outline->other_side, up)));
    return geometry == GEOMETRY_SPHERE ? box * M_PI / 6.0 : box;
}

/* The mean over the exposure, from a time within each interval between steps. */
static double deforming_area(const KernelScene *scene, const KernelObject *object,
                             uint32_t triangle)
{
    const uint32_t count =
        max_uint(object_deformation(scene, object).step_count, object->pose_steps);
    double area = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        const float time = ((float)i + 0.5f) / (float)count;
        const Affine pose = object_to_world(scene, object, time);
        const TrianglePositions corners = deformed_positions(scene, object, triangle, time);
        area += 0.5 * point_length(posed_cross(&pose, vec3_sub(corners.b, corners.a),
                                               vec3_sub(corners.c, corners.a)));
    }
    return area / count;
}

/* Poses are mixed linearly, so the bounds at the steps hold the emitter between them too. */
static void place_outline(const Outline *outline, const Affine *steps, uint32_t step_count,
                          LightGroup *light)
{
    light->bounds = (Aabb){vec3_splat(INFINITY), vec3_splat(-INFINITY)};
    float count = 0.0f;
    float squares = 0.0f;
    for (const Affine *pose = steps; pose < steps + step_count; pose++) {
        for (uint32_t i = 0; i < outline->point_count; i++) {
            const Vec3 point = affine_point_to_world(pose, outline->points[i]);
            light->bounds.min = vec3_min(light->bounds.min, point);
            light->bounds.max = vec3_max(light->bounds.max, point);
            /* Welford's running mean and variance. */
            const Vec3 offset = vec3_sub(point, light->centre);
            count += 1.0f;
            light->centre = vec3_add_scaled(light->centre, offset, 1.0f / count);
            squares += vec3_dot(offset, offset) * (count - 1.0f) / count;
        }
    }
    light->variance = outline->spread * squares / count;
}

/* The more emitters there are, the less of its texture each one reads. */
static LightGroup emitter_measure(const KernelScene *scene, KernelEmitter emitter,
                                  size_t emitter_count)
{
    static const Affine identity = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    const KernelObject *object = &scene->objects[emitter.object];
    const KernelMaterial *material = &scene->materials[object->material];
    const bool is_shape = object_is_shape(object);
    const bool deforms = object_deforms(object->flags);
    const Outline outline = is_shape  ? shape_outline(object->geometry)
                            : deforms ? swept_outline(scene, object, emitter.triangle)
                                      : triangle_outline(scene, emitter.triangle);
    const bool is_posed = object_is_posed(object);
    const Affine *steps = is_posed ? &scene->poses[object->first_pose] : &identity;
    const uint32_t step_count = is_posed ? object->pose_steps : 1;
    const bool is_solid = geometry_is_solid(object->geometry);

    LightGroup light = {
        .axis = {0, 1, 0}, .half_angle = PI, .two_sided = material->emits_from_back && !is_solid};
    place_outline(&outline, steps, step_count, &light);
    double area = deforms ? deforming_area(scene, object, emitter.triangle) : 0.0;
    for (uint32_t i = 0; !deforms && i < step_count; i++)
        area += emitter_area(object->geometry, &steps[i], &outline) / step_count;
    area *= emission_texture_share(scene, material, is_shape ? NO_INDEX : emitter.triangle,
                                   emitter_count);
    light.power = M_PI * vec3_mean(material->emission) * area * (light.two_sided ? 2.0 : 1.0);
    if (light.power > 0.0 && step_count == 1 && !is_solid && !deforms) {
        const Point front = point_normalize(posed_cross(steps, outline.side, outline.other_side));
        light.axis = vec3_scale(point_to_vec3(front), copysignf(1.0f, affine_determinant(steps)));
        light.half_angle = 0.5f * PI;
    }
    return light;
}

typedef struct EmitterSurvey {
    const KernelScene *scene;
    const KernelEmitter *emitters;
    LightGroup *measures;
    size_t total; /* Of the scene's emitters. */
} EmitterSurvey;

static void measure_task(void *context, size_t index)
{
    const EmitterSurvey *survey = context;
    survey->measures[index] =
        emitter_measure(survey->scene, survey->emitters[index], survey->total);
}

EmitterCounts count_emitters(const CompiledScene *compiled)
{
    EmitterCounts counts = {0};
    uint64_t instanced = 0;
    for (size_t i = 0; i < compiled_object_count(compiled); i++) {
        const KernelObject *object = &compiled->kernel.objects[i];
        counts.total += object_emitter_count(object);
        instanced += (object->flags & OBJECT_INSTANCE) ? object_emitter_count(object) : 0;
    }
    counts.is_vast = instanced > MOST_MEASURED_INSTANCE_TRIANGLES;
    counts.is_sparse = counts.is_vast || compiled->placed_emitters > MOST_MEASURED_PLACED_TRIANGLES;
    return counts;
}

void measure_emitters(const Compiler *compiler, const CompiledScene *compiled,
                      const KernelEmitter *emitters, size_t count, LightGroup *out)
{
    EmitterSurvey survey = {&compiled->kernel, emitters, out, count_emitters(compiled).total};
    pool_for_small(compiler->pool, count, EMITTERS_PER_TASK, measure_task, &survey);
}

/* A hash of all that the material's emission texture gives; or 0 if it has none. */
static uint64_t hash_emission_texture(const Scene *scene, const KernelMaterial *material)
{
    if (material->textures[SLOT_EMISSION] == NO_INDEX)
        return 0;
    const Texture *texture = &scene->textures.items[material->textures[SLOT_EMISSION]];
    const uint64_t facts[] = {image_key(scene, texture->image),
                              texture->uv_set,
                              texture->wrap_u,
                              texture->wrap_v,
                              texture->nearest,
                              texture->srgb};
    return hash_bytes(hash_bytes(0, facts, sizeof facts), texture->uv_transform,
                      sizeof texture->uv_transform);
}

uint64_t emission_darkness_key(const Scene *scene, const CompiledScene *compiled,
                               const KernelObject *object)
{
    const KernelMaterial *material =
        (const KernelMaterial *)compiled->buffers[BUFFER_MATERIALS].data + object->material;
    const uint32_t texture = material->textures[SLOT_EMISSION];
    const bool is_marked = (object->flags & OBJECT_EMITS) && texture != NO_INDEX &&
                           scene->textures.items[texture].driver == 0;
    return is_marked ? hash_emission_texture(scene, material) : 0;
}

/* Only copies with a darkness key are marked, since others may be shared with other materials. */
static bool mark_dark_triangles(const Compiler *compiler, const ObjectSources *sources,
                                CompiledScene *out)
{
    SharedArrays *arrays = &out->assets->geometry.arrays;
    const LightGroup *measures = out->buffers[BUFFER_EMITTER_MEASURES].data;
    const EmitterCounts counts = count_emitters(out);
    for (size_t index = 0; index < sources->objects.count; index++) {
        const KernelObject *object = &out->kernel.objects[index];
        const uint32_t count = object_measure_count(object, counts);
        const uint32_t copy = sources->objects.items[index].copy;
        measures += count;
        if (copy == NO_INDEX || !sources->meshes.copies.items[copy].darkness ||
            !sources->meshes.copies.items[copy].needs_triangles)
            continue;
        KernelTriangle *triangles =
            shared_element(arrays, SHARED_TRIANGLES, object->first_triangle);
        for (uint32_t i = 0; i < count; i++)
            triangles[i].is_dark = (measures - count)[i].power == 0.0;
        if (!shared_note_written(arrays, SHARED_TRIANGLES, (Span){object->first_triangle, count},
                                 compiler->error))
            return false;
    }
    return true;
}

static uint64_t hash_emitters(const Compiler *compiler, const ObjectSources *sources,
                              const CompiledScene *compiled)
{
    const KernelScene *scene = &compiled->kernel;
    uint64_t hash = 1;
    for (size_t i = 0; i < sources->objects.count; i++) {
        const KernelObject *object = &scene->objects[i];
        if (!(object->flags & OBJECT_EMITS))
            continue;
        const KernelMaterial *material = &scene->materials[object->material];
        const uint64_t facts[] = {i,
                                  object->flags,
                                  object->geometry,
                                  sources->objects.items[i].is_placed,
                                  material->emits_from_back,
                                  store_link(object_mesh_item(sources, i)).serial,
                                  hash_emission_texture(compiler->scene, material)};
        hash = hash_bytes(hash_bytes(hash, facts, sizeof facts), &material->emission, sizeof(Vec3));
        hash = hash_object_poses(hash, scene, object);
    }
    return hash;
}

static bool measure_all(const Compiler *compiler, const ObjectSources *sources, CompiledScene *out)
{
    const KernelObject *objects = out->kernel.objects;
    out->placed_emitters = 0;
    for (size_t i = 0; i < sources->objects.count; i++)
        out->placed_emitters +=
            sources->objects.items[i].is_placed ? object_emitter_count(&objects[i]) : 0;
    const EmitterCounts counts = count_emitters(out);
    buffer_free(&out->buffers[BUFFER_EMITTER_MEASURES]);
    if (counts.total == 0 || counts.total > MAX_LIGHTS)
        return true;
    size_t count = 0;
    for (size_t i = 0; i < compiled_object_count(out); i++)
        count += object_measure_count(&objects[i], counts);
    KernelEmitter *emitters = memory_for_table(count, sizeof *emitters);
    LightGroup *measures =
        buffer_allocate(&out->buffers[BUFFER_EMITTER_MEASURES], count, sizeof *measures);
    const bool ok = emitters && measures;
    KernelEmitter *next = emitters;
    for (uint32_t index = 0; ok && index < compiled_object_count(out); index++) {
        const uint32_t measured = object_measure_count(&objects[index], counts);
        const uint32_t stride = object_emitter_count(&objects[index]) / max_uint(measured, 1);
        for (uint32_t i = 0; i < measured; i++)
            *next++ = (KernelEmitter){index, objects[index].first_triangle + i * stride};
    }
    if (ok)
        measure_emitters(compiler, out, emitters, count, measures);
    free(emitters);
    return ok ? mark_dark_triangles(compiler, sources, out) : error_out_of_memory(compiler->error);
}

bool compile_emitters(const Compiler *compiler, const ObjectSources *sources, CompiledScene *out)
{
    Retained *retained = &out->retained;
    out->has_placed_label = out->has_lamp = false;
    for (size_t i = 0; i < sources->objects.count; i++) {
        const KernelObject *object = &out->kernel.objects[i];
        const bool is_label = object_is_label(&out->kernel, object);
        out->has_placed_label |= is_label && sources->objects.items[i].is_placed;
        out->has_lamp |= !is_label && (object->flags & OBJECT_EMITS);
    }
    const uint64_t inputs = hash_emitters(compiler, sources, out);
    if (inputs == retained->emitter_inputs)
        return true;
    retained->light_inputs = 0;
    const bool ok = measure_all(compiler, sources, out);
    retained->emitter_inputs = ok ? inputs : 0;
    return ok;
}
