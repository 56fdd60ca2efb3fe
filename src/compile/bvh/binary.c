#include "compile/bvh/binary.h"

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "compile/bvh/split.h"
#include "kernel/ray.h"

#define SPATIAL_SPLIT_ROOM 0.75   /* Extra references, as a share of the primitives. */
#define LEAST_OVERLAP_SHARE 1e-5f /* Of the root's area; Stich's alpha. */
#define SUBTREES_PER_THREAD 16
#define LEAST_SHARED_RANGE 2048U

typedef struct Job {
    Range range;
    uint32_t node;
} Job;

typedef ARRAY(Job) Jobs;

typedef struct Builder {
    Splitter splitter;
    BinaryNode *nodes;
    const Job *level; /* Being split, each by one thread. */
    Job *halves;      /* Two for each of those. */
    Jobs subtrees;
} Builder;

static void make_leaf(const Builder *builder, const Job *job)
{
    const Reference reference = builder->splitter.references[job->range.begin];
    const uint32_t primitive = reference_primitive(reference);
    const Aabb whole = box_to_aabb(primitive_box(&builder->splitter.primitives[primitive]));
    const float margin = BOX_SLACK * vec3_max_component(vec3_sub(whole.max, whole.min));
    builder->nodes[job->node] =
        (BinaryNode){aabb_padded(box_to_aabb(reference), margin), primitive, 1};
}

/* No two splits fall at the same reference, so its position numbers the children with no lock. */
static void split_job(const Builder *builder, const Job *job, Job halves[2])
{
    Range ranges[2];
    range_split(&builder->splitter, &job->range, ranges);
    const uint32_t first_child = 2 * ranges[1].begin;
    builder->nodes[job->node].index = first_child;
    halves[0] = (Job){ranges[0], first_child};
    halves[1] = (Job){ranges[1], first_child + 1};
}

static void fit_to_children(BinaryNode *nodes, uint32_t node)
{
    const BinaryNode *children = &nodes[nodes[node].index];
    nodes[node].box = aabb_union(children[0].box, children[1].box);
    nodes[node].count = children[0].count + children[1].count;
}

static uint32_t job_size(const Job *job)
{
    return job->range.end - job->range.begin;
}

static void build_subtree(const Builder *builder, const Job *job)
{
    if (job_size(job) == 1) {
        make_leaf(builder, job);
        return;
    }
    Job halves[2];
    split_job(builder, job, halves);
    build_subtree(builder, &halves[0]);
    build_subtree(builder, &halves[1]);
    fit_to_children(builder->nodes, job->node);
}

static void split_level_task(void *context, size_t index)
{
    const Builder *builder = context;
    split_job(builder, &builder->level[index], &builder->halves[2 * index]);
}

static void build_subtree_task(void *context, size_t index)
{
    const Builder *builder = context;
    build_subtree(builder, &builder->subtrees.items[index]);
}

static int compare_largest_first(const void *a, const void *b)
{
    return (int)job_size(b) - (int)job_size(a);
}

/* Splits the top of the tree a level at a time, until there are subtrees enough to share out. */
static bool build_from_root(Builder *builder, Job root, ThreadPool *pool)
{
    const uint32_t share = job_size(&root) / (SUBTREES_PER_THREAD * pool_thread_count(pool));
    const uint32_t largest_subtree = max_uint(share, LEAST_SHARED_RANGE);
    Jobs top = {0};
    Jobs halves = {0};
    bool ok = array_push(&halves, root);
    while (ok && halves.count > 0) {
        const size_t level_begin = top.count;
        for (size_t i = 0; ok && i < halves.count; i++) {
            Jobs *list = job_size(&halves.items[i]) > largest_subtree ? &top : &builder->subtrees;
            ok = array_push(list, halves.items[i]);
        }
        const size_t level_size = top.count - level_begin;
        halves.count = 2 * level_size;
        ok = ok && array_reserve(&halves, halves.count);
        if (ok && level_size > 0) {
            builder->level = top.items + level_begin;
            builder->halves = halves.items;
            pool_for(pool, level_size, split_level_task, builder);
        }
    }
    if (ok && builder->subtrees.count > 0) {
        qsort(builder->subtrees.items, builder->subtrees.count, sizeof(Job), compare_largest_first);
        pool_for(pool, builder->subtrees.count, build_subtree_task, builder);
        for (size_t i = top.count; i-- > 0;)
            fit_to_children(builder->nodes, top.items[i].node);
    }
    array_free(&top);
    array_free(&halves);
    array_free(&builder->subtrees);
    return ok;
}

bool binary_tree_build(const Primitive *primitives, size_t count, bool spatial_splits,
                       ThreadPool *pool, BinaryTree *out, HelioError *error)
{
    if (count > MAX_TREE_PRIMITIVES)
        return error_set(error, HELIO_BAD_INPUT, "the scene has over %u triangles; simplify it",
                         MAX_TREE_PRIMITIVES);
    const size_t room = count + (spatial_splits ? (size_t)(SPATIAL_SPLIT_ROOM * (double)count) : 0);
    Reference *references = memory_for_table(room, sizeof *references);
    BinaryNode *nodes = memory_for_table(2 * room, sizeof *nodes);
    bool ok = references && nodes;
    if (ok) {
        Range all = {box_empty(), box_empty(), 0, (uint32_t)count, (uint32_t)room, 0};
        for (uint32_t i = 0; i < count; i++) {
            references[i] = reference_create(primitive_box(&primitives[i]), i);
            range_include(&all, references[i]);
        }
        Builder builder = {
            .splitter = {primitives, references, LEAST_OVERLAP_SHARE * box_area(all.bounds)},
            .nodes = nodes,
        };
        ok = build_from_root(&builder, (Job){all, 0}, pool);
    }
    free(references);
    if (!ok) {
        free(nodes);
        return error_out_of_memory(error);
    }
    *out = (BinaryTree){nodes, 2 * room};
    return true;
}
