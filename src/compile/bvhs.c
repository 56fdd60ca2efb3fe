/* What rays search. Each instanced mesh has a BVH, and the world has up to three, which one more
 * node joins:
 *
 * - The still BVH holds the objects that have never changed. An object leaves it when it first
 * does.
 * - The moving BVH holds the baked triangles of the others, and is refitted when they change again.
 * - The top BVH holds the rest of the instances and shapes, so it is all that a move rebuilds.
 *
 * Scenes can share the first two. Loose objects are in no BVH, and every ray tests them. */
#include "base/hash.h"
#include "base/large_array.h"
#include "compile/capsules.h"
#include "compile/object_boxes.h"
#include "compile/passes.h"
#include "compile/stored_bvhs.h"

/* Up to this many primitives join the top BVH, where a BVH of their own would only add a level. */
#define SMALL_GROUP 32U

/* Measuring a larger mesh would slow each change of its vertices. */
#define MOST_VERTICES_FOR_RADIUS (1U << 16)

/* Flags above these are ranks, which a change to any one material may shift for all objects. */
#define OWN_FLAGS 0xffffU

typedef enum Group {
    GROUP_STILL,
    GROUP_MOVING,
    GROUP_TOP,
    GROUP_NONE,
} Group;

/* A copy of a mesh that objects use whole. */
typedef struct WholeMesh {
    bool is_known;
    MeshBounds bounds;
    const StoreItem *bvh; /* NULL without BVHs. */
} WholeMesh;

typedef struct BvhPass {
    BvhMaker maker;
    const ObjectSources *sources;
    const KernelScene *scene;
    uint32_t object_count;
    uint64_t settings; /* A hash of those that BVHs depend on. */
    WholeMesh *meshes; /* One for each copy. */
    uint32_t deepest_mesh;
    uint8_t *groups; /* A Group for each object. */
    ObjectHistories histories;
    StoreLinks used;
    HelioError *error;
} BvhPass;

static bool has_bvhs(const BvhPass *pass)
{
    return pass->maker.compiler->options->techniques.accel == HELIO_ACCEL_BVH;
}

static bool note_used(BvhPass *pass, const StoreItem *item)
{
    return item && (array_push(&pass->used, store_link(item)) || error_out_of_memory(pass->error));
}

/* ---- Instanced meshes ---------------------------------------------------------------------- */

static bool describe_mesh(const BvhPass *pass, const KernelObject *object, BvhContent *content)
{
    content->deforming = (object->flags & OBJECT_DEFORMS) ? object : NULL;
    /* The boxes at each step of a deforming mesh hold whole triangles. */
    content->forbids_splits = object->flags & (OBJECT_DEFORMS | OBJECT_CAPSULES);
    if (!(object->flags & OBJECT_CAPSULES))
        return array_push(&content->runs,
                          (TriangleRun){object->first_triangle, .count = object->triangle_count});
    if (!array_reserve_large(&content->others, capsules_make_primitives(pass->scene, object, NULL)))
        return false;
    content->others.count = capsules_make_primitives(pass->scene, object, content->others.items);
    return true;
}

static StoreItem *get_mesh_bvh(BvhPass *pass, uint32_t index)
{
    const StoreItem *mesh = object_mesh_item(pass->sources, index);
    BvhContent content = {.key = hash_bytes(pass->settings, &mesh->serial, sizeof mesh->serial)};
    StoreItem *item = stored_bvh_find(&pass->maker, content.key);
    if (item)
        return item;
    if (describe_mesh(pass, &pass->scene->objects[index], &content) ||
        error_out_of_memory(pass->error))
        item = stored_bvh_make(&pass->maker, &content);
    const Span vertices = mesh->spans[SHARED_VERTICES];
    const bool has_radius =
        !(pass->scene->objects[index].flags & (OBJECT_DEFORMS | OBJECT_CAPSULES)) &&
        vertices.count <= MOST_VERTICES_FOR_RADIUS;
    if (item)
        item->bvh.radius = has_radius ? radius_in_box(pass->scene->vertices + vertices.first,
                                                      vertices.count, item->bvh.box)
                                      : 0.0f;
    bvh_content_free(&content);
    return item;
}

