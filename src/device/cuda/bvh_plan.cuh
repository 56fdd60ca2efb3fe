/* Chooses how to collapse the binary BVH, by the dynamic programming of bvh/plan.c. Here each node
 * is planned as soon as it is made. */
#pragma once

#include "device/cuda/bvh_team.cuh"

/* The fields of ClusterPlan.choices have three bits each. The lowest is the number of triangles, or
 * one more than fit in a leaf. The next is CollapseChoice.leaf_size. Field S, from 2 to 8, is the
 * number of S slots that go to the left child, or 0 if the node is not opened and fills one. */
#define FIELD_TRIANGLES 0U
#define FIELD_LEAF_SIZE 1U

HELIO_KERNEL uint32_t field_of(uint32_t fields, uint32_t field)
{
    return fields >> (3 * field) & 7U;
}

HELIO_KERNEL uint32_t as_field(uint32_t value, uint32_t field)
{
    return value << (3 * field);
}

HELIO_KERNEL Aabb cluster_box(ClusterNode node)
{
    return {node.min, node.max};
}

HELIO_KERNEL uint32_t choices_of(const BvhBuild *build, uint32_t node)
{
    return node < build->count ? as_field(1, FIELD_TRIANGLES) | as_field(1, FIELD_LEAF_SIZE)
                               : build->plans[node - build->count].choices;
}

HELIO_KERNEL ClusterPlan plan_of(const BvhBuild *build, uint32_t node, Aabb box)
{
    if (node >= build->count)
        return build->plans[node - build->count];
    ClusterPlan plan;
    for (uint32_t i = 0; i < TEAM_SIZE - 1; i++)
        plan.costs[i] = cost_area(box) * (build->leaf_cost + build->triangle_cost);
    plan.choices = choices_of(build, node);
    return plan;
}

/* The least cost of two siblings that share `slots`, and how many the left one then gets. */
HELIO_KERNEL float share_slots(const ClusterPlan *left, const ClusterPlan *right, uint32_t slots,
                               uint32_t *best_given)
{
    float best = INFINITY;
    *best_given = slots / 2;
#pragma unroll
    for (uint32_t given = 1; given < slots; given++) {
        const float cost = left->costs[given - 1] + right->costs[slots - given - 1];
        *best_given = cost < best ? given : *best_given;
        best = fminf(cost, best);
    }
    return best;
}

HELIO_KERNEL ClusterPlan plan_parent(const BvhBuild *build, Aabb box, ClusterPlan left,
                                     ClusterPlan right)
{
    const uint32_t triangles =
        min_uint(field_of(left.choices, FIELD_TRIANGLES) + field_of(right.choices, FIELD_TRIANGLES),
                 GPU_LEAF_SIZE + 1);
    const float area = cost_area(box);
    uint32_t given = 0;
    const float as_inner = area + share_slots(&left, &right, TEAM_SIZE, &given);
    const float as_leaf = area * (build->leaf_cost + build->triangle_cost * (float)triangles);
    const bool is_leaf = triangles <= GPU_LEAF_SIZE && as_leaf <= as_inner;
    ClusterPlan plan;
    plan.costs[0] = is_leaf ? as_leaf : as_inner;
    plan.choices = as_field(triangles, FIELD_TRIANGLES) |
                   as_field(is_leaf ? triangles : 0, FIELD_LEAF_SIZE) | as_field(given, TEAM_SIZE);
#pragma unroll
    for (uint32_t slots = 2; slots < TEAM_SIZE; slots++) {
        const float opened = share_slots(&left, &right, slots, &given);
        plan.choices |= as_field(opened <= plan.costs[0] ? given : 0, slots);
        plan.costs[slots - 1] = fminf(opened, plan.costs[0]);
    }
    return plan;
}

/* The binary node that this member takes, among the children of the wide node for `node`; or
 * NO_INDEX if it gets none. */
HELIO_KERNEL uint32_t planned_child(const BvhBuild *build, uint32_t node)
{
    uint32_t rank = team_member();
    for (uint32_t slots = TEAM_SIZE; slots > 1;) {
        const ClusterNode parent = build->nodes[node];
        const uint32_t given = field_of(choices_of(build, node), slots);
        if (given == 0)
            break;
        const bool goes_left = rank < given;
        node = goes_left ? parent.left : parent.right;
        slots = goes_left ? given : slots - given;
        rank -= goes_left ? 0 : given;
    }
    return rank == 0 ? node : NO_INDEX;
}

/* The binary leaf with this rank, within a node that becomes a wide leaf. */
HELIO_KERNEL ClusterNode planned_leaf(const BvhBuild *build, uint32_t node, uint32_t rank)
{
    while (node >= build->count) {
        const ClusterNode parent = build->nodes[node];
        const uint32_t on_left = field_of(choices_of(build, parent.left), FIELD_TRIANGLES);
        node = rank < on_left ? parent.left : parent.right;
        rank -= rank < on_left ? 0 : on_left;
    }
    return build->nodes[node];
}
