/* What rays search: a tree for each instanced mesh, one for the world, and the loose objects. */
#include "base/large_array.h"
#include "bvh/box.h"
#include "compile/passes.h"
#include "kernel/geometry/ray.h"
#include "scene/pose.h"

/* A posed object is hit in its own space, whose rounding its world box must allow for. */
#define POSED_MARGIN 0x1p-11f

typedef ARRAY(Primitive) Primitives;

typedef struct SharedMesh {
    uint32_t first_triangle;
    Aabb box;
    BvhRoot root;
} SharedMesh;

typedef struct BvhPass {
    const Compiler *compiler;
    const KernelScene *scene;
    BvhOptions options;
    WideBvh wide;
    ARRAY(SharedMesh) meshes; /* In order of first_triangle, which is the order of first use. */
    uint32_t deepest_mesh;
    Primitives world;
    ARRAY(uint32_t) loose_objects;
    ARRAY(Aabb) loose_bounds;
} BvhPass;

static Primitive triangle_primitive(const KernelScene *scene, uint32_t index)
{
    const TriangleVertices corners = triangle_vertices(scene, index);
    return (Primitive){
        .a = corners.a.position, .b = corners.b.position, .c = corners.c.position, .index = index};
}

static Aabb box_of_triangles(const KernelScene *scene, const KernelObject *object)
{
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < object->triangle_count; i++) {
        const Primitive triangle = triangle_primitive(scene, object->first_triangle + i);
        box.min = vec3_min(vec3_min(box.min, triangle.a), vec3_min(triangle.b, triangle.c));
        box.max = vec3_max(vec3_max(box.max, triangle.a), vec3_max(triangle.b, triangle.c));
    }
    return box;
}

/* Leaves out triangles with two corners in one place, which the triangle test never hits. */
static bool append_triangles(const KernelScene *scene, const KernelObject *object,
                             uint32_t object_index, uint32_t flags, Primitives *out)
{
    if (!array_reserve_large(out, out->count + object->triangle_count))
        return false;
    for (uint32_t i = 0; i < object->triangle_count; i++) {
        Primitive triangle = triangle_primitive(scene, object->first_triangle + i);
        triangle.object = object_index;
        triangle.flags = flags;
        if (!points_coincide(triangle.a, triangle.b) && !points_coincide(triangle.b, triangle.c) &&
            !points_coincide(triangle.c, triangle.a))
            out->items[out->count++] = triangle;
    }
    return true;
}

static int compare_first_triangle(const void *key, const void *mesh)
{
    const uint32_t wanted = *(const uint32_t *)key;
    const uint32_t first = ((const SharedMesh *)mesh)->first_triangle;
    return (wanted > first) - (wanted < first);
}

static bool find_shared_mesh(BvhPass *pass, const KernelObject *object, SharedMesh *out)
{
    const SharedMesh *known =
        pass->meshes.count == 0
            ? NULL
            : bsearch(&object->first_triangle, pass->meshes.items, pass->meshes.count,
                      sizeof *known, compare_first_triangle);
    if (known) {
        *out = *known;
        return true;
    }
    HelioError *error = pass->compiler->error;
    *out = (SharedMesh){object->first_triangle, box_of_triangles(pass->scene, object), {0}};
    bool ok = true;
    if (pass->compiler->options->techniques.accel == HELIO_ACCEL_BVH) {
        Primitives triangles = {0};
        ok = (append_triangles(pass->scene, object, 0, 0, &triangles) ||
              error_out_of_memory(error)) &&
             wide_bvh_add(&pass->wide, triangles.items, triangles.count, &pass->options, &out->root,
                          error);
        array_free(&triangles);
        pass->deepest_mesh = max_uint(pass->deepest_mesh, out->root.depth);
    }
    return ok && (array_push(&pass->meshes, *out) || error_out_of_memory(error));
}

static Aabb posed_box(const KernelScene *scene, const KernelObject *object, Aabb local)
{
    const Vec3 centre = vec3_scale(vec3_add(local.min, local.max), 0.5f);
    const Vec3 half = vec3_scale(vec3_sub(local.max, local.min), 0.5f);
    Aabb box = aabb_empty();
    for (uint32_t step = 0; step < object->pose_steps; step++) {
        const Affine *pose = &scene->poses[object->first_pose + step];
        Vec3 reach = affine_reach(pose, half);
        if (object->geometry == GEOMETRY_SPHERE)
            reach = vec3_scale(vec3(vec3_length(vec4_xyz(pose->x)), vec3_length(vec4_xyz(pose->y)),
                                    vec3_length(vec4_xyz(pose->z))),
                               0.5f);
        const Vec3 middle = affine_point_to_world(pose, centre);
        const float margin = POSED_MARGIN * vec3_max_component(reach) +
                             BOX_SLACK * vec3_max_component(affine_reach(pose, vec3_abs(centre)));
        box = aabb_union(
            box, aabb_padded((Aabb){vec3_sub(middle, reach), vec3_add(middle, reach)}, margin));
    }
    return box;
}

