/* Collapses a binary tree into the wide one of least cost, by the dynamic programming of Ylitie,
 * Karras and Laine (2017). */
#include "compile/bvh/wide.h"

#include "base/error.h"
#include "base/large_array.h"
#include "compile/bvh/binary.h"
#include "compile/bvh/box.h"

#define SHARED_LEVELS 9 /* Plans below this depth are made in parallel. */
#define NODES_PER_TASK 256

/* For an inner binary node, by the number of slots that it may fill, less one. */
typedef struct Plan {
    float costs[TREE_WIDTH - 1];
    uint8_t lower_slots[TREE_WIDTH]; /* Those given to its first child; 0 to stay in one piece. */
    bool is_leaf;                    /* When in one piece. */
    bool is_all_triangles;
} Plan;

/* The binary nodes that become one wide node's children. */
typedef struct Family {
    uint32_t source;
    uint32_t members[TREE_WIDTH]; /* By slot; NO_INDEX where empty. */
} Family;

typedef struct Collapser {
    const Primitive *primitives;
    const BinaryNode *nodes;
    Plan *plans; /* By half the index of a node's first child. */
    TreeCosts costs;
    uint32_t subtrees[1 << SHARED_LEVELS];
    size_t subtree_count;
    Forest *forest;
    ARRAY(Family) families; /* Beside this tree's wide nodes. */
    size_t root, level_begin, level_end;
} Collapser;

static Plan plan_of(const Collapser *collapser, uint32_t node_index)
{
    const BinaryNode *node = &collapser->nodes[node_index];
    if (node->count > 1)
        return collapser->plans[node->index / 2];
    Plan plan = {.is_leaf = true};
    plan.is_all_triangles = primitive_is_triangle(collapser->primitives[node->index].flags);
    const float cost = aabb_area(node->box) * (collapser->costs.leaf + collapser->costs.triangle);
    for (int i = 0; i < TREE_WIDTH - 1; i++)
        plan.costs[i] = cost;
    return plan;
}

static void plan_node(const Collapser *collapser, const BinaryNode *node)
{
    const Plan lower = plan_of(collapser, node->index);
    const Plan upper = plan_of(collapser, node->index + 1);
    Plan plan = {.is_all_triangles = lower.is_all_triangles && upper.is_all_triangles};
    float shared[TREE_WIDTH] = {0};
    for (int slots = 2; slots <= TREE_WIDTH; slots++) {
        float least = INFINITY;
        int best = 1;
        for (int given = 1; given < slots; given++) {
            const float cost = lower.costs[given - 1] + upper.costs[slots - given - 1];
            best = cost < least ? given : best;
            least = min_float(cost, least);
        }
        shared[slots - 1] = least;
        plan.lower_slots[slots - 1] = (uint8_t)best;
    }
    const TreeCosts *costs = &collapser->costs;
    const float area = aabb_area(node->box);
    const float as_inner = area + shared[TREE_WIDTH - 1];
    const float as_leaf = area * (costs->leaf + costs->triangle * (float)node->count);
    plan.is_leaf =
        plan.is_all_triangles && node->count <= costs->largest_leaf && as_leaf <= as_inner;
    plan.costs[0] = plan.is_leaf ? as_leaf : as_inner;
    for (int i = 1; i < TREE_WIDTH - 1; i++) {
        plan.costs[i] = min_float(shared[i], plan.costs[0]);
        if (plan.costs[0] < shared[i])
            plan.lower_slots[i] = 0;
    }
    collapser->plans[node->index / 2] = plan;
}

/* Plans the nodes less than `levels` below this one, children first. */
static void plan_levels(const Collapser *collapser, uint32_t node_index, uint32_t levels)
{
    const BinaryNode *node = &collapser->nodes[node_index];
    if (node->count == 1 || levels == 0)
        return;
    plan_levels(collapser, node->index, levels - 1);
    plan_levels(collapser, node->index + 1, levels - 1);
    plan_node(collapser, node);
}

