#include "compile/stored_bvhs.h"

#include "base/hash.h"
#include "base/large_array.h"
#include "bvh/box.h"
#include "compile/object_boxes.h"
#include "compile/sweep.h"
#include "kernel/geometry/ray.h"

/* The host builds a smaller BVH before a GPU has launched its kernels and reported back. */
#define LEAST_TRIANGLES_FOR_DEVICE 1024U

/* A GPU's BVH that is deeper than this is given up, so that instances can still nest within the
 * limit. Only geometry of very uneven sizes gives one. */
#define DEEPEST_DEVICE_BVH (MAX_BVH_DEPTH / 2 - 1)

/* A BVH is built anew once refits have changed its cost by this factor. A fall counts too: a BVH
 * that was built for a crumpled mesh is several times slower than it need be once that is smooth.
 */
#define WORST_REFIT 1.5f

/* A BVH that was built over collapsed triangles costs far more than this, and is no yardstick. */
#define HIGHEST_USUAL_COST 256.0f

/* What a BVH replaces is looked for among this many of the scene's unused ones, in their order. */
#define LOOK_AHEAD 8U

static double paths_ahead(const Compiler *compiler)
{
    const HelioRenderOptions *options = compiler->options;
    return (double)options->width * options->height * options->samples *
           max_uint(compiler->view_count, 1);
}

static size_t triangle_count(const BvhContent *content)
{
    size_t count = 0;
    for (size_t i = 0; i < content->runs.count; i++)
        count += content->runs.items[i].count;
    return count;
}

static uint64_t hash_runs(const BvhContent *content)
{
    const bool has_only_runs = content->others.count == 0 && !content->deforming;
    return has_only_runs
               ? hash_bytes(1, content->runs.items, content->runs.count * sizeof(TriangleRun))
               : 0;
}

/* ---- Finding ------------------------------------------------------------------------------- */

bool stored_bvh_use(const Compiler *compiler, const Assets *assets, StoreItem *item)
{
    const int64_t paths_left = item->bvh.paths_left;
    if (paths_left < 0 && !store_is_in_use(assets, item))
        return false;
    if (paths_left != INT64_MAX &&
        compiler->options->techniques.bvh_builder == HELIO_BVH_BUILDER_AUTO)
        item->bvh.paths_left -= (int64_t)fmin(paths_ahead(compiler), 1e12);
    store_use(assets, item);
    return true;
}

StoreItem *stored_bvh_find(const BvhMaker *maker, uint64_t key)
{
    StoreItem *item = store_find(maker->out->assets, key);
    return item && stored_bvh_use(maker->compiler, maker->out->assets, item) ? item : NULL;
}

/* A BVH that the scene last had over the same places in the triangles, if nothing uses it now. */
static StoreItem *find_replaced(BvhMaker *maker, uint64_t runs)
{
    const Assets *assets = maker->out->assets;
    const StoreLinks *old = &maker->out->retained.bvhs;
    uint32_t unused = 0;
    for (size_t i = maker->next_old; runs && i < old->count && unused < LOOK_AHEAD; i++) {
        StoreItem *item = store_follow(assets, old->items[i]);
        if (!item || store_is_in_use(assets, item)) {
            maker->next_old += i == maker->next_old;
        } else if (item->bvh.runs == runs) {
            return item;
        } else {
            unused++;
        }
    }
    return NULL;
}

/* ---- Building on the host ------------------------------------------------------------------ */

static Primitive triangle_primitive(const KernelScene *scene, uint32_t index)
{
    const TriangleVertices corners = triangle_vertices(scene, index);
    return (Primitive){
        .a = corners.a.position, .b = corners.b.position, .c = corners.c.position, .index = index};
}

/* The triangle test never hits one with two corners in one place. Such triangles are left out,
 * unless the vertices are expected to change. */
