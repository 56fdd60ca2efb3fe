#include "bvh/plan.h"

#include "base/memory.h"

#include <float.h>

#define MAX_TASK_HEIGHT 13U /* Subtrees up to this height are planned in parallel. */
#define SUBTREES_PER_TASK 8
#define NODES_AHEAD 128U

/* A cost carries a number of slots in its lowest bits, so that one minimum finds both. */
#define SLOT_BITS 7

/* The least SAH costs of a subtree. Lane K is for a subtree that may fill K + 1 slots. */
typedef struct PlanOutcome {
    Float4 costs[2];
    uint32_t count; /* The number of its references. */
    bool is_all_triangles;
} PlanOutcome;

typedef struct Subtree {
    uint32_t node;
    PlanOutcome outcome;
} Subtree;

typedef struct CollapsePlanner {
    CollapsePlan plan;
    uint32_t last_node;
    BvhCosts costs;
    ARRAY(Subtree) subtrees;
    size_t subtrees_taken;
} CollapsePlanner;

static inline Float4 marked(Float4 costs, int lower_slots)
{
    return (Float4)(((Int4)costs & ~SLOT_BITS) | (lower_slots - 1));
}

/* The least costs of two siblings that share from two to nine slots. An impossible or overflowed
 * cost is infinite, so marking it makes a NaN, which the minimum ignores. */
static inline void share_slots(const PlanOutcome *lower, const PlanOutcome *upper, Float4 shared[2])
{
    Float4 rest[2] = {upper->costs[0], upper->costs[1]};
    shared[0] = shared[1] = marked(float4_splat(FLT_MAX), 1);
#pragma GCC unroll 7
    for (int given = 1; given < BVH_WIDTH; given++) {
        const float cost = lower->costs[(given - 1) / 4][(given - 1) % 4];
        if (given <= 4)
            shared[0] = float4_min(marked(rest[0] + cost, given), shared[0]);
        shared[1] = float4_min(marked(rest[1] + cost, given), shared[1]);
        rest[1] = float4_shift_in(rest[0], rest[1]);
        rest[0] = float4_shift_in(float4_splat(INFINITY), rest[0]);
    }
}

static inline PlanOutcome plan_node(const CollapsePlanner *planner, const BinaryNode *node,
                                    const PlanOutcome *lower, const PlanOutcome *upper)
{
    PlanOutcome outcome = {.count = lower->count + upper->count,
                           .is_all_triangles = lower->is_all_triangles && upper->is_all_triangles};
    Float4 shared[2];
    share_slots(lower, upper, shared);
    const BvhCosts *costs = &planner->costs;
    const float area = box_area(binary_box(node));
    const float as_inner = area + shared[1][2]; /* That lane is for eight slots. */
    const float as_leaf = area * (costs->leaf + costs->triangle * (float)outcome.count);
    const bool is_leaf =
        outcome.is_all_triangles & (outcome.count <= costs->largest_leaf) & (as_leaf <= as_inner);
    const Float4 whole = float4_splat(is_leaf ? as_leaf : as_inner);
    outcome.costs[0] = float4_min(float4_shift_in(whole, shared[0]), whole);
    outcome.costs[1] = float4_min(float4_shift_in(shared[0], shared[1]), whole);

    const Int4 fills_a_node = {0, 0, -1, 0}; /* Given all eight slots, it is always opened. */
    const Int4 few = (((Int4)shared[0] & SLOT_BITS) + 1) & (shared[0] <= whole);
    const Int4 many = (((Int4)shared[1] & SLOT_BITS) + 1) & ((shared[1] <= whole) | fills_a_node);
    CollapseChoice *choice = &planner->plan.choices[node->index / 2];
    choice->leaf_size = is_leaf ? (uint8_t)outcome.count : 0;
    for (int i = 0; i < BVH_WIDTH - 1; i++)
        choice->lower_slots[i] = (uint8_t)(i < 4 ? few : many)[i % 4];
    return outcome;
}

static PlanOutcome plan_inner(const CollapsePlanner *planner, const BinaryNode *node);