static void list_subtrees(Collapser *collapser, uint32_t node_index, uint32_t levels)
{
    const BinaryNode *node = &collapser->nodes[node_index];
    if (levels == 0) {
        collapser->subtrees[collapser->subtree_count++] = node_index;
    } else if (node->count > 1) {
        list_subtrees(collapser, node->index, levels - 1);
        list_subtrees(collapser, node->index + 1, levels - 1);
    }
}

static void plan_subtree_task(void *context, size_t index)
{
    const Collapser *collapser = context;
    plan_levels(collapser, collapser->subtrees[index], UINT32_MAX);
}

/* Appends the binary nodes that the plan makes of one, given so many slots. */
static int gather(const Collapser *collapser, uint32_t node_index, int slots, uint32_t *out)
{
    const BinaryNode *node = &collapser->nodes[node_index];
    const int given =
        node->count > 1 ? collapser->plans[node->index / 2].lower_slots[slots - 1] : 0;
    if (given == 0) {
        *out = node_index;
        return 1;
    }
    const int lower_count = gather(collapser, node->index, given, out);
    return lower_count + gather(collapser, node->index + 1, slots - given, out + lower_count);
}

/* Greedily gives each child the slot whose corner of the parent it lies furthest toward. */
static void assign_slots(const Collapser *collapser, const uint32_t *children, int count,
                         Family *family)
{
    const Aabb parent = collapser->nodes[family->source].box;
    float fit[TREE_WIDTH][TREE_WIDTH];
    for (int child = 0; child < count; child++) {
        const Aabb box = collapser->nodes[children[child]].box;
        const Vec3 away = vec3_sub(vec3_add(box.min, box.max), vec3_add(parent.min, parent.max));
        for (int slot = 0; slot < TREE_WIDTH; slot++)
            fit[child][slot] = ((slot & 1) ? away.x : -away.x) + ((slot & 2) ? away.y : -away.y) +
                               ((slot & 4) ? away.z : -away.z);
    }
    memset(family->members, 0xff, sizeof family->members);
    uint32_t free_slots = (1U << TREE_WIDTH) - 1;
    for (uint32_t waiting = (1U << count) - 1; waiting;) {
        int best_child = __builtin_ctz(waiting);
        int best_slot = __builtin_ctz(free_slots);
        for (uint32_t rest = waiting; rest; rest &= rest - 1) {
            const int child = __builtin_ctz(rest);
            for (uint32_t slots = free_slots; slots; slots &= slots - 1) {
                const int slot = __builtin_ctz(slots);
                if (fit[child][slot] > fit[best_child][best_slot]) {
                    best_child = child;
                    best_slot = slot;
                }
            }
        }
        family->members[best_slot] = children[best_child];
        waiting &= ~(1U << best_child);
        free_slots &= ~(1U << best_slot);
    }
}

static WideNode *level_node(const Collapser *collapser, size_t index)
{
    return &collapser->forest->nodes.items[collapser->root + collapser->level_begin + index];
}

static void form_node_task(void *context, size_t index)
{
    const Collapser *collapser = context;
    Family *family = &collapser->families.items[collapser->level_begin + index];
    WideNode *node = level_node(collapser, index);
    uint32_t children[TREE_WIDTH];
    const int count = gather(collapser, family->source, TREE_WIDTH, children);
    assign_slots(collapser, children, count, family);
    *node = (WideNode){0};
    for (int slot = 0; slot < TREE_WIDTH; slot++) {
        if (family->members[slot] == NO_INDEX)
            continue;
        const BinaryNode *child = &collapser->nodes[family->members[slot]];
        node->boxes[slot] = child->box;
        if (child->count == 1 || collapser->plans[child->index / 2].is_leaf)
            node->leaf_sizes[slot] = (uint8_t)child->count;
        else
            node->inner_slots |= 1U << slot;
    }
}

