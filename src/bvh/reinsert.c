/* After Bittner, Hapala and Havran (2013), with the parallel search of Meister and Bittner (2018).
 * It works on a copy of the tree's crown: the nodes of largest area, where most of the cost is. */
#include "bvh/reinsert.h"

#include "base/memory.h"
#include "bvh/split.h"

#include <stdlib.h>

#define ROUNDS 4
/* In a round. Limbs that search in the same turn do not see each other's moves. */
#define TURNS 8U
#define LEAST_GAIN 0.005f /* Of the area of the limb's parent. */
#define MOST_VISITS 128   /* In a search, which could visit every limb where all overlap. */
#define LIMBS_PER_TASK 128
#define TALLEST_TREE MAX_HEURISTIC_DEPTH /* No move takes a leaf deeper than this. */

/* A fork, or a tip: a subtree that moves only as a whole. */
typedef struct Limb {
    Box box;
    float area;
    uint32_t parent;        /* NO_INDEX for the root. */
    uint32_t children[2];   /* NO_INDEX for a tip. */
    uint32_t index, height; /* As in BinaryNode. */
    uint32_t next_in_bucket;
} Limb;

/* Makes `limb` the sibling of `target`. */
typedef struct Move {
    float gain;
    uint32_t limb, target;
} Move;

typedef struct Crown {
    Limb *limbs;
    Move *moves;
    uint32_t count, root;
    uint32_t turn;
} Crown;

static bool is_fork(const Limb *limb)
{
    return limb->children[0] != NO_INDEX;
}

static uint32_t sibling_of(const Limb *limbs, uint32_t limb)
{
    const uint32_t *children = limbs[limbs[limb].parent].children;
    return children[0] ^ children[1] ^ limb;
}

/* ---- Copying the crown --------------------------------------------------------------------- */

static uint32_t add_tip(Crown *crown, const BinaryNode *node, uint32_t parent)
{
    const Box box = binary_box(node);
    crown->limbs[crown->count] = (Limb){box,         box_area(box), parent,  {NO_INDEX, NO_INDEX},
                                        node->index, node->height,  NO_INDEX};
    return crown->count++;
}

/* Opens the largest tips first, as nearly as buckets of a quarter of an octave tell. */
static void copy_crown(Crown *crown, const BinaryNode *nodes, uint32_t capacity)
{
    enum {
        BUCKET_SHIFT = 21,
        BUCKETS = 1 << (31 - BUCKET_SHIFT)
    };
    uint32_t heads[BUCKETS];
    memset(heads, 0xff, sizeof heads);
    heads[BUCKETS - 1] = add_tip(crown, &nodes[0], NO_INDEX);
    for (int bucket = BUCKETS - 1; bucket >= 0; bucket--) {
        while (heads[bucket] != NO_INDEX && crown->count + 2 <= capacity) {
            const uint32_t fork = heads[bucket];
            heads[bucket] = crown->limbs[fork].next_in_bucket;
            for (uint32_t i = 0; i < 2; i++) {
                const uint32_t tip = add_tip(crown, &nodes[crown->limbs[fork].index + i], fork);
                crown->limbs[fork].children[i] = tip;
                if (crown->limbs[tip].height == 0)
                    continue;
                const uint32_t own = min_uint(float_to_bits(crown->limbs[tip].area) >> BUCKET_SHIFT,
                                              (uint32_t)bucket);
                crown->limbs[tip].next_in_bucket = heads[own];
                heads[own] = tip;
            }
        }
    }
}

/* Each fork keeps the pair of places that its first children had. */
static void copy_back(const Crown *crown, BinaryNode *nodes)
{
    for (uint32_t i = 0; i < crown->count; i++) {
        const Limb *limb = &crown->limbs[i];
        const Limb *parent = i == crown->root ? NULL : &crown->limbs[limb->parent];
        const uint32_t place = parent ? parent->index + (parent->children[1] == i) : 0;
        nodes[place] = binary_node(limb->box, limb->index, limb->height);
    }
}

/* ---- Finding moves ------------------------------------------------------------------------- */

typedef struct Quest {
    const Limb *limbs, *moved;
    Move best;
    int visits_left;
} Quest;

static void consider(Quest *quest, uint32_t target, float gain)
{
    if (gain > quest->best.gain) {
        quest->best.gain = gain;
        quest->best.target = target;
    }
}

/* `saving` is what the forks above `target` gain by the move. */
static void search_below(Quest *quest, uint32_t target, float saving)
{
    const Limb *limb = &quest->limbs[target];
    const float gain = saving - box_area(box_union(limb->box, quest->moved->box));
    consider(quest, target, gain);
    const float saving_below = gain + limb->area;
    for (int i = 0; i < 2 && is_fork(limb); i++) {
        if (saving_below - quest->moved->area > quest->best.gain && quest->visits_left-- > 0)
            search_below(quest, limb->children[i], saving_below);
    }
}