static inline PlanOutcome plan_subtree(const CollapsePlanner *planner, const BinaryNode *node)
{
    if (node->height > 0)
        return plan_inner(planner, node);
    const Float4 cost =
        float4_splat(box_area(binary_box(node)) * (planner->costs.leaf + planner->costs.triangle));
    return (PlanOutcome){{cost, cost}, 1, !(node->index & TAG_NOT_TRIANGLE)};
}

static PlanOutcome plan_inner(const CollapsePlanner *planner, const BinaryNode *node)
{
    const BinaryNode *children = &planner->plan.nodes[node->index];
    /* The builder stores nodes from left to right, but this traversal jumps too much for the
     * hardware prefetcher to notice. */
    __builtin_prefetch(
        &planner->plan.nodes[min_uint(node->index + NODES_AHEAD, planner->last_node)]);
    const PlanOutcome lower = plan_subtree(planner, &children[0]);
    const PlanOutcome upper = plan_subtree(planner, &children[1]);
    return plan_node(planner, node, &lower, &upper);
}

static void plan_subtree_task(void *context, size_t index)
{
    const CollapsePlanner *planner = context;
    Subtree *subtree = &planner->subtrees.items[index];
    subtree->outcome = plan_subtree(planner, &planner->plan.nodes[subtree->node]);
}

static bool list_subtrees(CollapsePlanner *planner, uint32_t index)
{
    const BinaryNode *node = &planner->plan.nodes[index];
    if (node->height <= MAX_TASK_HEIGHT)
        return array_push(&planner->subtrees, (Subtree){.node = index});
    return list_subtrees(planner, node->index) && list_subtrees(planner, node->index + 1);
}

/* Visits the subtrees in the same order as list_subtrees. */
static PlanOutcome plan_top(CollapsePlanner *planner, uint32_t index)
{
    const BinaryNode *node = &planner->plan.nodes[index];
    if (node->height <= MAX_TASK_HEIGHT)
        return planner->subtrees.items[planner->subtrees_taken++].outcome;
    const PlanOutcome lower = plan_top(planner, node->index);
    const PlanOutcome upper = plan_top(planner, node->index + 1);
    return plan_node(planner, node, &lower, &upper);
}

bool plan_create(const BinaryBvh *bvh, BvhCosts costs, ThreadPool *pool, CollapsePlan *out)
{
    CollapseChoice *choices = memory_for_table(bvh->node_capacity / 2, sizeof *choices);
    CollapsePlanner planner = {.plan = {bvh->nodes, choices, 0},
                               .last_node = (uint32_t)bvh->node_capacity - 1,
                               .costs = costs};
    const bool ok = choices && list_subtrees(&planner, 0);
    if (ok) {
        pool_for_small(pool, planner.subtrees.count, SUBTREES_PER_TASK, plan_subtree_task,
                       &planner);
        *out = (CollapsePlan){bvh->nodes, choices, plan_top(&planner, 0).count};
    } else {
        free(choices);
    }
    array_free(&planner.subtrees);
    return ok;
}

int plan_children(const CollapsePlan *plan, uint32_t node, uint32_t children[BVH_WIDTH])
{
    /* Breadth first, so that the nodes of a level are fetched together. */
    struct {
        uint32_t node;
        int slots;
    } queue[2 * BVH_WIDTH - 1] = {{node, BVH_WIDTH}};
    int count = 0;
    for (int i = 0, end = 1; i < end; i++) {
        const BinaryNode *child = &plan->nodes[queue[i].node];
        const int slots = queue[i].slots;
        const int given = slots > 1 && child->height > 0
                              ? plan->choices[child->index / 2].lower_slots[slots - 2]
                              : 0;
        if (given == 0) {
            children[count++] = queue[i].node;
            continue;
        }
        __builtin_prefetch(&plan->nodes[child->index]);
        queue[end].node = child->index;
        queue[end++].slots = given;
        queue[end].node = child->index + 1;
        queue[end++].slots = slots - given;
    }
    return count;
}
