/* What rays search: a BVH for each instanced mesh, one for the world, and the loose objects, which
 * are in no BVH and are tested by every ray.
 *
 * An object leaves the world's BVH when it first moves. Such objects get a BVH of their own, which
 * is all that later moves rebuild, and one more node joins the two. */
#include "base/large_array.h"
#include "bvh/box.h"
#include "compile/capsules.h"
#include "compile/passes.h"
#include "compile/sweep.h"
#include "kernel/geometry/deformation.h"
#include "kernel/geometry/ray.h"
#include "scene/pose.h"

/* A posed object is intersected in its own space, so its world box must allow for the rounding in
 * transforming the ray. */
#define POSED_MARGIN 0x1p-11f

typedef ARRAY(Primitive) Primitives;

typedef struct BvhPass {
    const Compiler *compiler;
    const KernelScene *scene;
    CompiledScene *out;
    StillBvhs *still;
    const BvhOptions *options;
    WideBvh wide;
    Primitives primitives;
    NodeStepList node_steps;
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
        if (object_deforms(object->flags)) {
            box = aabb_union(box, sweep_triangle(scene, object, object->first_triangle + i));
            continue;
        }
        const Primitive triangle = triangle_primitive(scene, object->first_triangle + i);
        box.min = vec3_min(vec3_min(box.min, triangle.a), vec3_min(triangle.b, triangle.c));
        box.max = vec3_max(vec3_max(box.max, triangle.a), vec3_max(triangle.b, triangle.c));
    }
    return box;
}