/* Climbs from the limb, and at each fork searches the other branch. */
static Move find_move(const Limb *limbs, uint32_t index)
{
    const Limb *moved = &limbs[index];
    float saving = moved->parent == NO_INDEX ? 0.0f : limbs[moved->parent].area;
    Quest quest = {limbs, moved, {LEAST_GAIN * saving, index, NO_INDEX}, MOST_VISITS};
    Box left_behind = box_empty();
    for (uint32_t from = index; limbs[from].parent != NO_INDEX; from = limbs[from].parent) {
        const uint32_t fork = limbs[from].parent;
        const uint32_t other = sibling_of(limbs, from);
        search_below(&quest, other, saving);
        left_behind = box_union(left_behind, limbs[other].box);
        if (from == index)
            continue;
        const float shrunk = box_area(left_behind);
        consider(&quest, fork, saving - shrunk);
        saving += limbs[fork].area - shrunk;
    }
    return quest.best;
}

static void find_move_task(void *context, size_t index)
{
    const Crown *crown = context;
    crown->moves[index] = find_move(crown->limbs, (uint32_t)index * TURNS + crown->turn);
}

/* ---- Making them --------------------------------------------------------------------------- */

/* Returns how much the area of the forks grows. */
static float refit_from(Limb *limbs, uint32_t index)
{
    float growth = 0.0f;
    for (; index != NO_INDEX; index = limbs[index].parent) {
        Limb *fork = &limbs[index];
        const Limb *first = &limbs[fork->children[0]];
        const Limb *second = &limbs[fork->children[1]];
        const Box box = box_union(first->box, second->box);
        const uint32_t height = 1 + max_uint(first->height, second->height);
        if (height == fork->height &&
            !float4_lanes((box.min != fork->box.min) | (box.max != fork->box.max)))
            break;
        const float area = box_area(box);
        growth += area - fork->area;
        fork->box = box;
        fork->area = area;
        fork->height = height;
    }
    return growth;
}

static void take_place(Crown *crown, uint32_t newcomer, uint32_t of)
{
    const uint32_t parent = crown->limbs[newcomer].parent = crown->limbs[of].parent;
    if (parent == NO_INDEX)
        crown->root = newcomer;
    else
        crown->limbs[parent].children[crown->limbs[parent].children[1] == of] = newcomer;
}

/* The limb's parent goes with it. Returns how much the area of the forks grows. */
static float graft(Crown *crown, uint32_t limb, uint32_t target)
{
    Limb *limbs = crown->limbs;
    const uint32_t fork = limbs[limb].parent;
    take_place(crown, sibling_of(limbs, limb), fork);
    const float growth = refit_from(limbs, limbs[fork].parent);
    take_place(crown, fork, target);
    limbs[fork].children[0] = limb;
    limbs[fork].children[1] = target;
    limbs[fork].height = 0; /* So that refitting does not stop here. */
    limbs[target].parent = fork;
    return growth + refit_from(limbs, fork);
}

/* Earlier moves may have spoiled this one, so it is checked, and undone unless it pays. */
static void try_move(Crown *crown, Move move)
{
    const Limb *limbs = crown->limbs;
    if (move.target == limbs[move.limb].parent)
        return;
    uint32_t depth = 0;
    for (uint32_t above = move.target; above != NO_INDEX; above = limbs[above].parent, depth++) {
        if (above == move.limb)
            return;
    }
    if (depth + max_uint(limbs[move.limb].height, limbs[move.target].height) > TALLEST_TREE)
        return;
    const uint32_t sibling = sibling_of(limbs, move.limb);
    if (!(graft(crown, move.limb, move.target) < 0.0f))
        graft(crown, move.limb, sibling);
}

static int compare_best_first(const void *a, const void *b)
{
    const Move *first = a;
    const Move *second = b;
    if (first->gain != second->gain)
        return first->gain > second->gain ? -1 : 1;
    return first->limb < second->limb ? -1 : 1;
}

static void take_turn(Crown *crown, ThreadPool *pool)
{
    const uint32_t searches = (crown->count + TURNS - 1 - crown->turn) / TURNS;
    if (searches == 0)
        return;
    pool_for_small(pool, searches, LIMBS_PER_TASK, find_move_task, crown);
    size_t move_count = 0;
    for (uint32_t i = 0; i < searches; i++) {
        if (crown->moves[i].target != NO_INDEX)
            crown->moves[move_count++] = crown->moves[i];
    }
    qsort(crown->moves, move_count, sizeof(Move), compare_best_first);
    for (size_t i = 0; i < move_count; i++)
        try_move(crown, crown->moves[i]);
}

bool binary_bvh_reinsert(BinaryBvh *tree, uint32_t fork_count, ThreadPool *pool)
{
    if (tree->nodes[0].height < 2)
        return true;
    const uint32_t capacity = 1 + 2 * fork_count;
    Crown crown = {.limbs = memory_for_table(capacity, sizeof(Limb)),
                   .moves = memory_for_table(capacity / TURNS + 1, sizeof(Move))};
    const bool ok = crown.limbs && crown.moves;
    if (ok) {
        copy_crown(&crown, tree->nodes, capacity);
        for (int round = 0; round < ROUNDS; round++) {
            for (crown.turn = 0; crown.turn < TURNS; crown.turn++)
                take_turn(&crown, pool);
        }
        copy_back(&crown, tree->nodes);
    }
    free(crown.limbs);
    free(crown.moves);
    return ok;
}
