/* What building and refitting share. A team is eight adjacent lanes, which work on one wide node.
 */
#pragma once

#include "bvh/quantize.h"
#include "device/cuda/bvh_launch.h"
#include "device/cuda/threads.cuh"
#include "kernel/geometry/ray.h"

HELIO_KERNEL uint32_t team_member(void)
{
    return threadIdx.x % TEAM_SIZE;
}

HELIO_KERNEL uint32_t team_lanes(void)
{
    return 0xffU << (lane_index() - team_member());
}

template <typename Value> HELIO_KERNEL Value team_read(Value value, uint32_t member)
{
    return __shfl_sync(team_lanes(), value, member, TEAM_SIZE);
}

HELIO_KERNEL Vec3 team_read(Vec3 v, uint32_t member)
{
    return vec3(team_read(v.x, member), team_read(v.y, member), team_read(v.z, member));
}

HELIO_KERNEL Aabb team_read(Aabb box, uint32_t member)
{
    return {team_read(box.min, member), team_read(box.max, member)};
}

/* Gives every member the combination of all their values. */
template <typename Value, typename Combine>
HELIO_KERNEL Value team_reduce(Value value, Combine combine)
{
    for (uint32_t reach = 1; reach < TEAM_SIZE; reach *= 2)
        value = combine(value, team_read(value, team_member() ^ reach));
    return value;
}

template <typename Value> HELIO_KERNEL Value team_sum(Value value)
{
    return team_reduce(value, [](Value a, Value b) { return a + b; });
}

HELIO_KERNEL Aabb team_union(Aabb box)
{
    return team_reduce(box, [](Aabb a, Aabb b) { return aabb_union(a, b); });
}

/* Each member brings the box of one slot, which is empty if that is unused. Returns their union. */
HELIO_KERNEL Aabb team_store_boxes(GpuNode *node, uint32_t slot, Aabb box)
{
    const Aabb whole = team_union(box);
    const NodeGrid grid = node_grid(whole);
    if (team_member() == 0)
        node_store_grid(node, &grid);
    node_store_box(node, &grid, (int)slot, box.min.x <= box.max.x ? box : whole);
    return whole;
}

/* The whole warp must call this. */
HELIO_KERNEL void totals_add_area(BvhTotals *totals, double area)
{
    for (uint32_t reach = 1; reach < WARP_SIZE; reach *= 2)
        area += __shfl_xor_sync(ALL_LANES, area, reach);
    if (lane_index() == 0 && area > 0.0)
        atomicAdd(&totals->summed_areas, area);
}

/* Keys are in the same order as their floats, and above 0. */
HELIO_KERNEL uint32_t key_of_float(float value)
{
    const uint32_t bits = float_to_bits(value);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

HELIO_KERNEL float float_of_key(uint32_t key)
{
    return float_from_bits(key >> 31 ? key & 0x7fffffffU : ~key);
}

/* The index of the first primitive in a slot, from the fields of a GpuNode. */
HELIO_KERNEL uint32_t gpu_first_primitive(uint32_t primitive_base, uint32_t occupancy, int slot)
{
    return primitive_base + __popc(occupancy & (gpu_leaf_bits(slot, 1) - 1));
}

HELIO_KERNEL Primitive primitive_of_triangle(const GpuGeometry *geometry, uint32_t index,
                                             uint32_t object, uint32_t flags)
{
    const KernelTriangle triangle = geometry->triangles[index];
    return {geometry->vertices[triangle.vertices[0]].position, index,
            geometry->vertices[triangle.vertices[1]].position, {object},
            geometry->vertices[triangle.vertices[2]].position, flags};
}

/* Holds every hit that the triangle test can report, as reference_padded does on the host. */
HELIO_KERNEL Aabb padded_triangle_box(Primitive triangle)
{
    const Vec3 low = vec3_min(triangle.a, vec3_min(triangle.b, triangle.c));
    const Vec3 high = vec3_max(triangle.a, vec3_max(triangle.b, triangle.c));
    const Vec3 pad = vec3_add(vec3_splat(BOX_SLACK * vec3_max_component(vec3_sub(high, low))),
                              vec3_scale(vec3_max(vec3_negate(low), high), 4.0f * ROUNDOFF));
    return {vec3_sub(low, pad), vec3_add(high, pad)};
}

/* Half the surface area. The constant keeps the costs of collapsed triangles from all being 0. */
HELIO_KERNEL float cost_area(Aabb box)
{
    const Vec3 size = vec3_sub(box.max, box.min);
    return fmaf(size.x, size.y + size.z, fmaf(size.y, size.z, 1e-36f));
}