/* Leaves out triangles with two corners in one place, which the triangle test never hits. */
static bool append_triangles(BvhPass *pass, const KernelObject *object, uint32_t object_index,
                             uint32_t flags)
{
    Primitives *out = &pass->primitives;
    if (!array_reserve_large(out, out->count + object->triangle_count))
        return error_out_of_memory(pass->compiler->error);
    for (uint32_t i = 0; i < object->triangle_count; i++) {
        Primitive triangle = triangle_primitive(pass->scene, object->first_triangle + i);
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
    const uint32_t first = ((const InstancedMesh *)mesh)->first_triangle;
    return (wanted > first) - (wanted < first);
}

static const InstancedMesh *find_instanced_mesh(const StillBvhs *still, const KernelObject *object)
{
    return bsearch(&object->first_triangle, still->meshes.items, still->meshes.count,
                   sizeof(InstancedMesh), compare_first_triangle);
}

/* Builds a BVH over the primitives that have been gathered, and empties their list. */
static bool build_gathered(BvhPass *pass, const BvhOptions *options, BvhRoot *root)
{
    const bool ok = wide_bvh_add(&pass->wide, pass->primitives.items, pass->primitives.count,
                                 options, root, pass->compiler->error);
    array_free(&pass->primitives);
    return ok;
}

/* One tree serves the whole exposure, with boxes for each step. */
static bool build_deforming(BvhPass *pass, const KernelObject *object, InstancedMesh *mesh)
{
    HelioError *error = pass->compiler->error;
    Primitives *primitives = &pass->primitives;
    if (!array_reserve_large(primitives, object->triangle_count))
        return error_out_of_memory(error);
    for (uint32_t i = 0; i < object->triangle_count; i++)
        primitives->items[primitives->count++] =
            sweep_stand_in(pass->scene, object, object->first_triangle + i);
    BvhOptions options = *pass->options;
    options.spatial_splits = false; /* The boxes at each step hold whole triangles. */
    mesh->first_node_step = pass->node_steps.count;
    return build_gathered(pass, &options, &mesh->root) &&
           (sweep_nodes(pass->scene, object, &pass->wide, mesh->root.node, options.pool,
                        &pass->node_steps) ||
            error_out_of_memory(error));
}

static bool build_capsules(BvhPass *pass, const KernelObject *object, BvhRoot *root)
{
    const size_t count = capsules_make_primitives(pass->scene, object, NULL);
    if (!array_reserve_large(&pass->primitives, count))
        return error_out_of_memory(pass->compiler->error);
    pass->primitives.count = capsules_make_primitives(pass->scene, object, pass->primitives.items);
    BvhOptions options = *pass->options;
    options.spatial_splits = false;
    return build_gathered(pass, &options, root);
}

static bool build_instanced(BvhPass *pass, const KernelObject *object, InstancedMesh *mesh)
{
    if (object->flags & OBJECT_CAPSULES)
        return build_capsules(pass, object, &mesh->root);
    if (object_deforms(object->flags))
        return build_deforming(pass, object, mesh);
    return append_triangles(pass, object, 0, 0) && build_gathered(pass, pass->options, &mesh->root);
}

/* Records the mesh of an instance, and builds its BVH, unless an earlier instance has done so. */
static bool add_instanced_mesh(BvhPass *pass, const KernelObject *object)
{
    StillBvhs *still = pass->still;
    if (still->meshes.count > 0 && find_instanced_mesh(still, object))
        return true;
    InstancedMesh mesh = {object->first_triangle,
                          .box = (object->flags & OBJECT_CAPSULES)
                                     ? capsules_box(pass->scene, object)
                                     : box_of_triangles(pass->scene, object)};
    if (pass->compiler->options->techniques.accel == HELIO_ACCEL_BVH) {
        if (!build_instanced(pass, object, &mesh))
            return false;
        still->deepest_mesh = max_uint(still->deepest_mesh, mesh.root.depth);
    }
    return array_push(&still->meshes, mesh) || error_out_of_memory(pass->compiler->error);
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
        const InstancedMesh *mesh = find_instanced_mesh(pass->still, object);
        box = posed_box(pass->scene, object, mesh->box);
        out->index = mesh->root.node;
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

static bool is_loose(const BvhPass *pass, const KernelObject *object)
{
    return pass->compiler->options->techniques.accel != HELIO_ACCEL_BVH ||
           object->geometry == GEOMETRY_PLANE;
}

/* Also records every instanced mesh. */
static bool list_loose_objects(BvhPass *pass)
{
    const bool has_boxes = pass->compiler->options->techniques.accel == HELIO_ACCEL_AABB;
    ARRAY(uint32_t) objects = {0};
    ARRAY(Aabb) boxes = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < compiled_object_count(pass->out); i++) {
        const KernelObject *object = &pass->scene->objects[i];
        ok = !(object->flags & OBJECT_INSTANCE) || add_instanced_mesh(pass, object);
        Primitive whole;
        if (ok && is_loose(pass, object))
            ok = whole_object(pass, i, &whole) &&
                 ((array_push(&objects, i) &&
                   (!has_boxes || array_push(&boxes, (Aabb){whole.a, whole.b}))) ||
                  error_out_of_memory(pass->compiler->error));
    }
    pass->out->kernel.loose_count = (uint32_t)objects.count;
    buffer_take_array(&pass->out->buffers[BUFFER_LOOSE_OBJECTS], &objects);
    buffer_take_array(&pass->out->buffers[BUFFER_LOOSE_BOUNDS], &boxes);
    return ok;
}

static bool is_in_moving_bvh(const BvhPass *pass, uint32_t object)
{
    return !pass->still->holds_everything && pass->out->retained.has_moved[object];
}

/* Two BVHs are slower to trace than one, so we split only if that halves the work of a rebuild. */
static bool has_mostly_still_primitives(const BvhPass *pass)
{
    const bool *has_moved = pass->out->retained.has_moved;
    uint64_t counts[2] = {0, 0};
    for (size_t i = 0; has_moved && i < compiled_object_count(pass->out); i++) {
        const KernelObject *object = &pass->scene->objects[i];
        if (!is_loose(pass, object))
            counts[has_moved[i]] +=
                primitive_is_triangle(object->flags) ? object->triangle_count : 1;
    }
    return counts[true] > 0 && counts[false] > counts[true];
}

/* Builds a BVH over the moving objects or over the others, and gives the box round it. */
static bool add_bvh(BvhPass *pass, bool of_moving, BvhRoot *root, Aabb *box)
{
    HelioError *error = pass->compiler->error;
    for (uint32_t i = 0; i < compiled_object_count(pass->out); i++) {
        const KernelObject *object = &pass->scene->objects[i];
        if (is_loose(pass, object) || is_in_moving_bvh(pass, i) != of_moving)
            continue;
        Primitive whole;
        if (primitive_is_triangle(object->flags)) {
            if (!append_triangles(pass, object, i, object->flags))
                return false;
        } else if (!whole_object(pass, i, &whole)) {
            return false;
        } else if (!array_push(&pass->primitives, whole)) {
            return error_out_of_memory(error);
        }
    }
    if (!build_gathered(pass, pass->options, root))
        return false;
    const WideNode *node = &pass->wide.nodes.items[root->node];
    *box = aabb_empty();
    for (int slot = 0; slot < BVH_WIDTH; slot++)
        *box = wide_slot_is_used(node, slot) ? aabb_union(*box, node->boxes[slot]) : *box;
    const uint32_t joining_depth = !pass->still->holds_everything;
    return joining_depth + root->depth + pass->still->deepest_mesh <= MAX_BVH_DEPTH ||
           error_set(error, HELIO_BAD_INPUT,
                     "the scene's geometry nests too deeply for its BVH; use accel=aabb");
}

/* Packs the BVHs that have just been built. They follow the still ones in the buffers. */
static bool pack(BvhPass *pass, uint32_t *first_node)
{
    Buffer *nodes = &pass->out->buffers[BUFFER_NODES];
    Buffer *leaves = &pass->out->buffers[BUFFER_LEAVES];
    nodes->size = pass->still->node_bytes;
    leaves->size = pass->still->leaf_bytes;
    const bool ok =
        pass->compiler->layout->pack(&pass->wide, pass->compiler->pool, nodes, leaves, first_node);
    wide_bvh_free(&pass->wide);
    return ok || error_out_of_memory(pass->compiler->error);
}

/* Tells the kernel where the boxes of each deforming object's BVH are. */
static void publish_node_steps(BvhPass *pass)
{
    Buffer *table = &pass->out->buffers[BUFFER_DEFORMATIONS];
    for (size_t i = 0; table->size > 0 && i < compiled_object_count(pass->out); i++) {
        const KernelObject *object = &pass->scene->objects[i];
        if (!object_deforms(object->flags))
            continue;
        const InstancedMesh *mesh = find_instanced_mesh(pass->still, object);
        KernelDeformation *deformation = (KernelDeformation *)table->data + (object->id - 1);
        deformation->first_node_step = mesh->first_node_step;
        deformation->root_node = mesh->root.node;
    }
    buffer_note_change(table, 0, table->size);
    buffer_take_array(&pass->out->buffers[BUFFER_NODE_STEPS], &pass->node_steps);
}

static bool build_still_bvhs(BvhPass *pass)
{
    StillBvhs *still = pass->still;
    Buffer *buffers = pass->out->buffers;
    buffer_free(&buffers[BUFFER_NODES]);
    buffer_free(&buffers[BUFFER_LEAVES]);
    buffer_free(&buffers[BUFFER_NODE_STEPS]);
    array_free(&still->meshes);
    *still = (StillBvhs){.holds_everything = !has_mostly_still_primitives(pass)};
    uint32_t first_node = 0;
    if (!list_loose_objects(pass) || !add_bvh(pass, false, &still->root, &still->box) ||
        !pack(pass, &first_node))
        return false;
    publish_node_steps(pass);
    still->node_bytes = buffers[BUFFER_NODES].size;
    still->leaf_bytes = buffers[BUFFER_LEAVES].size;
    pass->out->kernel.root = still->root.node;
    return true;
}

/* A node's children must lie side by side. So node 0 joins the two BVHs, node 1 is a copy of the
 * still one's root, and node 2 is the moving one's root. */
static bool build_moving_bvh(BvhPass *pass)
{
    for (int i = 0; i < 2; i++) {
        if (!array_push(&pass->wide.nodes, (WideNode){0}))
            return error_out_of_memory(pass->compiler->error);
    }
    BvhRoot root;
    Aabb box;
    if (!add_bvh(pass, true, &root, &box))
        return false;
    /* A BVH is empty if all its triangles have collapsed, and any box will then do for it. */
    const Aabb origin = {{0, 0, 0}, {0, 0, 0}};
    pass->wide.nodes.items[0] = (WideNode){
        .boxes = {pass->still->root.depth > 0 ? pass->still->box : origin,
                  root.depth > 0 ? box : origin},
        .inner_slots = 3,
        .first_child = 1,
    };
    uint32_t *joint = &pass->out->kernel.root;
    if (!pack(pass, joint))
        return false;
    char *nodes = pass->out->buffers[BUFFER_NODES].data;
    const size_t size = pass->compiler->layout->node_size;
    memcpy(nodes + (*joint + 1) * size, nodes + pass->still->root.node * size, size);
    return true;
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

bool compile_bvhs(const Compiler *compiler, uint32_t stale, CompiledScene *out)
{
    if (compiler->options->techniques.accel != HELIO_ACCEL_BVH)
        out->kernel.features |= FEATURE_NO_BVH;
    if (!(stale & (STALE_STILL_BVHS | STALE_MOVING_BVH)))
        return true;
    const BvhOptions options = {compiler->layout->costs, wants_spatial_splits(compiler, out),
                                compiler->pool};
    BvhPass pass = {
        .compiler = compiler,
        .scene = &out->kernel,
        .out = out,
        .still = &out->retained.still,
        .options = &options,
    };
    const bool keeps_still = !(stale & STALE_STILL_BVHS) && !pass.still->holds_everything;
    const bool ok = (keeps_still || build_still_bvhs(&pass)) &&
                    (pass.still->holds_everything || build_moving_bvh(&pass));
    wide_bvh_free(&pass.wide);
    array_free(&pass.primitives);
    array_free(&pass.node_steps);
    return ok;
}
