/* Packet traversal of the CPU's BVH, for a pixel's camera rays. They share an origin and nearly a
 * direction, so one cone finds the candidate boxes. Each is then tested against four rays at
 * once. */
#pragma once

#include "device/cpu/group.h"
#include "device/cpu/traverse.h"
#include "kernel/integrator/stages.h"

#define LEAST_PACKET_RAYS 12U /* Fewer do not repay the cost of setting up. */
#define MOST_STRAGGLERS 5     /* This few rays go on singly, as happens among tiny triangles. */
#define PACKET_QUADS (GROUP_PATHS / 4)

typedef union RayFloats {
    Float4 quads[PACKET_QUADS];
    float at[GROUP_PATHS];
} RayFloats;

typedef struct Packet {
    const KernelScene *scene;
    const Group *group;
    Vec3 origin;
    CpuSlabRay cone;
    RayFloats slopes[3];
    RayFloats limits; /* Each ray's nearest hit so far; negative where there is no ray. */
    float farthest_limit;
    PacketRay sheared[GROUP_PATHS];
    Search searches[GROUP_PATHS];
} Packet;

/* False unless the rays have one origin, and point into one octant. */
static inline bool packet_start(Packet *packet, const KernelScene *scene, const Group *group)
{
    packet->scene = scene;
    packet->group = group;
    const Ray *first = &group->slots[0]->path.ray;
    packet->origin = first->origin;
    Float4 least = slab_slopes(first->direction);
    Float4 most = least;
    for (uint32_t i = 0; i < GROUP_PATHS; i++) {
        const Ray *ray = i < group->count ? &group->slots[i]->path.ray : first;
        if (!points_coincide(ray->origin, first->origin))
            return false;
        const Float4 slopes = slab_slopes(ray->direction);
        least = float4_min(slopes, least);
        most = float4_max(slopes, most);
        for (int axis = 0; axis < 3; axis++)
            packet->slopes[axis].at[i] = slopes[axis];
        packet->limits.at[i] = -1.0f;
    }
    const Float4 signs = lanes_sign(least);
    packet->cone = slab_cone(first->origin, signs * float4_min(lanes_abs(least), lanes_abs(most)),
                             signs * float4_max(lanes_abs(least), lanes_abs(most)));
    return float4_lanes(signs != lanes_sign(most)) == 0 && slab_ray_is_finite(&packet->cone);
}

/* A bit for each ray that enters the child's box before its limit. */
static inline uint32_t packet_rays_in_box(const Packet *packet, const CpuNode *node, uint32_t slot)
{
    float near[3];
    float far[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        const size_t side = packet->cone.near_side[axis];
        near[axis] = node->planes[axis][side][slot] - vec3_component(packet->origin, axis);
        far[axis] = node->planes[axis][side ^ 1][slot] - vec3_component(packet->origin, axis);
    }
    uint32_t rays = 0;
    for (uint32_t quad = 0; quad < PACKET_QUADS; quad++) {
        Float4 enter = float4_splat(0.0f);
        Float4 leave = packet->limits.quads[quad];
        for (int axis = 0; axis < 3; axis++) {
            enter = float4_max(packet->slopes[axis].quads[quad] * near[axis], enter);
            leave = float4_min(packet->slopes[axis].quads[quad] * far[axis], leave);
        }
        rays |= float4_lanes(enter * ENTRY_SCALE <= leave) << 4 * quad;
    }
    return rays;
}

static inline void packet_update_farthest(Packet *packet)
{
    Float4 most = packet->limits.quads[0];
    for (uint32_t quad = 1; quad < PACKET_QUADS; quad++)
        most = float4_max(packet->limits.quads[quad], most);
    packet->farthest_limit = max_float(max_float(most[0], most[1]), max_float(most[2], most[3]));
}

static inline void packet_search_singly(Packet *packet, uint32_t child, uint32_t rays)
{
    const KernelScene *scene = packet->scene;
    for (; rays; rays &= rays - 1) {
        const int i = __builtin_ctz(rays);
        const Ray *ray = &packet->group->slots[i]->path.ray;
        Search *search = &packet->searches[i];
        const CpuLeaf *leaf = cpu_child_address(scene->nodes, child);
        if (!(child & CPU_CHILD_LEAF))
            search_bvh(scene, ray, child, (Owner){0}, search);
        else if (child & CPU_CHILD_OBJECT)
            search_object(scene, leaf, ray, (Owner){0}, search);
        else
            search_triangles(scene, leaf, &packet->sheared[i], (Owner){0}, search);
        packet->limits.at[i] = search_reach(search);
    }
    packet_update_farthest(packet);
}

static void packet_search_node(Packet *packet, uint32_t parent)
{
    const CpuNode *node = cpu_child_address(packet->scene->nodes, parent);
    uint32_t distances[8];
    uint32_t met = node_test(node, &packet->cone, packet->farthest_limit, distances);
    while (met) {
        uint32_t slot = (uint32_t)__builtin_ctz(met);
        for (uint32_t rest = met & (met - 1); rest; rest &= rest - 1) {
            const uint32_t other = (uint32_t)__builtin_ctz(rest);
            slot = distances[other] < distances[slot] ? other : slot;
        }
        if (distances[slot] > float_to_bits(packet->farthest_limit))
            return;
        met &= ~(1U << slot);
        const uint32_t child = node->children[slot];
        const uint32_t rays = packet_rays_in_box(packet, node, slot);
        if (!(child & CPU_CHILD_LEAF) && __builtin_popcount(rays) > MOST_STRAGGLERS)
            packet_search_node(packet, child);
        else if (rays)
            packet_search_singly(packet, child, rays);
    }
}

/* Gives every path of the group its hit, or is false and does nothing. All must need a hit. */
static __attribute__((noinline)) bool packet_trace(const KernelScene *scene, const Group *group)
{
    Packet packet;
    /* A packet's rays search an instance one by one, which in a large cloud is slower than a
     * stream. */
    if (group->count < LEAST_PACKET_RAYS || SCENE_USES(scene, FEATURE_CAPSULES) ||
        !packet_start(&packet, scene, group))
        return false;
    for (uint32_t i = 0; i < group->count; i++) {
        const Query query = path_hit_query(scene, &group->slots[i]->path);
        Search *search = &packet.searches[i];
        search_begin(search, &query, false);
        search_loose_objects(scene, search, &query.ray);
        packet.limits.at[i] = search_reach(search);
        packet.sheared[i] = packet_ray(&query.ray);
    }
    packet_update_farthest(&packet);
    packet_search_node(&packet, cpu_node_child(scene->root));
    for (uint32_t i = 0; i < group->count; i++)
        group->slots[i]->hit = search_hit(&packet.searches[i]);
    return true;
}