static void gather(const KernelScene *scene, const BvhContent *content, Primitives *out)
{
    for (const TriangleRun *run = content->runs.items;
         run && run < content->runs.items + content->runs.count; run++) {
        for (uint32_t index = run->first_triangle; index < run->first_triangle + run->count;
             index++) {
            Primitive triangle = content->deforming
                                     ? sweep_stand_in(scene, content->deforming, index)
                                     : triangle_primitive(scene, index);
            triangle.object = run->object;
            triangle.flags = run->flags;
            if (content->forbids_splits || !(points_coincide(triangle.a, triangle.b) ||
                                             points_coincide(triangle.b, triangle.c) ||
                                             points_coincide(triangle.c, triangle.a)))
                out->items[out->count++] = triangle;
        }
    }
    for (size_t i = 0; i < content->others.count; i++)
        out->items[out->count++] = content->others.items[i];
}

static bool wants_spatial_splits(const BvhMaker *maker, const BvhContent *content)
{
    const Compiler *compiler = maker->compiler;
    const HelioSwitch setting = compiler->options->techniques.spatial_splits;
    return setting == HELIO_SWITCH_AUTO
               ? paths_ahead(compiler) + content->past_paths >
                     compiler->layout->paths_to_repay_splits * (double)maker->triangle_count
               : setting == HELIO_SWITCH_ON;
}

static BvhSummary summarize(const WideBvh *wide, uint32_t root)
{
    Box whole = box_empty();
    double area = 0.0;
    for (size_t i = root; i < wide->nodes.count; i++) {
        const WideNode *node = &wide->nodes.items[i];
        for (int slot = 0; slot < BVH_WIDTH; slot++) {
            if (!wide_slot_is_used(node, slot))
                continue;
            area += aabb_area(node->boxes[slot]);
            whole = i == root ? box_union(whole, box_from_aabb(node->boxes[slot])) : whole;
        }
    }
    return bvh_summary(box_to_aabb(whole), area);
}

bool stored_bvh_build_wide(const BvhMaker *maker, const BvhContent *content, WideBvh *wide,
                           StoredBvh *out)
{
    const Compiler *compiler = maker->compiler;
    const size_t triangles = triangle_count(content);
    Primitives gathered = {0};
    if (triangles > 0) {
        if (!array_reserve_large(&gathered, triangles + content->others.count))
            return error_out_of_memory(compiler->error);
        gather(&maker->out->kernel, content, &gathered);
    }
    const Primitives *primitives = triangles > 0 ? &gathered : &content->others;
    const BvhOptions options = {compiler->layout->costs,
                                !content->forbids_splits && wants_spatial_splits(maker, content),
                                compiler->pool};
    BvhRoot root;
    const bool ok =
        wide_bvh_add(wide, primitives->items, primitives->count, &options, &root, compiler->error);
    if (ok) {
        const BvhSummary summary = summarize(wide, root.node);
        out->depth = root.depth;
        out->box = summary.box;
        out->runs = hash_runs(content);
        /* A cost of 0 makes the first refit count as too bad, so that the BVH is built whole. */
        out->built_cost = gathered.count < triangles ? 0.0f : summary.cost;
        out->paths_left = INT64_MAX;
    }
    array_free(&gathered);
    return ok;
}

static bool take_room(const BvhMaker *maker, size_t nodes, size_t primitives, uint32_t spare,
                      StoreItem *item)
{
    const Compiler *compiler = maker->compiler;
    Assets *assets = maker->out->assets;
    SharedArrays *arrays = &assets->geometry.arrays;
    Span *spans = item->spans;
    if (nodes > spans[SHARED_NODES].count || primitives > spans[SHARED_PRIMITIVES].count) {
        if (!store_check_thawed(assets, compiler->error))
            return false;
        for (SharedArrayName name = SHARED_NODES; name <= SHARED_PRIMITIVES; name++) {
            shared_give_back(arrays, name, spans[name]);
            spans[name] = (Span){0};
        }
        const bool ok = shared_take(arrays, SHARED_NODES, compiler->layout->node_size,
                                    spare * nodes, &spans[SHARED_NODES], compiler->error) &&
                        shared_take(arrays, SHARED_PRIMITIVES, sizeof(Primitive),
                                    spare * primitives, &spans[SHARED_PRIMITIVES], compiler->error);
        shared_bind_to_host(arrays, &maker->out->kernel);
        if (!ok)
            return false;
    }
    item->bvh.place = (BvhPlace){spans[SHARED_NODES].first, (uint32_t)nodes,
                                 spans[SHARED_PRIMITIVES].first, (uint32_t)primitives};
    return spans[SHARED_NODES].first + nodes <= compiler->layout->most_nodes ||
           error_set(compiler->error, HELIO_BAD_INPUT, "the scene's BVH is too large; simplify it");
}

