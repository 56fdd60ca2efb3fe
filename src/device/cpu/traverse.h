/* Traversal of the CPU's BVH by one ray. */
#pragma once

#include "device/cpu/kernels.h"
#include "device/cpu/node_test.h"
#include "kernel/geometry/node_steps.h"

#define STACK_SIZE (7 * MAX_BVH_DEPTH)

/* A ray prepared for the SIMD triangle test, which does triangle.h's arithmetic in four lanes. */
typedef struct PacketRay {
    RayShear shear;
    uint32_t axes[3];
    Float4 origin[3];
} PacketRay;

/* The instance being traversed, or zeroes in the top-level BVH. */
typedef struct Owner {
    uint32_t object, flags;
} Owner;

/* As swap_axis_with_z, but by index, so that there is no branch to predict. */
static inline Vec3 swap_axes(Vec3 v, const uint32_t axes[3])
{
    const float parts[3] = {v.x, v.y, v.z};
    return vec3(parts[axes[0]], parts[axes[1]], parts[axes[2]]);
}

static inline PacketRay packet_ray(const Ray *ray)
{
    static const uint32_t swaps[3][3] = {{2, 1, 0}, {0, 2, 1}, {0, 1, 2}};
    const uint32_t axis = vec3_largest_axis(vec3_abs(ray->direction));
    const uint32_t *axes = swaps[axis];
    const Vec3 origin = swap_axes(ray->origin, axes);
    return (PacketRay){
        shear_of_swapped(axis, swap_axes(ray->direction, axes)),
        {axes[0], axes[1], axes[2]},
        {float4_splat(origin.x), float4_splat(origin.y), float4_splat(origin.z)},
    };
}

static inline Float4 packet_difference_of_products(Float4 a, Float4 b, Float4 c, Float4 d)
{
    const Float4 product = c * d;
    return float4_fma(a, b, -product) + float4_fma(-c, d, product);
}

static inline __attribute__((always_inline)) void search_triangles(const KernelScene *scene,
                                                                   const CpuLeaf *leaf,
                                                                   const PacketRay *ray,
                                                                   Owner owner, Search *search)
{
    Float4 x[3];
    Float4 y[3];
    Float4 z[3];
    for (int i = 0; i < 3; i++) {
        z[i] = leaf->coordinates[ray->axes[2]][i] - ray->origin[2];
        x[i] = float4_fma(float4_splat(ray->shear.factors.x), z[i],
                          leaf->coordinates[ray->axes[0]][i] - ray->origin[0]);
        y[i] = float4_fma(float4_splat(ray->shear.factors.y), z[i],
                          leaf->coordinates[ray->axes[1]][i] - ray->origin[1]);
    }
    const Float4 first = packet_difference_of_products(x[1], y[2], y[1], x[2]);
    const Float4 second = packet_difference_of_products(x[2], y[0], y[2], x[0]);
    const Float4 third = packet_difference_of_products(x[0], y[1], y[0], x[1]);
    const Float4 least = float4_min(float4_min(first, second), third);
    const Float4 most = float4_max(float4_max(first, second), third);
    for (uint32_t inside = float4_lanes((least >= 0.0f) | (most <= 0.0f)); inside;
         inside &= inside - 1) {
        const int lane = __builtin_ctz(inside);
        const uint32_t flags = leaf->flags[lane] | owner.flags;
        Hit hit = {.triangle = leaf->index[lane], .object = leaf->object[lane] | owner.object};
        if (triangle_locate(&ray->shear, vec3(first[lane], second[lane], third[lane]),
                            vec3(z[0][lane], z[1][lane], z[2][lane]), flags, &hit))
            search_offer_triangle(scene, search, &hit, flags);
    }
}

/* For a leaf of a deforming mesh. */
static inline void search_deformed_triangles(const KernelScene *scene, const CpuLeaf *leaf,
                                             const Ray *ray, const RayShear *shear, Owner owner,
                                             Search *search)
{
    for (int lane = 0; lane < 4 && !isnan(leaf->coordinates[0][0][lane]); lane++) {
        Hit hit = {.triangle = leaf->index[lane], .object = owner.object};
        const TrianglePositions corners =
            deformed_positions(scene, &scene->objects[owner.object], hit.triangle, ray->time);
        if (triangle_intersect(shear, ray->origin, corners.a, corners.b, corners.c, owner.flags,
                               &hit))
            search_offer_triangle(scene, search, &hit, owner.flags);
    }
}

/* `start` is encoded like an entry of CpuNode.children. */
static void search_bvh(const KernelScene *scene, const Ray *ray, uint32_t start, Owner owner,
                       Search *search);

static __attribute__((noinline)) void search_object(const KernelScene *scene, const CpuLeaf *leaf,
                                                    const Ray *ray, Owner owner, Search *search)
{
    if (primitive_is_capsules(leaf->flags[0])) {
        search_capsules(scene, search, ray, owner.object, leaf->index[0], leaf->capsule_count[0]);
        return;
    }
    if (leaf->flags[0] & OBJECT_SHAPE) {
        search_shape(scene, search, ray, leaf->object[0]);
        return;
    }
    const Ray local = ray_for_object(scene, &scene->objects[leaf->object[0]], ray);
    search_bvh(scene, &local, cpu_node_child(leaf->index[0]),
               (Owner){leaf->object[0], leaf->flags[0]}, search);
}

