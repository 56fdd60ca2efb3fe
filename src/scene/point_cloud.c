#include "scene/point_cloud.h"

#include "base/memory.h"
#include "kernel/sample/sampler.h"

#define NEIGHBOURS 4
#define PARALLEL_LEVELS 7 /* Below these, one thread sorts a whole subtree. */
#define AXIS_SAMPLES 32U
#define RUNS_PER_TASK 1024

/* A search stops after this many leaves. Only heaps of identical points come near it. */
#define MOST_SEARCHED_LEAVES 64

typedef struct Split {
    float position;
    uint32_t axis;
} Split;

/* The tree is implicit: a node is a range of the points, and its middle follows from its size. */
typedef struct KdTree {
    CloudPoint *points;
    uint32_t count;
    Split *splits; /* By the node's middle, in runs. */
    float *spacings;
    uint32_t level; /* The one that is being split. */
} KdTree;

typedef struct Range {
    uint32_t begin, end;
} Range;

static bool is_leaf(Range range)
{
    return range.end - range.begin <= CAPSULE_RUN;
}

/* The first child's size is the largest power of two that leaves something for the second. */
static uint32_t middle_of(Range range)
{
    return range.begin + (1U << (31 - __builtin_clz(range.end - range.begin - 1)));
}

static Range child_of(Range range, bool second)
{
    return second ? (Range){middle_of(range), range.end} : (Range){range.begin, middle_of(range)};
}

static Vec3 position_of(const CloudPoint *point)
{
    return vec3(point->position[0], point->position[1], point->position[2]);
}

static uint32_t widest_axis(const CloudPoint *points, Range range)
{
    const uint32_t stride = (range.end - range.begin) / AXIS_SAMPLES + 1;
    Vec3 least = position_of(&points[range.end - 1]);
    Vec3 most = least;
    for (uint32_t i = range.begin; i < range.end; i += stride) {
        least = vec3_min(least, position_of(&points[i]));
        most = vec3_max(most, position_of(&points[i]));
    }
    return vec3_largest_axis(vec3_sub(most, least));
}

/* Moves the points below `limit` to the front, and gives their end. It always swaps, since a branch
 * here could not be predicted. */
static uint32_t partition(CloudPoint *points, Range range, uint32_t axis, float limit)
{
    uint32_t front = range.begin;
    for (uint32_t i = range.begin; i < range.end; i++) {
        const CloudPoint point = points[i];
        const bool is_below = points[i].position[axis] < limit;
        points[i] = points[front];
        points[front] = point;
        front += is_below;
    }
    return front;
}

static float median_of_three(float a, float b, float c)
{
    return max_float(min_float(a, b), min_float(max_float(a, b), c));
}

static float choose_pivot(const CloudPoint *points, Range range, uint32_t axis)
{
    const uint64_t size = range.end - range.begin;
    const uint32_t seed = hash_pair(range.begin, range.end);
    float drawn[3];
    for (uint32_t i = 0; i < 3; i++)
        drawn[i] = points[range.begin + (hash_pair(seed, i) * size >> 32)].position[axis];
    return median_of_three(drawn[0], drawn[1], drawn[2]);
}

/* Hoare's quickselect, which leaves no point before the middle above any from there on. */
static void split_node(const KdTree *tree, Range range)
{
    const uint32_t middle = middle_of(range);
    const uint32_t axis = widest_axis(tree->points, range);
    for (;;) {
        const float pivot = choose_pivot(tree->points, range, axis);
        tree->splits[middle / CAPSULE_RUN] = (Split){pivot, axis};
        uint32_t cut = partition(tree->points, range, axis, pivot);
        if (cut == range.begin) { /* The pivot is the least, so its equals are set apart. */
            cut = partition(tree->points, range, axis, nextafterf(pivot, INFINITY));
            if (cut > middle)
                return;
        } else if (cut == middle) {
            return;
        }
        range = cut > middle ? (Range){range.begin, cut} : (Range){cut, range.end};
    }
}