/* Finds the box and the BVH of the object's mesh, unless an earlier instance has done so. */
static bool prepare_whole_mesh(BvhPass *pass, uint32_t index)
{
    const KernelObject *object = &pass->scene->objects[index];
    WholeMesh *mesh = &pass->meshes[pass->sources->objects.items[index].copy];
    if (!mesh->is_known && !has_bvhs(pass)) {
        mesh->bounds.box = object_mesh_box(pass->scene, object);
    } else if (!mesh->is_known) {
        if (!note_used(pass, mesh->bvh = get_mesh_bvh(pass, index)))
            return false;
        /* A BVH is empty if all its triangles have collapsed, and any box will then do for it. */
        if (mesh->bvh->bvh.depth > 0)
            mesh->bounds = (MeshBounds){mesh->bvh->bvh.box, mesh->bvh->bvh.radius};
        pass->deepest_mesh = max_uint(pass->deepest_mesh, mesh->bvh->bvh.depth);
    }
    mesh->is_known = true;
    if (mesh->bvh && (object->flags & OBJECT_DEFORMS)) {
        KernelDeformation *table = pass->maker.out->buffers[BUFFER_DEFORMATIONS].data;
        table[object->id - 1].first_node_step = mesh->bvh->spans[SHARED_NODE_STEPS].first;
        table[object->id - 1].root_node = mesh->bvh->bvh.place.first_node;
    }
    return true;
}

static WholeMesh whole_mesh_of(const BvhPass *pass, uint32_t object)
{
    const uint32_t copy = pass->sources->objects.items[object].copy;
    return copy == NO_INDEX ? (WholeMesh){0} : pass->meshes[copy];
}

static bool whole_object(const BvhPass *pass, uint32_t index, Primitive *out)
{
    const WholeMesh mesh = whole_mesh_of(pass, index);
    return object_primitive(pass->scene, index, mesh.bounds,
                            mesh.bvh ? mesh.bvh->bvh.place.first_node : 0, out, pass->error);
}

/* ---- Loose objects ------------------------------------------------------------------------- */

static bool is_loose(const BvhPass *pass, const KernelObject *object)
{
    return !has_bvhs(pass) || object->geometry == GEOMETRY_PLANE;
}

/* Also prepares every mesh that is used whole. */
static bool list_loose_objects(BvhPass *pass)
{
    CompiledScene *out = pass->maker.out;
    const bool has_boxes = pass->maker.compiler->options->techniques.accel == HELIO_ACCEL_AABB;
    ARRAY(uint32_t) objects = {0};
    ARRAY(Aabb) boxes = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < pass->object_count; i++) {
        const KernelObject *object = &pass->scene->objects[i];
        if (pass->sources->objects.items[i].is_hidden)
            continue;
        if (object->geometry == GEOMETRY_MESH &&
            ((object->flags & OBJECT_INSTANCE) || is_loose(pass, object)))
            ok = prepare_whole_mesh(pass, i);
        Primitive whole;
        if (ok && is_loose(pass, object))
            ok = whole_object(pass, i, &whole) &&
                 ((array_push(&objects, i) &&
                   (!has_boxes || array_push(&boxes, (Aabb){whole.a, whole.b}))) ||
                  error_out_of_memory(pass->error));
    }
    out->kernel.loose_count = (uint32_t)objects.count;
    buffer_take_array(&out->buffers[BUFFER_LOOSE_OBJECTS], &objects);
    buffer_take_array(&out->buffers[BUFFER_LOOSE_BOUNDS], &boxes);
    return ok;
}

/* ---- Sorting objects into groups ----------------------------------------------------------- */

static uint32_t primitive_count(const KernelObject *object)
{
    return primitive_is_triangle(object->flags) ? object->triangle_count : 1;
}

/* `is_still` says only whether it was in the still BVH, and has not changed. */
static ObjectHistory follow_object(const BvhPass *pass, uint32_t index)
{
    const KernelObject *object = &pass->scene->objects[index];
    const ObjectSource *source = &pass->sources->objects.items[index];
    const ObjectHistories *histories = &pass->maker.out->retained.objects;
    const ObjectHistory old =
        index < histories->count ? histories->items[index] : (ObjectHistory){0};
    if (source->is_hidden || source->is_placed || is_loose(pass, object))
        return (ObjectHistory){old.identity, .has_changed = true};
    const MeshList *meshes = &pass->sources->meshes;
    const MeshCopy *copy = source->copy == NO_INDEX ? NULL : &meshes->copies.items[source->copy];
    const uint64_t names[] = {object->geometry,
                              copy ? meshes->forms.items[copy->form].identity : 0};
    const uint64_t state = (copy ? copy->item->key : 0) + (object->flags & OWN_FLAGS);
    ObjectHistory now = {hash_bytes(object->id, names, sizeof names),
                         .state = hash_object_poses(state, pass->scene, object)};
    if (now.identity == old.identity) {
        now.has_changed = old.has_changed || now.state != old.state;
        now.is_still = old.is_still && !now.has_changed;
    }
    return now;
}

