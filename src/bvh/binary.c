#include "bvh/binary.h"

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "bvh/agglomerate.h"
#include "bvh/split.h"

#define SPATIAL_SPLIT_ROOM 0.75 /* Extra references, as a share of the primitives. */

/* A spatial split is tried when the children's overlap is large compared with the root (Stich's
 * alpha) or with a typical primitive's box. The second keeps a vast floor from hiding a model. */
#define OVERLAP_PER_ROOT 1e-4f
#define OVERLAP_PER_PRIMITIVE 256.0f

#define SUBTREES_PER_THREAD 16
#define MIN_TOP_RANGE 2048U
#define MIN_PARALLEL_RANGE 16384U /* Smaller ranges are not worth waking the threads for. */
#define START_CHUNKS 64

typedef struct BuildJob {
    ReferenceRange range;
    uint32_t node;
    bool is_decided;
    Division division;
} BuildJob;

typedef ARRAY(BuildJob) Jobs;

/* The statistics of one chunk of the primitives. */
typedef struct ChunkStats {
    Extent extent;
    uint64_t area_bits; /* The sum of the areas' bits, which approximate their logarithms. */
} ChunkStats;

typedef struct BinaryBuilder {
    Splitter splitter;
    BinaryNode *nodes;
    uint32_t primitive_count;
    ChunkStats chunk_stats[START_CHUNKS];
    BuildJob *level;  /* The ranges of the current level. One thread splits each. */
    BuildJob *halves; /* The two results of each of those splits. */
    Jobs subtrees;
} BinaryBuilder;

/* Each split has its own position, which can therefore number the children without a lock. */
static uint32_t first_child_of(const ReferenceRange halves[2])
{
    return 2 * halves[1].begin;
}

static void build_subtree(const BinaryBuilder *builder, const ReferenceRange *range, uint32_t node)
{
    if (range_size(range) <= MAX_AGGLOMERATED) {
        agglomerate(builder->splitter.references + range->begin, range_size(range), builder->nodes,
                    node, 2 * (range->begin + 1));
        return;
    }
    const Division division = range_choose_division(&builder->splitter, range, NULL);
    ReferenceRange halves[2];
    range_divide(&builder->splitter, range, &division, halves);
    const uint32_t first_child = first_child_of(halves);
    build_subtree(builder, &halves[0], first_child);
    build_subtree(builder, &halves[1], first_child + 1);
    builder->nodes[node] = binary_parent(builder->nodes, first_child);
}

static void split_level_task(void *context, size_t index)
{
    const BinaryBuilder *builder = context;
    BuildJob *job = &builder->level[index];
    if (!job->is_decided)
        job->division = range_choose_division(&builder->splitter, &job->range, NULL);
    ReferenceRange halves[2];
    range_divide(&builder->splitter, &job->range, &job->division, halves);
    const uint32_t first_child = builder->nodes[job->node].index = first_child_of(halves);
    for (uint32_t i = 0; i < 2; i++)
        builder->halves[2 * index + i] = (BuildJob){.range = halves[i], .node = first_child + i};
}

/* All threads bin a range together when it is more than one thread's share of its level. */
static void split_level(BinaryBuilder *builder, size_t job_count, ThreadPool *pool)
{
    uint32_t total = 0;
    for (size_t i = 0; i < job_count; i++)
        total += range_size(&builder->level[i].range);
    const uint32_t max_serial_size = max_uint(total / pool_thread_count(pool), MIN_PARALLEL_RANGE);
    for (BuildJob *job = builder->level; job < builder->level + job_count; job++) {
        job->is_decided = range_size(&job->range) > max_serial_size;
        if (job->is_decided)
            job->division = range_choose_division(&builder->splitter, &job->range, pool);
    }
    pool_for(pool, job_count, split_level_task, builder);
}

static void build_subtree_task(void *context, size_t index)
{
    const BinaryBuilder *builder = context;
    const BuildJob *job = &builder->subtrees.items[index];
    build_subtree(builder, &job->range, job->node);
}

static int compare_largest_first(const void *a, const void *b)
{
    return (int)range_size(&((const BuildJob *)b)->range) -
           (int)range_size(&((const BuildJob *)a)->range);
}

