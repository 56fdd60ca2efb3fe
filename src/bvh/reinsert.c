/* After Bittner, Hapala and Havran (2013), with the parallel search of Meister and Bittner (2018).
 * It works on a copy of the top of the BVH, whose large nodes account for most of the cost. */
#include "bvh/reinsert.h"

#include "base/memory.h"
#include "bvh/split.h"

#include <stdlib.h>

#define ROUNDS 4
/* The batches in a round. Nodes that search in one batch do not see each other's moves. */
#define BATCHES 8U
#define MIN_GAIN 0.005f /* A share of the area of the moved node's parent. */
#define MAX_VISITS 128  /* Limits a search, which would visit every node if all overlapped. */
#define NODES_PER_TASK 128
#define MAX_LEAF_DEPTH MAX_HEURISTIC_DEPTH /* No move takes a leaf deeper than this. */

/* A node of the copy. A leaf of the copy is a subtree that moves only as a whole. */
typedef struct TopNode {
    Box box;
    float area;
    uint32_t parent;        /* NO_INDEX for the root. */
    uint32_t children[2];   /* NO_INDEX for a leaf. */
    uint32_t index, height; /* As in BinaryNode. */
    uint32_t next_in_bucket;
} TopNode;

/* Makes `node` the sibling of `target`. */
typedef struct Move {
    float gain;
    uint32_t node, target;
} Move;

typedef struct TopBvh {
    TopNode *nodes;
    Move *moves;
    uint32_t count, root;
    uint32_t batch;
} TopBvh;

static bool is_inner(const TopNode *node)
{
    return node->children[0] != NO_INDEX;
}

static uint32_t sibling_of(const TopNode *nodes, uint32_t node)
{
    const uint32_t *children = nodes[nodes[node].parent].children;
    return children[0] ^ children[1] ^ node;
}

/* ---- Copying the top of the BVH ------------------------------------------------------------ */

static uint32_t add_leaf(TopBvh *top, const BinaryNode *node, uint32_t parent)
{
    const Box box = binary_box(node);
    top->nodes[top->count] = (TopNode){box,         box_area(box), parent,  {NO_INDEX, NO_INDEX},
                                       node->index, node->height,  NO_INDEX};
    return top->count++;
}

/* Opens the largest leaves first, sorted roughly into four buckets for each power of two. */
static void copy_top(TopBvh *top, const BinaryNode *binary, uint32_t capacity)
{
    enum {
        BUCKET_SHIFT = 21,
        BUCKETS = 1 << (31 - BUCKET_SHIFT)
    };
    uint32_t heads[BUCKETS];
    memset(heads, 0xff, sizeof heads);
    heads[BUCKETS - 1] = add_leaf(top, &binary[0], NO_INDEX);
    for (int bucket = BUCKETS - 1; bucket >= 0; bucket--) {
        while (heads[bucket] != NO_INDEX && top->count + 2 <= capacity) {
            const uint32_t inner = heads[bucket];
            heads[bucket] = top->nodes[inner].next_in_bucket;
            for (uint32_t i = 0; i < 2; i++) {
                const uint32_t leaf = add_leaf(top, &binary[top->nodes[inner].index + i], inner);
                top->nodes[inner].children[i] = leaf;
                if (top->nodes[leaf].height == 0)
                    continue;
                const uint32_t own = min_uint(float_to_bits(top->nodes[leaf].area) >> BUCKET_SHIFT,
                                              (uint32_t)bucket);
                top->nodes[leaf].next_in_bucket = heads[own];
                heads[own] = leaf;
            }
        }
    }
}

/* Each inner node keeps the two array entries that its original children had. */
static void copy_back(const TopBvh *top, BinaryNode *binary)
{
    for (uint32_t i = 0; i < top->count; i++) {
        const TopNode *node = &top->nodes[i];
        const TopNode *parent = i == top->root ? NULL : &top->nodes[node->parent];
        const uint32_t place = parent ? parent->index + (parent->children[1] == i) : 0;
        binary[place] = binary_node(node->box, node->index, node->height);
    }
}

/* ---- Finding moves ------------------------------------------------------------------------- */

typedef struct MoveSearch {
    const TopNode *nodes, *moved;
    Move best;
    int visits_left;
} MoveSearch;

static void consider(MoveSearch *search, uint32_t target, float gain)
{
    if (gain > search->best.gain) {
        search->best.gain = gain;
        search->best.target = target;
    }
}

/* `saving` is how much area the move saves in the ancestors of `target`. */
static void search_below(MoveSearch *search, uint32_t target, float saving)
{
    const TopNode *node = &search->nodes[target];
    const float gain = saving - box_area(box_union(node->box, search->moved->box));
    consider(search, target, gain);
    const float saving_below = gain + node->area;
    for (int i = 0; i < 2 && is_inner(node); i++) {
        if (saving_below - search->moved->area > search->best.gain && search->visits_left-- > 0)
            search_below(search, node->children[i], saving_below);
    }
}