/* New objects stay out of the still BVH, unless it is rebuilt anyway or they outweigh it. */
static void choose_groups(BvhPass *pass)
{
    const ObjectHistories *old = &pass->maker.out->retained.objects;
    ObjectHistory *now = pass->histories.items;
    int64_t lost_objects = 0;
    int64_t new_less_still = 0;
    for (size_t i = 0; i < old->count; i++)
        lost_objects += old->items[i].is_still;
    for (uint32_t i = 0; i < pass->object_count; i++) {
        now[i] = follow_object(pass, i);
        const int64_t weight = now[i].has_changed ? 0 : primitive_count(&pass->scene->objects[i]);
        lost_objects -= now[i].is_still;
        new_less_still += now[i].is_still ? -weight : weight;
    }
    pass->histories.count = pass->object_count;
    for (uint32_t i = 0; i < pass->object_count; i++) {
        const KernelObject *object = &pass->scene->objects[i];
        now[i].is_still |= !now[i].has_changed && (lost_objects > 0 || new_less_still > 0);
        if (pass->sources->objects.items[i].is_hidden || is_loose(pass, object))
            pass->groups[i] = GROUP_NONE;
        else if (now[i].is_still)
            pass->groups[i] = GROUP_STILL;
        else
            pass->groups[i] = primitive_is_triangle(object->flags) ? GROUP_MOVING : GROUP_TOP;
    }
}

/* ---- The world's BVHs ---------------------------------------------------------------------- */

/* Hashes all that the group's BVH would be made from, and counts its primitives. */
static uint64_t hash_group(const BvhPass *pass, Group group, uint64_t *count)
{
    uint64_t hash = pass->settings;
    for (uint32_t i = 0; i < pass->object_count; i++) {
        if (pass->groups[i] != group)
            continue;
        const KernelObject *object = &pass->scene->objects[i];
        const uint64_t facts[] = {i, object->flags, object->geometry,
                                  store_link(object_mesh_item(pass->sources, i)).serial,
                                  store_link(whole_mesh_of(pass, i).bvh).serial};
        hash = hash_object_poses(hash_bytes(hash, facts, sizeof facts), pass->scene, object);
        *count += primitive_count(object);
    }
    return hash;
}

static bool describe_group(const BvhPass *pass, Group group, BvhContent *content)
{
    size_t whole_count = 0;
    for (uint32_t i = 0; i < pass->object_count; i++)
        whole_count +=
            pass->groups[i] == group && !primitive_is_triangle(pass->scene->objects[i].flags);
    if (!array_reserve(&content->others, whole_count))
        return error_out_of_memory(pass->error);
    for (uint32_t i = 0; i < pass->object_count; i++) {
        const KernelObject *object = &pass->scene->objects[i];
        if (pass->groups[i] != group)
            continue;
        const bool is_baked = primitive_is_triangle(object->flags);
        const TriangleRun run = {object->first_triangle, object->triangle_count, i, object->flags};
        Primitive whole;
        if (!is_baked && !whole_object(pass, i, &whole))
            return false;
        if (!(is_baked ? array_push(&content->runs, run) : array_push(&content->others, whole)))
            return error_out_of_memory(pass->error);
    }
    return true;
}

/* The BVHs that the top one is joined to. */
typedef struct Parts {
    const StoreItem *items[GROUP_TOP];
    uint32_t count;
} Parts;

static bool add_part(BvhPass *pass, Group group, Parts *parts)
{
    uint64_t count = 0;
    BvhContent content = {.key = hash_group(pass, group, &count)};
    if (count <= SMALL_GROUP) {
        for (uint32_t i = 0; count > 0 && i < pass->object_count; i++)
            pass->groups[i] = pass->groups[i] == group ? GROUP_TOP : pass->groups[i];
        return true;
    }
    const StoreItem *item = stored_bvh_find(&pass->maker, content.key);
    if (!item && describe_group(pass, group, &content))
        item = stored_bvh_make(&pass->maker, &content);
    bvh_content_free(&content);
    if (item && item->bvh.depth > 0)
        parts->items[parts->count++] = item;
    return note_used(pass, item);
}

/* A node's children must lie side by side. So node 0 is the joint, the next ones stand for copies
 * of the parts' roots, and the top BVH's own root follows those. */