bool stored_bvh_pack(const BvhMaker *maker, const WideBvh *wide, uint32_t spare, StoreItem *item)
{
    const Compiler *compiler = maker->compiler;
    const BvhRoom room = compiler->layout->room(wide);
    if (!take_room(maker, room.nodes, room.primitives, spare, item))
        return false;
    SharedArrays *arrays = &maker->out->assets->geometry.arrays;
    item->bvh.place.node_count = (uint32_t)wide->nodes.count;
    compiler->layout->pack(wide, compiler->pool, item->bvh.place, arrays->of[SHARED_NODES].data,
                           arrays->of[SHARED_PRIMITIVES].data);
    /* The spare room counts too, so that the small BVHs of many scenes are copied in one piece. */
    return shared_note_written(arrays, SHARED_NODES, item->spans[SHARED_NODES], compiler->error) &&
           shared_note_written(arrays, SHARED_PRIMITIVES, item->spans[SHARED_PRIMITIVES],
                               compiler->error);
}

/* One BVH serves the whole exposure, with boxes for each step. */
static bool add_node_steps(const BvhMaker *maker, const KernelObject *object, const WideBvh *wide,
                           StoreItem *item)
{
    const Compiler *compiler = maker->compiler;
    SharedArrays *arrays = &maker->out->assets->geometry.arrays;
    const KernelScene *scene = &maker->out->kernel;
    Span *span = &item->spans[SHARED_NODE_STEPS];
    const size_t count = wide->nodes.count * scene->deformations[object->id - 1].step_count;
    if (!shared_take(arrays, SHARED_NODE_STEPS, sizeof(KernelNodeStep), count, span,
                     compiler->error))
        return false;
    shared_bind_to_host(arrays, &maker->out->kernel);
    sweep_nodes(scene, object, wide, compiler->pool,
                shared_element(arrays, SHARED_NODE_STEPS, span->first));
    item->bvh.box = object_mesh_box(scene, object);
    return shared_note_written(arrays, SHARED_NODE_STEPS, *span, compiler->error);
}

static bool build_on_host(const BvhMaker *maker, const BvhContent *content, StoreItem *item)
{
    WideBvh wide = {0};
    const bool ok = stored_bvh_build_wide(maker, content, &wide, &item->bvh) &&
                    stored_bvh_pack(maker, &wide, 1, item) &&
                    (!content->deforming || add_node_steps(maker, content->deforming, &wide, item));
    wide_bvh_free(&wide);
    return ok;
}

/* ---- The quicker ways ---------------------------------------------------------------------- */

/* These two clear `is_good` if their BVH will not do. */
static bool refit(const BvhMaker *maker, StoreItem *item, bool *is_good)
{
    const Compiler *compiler = maker->compiler;
    SharedArrays *arrays = &maker->out->assets->geometry.arrays;
    const DeviceBuilder *device = compiler->builder;
    const KernelScene *scene = &maker->out->kernel;
    BvhSummary summary;
    if (device
            ? !device->refit(compiler->device, arrays, item->bvh.place, &summary, compiler->error)
            : !(compiler->layout->refit(arrays->of[SHARED_NODES].data, item->bvh.place,
                                        scene->vertices, scene->triangles, compiler->pool,
                                        &summary) ||
                error_out_of_memory(compiler->error)))
        return false;
    item->bvh.box = summary.box;
    const float built_cost = item->bvh.built_cost;
    *is_good = summary.cost < WORST_REFIT * min_float(built_cost, HIGHEST_USUAL_COST) &&
               WORST_REFIT * summary.cost > built_cost;
    return true;
}