static void split_subtree(const KdTree *tree, Range range)
{
    if (is_leaf(range))
        return;
    split_node(tree, range);
    split_subtree(tree, child_of(range, false));
    split_subtree(tree, child_of(range, true));
}

/* The bits of `path` lead from the root to a node of the tree's present level. */
static void split_task(void *context, size_t path)
{
    const KdTree *tree = context;
    Range range = {0, tree->count};
    for (uint32_t bit = 0; bit < tree->level && !is_leaf(range); bit++)
        range = child_of(range, path >> bit & 1);
    if (tree->level == PARALLEL_LEVELS)
        split_subtree(tree, range);
    else if (!is_leaf(range))
        split_node(tree, range);
}

typedef struct NeighbourSearch {
    const CloudPoint *from;
    float nearest[NEIGHBOURS]; /* Squared distances above 0, the least first. */
    int leaves_left;
} NeighbourSearch;

static void search_leaf(const KdTree *tree, Range range, NeighbourSearch *search)
{
    for (uint32_t i = range.begin; i < range.end; i++) {
        const Vec3 offset = vec3_sub(position_of(&tree->points[i]), position_of(search->from));
        float distance = vec3_dot(offset, offset);
        distance = distance > 0.0f ? distance : INFINITY;
        for (int rank = 0; rank < NEIGHBOURS; rank++) {
            const float kept = search->nearest[rank];
            search->nearest[rank] = min_float(kept, distance);
            distance = max_float(kept, distance);
        }
    }
    search->leaves_left--;
}

static void search_node(const KdTree *tree, Range range, NeighbourSearch *search)
{
    if (is_leaf(range)) {
        search_leaf(tree, range, search);
        return;
    }
    const Split split = tree->splits[middle_of(range) / CAPSULE_RUN];
    const float gap = search->from->position[split.axis] - split.position;
    search_node(tree, child_of(range, gap >= 0.0f), search);
    if (gap * gap < search->nearest[NEIGHBOURS - 1] && search->leaves_left > 0)
        search_node(tree, child_of(range, gap < 0.0f), search);
}

/* With too few neighbours, it is the distance to the last of them. */
static float neighbour_distance(const KdTree *tree, uint32_t point)
{
    NeighbourSearch search = {&tree->points[point], .leaves_left = MOST_SEARCHED_LEAVES};
    for (int rank = 0; rank < NEIGHBOURS; rank++)
        search.nearest[rank] = INFINITY;
    search_node(tree, (Range){0, tree->count}, &search);
    float farthest = 0.0f;
    for (int rank = 0; rank < NEIGHBOURS && isfinite(search.nearest[rank]); rank++)
        farthest = search.nearest[rank];
    return sqrtf(farthest);
}

/* The median of three points is even enough, and is not swayed by a stray one. */
static void spacing_task(void *context, size_t run)
{
    const KdTree *tree = context;
    const uint32_t last = min_uint(((uint32_t)run + 1) * CAPSULE_RUN, tree->count) - 1;
    const uint32_t first = last - min_uint(last, CAPSULE_RUN - 1); /* A short run borrows some. */
    tree->spacings[run] =
        median_of_three(neighbour_distance(tree, first), neighbour_distance(tree, last),
                        neighbour_distance(tree, first + (last - first) / 2));
}

bool cloud_sort(CloudPoint *points, uint32_t count, ThreadPool *pool, float *spacings)
{
    const uint32_t runs = cloud_run_count(count);
    KdTree tree = {points, count, memory_zeroed(runs, sizeof(Split)), .level = 0};
    if (!tree.splits)
        return false;
    tree.spacings = spacings;
    if (runs <= RUNS_PER_TASK)
        split_subtree(&tree, (Range){0, count});
    for (; runs > RUNS_PER_TASK && tree.level <= PARALLEL_LEVELS; tree.level++)
        pool_for(pool, (size_t)1 << tree.level, split_task, &tree);
    if (spacings)
        pool_for_small(pool, runs, RUNS_PER_TASK, spacing_task, &tree);
    free(tree.splits);
    return true;
}