static bool build_top(const BvhPass *pass, const Parts *parts, const BvhContent *content,
                      StoreItem *top)
{
    WideBvh wide = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && parts->count > 0 && i <= parts->count; i++)
        ok = array_push(&wide.nodes, (WideNode){0}) || error_out_of_memory(pass->error);
    ok = ok && stored_bvh_build_wide(&pass->maker, content, &wide, &top->bvh);
    if (ok && parts->count > 0) {
        WideNode *joint = &wide.nodes.items[0];
        joint->first_child = 1;
        joint->inner_slots = (1U << (parts->count + (top->bvh.depth > 0))) - 1;
        joint->boxes[parts->count] = top->bvh.box;
        for (uint32_t i = 0; i < parts->count; i++) {
            joint->boxes[i] = parts->items[i]->bvh.box;
            top->bvh.depth = max_uint(top->bvh.depth, parts->items[i]->bvh.depth);
        }
        top->bvh.depth++;
    }
    /* The number of its nodes varies as objects move, so it gets twice the room. */
    ok = ok && stored_bvh_pack(&pass->maker, &wide, 1 + content->forbids_splits, top);
    const SharedArrays *arrays = &pass->maker.out->assets->geometry.arrays;
    for (uint32_t i = 0; ok && i < parts->count; i++)
        memcpy(shared_element(arrays, SHARED_NODES, top->bvh.place.first_node + 1 + i),
               shared_element(arrays, SHARED_NODES, parts->items[i]->bvh.place.first_node),
               arrays->of[SHARED_NODES].element_size);
    wide_bvh_free(&wide);
    return ok;
}

/* No other scene uses this BVH, so it is rewritten in place, even while the assets are frozen. */
static const StoreItem *get_top(const BvhPass *pass, const Parts *parts, uint64_t inputs)
{
    Assets *assets = pass->maker.out->assets;
    Retained *retained = &pass->maker.out->retained;
    for (uint32_t i = 0; i < parts->count; i++)
        inputs = hash_bytes(inputs, &parts->items[i]->serial, sizeof(uint64_t));
    StoreItem *top = store_follow(assets, retained->top_bvh);
    if (top && retained->top_inputs == inputs)
        return store_use(assets, top);
    if (!top || (retained->top_inputs != 0 && store_is_in_use(assets, top))) {
        const uint64_t key = hash_bytes(0, &assets->geometry.serials, sizeof(uint64_t));
        if (!(top = store_add(assets, key, pass->error)))
            return NULL;
        retained->top_bvh = store_link(top);
    }
    BvhContent content = {0};
    for (uint32_t i = 0; i < pass->object_count; i++)
        content.forbids_splits |=
            pass->groups[i] == GROUP_TOP && !pass->histories.items[i].is_still;
    const bool ok =
        describe_group(pass, GROUP_TOP, &content) && build_top(pass, parts, &content, top);
    bvh_content_free(&content);
    retained->top_inputs = ok ? inputs : 0;
    return ok ? store_use(assets, top) : NULL;
}

static bool update_world(BvhPass *pass)
{
    choose_groups(pass);
    Parts parts = {0};
    if (!add_part(pass, GROUP_STILL, &parts) || !add_part(pass, GROUP_MOVING, &parts))
        return false;
    CompiledScene *out = pass->maker.out;
    uint64_t count = 0;
    const uint64_t inputs = hash_group(pass, GROUP_TOP, &count);
    const bool needs_top = count > 0 || parts.count != 1;
    if (!needs_top)
        out->retained.top_bvh = (StoreLink){0};
    const StoreItem *whole = needs_top ? get_top(pass, &parts, inputs) : parts.items[0];
    if (!whole)
        return false;
    out->kernel.root = whole->bvh.place.first_node;
    return whole->bvh.depth + pass->deepest_mesh <= MAX_BVH_DEPTH ||
           error_set(pass->error, HELIO_BAD_INPUT,
                     "the scene's geometry nests too deeply for its BVH; use accel=aabb");
}

bool compile_bvhs(const Compiler *compiler, const ObjectSources *sources, CompiledScene *out)
{
    const HelioTechniques *techniques = &compiler->options->techniques;
    const uint32_t settings[] = {techniques->spatial_splits, techniques->bvh_builder};
    const MeshList *meshes = &sources->meshes;
    BvhPass pass = {
        .maker = {compiler, out, .triangle_count = meshes->triangle_count},
        .sources = sources,
        .scene = &out->kernel,
        .object_count = (uint32_t)sources->objects.count,
        .settings = hash_bytes(0, settings, sizeof settings),
        .meshes = memory_zeroed(meshes->copies.count + 1, sizeof(WholeMesh)),
        .groups = memory_allocate(sources->objects.count + 1),
        .error = compiler->error,
    };
    out->kernel.features |= has_bvhs(&pass) ? 0 : FEATURE_NO_BVH;
    const bool has_memory = pass.meshes && pass.groups &&
                            array_reserve(&pass.histories, pass.object_count) &&
                            array_reserve(&pass.used, out->retained.bvhs.count);
    const bool ok = (has_memory || error_out_of_memory(compiler->error)) &&
                    list_loose_objects(&pass) && update_world(&pass);
    if (ok) {
        array_free(&out->retained.bvhs);
        array_free(&out->retained.objects);
        out->retained.bvhs = pass.used;
        out->retained.objects = pass.histories;
    } else {
        array_free(&pass.used);
        array_free(&pass.histories);
    }
    free(pass.meshes);
    free(pass.groups);
    return ok;
}