/* The object as one primitive, with its box in the world. */
static bool whole_object(BvhPass *pass, uint32_t index, Primitive *out)
{
    const KernelObject *object = &pass->scene->objects[index];
    *out = (Primitive){.object = index, .flags = object->flags};
    Aabb box = {vec3_splat(-FAR_AWAY), vec3_splat(FAR_AWAY)};
    if (object->flags & OBJECT_INSTANCE) {
        SharedMesh mesh;
        if (!find_shared_mesh(pass, object, &mesh))
            return false;
        box = posed_box(pass->scene, object, mesh.box);
        out->index = mesh.root.node;
    } else if (object->geometry == GEOMETRY_MESH) {
        box = box_of_triangles(pass->scene, object);
        box = aabb_padded(box, BOX_SLACK * vec3_max_component(vec3_sub(box.max, box.min)));
    } else if (object->geometry != GEOMETRY_PLANE) {
        const Bounds local = shape_bounds((GeometryKind)object->geometry);
        box = posed_box(pass->scene, object,
                        (Aabb){point_to_vec3(local.min), point_to_vec3(local.max)});
    }
    out->a = box.min;
    out->b = box.max;
    const float reach = vec3_length(box.min) + vec3_length(box.max);
    return object->geometry == GEOMETRY_PLANE || reach < 1e15f ||
           error_set(pass->compiler->error, HELIO_BAD_INPUT,
                     "an object goes over 1e15 units from the rest; check its scale and motion");
}

static bool add_object(BvhPass *pass, uint32_t index)
{
    HelioError *error = pass->compiler->error;
    const KernelObject *object = &pass->scene->objects[index];
    const HelioAccel accel = pass->compiler->options->techniques.accel;
    if (accel == HELIO_ACCEL_BVH && primitive_is_triangle(object->flags))
        return append_triangles(pass->scene, object, index, object->flags, &pass->world) ||
               error_out_of_memory(error);
    Primitive whole;
    if (!whole_object(pass, index, &whole))
        return false;
    if (accel == HELIO_ACCEL_BVH && object->geometry != GEOMETRY_PLANE)
        return array_push(&pass->world, whole) || error_out_of_memory(error);
    return (array_push(&pass->loose_objects, index) &&
            (accel != HELIO_ACCEL_AABB ||
             array_push(&pass->loose_bounds, (Aabb){whole.a, whole.b}))) ||
           error_out_of_memory(error);
}

static bool wants_spatial_splits(const Compiler *compiler, const CompiledScene *compiled)
{
    const HelioRenderOptions *options = compiler->options;
    if (options->techniques.spatial_splits != HELIO_SWITCH_AUTO)
        return options->techniques.spatial_splits == HELIO_SWITCH_ON;
    const size_t triangles = compiled->buffers[BUFFER_TRIANGLES].size / sizeof(KernelTriangle);
    const double paths = (double)options->width * options->height * options->samples;
    return paths > compiler->layout->paths_to_repay_splits * (double)triangles;
}

static bool build_world(BvhPass *pass, CompiledScene *out)
{
    const Compiler *compiler = pass->compiler;
    for (uint32_t i = 0; i < compiled_object_count(out); i++) {
        if (!add_object(pass, i))
            return false;
    }
    BvhRoot root;
    if (!wide_bvh_add(&pass->wide, pass->world.items, pass->world.count, &pass->options, &root,
                      compiler->error))
        return false;
    array_free(&pass->world);
    if (root.depth + pass->deepest_mesh > MAX_BVH_DEPTH)
        return error_set(compiler->error, HELIO_BAD_INPUT,
                         "the scene's geometry nests too deeply for its tree; use accel=aabb");
    out->world_root = root.node;
    return compiler->layout->pack(&pass->wide, compiler->pool, &out->buffers[BUFFER_NODES],
                                  &out->buffers[BUFFER_LEAVES]) ||
           error_out_of_memory(compiler->error);
}

bool compile_bvhs(const Compiler *compiler, CompiledScene *out)
{
    BvhPass pass = {
        .compiler = compiler,
        .scene = &out->kernel,
        .options = {compiler->layout->costs, wants_spatial_splits(compiler, out), compiler->pool},
    };
    const bool ok = build_world(&pass, out);
    if (compiler->options->techniques.accel != HELIO_ACCEL_BVH)
        out->kernel.features |= FEATURE_NO_BVH;
    out->kernel.loose_count = (uint32_t)pass.loose_objects.count;
    buffer_take_array(&out->buffers[BUFFER_LOOSE_OBJECTS], &pass.loose_objects);
    buffer_take_array(&out->buffers[BUFFER_LOOSE_BOUNDS], &pass.loose_bounds);
    wide_bvh_free(&pass.wide);
    array_free(&pass.meshes);
    array_free(&pass.world);
    return ok;
}