/* Climbs from the node to the root, and searches the other child of each ancestor. */
static Move find_move(const TopNode *nodes, uint32_t index)
{
    const TopNode *moved = &nodes[index];
    float saving = moved->parent == NO_INDEX ? 0.0f : nodes[moved->parent].area;
    MoveSearch search = {nodes, moved, {MIN_GAIN * saving, index, NO_INDEX}, MAX_VISITS};
    Box left_behind = box_empty();
    for (uint32_t from = index; nodes[from].parent != NO_INDEX; from = nodes[from].parent) {
        const uint32_t inner = nodes[from].parent;
        const uint32_t other = sibling_of(nodes, from);
        search_below(&search, other, saving);
        left_behind = box_union(left_behind, nodes[other].box);
        if (from == index)
            continue;
        const float shrunk = box_area(left_behind);
        consider(&search, inner, saving - shrunk);
        saving += nodes[inner].area - shrunk;
    }
    return search.best;
}

static void find_move_task(void *context, size_t index)
{
    const TopBvh *top = context;
    top->moves[index] = find_move(top->nodes, (uint32_t)index * BATCHES + top->batch);
}

/* ---- Making moves -------------------------------------------------------------------------- */

/* Refits up to the root, and returns how much the area of the inner nodes grows. */
static float refit_from(TopNode *nodes, uint32_t index)
{
    float growth = 0.0f;
    for (; index != NO_INDEX; index = nodes[index].parent) {
        TopNode *inner = &nodes[index];
        const TopNode *first = &nodes[inner->children[0]];
        const TopNode *second = &nodes[inner->children[1]];
        const Box box = box_union(first->box, second->box);
        const uint32_t height = 1 + max_uint(first->height, second->height);
        if (height == inner->height &&
            !float4_lanes((box.min != inner->box.min) | (box.max != inner->box.max)))
            break;
        const float area = box_area(box);
        growth += area - inner->area;
        inner->box = box;
        inner->area = area;
        inner->height = height;
    }
    return growth;
}

static void replace_node(TopBvh *top, uint32_t newcomer, uint32_t of)
{
    const uint32_t parent = top->nodes[newcomer].parent = top->nodes[of].parent;
    if (parent == NO_INDEX)
        top->root = newcomer;
    else
        top->nodes[parent].children[top->nodes[parent].children[1] == of] = newcomer;
}

/* Moves a node together with its parent. Returns how much the area of the inner nodes grows. */
static float reinsert(TopBvh *top, uint32_t node, uint32_t target)
{
    TopNode *nodes = top->nodes;
    const uint32_t inner = nodes[node].parent;
    replace_node(top, sibling_of(nodes, node), inner);
    const float growth = refit_from(nodes, nodes[inner].parent);
    replace_node(top, inner, target);
    nodes[inner].children[0] = node;
    nodes[inner].children[1] = target;
    nodes[inner].height = 0; /* So that refitting does not stop here. */
    nodes[target].parent = inner;
    return growth + refit_from(nodes, inner);
}

/* Earlier moves may have spoiled this one, so it is checked, and undone unless it saves area. */
static void try_move(TopBvh *top, Move move)
{
    const TopNode *nodes = top->nodes;
    if (move.target == nodes[move.node].parent)
        return;
    uint32_t depth = 0;
    for (uint32_t above = move.target; above != NO_INDEX; above = nodes[above].parent, depth++) {
        if (above == move.node)
            return;
    }
    if (depth + max_uint(nodes[move.node].height, nodes[move.target].height) > MAX_LEAF_DEPTH)
        return;
    const uint32_t sibling = sibling_of(nodes, move.node);
    if (!(reinsert(top, move.node, move.target) < 0.0f))
        reinsert(top, move.node, sibling);
}

static int compare_best_first(const void *a, const void *b)
{
    const Move *first = a;
    const Move *second = b;
    if (first->gain != second->gain)
        return first->gain > second->gain ? -1 : 1;
    return first->node < second->node ? -1 : 1;
}

static void run_batch(TopBvh *top, ThreadPool *pool)
{
    const uint32_t searches = (top->count + BATCHES - 1 - top->batch) / BATCHES;
    if (searches == 0)
        return;
    pool_for_small(pool, searches, NODES_PER_TASK, find_move_task, top);
    size_t move_count = 0;
    for (uint32_t i = 0; i < searches; i++) {
        if (top->moves[i].target != NO_INDEX)
            top->moves[move_count++] = top->moves[i];
    }
    qsort(top->moves, move_count, sizeof(Move), compare_best_first);
    for (size_t i = 0; i < move_count; i++)
        try_move(top, top->moves[i]);
}

bool binary_bvh_reinsert(BinaryBvh *bvh, uint32_t inner_count, ThreadPool *pool)
{
    if (bvh->nodes[0].height < 2)
        return true;
    const uint32_t capacity = 1 + 2 * inner_count;
    TopBvh top = {.nodes = memory_for_table(capacity, sizeof(TopNode)),
                  .moves = memory_for_table(capacity / BATCHES + 1, sizeof(Move))};
    const bool ok = top.nodes && top.moves;
    if (ok) {
        copy_top(&top, bvh->nodes, capacity);
        for (int round = 0; round < ROUNDS; round++) {
            for (top.batch = 0; top.batch < BATCHES; top.batch++)
                run_batch(&top, pool);
        }
        copy_back(&top, bvh->nodes);
    }
    free(top.nodes);
    free(top.moves);
    return ok;
}