static Primitive *copy_leaves(const Collapser *collapser, uint32_t node_index, Primitive *out)
{
    const BinaryNode *node = &collapser->nodes[node_index];
    if (node->count > 1)
        return copy_leaves(collapser, node->index + 1, copy_leaves(collapser, node->index, out));
    *out = collapser->primitives[node->index];
    return out + 1;
}

static void fill_leaves_task(void *context, size_t index)
{
    const Collapser *collapser = context;
    const Family *family = &collapser->families.items[collapser->level_begin + index];
    const WideNode *node = level_node(collapser, index);
    Primitive *out = collapser->forest->primitives.items + node->first_primitive;
    for (int slot = 0; slot < TREE_WIDTH; slot++) {
        if (node->leaf_sizes[slot] > 0)
            out = copy_leaves(collapser, family->members[slot], out);
    }
}

/* Numbers the level's leaves, and queues its inner children as the next level. */
static bool number_level(Collapser *collapser)
{
    Forest *forest = collapser->forest;
    for (size_t i = collapser->level_begin; i < collapser->level_end; i++) {
        WideNode *node = &forest->nodes.items[collapser->root + i];
        node->first_child = (uint32_t)(collapser->root + collapser->families.count);
        node->first_primitive = (uint32_t)forest->primitives.count;
        node->first_leaf = forest->leaf_count;
        for (int slot = 0; slot < TREE_WIDTH; slot++) {
            forest->primitives.count += node->leaf_sizes[slot];
            forest->leaf_count += node->leaf_sizes[slot] > 0;
            const Family child = {.source = collapser->families.items[i].members[slot]};
            if ((node->inner_slots >> slot & 1) && !array_push(&collapser->families, child))
                return false;
        }
    }
    return true;
}

static bool collapse(Collapser *collapser, ThreadPool *pool, TreeRoot *root)
{
    Forest *forest = collapser->forest;
    list_subtrees(collapser, 0, SHARED_LEVELS);
    if (collapser->subtree_count > 0)
        pool_for(pool, collapser->subtree_count, plan_subtree_task, collapser);
    plan_levels(collapser, 0, SHARED_LEVELS);

    if (!array_reserve_large(&forest->primitives,
                             forest->primitives.count + collapser->nodes[0].count) ||
        !array_push(&collapser->families, (Family){.source = 0}))
        return false;
    for (; collapser->level_end < collapser->families.count; root->depth++) {
        collapser->level_begin = collapser->level_end;
        collapser->level_end = collapser->families.count;
        if (!array_reserve(&forest->nodes, collapser->root + collapser->level_end))
            return false;
        forest->nodes.count = collapser->root + collapser->level_end;
        const size_t level_size = collapser->level_end - collapser->level_begin;
        pool_for_small(pool, level_size, NODES_PER_TASK, form_node_task, collapser);
        if (!number_level(collapser))
            return false;
        pool_for_small(pool, level_size, NODES_PER_TASK, fill_leaves_task, collapser);
    }
    return true;
}

bool forest_add_tree(Forest *forest, const Primitive *primitives, size_t count,
                     const TreeOptions *options, TreeRoot *out, HelioError *error)
{
    *out = (TreeRoot){.node = (uint32_t)forest->nodes.count};
    if (count == 0)
        return array_push(&forest->nodes, (WideNode){0}) || error_out_of_memory(error);
    BinaryTree tree;
    if (!binary_tree_build(primitives, count, options->spatial_splits, options->pool, &tree, error))
        return false;
    Collapser collapser = {
        .primitives = primitives,
        .nodes = tree.nodes,
        .plans = memory_for_table(tree.node_capacity / 2, sizeof(Plan)),
        .costs = options->costs,
        .forest = forest,
        .root = out->node,
    };
    const bool ok = collapser.plans && collapse(&collapser, options->pool, out);
    array_free(&collapser.families);
    free(collapser.plans);
    free(tree.nodes);
    return ok || error_out_of_memory(error);
}

void forest_free(Forest *forest)
{
    array_free(&forest->nodes);
    array_free(&forest->primitives);
    forest->leaf_count = 0;
}