static bool build_on_device(const BvhMaker *maker, const BvhContent *content, StoreItem *item,
                            bool *is_good)
{
    const Compiler *compiler = maker->compiler;
    SharedArrays *arrays = &maker->out->assets->geometry.arrays;
    const DeviceBuilder *device = compiler->builder;
    BuiltBvh built;
    HelioError why;
    if (!device->build(compiler->device, arrays, content->runs.items, content->runs.count, &built,
                       &why)) {
        /* A card with no room to build in may still have room for the host's BVH. */
        *is_good = false;
        return why.status == HELIO_OUT_OF_MEMORY ||
               error_set(compiler->error, why.status, "%s", why.message);
    }
    *is_good = built.depth <= DEEPEST_DEVICE_BVH;
    item->bvh.depth = built.depth;
    item->bvh.box = built.summary.box;
    item->bvh.runs = hash_runs(content);
    item->bvh.built_cost = built.summary.cost;
    if (*is_good && take_room(maker, built.node_count, built.primitive_count, 1, item))
        return device->place(compiler->device, arrays, item->bvh.place, compiler->error);
    device->discard(compiler->device);
    return !*is_good;
}

static double paths_to_repay_build(const Compiler *compiler, const BvhContent *content)
{
    const double threads = compiler->builder ? pool_thread_count(compiler->pool) : 1.0;
    return compiler->layout->paths_to_repay_build / sqrt(threads) * (double)triangle_count(content);
}

/* How many more paths would repay the host's build, after this render's. */
static double paths_to_spare(const Compiler *compiler, const BvhContent *content)
{
    const HelioTechniques *techniques = &compiler->options->techniques;
    if (!hash_runs(content) || techniques->bvh_builder == HELIO_BVH_BUILDER_HOST)
        return -1.0;
    if (techniques->bvh_builder == HELIO_BVH_BUILDER_DEVICE)
        return 0.0;
    if (techniques->spatial_splits == HELIO_SWITCH_ON)
        return -1.0;
    return paths_to_repay_build(compiler, content) - paths_ahead(compiler);
}

static bool fill_item(const BvhMaker *maker, const BvhContent *content, bool may_be_quick,
                      StoreItem *item)
{
    const Compiler *compiler = maker->compiler;
    const double spare_paths = may_be_quick ? paths_to_spare(compiler, content) : -1.0;
    const bool is_replacing = item->bvh.runs != 0;
    const bool can_refit =
        item->bvh.built_cost > 0.0f && (compiler->builder || compiler->layout->refit);
    const bool suits_device =
        compiler->builder &&
        (triangle_count(content) >= LEAST_TRIANGLES_FOR_DEVICE ||
         compiler->options->techniques.bvh_builder == HELIO_BVH_BUILDER_DEVICE);
    bool is_good = false;
    if (spare_paths >= 0.0 &&
        ((can_refit && !refit(maker, item, &is_good)) ||
         (!is_good && suits_device && !build_on_device(maker, content, item, &is_good))))
        return false;
    item->bvh.paths_left = (int64_t)spare_paths;
    /* A BVH that is likely to be refitted needs every triangle, and each of them whole. */
    BvhContent own = *content;
    own.forbids_splits |= is_replacing && spare_paths >= 0.0;
    own.past_paths = may_be_quick ? 0.0 : paths_to_repay_build(compiler, content);
    return is_good || build_on_host(maker, &own, item);
}

StoreItem *stored_bvh_make(BvhMaker *maker, const BvhContent *content)
{
    Assets *assets = maker->out->assets;
    HelioError *error = maker->compiler->error;
    if (!store_check_thawed(assets, error))
        return NULL;
    StoreItem *outgrown = store_find(assets, content->key);
    const bool may_be_quick = !outgrown;
    if (outgrown)
        store_drop(&assets->geometry, outgrown);
    StoreItem *old = may_be_quick ? find_replaced(maker, hash_runs(content)) : NULL;
    StoreItem *item = old ? store_succeed(assets, old, content->key, error)
                          : store_add(assets, content->key, error);
    if (!item || fill_item(maker, content, may_be_quick, item))
        return item;
    store_drop(&assets->geometry, item);
    return NULL;
}

void bvh_content_free(BvhContent *content)
{
    array_free(&content->runs);
    array_free(&content->others);
}
