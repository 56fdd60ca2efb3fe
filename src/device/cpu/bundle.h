/* A pixel's camera rays through the CPU's tree together. They leave one point in nearly one
 * direction, so a cone round them finds the boxes, and each box is then tried on four at a time. */
#pragma once

#include "device/cpu/group.h"
#include "device/cpu/traverse.h"
#include "kernel/stages.h"

#define LEAST_BUNDLE_RAYS 12U /* Fewer do not repay the setting up. */
#define MOST_STRAGGLERS 5     /* So few go on alone, as they must where triangles are tiny. */
#define BUNDLE_QUADS (GROUP_PATHS / 4)

typedef union RayFloats {
    Float4 quads[BUNDLE_QUADS];
    float at[GROUP_PATHS];
} RayFloats;

typedef struct Bundle {
    const CpuScene *scene;
    const Group *group;
    Vec3 origin;
    SlabRay cone;
    RayFloats slopes[3];
    RayFloats limits; /* Each ray's nearest hit so far; negative where there is no ray. */
    float farthest_limit;
    PacketRay sheared[GROUP_PATHS];
    Search searches[GROUP_PATHS];
} Bundle;

/* False unless the rays have one origin, and point into one octant. */
static inline bool bundle_start(Bundle *bundle, const CpuScene *scene, const Group *group)
{
    bundle->scene = scene;
    bundle->group = group;
    const Ray *first = &group->members[0]->path.ray;
    bundle->origin = first->origin;
    Float4 least = slab_slopes(first->direction);
    Float4 most = least;
    for (uint32_t i = 0; i < GROUP_PATHS; i++) {
        const Ray *ray = i < group->count ? &group->members[i]->path.ray : first;
        if (!points_coincide(ray->origin, first->origin))
            return false;
        const Float4 slopes = slab_slopes(ray->direction);
        least = float4_min(slopes, least);
        most = float4_max(slopes, most);
        for (int axis = 0; axis < 3; axis++)
            bundle->slopes[axis].at[i] = slopes[axis];
        bundle->limits.at[i] = -1.0f;
    }
    const Float4 signs = lanes_sign(least);
    bundle->cone = slab_cone(first->origin, signs * float4_min(lanes_abs(least), lanes_abs(most)),
                             signs * float4_max(lanes_abs(least), lanes_abs(most)));
    return float4_lanes(signs != lanes_sign(most)) == 0 && slab_ray_is_finite(&bundle->cone);
}

/* A bit for each ray that enters the child's box before its limit. */
static inline uint32_t bundle_rays_in_box(const Bundle *bundle, const CpuNode *node, uint32_t slot)
{
    float near[3];
    float far[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        const size_t side = bundle->cone.near_side[axis];
        near[axis] = node->planes[axis][side][slot] - vec3_component(bundle->origin, axis);
        far[axis] = node->planes[axis][side ^ 1][slot] - vec3_component(bundle->origin, axis);
    }
    uint32_t rays = 0;
    for (uint32_t quad = 0; quad < BUNDLE_QUADS; quad++) {
        Float4 enter = float4_splat(0.0f);
        Float4 leave = bundle->limits.quads[quad];
        for (int axis = 0; axis < 3; axis++) {
            enter = float4_max(bundle->slopes[axis].quads[quad] * near[axis], enter);
            leave = float4_min(bundle->slopes[axis].quads[quad] * far[axis], leave);
        }
        rays |= float4_lanes(enter * ENTRY_SCALE <= leave) << 4 * quad;
    }
    return rays;
}

static inline void bundle_update_farthest(Bundle *bundle)
{
    Float4 most = bundle->limits.quads[0];
    for (uint32_t quad = 1; quad < BUNDLE_QUADS; quad++)
        most = float4_max(bundle->limits.quads[quad], most);
    bundle->farthest_limit = max_float(max_float(most[0], most[1]), max_float(most[2], most[3]));
}

static inline void bundle_search_singly(Bundle *bundle, uint32_t child, uint32_t rays)
{
    const CpuScene *scene = bundle->scene;
    for (; rays; rays &= rays - 1) {
        const int i = __builtin_ctz(rays);
        const Ray *ray = &bundle->group->members[i]->path.ray;
        Search *search = &bundle->searches[i];
        const CpuLeaf *leaf = cpu_child_address(scene->tree, child);
        if (!(child & CPU_CHILD_LEAF))
            search_tree(scene, ray, child, (Owner){0}, search);
        else if (child & CPU_CHILD_OBJECT)
            search_object(scene, leaf, ray, search);
        else
            search_triangles(scene, leaf, &bundle->sheared[i], (Owner){0}, search);
        bundle->limits.at[i] = search->best.distance;
    }
    bundle_update_farthest(bundle);
}

static void bundle_search_node(Bundle *bundle, uint32_t parent)
{
    const CpuNode *node = cpu_child_address(bundle->scene->tree, parent);
    uint32_t distances[8];
    uint32_t met = node_test(node, &bundle->cone, bundle->farthest_limit, distances);
    while (met) {
        uint32_t slot = (uint32_t)__builtin_ctz(met);
        for (uint32_t rest = met & (met - 1); rest; rest &= rest - 1) {
            const uint32_t other = (uint32_t)__builtin_ctz(rest);
            slot = distances[other] < distances[slot] ? other : slot;
        }
        if (distances[slot] > float_to_bits(bundle->farthest_limit))
            return;
        met &= ~(1U << slot);
        const uint32_t child = node->children[slot];
        const uint32_t rays = bundle_rays_in_box(bundle, node, slot);
        if (!(child & CPU_CHILD_LEAF) && __builtin_popcount(rays) > MOST_STRAGGLERS)
            bundle_search_node(bundle, child);
        else if (rays)
            bundle_search_singly(bundle, child, rays);
    }
}

/* Gives every member its hit, or is false and does nothing. They must all need one. */
static __attribute__((noinline)) bool bundle_trace(const CpuScene *scene, const Group *group)
{
    Bundle bundle;
    if (group->count < LEAST_BUNDLE_RAYS || !bundle_start(&bundle, scene, group))
        return false;
    for (uint32_t i = 0; i < group->count; i++) {
        const Query query = path_hit_query(&scene->kernel, &group->members[i]->path);
        Search *search = &bundle.searches[i];
        *search = search_begin(&query, false);
        search_loose_objects(&scene->kernel, search, &query.ray);
        bundle.limits.at[i] = search->best.distance;
        bundle.sheared[i] = packet_ray(&query.ray);
    }
    bundle_update_farthest(&bundle);
    bundle_search_node(&bundle, cpu_node_child(scene->root));
    for (uint32_t i = 0; i < group->count; i++)
        group->members[i]->hit = bundle.searches[i].best;
    return true;
}