/* Splits the top of the BVH level by level, until there are enough subtrees for all threads. */
static bool build_from_root(BinaryBuilder *builder, ReferenceRange all, ThreadPool *pool)
{
    const uint32_t share = range_size(&all) / (SUBTREES_PER_THREAD * pool_thread_count(pool));
    const uint32_t largest_subtree = max_uint(share, MIN_TOP_RANGE);
    Jobs top = {0};
    Jobs halves = {0};
    bool ok = array_push(&halves, (BuildJob){.range = all});
    while (ok && halves.count > 0) {
        const size_t level_begin = top.count;
        for (size_t i = 0; ok && i < halves.count; i++) {
            const bool is_top = range_size(&halves.items[i].range) > largest_subtree;
            Jobs *list = is_top ? &top : &builder->subtrees;
            ok = array_push(list, halves.items[i]);
        }
        const size_t level_size = top.count - level_begin;
        halves.count = 2 * level_size;
        ok = ok && array_reserve(&halves, halves.count);
        if (ok && level_size > 0) {
            builder->level = top.items + level_begin;
            builder->halves = halves.items;
            split_level(builder, level_size, pool);
        }
    }
    if (ok && builder->subtrees.count > 0) {
        qsort(builder->subtrees.items, builder->subtrees.count, sizeof(BuildJob),
              compare_largest_first);
        pool_for(pool, builder->subtrees.count, build_subtree_task, builder);
        for (size_t i = top.count; i-- > 0;) {
            BinaryNode *node = &builder->nodes[top.items[i].node];
            *node = binary_parent(builder->nodes, node->index);
        }
    }
    array_free(&top);
    array_free(&halves);
    array_free(&builder->subtrees);
    return ok;
}

static void start_task(void *context, size_t share)
{
    BinaryBuilder *builder = context;
    const uint64_t count = builder->primitive_count;
    const uint32_t end = (uint32_t)(count * (share + 1) / START_CHUNKS);
    ChunkStats stats = {extent_empty(), 0};
    for (uint32_t i = (uint32_t)(count * share / START_CHUNKS); i < end; i++) {
        const Reference reference = reference_create(&builder->splitter.primitives[i], i);
        builder->splitter.references[i] = reference;
        stats.extent = extent_including(stats.extent, reference);
        stats.area_bits += float_to_bits(box_area(reference));
    }
    builder->chunk_stats[share] = stats;
}

/* Makes a reference for each primitive, and sets the splitter's overlap threshold. */
static Extent start_references(BinaryBuilder *builder, ThreadPool *pool)
{
    const size_t grain = builder->primitive_count > MIN_PARALLEL_RANGE ? 1 : START_CHUNKS;
    pool_for_small(pool, START_CHUNKS, grain, start_task, builder);
    Extent all = extent_empty();
    uint64_t area_bits = 0;
    for (const ChunkStats *part = builder->chunk_stats; part < builder->chunk_stats + START_CHUNKS;
         part++) {
        all.bounds = box_union(all.bounds, part->extent.bounds);
        all.centres = box_union(all.centres, part->extent.centres);
        area_bits += part->area_bits;
    }
    const float typical_area = float_from_bits((uint32_t)(area_bits / builder->primitive_count));
    builder->splitter.least_overlap =
        min_float(OVERLAP_PER_ROOT * box_area(all.bounds), OVERLAP_PER_PRIMITIVE * typical_area);
    return all;
}

bool binary_bvh_build(const Primitive *primitives, size_t count, bool spatial_splits,
                      ThreadPool *pool, BinaryBvh *out, HelioError *error)
{
    if (count > MAX_BVH_PRIMITIVES)
        return error_set(error, HELIO_BAD_INPUT, "the scene has over %u triangles; simplify it",
                         MAX_BVH_PRIMITIVES);
    const size_t room = count + (spatial_splits ? (size_t)(SPATIAL_SPLIT_ROOM * (double)count) : 0);
    Reference *references = memory_for_table(room, sizeof *references);
    BinaryNode *nodes = memory_for_table(2 * room, sizeof *nodes);
    bool ok = references && nodes;
    if (ok) {
        BinaryBuilder builder = {
            .splitter = {.primitives = primitives, .references = references},
            .nodes = nodes,
            .primitive_count = (uint32_t)count,
        };
        const ReferenceRange all = {start_references(&builder, pool), 0, (uint32_t)count,
                                    (uint32_t)room, 0};
        ok = build_from_root(&builder, all, pool);
    }
    free(references);
    if (!ok) {
        free(nodes);
        return error_out_of_memory(error);
    }
    *out = (BinaryBvh){nodes, 2 * room};
    return true;
}
