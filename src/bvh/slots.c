#include "bvh/slots.h"

#define MOST_SWAPS 12

/* Of the axes on which two slots differ, the one that a ray moves fastest along decides their
 * order. So each of those axes has an equal say. */
typedef struct Seating {
    int count;
    uint8_t *slots;
    /* For two children: the gain in having the first on the positive side of each axis. */
    Float4 pair_gains[BVH_WIDTH][BVH_WIDTH];
    /* What each child would gain in each slot, if the others stayed where they are. */
    union {
        Float4 halves[2];
        float in_slot[BVH_WIDTH];
    } gains[BVH_WIDTH];
} Seating;

/* An axis is always right about boxes that are apart on it, and less so as they overlap. Their
 * order matters most when they are large and close, so that many rays meet both. */
static Float4 pair_gains(Box a, Box b)
{
    const Float4 apart = (a.min + a.max) - (b.min + b.max);
    const Float4 reach = (a.max - a.min) + (b.max - b.min) + 1e-30f;
    const Float4 sureness = float4_min(float4_max(apart, -reach), reach) / reach;
    const Float4 areas = box_areas(a, b, box_union(a, b)) + 1e-30f;
    return sureness * (areas[0] / areas[2] * (areas[1] / areas[2]) * (areas[0] + areas[1]));
}

/* Counts a child's presence in its slot toward the gains of the others, or with -1 takes it back.
 */
static void tally(Seating *seating, int child, float times)
{
    const int slot = seating->slots[child];
    const Float4 x = (Float4){0, 1, 0, 1} - (float)(slot & 1);
    const Float4 y = (Float4){0, 0, 1, 1} - (float)(slot >> 1 & 1);
    for (int half = 0; half < 2; half++) {
        const float z = (float)(half - (slot >> 2));
        const Float4 share = times / float4_max(x * x + y * y + z * z, float4_splat(1.0f));
        for (int other = 0; other < seating->count; other++) {
            const Float4 gain = seating->pair_gains[other][child];
            seating->gains[other].halves[half] += (x * gain[0] + y * gain[1] + z * gain[2]) * share;
        }
    }
}

static void swap_slots(Seating *seating, int first, int second)
{
    const uint8_t held = seating->slots[first];
    seating->slots[first] = seating->slots[second];
    seating->slots[second] = held;
}

/* A start, since swaps alone can stick at an order that is turned round: each child in turn takes
 * the free corner that the others push it toward. */
static void take_corners(Seating *seating)
{
    for (int child = 0; child < seating->count; child++) {
        Float4 push = float4_splat(0.0f);
        for (int other = 0; other < seating->count; other++)
            push += seating->pair_gains[child][other];
        float best_fit = -INFINITY;
        int best = child;
        for (int i = child; i < BVH_WIDTH; i++) {
            const int slot = seating->slots[i];
            const float fit = push[0] * (float)(slot & 1) + push[1] * (float)(slot >> 1 & 1) +
                              push[2] * (float)(slot >> 2);
            best = fit > best_fit ? i : best;
            best_fit = fit > best_fit ? fit : best_fit;
        }
        swap_slots(seating, child, best);
    }
}

/* Swaps the two slots, used or not, that gain most by it. False if none do. */
static bool make_best_swap(Seating *seating)
{
    const uint8_t *slots = seating->slots;
    float best = 0.0f;
    int pair = 0;
    for (int i = 0; i < seating->count; i++) {
        for (int j = i + 1; j < BVH_WIDTH; j++) {
            const float *of_i = seating->gains[i].in_slot;
            const float *of_j = seating->gains[j].in_slot;
            const float change =
                (of_i[slots[j]] - of_i[slots[i]]) + (of_j[slots[i]] - of_j[slots[j]]);
            pair = change > best ? i * BVH_WIDTH + j : pair;
            best = change > best ? change : best;
        }
    }
    if (pair == 0)
        return false;
    const int first = pair / BVH_WIDTH;
    const int second = pair % BVH_WIDTH;
    tally(seating, first, -1.0f);
    tally(seating, second, -1.0f);
    swap_slots(seating, first, second);
    tally(seating, first, 1.0f);
    tally(seating, second, 1.0f);
    return true;
}

void slots_assign(const Box *boxes, int count, uint8_t slots[BVH_WIDTH])
{
    for (int i = 0; i < BVH_WIDTH; i++)
        slots[i] = (uint8_t)i;
    if (count < 2)
        return;
    Seating seating = {.count = count, .slots = slots};
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            seating.pair_gains[i][j] = pair_gains(boxes[i], boxes[j]);
            seating.pair_gains[j][i] = -seating.pair_gains[i][j];
        }
    }
    take_corners(&seating);
    for (int i = 0; i < count; i++)
        tally(&seating, i, 1.0f);
    for (int swaps = 0; swaps < MOST_SWAPS; swaps++) {
        if (!make_best_swap(&seating))
            break;
    }
}