/* Children still to visit. The high half of an entry is its rank, and the least goes first. */
typedef struct Stack {
    uint64_t entries[STACK_SIZE];
    size_t height;
} Stack;

static inline void prefetch_child(const char *lines)
{
    for (size_t offset = 0; offset < sizeof(CpuNode); offset += CPU_LINE_SIZE)
        __builtin_prefetch(lines + offset);
}

/* Takes the lowest slot out of `met`, and prefetches its child, since cache misses cost much here.
 *
 * The rank is the bits of its distance. A shadow ray inverts them to go from far to near: any hit
 * will do, and near the ray's origin the BVH is deepest and least likely to hold one. */
static inline uint64_t take_child(const char *bvh, const CpuNode *node, const uint32_t *distances,
                                  bool is_shadow, uint32_t *met)
{
    const int slot = __builtin_ctz(*met);
    *met &= *met - 1;
    prefetch_child(cpu_child_address(bvh, node->children[slot]));
    const uint32_t rank = is_shadow ? ~distances[slot] : distances[slot];
    return (uint64_t)rank << 32 | node->children[slot];
}

/* Leaves the later of the two in `later`, and returns the earlier. */
static inline uint64_t keep_later(uint64_t *later, uint64_t entry)
{
    const uint64_t other = *later;
    *later = other > entry ? other : entry;
    return other > entry ? entry : other;
}

/* Returns the first of the children met, and stacks the others with the last deepest. */
static inline uint32_t sort_children(const char *bvh, const CpuNode *node,
                                     const uint32_t *distances, bool is_shadow, uint32_t met,
                                     Stack *stack)
{
    uint64_t first = take_child(bvh, node, distances, is_shadow, &met);
    const size_t bottom = stack->height;
    while (met) {
        uint64_t entry = take_child(bvh, node, distances, is_shadow, &met);
        first = keep_later(&entry, first);
        for (size_t i = bottom; i < stack->height; i++)
            entry = keep_later(&stack->entries[i], entry);
        stack->entries[stack->height++] = entry;
    }
    return (uint32_t)first;
}

static inline __attribute__((always_inline)) void traverse_bvh(const KernelScene *scene,
                                                               const Ray *ray, uint32_t start,
                                                               Owner owner, bool is_shadow,
                                                               bool deforms, Search *search)
{
    const CpuSlabRay slab = slab_ray(ray);
    if (!slab_ray_is_finite(&slab))
        return;
    const PacketRay packet = packet_ray(ray);
    const Float4 slopes = slab.slopes[0];
    const TimedSlabRay timed = {ray->origin, vec3(slopes[0], slopes[1], slopes[2]), ray->time};
    const char *bvh = scene->nodes;
    Stack stack;
    stack.height = 0;
    float limit = search_reach(search);
    for (uint32_t child = start;;) {
        if (!(child & CPU_CHILD_LEAF)) {
            const CpuNode *node = cpu_child_address(bvh, child);
            uint32_t distances[8];
            const uint32_t met =
                deforms ? deforming_node_test(scene, &scene->objects[owner.object],
                                              child / cpu_node_child(1), &timed, limit, distances)
                        : node_test(node, &slab, limit, distances);
            if (met) {
                child = sort_children(bvh, node, distances, is_shadow, met, &stack);
                continue;
            }
        } else {
            if (__builtin_expect(child & CPU_CHILD_OBJECT, 0))
                search_object(scene, cpu_child_address(bvh, child), ray, owner, search);
            else if (deforms)
                search_deformed_triangles(scene, cpu_child_address(bvh, child), ray, &packet.shear,
                                          owner, search);
            else
                search_triangles(scene, cpu_child_address(bvh, child), &packet, owner, search);
            if (!is_shadow)
                limit = search_reach(search);
            else if (search_is_over(search))
                return;
        }
        do {
            if (stack.height == 0)
                return;
            stack.height--;
        } while (!is_shadow && stack.entries[stack.height] >> 32 > float_to_bits(limit));
        child = (uint32_t)stack.entries[stack.height];
    }
}

static __attribute__((noinline)) void search_deforming_bvh(const KernelScene *scene, const Ray *ray,
                                                           uint32_t start, Owner owner,
                                                           Search *search)
{
    traverse_bvh(scene, ray, start, owner, search->is_shadow, true, search);
}

static void search_bvh(const KernelScene *scene, const Ray *ray, uint32_t start, Owner owner,
                       Search *search)
{
    if (object_deforms(owner.flags))
        search_deforming_bvh(scene, ray, start, owner, search);
    else if (search->is_shadow)
        traverse_bvh(scene, ray, start, owner, true, false, search);
    else
        traverse_bvh(scene, ray, start, owner, false, false, search);
}

static inline Search cpu_search(const KernelScene *scene, const Query *query, bool is_shadow)
{
    Search search;
    search_begin(&search, query, is_shadow);
    search_loose_objects(scene, &search, &query->ray);
    if (!search_is_over(&search))
        search_bvh(scene, &query->ray, cpu_node_child(scene->root), (Owner){0}, &search);
    return search;
}
