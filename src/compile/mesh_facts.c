#include "compile/mesh_facts.h"

#include "base/hash.h"
#include "bvh/box.h"
#include "compile/chunks.h"
#include "compile/solids.h"
#include "scene/pose.h"

typedef enum Fact {
    FACT_BOX = 1,
    FACT_POSED_BOX,
    FACT_VOLUME,
    FACT_LIFT,
} Fact;

/* Reading a mesh of up to this many triangles takes no longer than looking it up. */
#define TINY_MESH_TRIANGLES 16U

uint64_t mesh_identity(const Scene *scene, uint32_t mesh)
{
    const uint64_t identity = scene->meshes.items[mesh].identity;
    return identity ? identity : hash_bytes(scene->serial, &mesh, sizeof mesh);
}

uint64_t mesh_key(const Scene *scene, uint32_t mesh)
{
    const uint64_t names[] = {mesh_identity(scene, mesh), scene->meshes.items[mesh].revision};
    return hash_bytes(0, names, sizeof names);
}

static uint64_t fact_key(const Scene *scene, uint32_t mesh, Fact fact)
{
    return hash_bytes(mesh_key(scene, mesh), &fact, sizeof fact);
}

/* ---- Boxes in the meshes' own spaces ------------------------------------------------------- */

typedef struct BoxPass {
    const Scene *scene;
    ChunkList chunks;
    Aabb *parts; /* One for each chunk. */
} BoxPass;

static void box_chunk_task(void *context, size_t index)
{
    const BoxPass *pass = context;
    const Chunk chunk = pass->chunks.list.items[index];
    const Mesh *mesh = &pass->scene->meshes.items[chunk.owner];
    Box box = box_empty();
    for (size_t i = 3 * (size_t)chunk.begin; i < 3 * (size_t)chunk.end; i++) {
        const uint32_t vertex = mesh->indices[i];
        const Float4 point = float4_of_point(mesh->positions[vertex]);
        const float radius = mesh->radii ? mesh->radii[vertex] : 0.0f;
        box = box_union(box, (Box){point - radius, point + radius});
    }
    pass->parts[index] = box_to_aabb(box);
}

static bool measure_boxes(const Compiler *compiler, Assets *assets, BoxPass *pass, Bounds *boxes)
{
    const size_t count = pass->chunks.list.count;
    if (!store_check_thawed(assets, compiler->error))
        return false;
    if (!(pass->parts = memory_for_table(count, sizeof *pass->parts)))
        return error_out_of_memory(compiler->error);
    pool_for_small(compiler->pool, count, chunks_grain(&pass->chunks), box_chunk_task, pass);
    for (size_t i = 0; i < count; i++) {
        const Chunk chunk = pass->chunks.list.items[i];
        bounds_grow(&boxes[chunk.owner], point_from_vec3(pass->parts[i].min));
        bounds_grow(&boxes[chunk.owner], point_from_vec3(pass->parts[i].max));
        const uint64_t key = fact_key(pass->scene, chunk.owner, FACT_BOX);
        if (chunk.end < pass->scene->meshes.items[chunk.owner].triangle_count ||
            store_find(assets, key))
            continue;
        StoreItem *item = store_add(assets, key, compiler->error);
        if (!item)
            return false;
        item->bounds = boxes[chunk.owner];
    }
    return true;
}

bool facts_mesh_boxes(const Compiler *compiler, Assets *assets, Bounds *boxes)
{
    const Scene *scene = compiler->scene;
    for (size_t i = 0; i < scene->meshes.count; i++)
        boxes[i].min.x = NAN; /* No object has been seen to use it. */
    BoxPass pass = {.scene = scene};
    bool ok = true;
    for (size_t i = 0; ok && i < scene->objects.count; i++) {
        const uint32_t index = scene->objects.items[i].mesh;
        if (scene->objects.items[i].geometry != GEOMETRY_MESH || !isnan(boxes[index].min.x))
            continue;
        const Mesh *mesh = &scene->meshes.items[index];
        if (mesh->triangle_count <= TINY_MESH_TRIANGLES) {
            boxes[index] = mesh_bounds(mesh);
            continue;
        }
        const StoreItem *item =
            store_use(assets, store_find(assets, fact_key(scene, index, FACT_BOX)));
        boxes[index] = item ? item->bounds : bounds_empty();
        ok = item || chunks_add(&pass.chunks, index, mesh->triangle_count) ||
             error_out_of_memory(compiler->error);
    }
    ok = ok && (pass.chunks.list.count == 0 || measure_boxes(compiler, assets, &pass, boxes));
    array_free(&pass.chunks.list);
    free(pass.parts);
    return ok;
}

