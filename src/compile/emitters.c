#include "compile/emitters.h"

#include "base/hash.h"
#include "compile/passes.h"
#include "compile/sweep.h"
#include "kernel/geometry/surface.h"
#include "kernel/sample/warp.h"

#define EMITTERS_PER_TASK 256
#define MOST_MEASURED_INSTANCE_TRIANGLES (1U << 20)
#define MOST_MEASURED_PLACED_TRIANGLES 256U
#define TEXTURE_PROBES 3 /* Along each side of the grid that samples a textured emitter. */
#define UNSEEN_TEXEL_SHARE 1e-3f
#define TEXEL_BUDGET                                                                               \
    0x1p29f /* For reading all that lies under triangles, among all the emitters. */
#define DEEP_TEXEL_COST 8.0f /* What a deep texel takes of that budget. */

static SurfacePaint paint_at(const KernelScene *scene, uint32_t triangle, Vec3 weights)
{
    const Hit hit = {.u = weights.y, .v = weights.z, .triangle = triangle};
    return triangle_paint(scene, 0, &hit);
}

static int32_t wrap_texel(int32_t index, int32_t size, uint32_t wrap)
{
    if (index >= 0 && index < size)
        return index;
    const float centre = ((float)index + 0.5f) / (float)size;
    const TexelPair pair = texel_pair(centre, size, wrap, true);
    return pair.share > 0.0f ? pair.second : pair.first;
}

static bool row_is_black(const KernelScene *scene, const KernelTexture *texture, int32_t left,
                         int32_t right, int32_t row)
{
    uint32_t bits = 0;
    if (left >= 0 && right < texture->width) { /* A separate loop, so that it vectorises. */
        for (int32_t x = left; x <= right; x++)
            bits |= texel_fetch_bytes(scene, texture, x, row);
    } else {
        for (int32_t x = left; x <= right; x++)
            bits |= texel_fetch_bytes(scene, texture,
                                      wrap_texel(x, texture->width, texture->wrap_u), row);
    }
    return (bits & 0xffffffU) == 0;
}

/* Inclusive, and before wrapping. */
typedef struct TexelBox {
    int32_t left, right, top, bottom;
} TexelBox;

/* Bounds the texels that filtering can reach from the triangle. False if they are too many. */
static bool find_texel_box(const KernelScene *scene, const KernelTexture *texture,
                           uint32_t triangle, float texel_limit, TexelBox *out)
{
    Vec3 low = vec3_splat(INFINITY);
    Vec3 high = vec3_splat(-INFINITY);
    for (int corner = 0; corner < 3; corner++) {
        const SurfacePaint paint =
            paint_at(scene, triangle, vec3(corner == 0, corner == 1, corner == 2));
        const Vec2 uv = paint_uv(scene, &paint, texture->uv_set);
        const Vec3 place = vec3(uv.x, uv.y, 1.0f);
        const Vec3 texel = vec3(vec3_dot(texture->to_u, place) * (float)texture->width,
                                vec3_dot(texture->to_v, place) * (float)texture->height, 0.0f);
        if (!(fabsf(texel.x) + fabsf(texel.y) < 1e6f))
            return false;
        low = vec3_min(low, vec3_sub(texel, vec3_splat(1.0f)));
        high = vec3_max(high, vec3_add(texel, vec3_splat(1.0f)));
    }
    *out = (TexelBox){(int32_t)floorf(low.x), (int32_t)floorf(high.x), (int32_t)floorf(low.y),
                      (int32_t)floorf(high.y)};
    return (high.x - low.x) * (high.y - low.y) <= texel_limit;
}

static bool box_is_black(const KernelScene *scene, const KernelTexture *texture, TexelBox box)
{
    for (int32_t y = box.top; y <= box.bottom; y++) {
        if (!row_is_black(scene, texture, box.left, box.right,
                          wrap_texel(y, texture->height, texture->wrap_v)))
            return false;
    }
    return true;
}

static double deep_box_mean(const KernelScene *scene, const KernelTexture *texture, TexelBox box)
{
    double sum = 0.0;
    for (int32_t y = box.top; y <= box.bottom; y++) {
        const int32_t row = wrap_texel(y, texture->height, texture->wrap_v);
        for (int32_t x = box.left; x <= box.right; x++) {
            const FourFloats texel =
                texture_deep_texel(scene, texture, wrap_texel(x, texture->width, texture->wrap_u),
                                   row, texture->brightest);
            sum += texel.at[0] + texel.at[1] + texel.at[2];
        }
    }
    return sum / (3.0 * (box.right - box.left + 1) * (box.bottom - box.top + 1));
}

/* The mean of the emission texture over a triangle, from a few points. */
static float probe_emission(const KernelScene *scene, const KernelMaterial *material,
                            uint32_t triangle)
{
    float sum = 0.0f;
    for (int row = 0; row < TEXTURE_PROBES; row++) {
        for (int column = 0; column < TEXTURE_PROBES; column++) {
            const Vec3 weights = warp_to_triangle(vec2(((float)column + 0.5f) / TEXTURE_PROBES,
                                                       ((float)row + 0.5f) / TEXTURE_PROBES));
            const SurfacePaint paint = paint_at(scene, triangle, weights);
            sum += vec3_mean(vec4_xyz(material_texture(scene, material, SLOT_EMISSION, &paint)));
        }
    }
    return sum / (TEXTURE_PROBES * TEXTURE_PROBES);
}

/* Estimates what the emission texture multiplies an emitter's power by. A few points would miss the
 * small, bright spots of a float texture, so deep ones are read whole where the budget allows. */
static double textured_share(const KernelScene *scene, const KernelMaterial *material,
                             uint32_t triangle, size_t emitter_count)
{
    const KernelTexture *texture = emission_texture(scene, material);
    if (!texture)
        return 1.0;
    if (triangle == NO_INDEX)
        return texture->mean;
    const bool is_deep = texture->texel_words > 1;
    const float limit = TEXEL_BUDGET / (float)emitter_count / (is_deep ? DEEP_TEXEL_COST : 1.0f);
    TexelBox box;
    if (find_texel_box(scene, texture, triangle, limit, &box)) {
        if (is_deep)
            return deep_box_mean(scene, texture, box);
        if (box_is_black(scene, texture, box))
            return 0.0;
    }
    const float probed = probe_emission(scene, material, triangle);
    return texture->texel_words == sizeof(float) ? 0.5 * probed + 0.5 * texture->mean
                                                 : probed + UNSEEN_TEXEL_SHARE;
}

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
    area *= textured_share(scene, material, is_shape ? NO_INDEX : emitter.triangle, emitter_count);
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
