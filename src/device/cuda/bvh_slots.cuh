/* Assigns a wide node's inner children to slots. The gains and the search are those of bvh/slots.c,
 * with one child for each member of a team. */
#pragma once

#include "device/cuda/bvh_team.cuh"

#define MAX_SWAPS 12

/* The gain in having `a` on the positive side of each axis from `b`. */
HELIO_KERNEL Vec3 pair_gains(Aabb a, Aabb b)
{
    const Vec3 apart = vec3_sub(vec3_add(a.min, a.max), vec3_add(b.min, b.max));
    const Vec3 reach =
        vec3_add(vec3_add(vec3_sub(a.max, a.min), vec3_sub(b.max, b.min)), vec3_splat(1e-30f));
    const Vec3 separation =
        vec3_clamp(vec3(apart.x / reach.x, apart.y / reach.y, apart.z / reach.z), -1.0f, 1.0f);
    const float both = cost_area(aabb_union(a, b));
    return vec3_scale(separation,
                      cost_area(a) / both * (cost_area(b) / both) * (cost_area(a) + cost_area(b)));
}

HELIO_KERNEL Vec3 slot_corner(uint32_t slot)
{
    return vec3(slot & 1 ? 1.0f : 0.0f, slot & 2 ? 1.0f : 0.0f, slot & 4 ? 1.0f : 0.0f);
}

/* The greatest of the members' values, with the `tag` that came with it in its low six bits. */
HELIO_KERNEL uint32_t team_best(float value, uint32_t tag)
{
    return team_reduce((key_of_float(value) & ~63U) | tag,
                       [](uint32_t a, uint32_t b) { return max_uint(a, b); });
}

HELIO_KERNEL uint32_t swap_slots(uint32_t slot, uint32_t first, uint32_t second)
{
    const uint32_t member = team_member();
    return team_read(slot, member == first ? second : member == second ? first : member);
}

/* Each inner child in turn takes the free octant that it is pushed toward most. */
HELIO_KERNEL uint32_t assign_greedily(Vec3 push, uint32_t inner_members)
{
    uint32_t slot = team_member();
    bool is_settled = false;
    for (; inner_members != 0; inner_members &= inner_members - 1) {
        const uint32_t child = __ffs(inner_members) - 1;
        const float fit = vec3_dot(team_read(push, child), slot_corner(slot));
        const uint32_t best = team_best(is_settled ? -INFINITY : fit, team_member());
        slot = swap_slots(slot, child, best % TEAM_SIZE);
        is_settled |= team_member() == child;
    }
    return slot;
}

/* Entry K of each array is for the member whose index differs from this one's by the bits of K. */
HELIO_KERNEL float gain_in_slot(const Vec3 gains[TEAM_SIZE], const uint32_t slots[TEAM_SIZE],
                                uint32_t slot)
{
    float gain = 0.0f;
#pragma unroll
    for (uint32_t k = 1; k < TEAM_SIZE; k++) {
        const int axes = __popc(slot ^ slots[k]);
        const float share = axes == 3 ? 1.0f / 3.0f : axes == 2 ? 0.5f : 1.0f;
        gain += share * vec3_dot(gains[k], vec3_sub(slot_corner(slot), slot_corner(slots[k])));
    }
    return gain;
}

/* Swaps the two slots, used or not, that gain most by it. False if none do. */
HELIO_KERNEL bool make_best_swap(const Vec3 gains[TEAM_SIZE], uint32_t *slot)
{
    const uint32_t member = team_member();
    uint32_t slots[TEAM_SIZE];
#pragma unroll
    for (uint32_t k = 0; k < TEAM_SIZE; k++)
        slots[k] = team_read(*slot, member ^ k);
    const float present = gain_in_slot(gains, slots, *slot);
    float best = 0.0f;
    uint32_t partner = member;
#pragma unroll
    for (uint32_t k = 1; k < TEAM_SIZE; k++) {
        const float own = gain_in_slot(gains, slots, slots[k]) - present;
        const float change = own + team_read(own, member ^ k);
        partner = change > best ? member ^ k : partner;
        best = fmaxf(change, best);
    }
    const uint32_t pair = team_best(best, member * TEAM_SIZE + partner) % 64;
    *slot = swap_slots(*slot, pair / TEAM_SIZE, pair % TEAM_SIZE);
    return pair / TEAM_SIZE != pair % TEAM_SIZE;
}

/* Returns this member's slot. Each member gets its own, whatever the boxes are. */
HELIO_KERNEL uint32_t team_assign_slots(Aabb box, bool is_inner)
{
    const uint32_t member = team_member();
    const uint32_t inner_members = team_sum((uint32_t)is_inner << member);
    if (__popc(inner_members) < 2)
        return member;
    Vec3 gains[TEAM_SIZE] = {};
    Vec3 push = vec3_splat(0.0f);
#pragma unroll
    for (uint32_t k = 1; k < TEAM_SIZE; k++) {
        const Aabb other = team_read(box, member ^ k);
        if (is_inner && (inner_members >> (member ^ k) & 1))
            gains[k] = pair_gains(box, other);
        push = vec3_add(push, gains[k]);
    }
    uint32_t slot = assign_greedily(push, inner_members);
    for (int swaps = 0; swaps < MAX_SWAPS; swaps++) {
        if (!make_best_swap(gains, &slot))
            break;
    }
    return slot;
}