/* ---- Other measures ------------------------------------------------------------------------ */

/* Finds the item, or adds it and sets `is_new`. NULL on failure. */
static StoreItem *recall(const Compiler *compiler, Assets *assets, uint64_t key, bool *is_new)
{
    StoreItem *item = store_use(assets, store_find(assets, key));
    *is_new = !item;
    return item ? item : store_add(assets, key, compiler->error);
}

bool facts_volume(const Compiler *compiler, Assets *assets, uint32_t mesh, double *out)
{
    bool is_new = false;
    StoreItem *item =
        recall(compiler, assets, fact_key(compiler->scene, mesh, FACT_VOLUME), &is_new);
    if (!item)
        return false;
    if (is_new)
        item->volume = enclosed_volume(GEOMETRY_MESH, &compiler->scene->meshes.items[mesh]);
    *out = item->volume;
    return true;
}

bool facts_lift(const Compiler *compiler, Assets *assets, uint32_t mesh, const Bounds *box,
                Point *out)
{
    bool is_new = false;
    StoreItem *item = recall(compiler, assets, fact_key(compiler->scene, mesh, FACT_LIFT), &is_new);
    if (!item)
        return false;
    if (is_new)
        item->lift = decal_lift(&compiler->scene->meshes.items[mesh], box);
    *out = item->lift;
    return true;
}

/* ---- The scene's bounds -------------------------------------------------------------------- */

static void bounds_include(Bounds *bounds, const Bounds *other)
{
    if (bounds_are_empty(other))
        return;
    bounds_grow(bounds, other->min);
    bounds_grow(bounds, other->max);
}

/* Such a pose takes the box round a mesh to the box round the posed mesh. */
static bool keeps_axes(const Transform *pose)
{
    bool keeps = true;
    for (int i = 0; i < 3; i++)
        keeps &=
            (pose->rows[i][0] != 0.0) + (pose->rows[i][1] != 0.0) + (pose->rows[i][2] != 0.0) <= 1;
    return keeps;
}

static bool include_posed_mesh(const Compiler *compiler, Assets *assets, uint32_t index,
                               const Transform *pose, Bounds *bounds)
{
    const Mesh *mesh = &compiler->scene->meshes.items[index];
    if (mesh->triangle_count <= TINY_MESH_TRIANGLES)
        return mesh_visit_hull(mesh, pose, hull_visitor_that_grows(bounds)) ||
               error_out_of_memory(compiler->error);
    const uint64_t key =
        hash_bytes(fact_key(compiler->scene, index, FACT_POSED_BOX), pose, sizeof *pose);
    bool is_new = false;
    StoreItem *item = recall(compiler, assets, key, &is_new);
    if (!item)
        return false;
    if (is_new) {
        item->bounds = bounds_empty();
        if (!mesh_visit_hull(mesh, pose, hull_visitor_that_grows(&item->bounds))) {
            store_drop(&assets->geometry, item);
            return error_out_of_memory(compiler->error);
        }
    }
    bounds_include(bounds, &item->bounds);
    return true;
}

bool facts_scene_bounds(const Compiler *compiler, Assets *assets, const Bounds *boxes, Bounds *out)
{
    const Scene *scene = compiler->scene;
    Bounds bounds = bounds_empty();
    uint64_t posed_triangles = 0;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const Object *object = &scene->objects.items[i];
        if (object->is_hidden_from_camera)
            continue;
        const Transform pose = object_pose(scene, object, compiler->options->time);
        const bool is_mesh = object->geometry == GEOMETRY_MESH;
        Bounds grown = bounds;
        box_visit_hull(is_mesh ? boxes[object->mesh] : shape_bounds(object->geometry), &pose,
                       hull_visitor_that_grows(&grown));
        const bool is_exact =
            is_mesh && !object->is_placed && posed_triangles < MAX_POSED_TRIANGLES;
        posed_triangles += is_exact ? scene->meshes.items[object->mesh].triangle_count : 0;
        if (!is_exact || keeps_axes(&pose) ||
            (point_equals(grown.min, bounds.min) && point_equals(grown.max, bounds.max)))
            bounds = grown;
        else if (!include_posed_mesh(compiler, assets, object->mesh, &pose, &bounds))
            return false;
    }
    *out = bounds_are_empty(&bounds) ? (Bounds){0} : bounds;
    return true;
}
