#include "bvh/slots.h"

#define MAX_SWAPS 12

/* Among the axes on which two slots differ, the one with the ray's largest component decides their
 * order. Each of those axes therefore gets an equal weight. */
typedef struct SlotAssignment {
    int count;
    uint8_t *slots;
    /* For two children: the gain in having the first on the positive side of each axis. */
    Float4 pair_gains[BVH_WIDTH][BVH_WIDTH];
    /* What each child would gain in each slot, if the others stayed where they are. */
    union {
        Float4 halves[2];
        float in_slot[BVH_WIDTH];
    } gains[BVH_WIDTH];
} SlotAssignment;

/* An axis orders two boxes reliably if they are apart on it, and less so as they overlap. Their
 * order matters most when they are large and close, so that many rays hit both. */
static Float4 pair_gains(Box a, Box b)
{
    const Float4 apart = (a.min + a.max) - (b.min + b.max);
    const Float4 reach = (a.max - a.min) + (b.max - b.min) + 1e-30f;
    const Float4 separation = float4_min(float4_max(apart, -reach), reach) / reach;
    const Float4 areas = box_areas(a, b, box_union(a, b)) + 1e-30f;
    return separation * (areas[0] / areas[2] * (areas[1] / areas[2]) * (areas[0] + areas[1]));
}

/* Adds the effect of a child's slot to the other children's gains. A `times` of -1 removes it. */
static void add_gains(SlotAssignment *assignment, int child, float times)
{
    const int slot = assignment->slots[child];
    const Float4 x = (Float4){0, 1, 0, 1} - (float)(slot & 1);
    const Float4 y = (Float4){0, 0, 1, 1} - (float)(slot >> 1 & 1);
    for (int half = 0; half < 2; half++) {
        const float z = (float)(half - (slot >> 2));
        const Float4 share = times / float4_max(x * x + y * y + z * z, float4_splat(1.0f));
        for (int other = 0; other < assignment->count; other++) {
            const Float4 gain = assignment->pair_gains[other][child];
            assignment->gains[other].halves[half] +=
                (x * gain[0] + y * gain[1] + z * gain[2]) * share;
        }
    }
}

static void swap_slots(SlotAssignment *assignment, int first, int second)
{
    const uint8_t held = assignment->slots[first];
    assignment->slots[first] = assignment->slots[second];
    assignment->slots[second] = held;
}

/* A greedy first assignment, because swaps alone can get stuck in a mirrored order. Each child in
 * turn takes the free octant that gains most against the other children. */
static void assign_greedily(SlotAssignment *assignment)
{
    for (int child = 0; child < assignment->count; child++) {
        Float4 push = float4_splat(0.0f);
        for (int other = 0; other < assignment->count; other++)
            push += assignment->pair_gains[child][other];
        float best_fit = -INFINITY;
        int best = child;
        for (int i = child; i < BVH_WIDTH; i++) {
            const int slot = assignment->slots[i];
            const float fit = push[0] * (float)(slot & 1) + push[1] * (float)(slot >> 1 & 1) +
                              push[2] * (float)(slot >> 2);
            best = fit > best_fit ? i : best;
            best_fit = fit > best_fit ? fit : best_fit;
        }
        swap_slots(assignment, child, best);
    }
}

/* Swaps the two slots, used or not, that gain most by it. False if none do. */
static bool make_best_swap(SlotAssignment *assignment)
{
    const uint8_t *slots = assignment->slots;
    float best = 0.0f;
    int pair = 0;
    for (int i = 0; i < assignment->count; i++) {
        for (int j = i + 1; j < BVH_WIDTH; j++) {
            const float *of_i = assignment->gains[i].in_slot;
            const float *of_j = assignment->gains[j].in_slot;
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
    add_gains(assignment, first, -1.0f);
    add_gains(assignment, second, -1.0f);
    swap_slots(assignment, first, second);
    add_gains(assignment, first, 1.0f);
    add_gains(assignment, second, 1.0f);
    return true;
}

void slots_assign(const Box *boxes, int count, uint8_t slots[BVH_WIDTH])
{
    for (int i = 0; i < BVH_WIDTH; i++)
        slots[i] = (uint8_t)i;
    if (count < 2)
        return;
    SlotAssignment assignment = {.count = count, .slots = slots};
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++) {
            assignment.pair_gains[i][j] = pair_gains(boxes[i], boxes[j]);
            assignment.pair_gains[j][i] = -assignment.pair_gains[i][j];
        }
    }
    assign_greedily(&assignment);
    for (int i = 0; i < count; i++)
        add_gains(&assignment, i, 1.0f);
    for (int swaps = 0; swaps < MAX_SWAPS; swaps++) {
        if (!make_best_swap(&assignment))
            break;
    }
}
