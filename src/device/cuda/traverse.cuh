/* Traversal of the compressed wide BVH by one ray. It goes in steps, so that a warp can stop
 * between any two to refill its idle lanes. */
#pragma once

#include "device/cuda/node_test.cuh"
#include "kernel/geometry/node_steps.h"
#include "kernel/geometry/search.h"

/* Each level can push one group of siblings, and entering an instance pushes three entries. */
typedef uint2 TraversalStack[MAX_BVH_DEPTH + 4];

/* The primitives of one node that a ray has to test. */
typedef struct Leaves {
    uint32_t base, occupancy;
    uint32_t waiting; /* The occupancy bits of those still to test. */
} Leaves;

typedef struct Traversal {
    const KernelScene *world; /* Read only with TIER_HAS_WORLDS. */
    Search search;
    GpuSlabRay slab; /* This and the next two are in the space of the current BVH. */
    RayShear shear;
    /* Three masks of slots to prefer, a byte each, with the most important lowest. */
    uint32_t order;
    /* Siblings still to visit. x is the first child. y has their slots in its low byte, and the
     * parent's occupancy above. */
    uint2 group;
    /* With a second set, a lane can go on testing nodes while it works through the first. */
    Leaves leaves, later_leaves;
    uint32_t height;
    Ray world_ray;
    uint32_t instance, instance_flags; /* 0 in the top-level BVH. */
    uint32_t instance_height;          /* The stack's height on entering the instance, or 0. */
} Traversal;

/* The functions that take a step are given the film's scene, whose nodes all its worlds share. */
HELIO_KERNEL const KernelScene *traversal_world(const KernelScene *scene,
                                                const Traversal *traversal)
{
    return TIER_HAS_WORLDS ? traversal->world : scene;
}

HELIO_KERNEL bool traversal_is_under_way(const Traversal *traversal)
{
    return (traversal->leaves.waiting | traversal->later_leaves.waiting |
            (traversal->group.y & GPU_INNER_BITS)) != 0;
}

HELIO_KERNEL void traversal_stop(Traversal *traversal)
{
    traversal->leaves.waiting = traversal->later_leaves.waiting = traversal->group.y = 0;
}

/* A sort key for one axis: the direction's magnitude, with the near slots in the low byte. */
HELIO_KERNEL uint32_t approach(float direction, uint32_t low_slots)
{
    const uint32_t slots = direction < 0.0f ? low_slots ^ 0xffU : low_slots;
    return (float_to_bits(fabsf(direction)) & ~0xffU) | slots;
}

/* The direction's largest component says most about which child a ray meets first. */
HELIO_KERNEL uint32_t visiting_order(Vec3 direction)
{
    const uint32_t x = approach(direction.x, 0x55U);
    const uint32_t y = approach(direction.y, 0x33U);
    const uint32_t z = approach(direction.z, 0x0fU);
    const uint32_t fastest = __vimax3_u32(x, y, z);
    const uint32_t slowest = __vimin3_u32(x, y, z);
    const uint32_t between = x ^ y ^ z ^ fastest ^ slowest;
    return __byte_perm(__byte_perm(fastest, between, 0x40U), slowest, 0x410U);
}

HELIO_KERNEL void traversal_aim(Traversal *traversal, const Ray *ray)
{
    traversal->slab = {ray->origin, ray_inverse_direction(ray->direction)};
    traversal->shear = ray_shear(ray->direction);
    /* Any hit ends a shadow ray, and the boxes round its origin seldom hold one. */
    traversal->order = visiting_order(ray->direction) ^ (traversal->search.is_shadow ? ~0U : 0U);
}

/* The root is treated as the only child of an imaginary parent. */
HELIO_KERNEL void traversal_start_bvh(Traversal *traversal, uint32_t root)
{
    traversal->group = make_uint2(root, 1);
    traversal->leaves.waiting = traversal->later_leaves.waiting = 0;
}

HELIO_KERNEL void traversal_begin(const KernelScene *scene, Traversal *traversal,
                                  const Query *query, bool is_shadow)
{
    traversal->world = scene;
    search_begin(&traversal->search, query, is_shadow);
    traversal->world_ray = query->ray;
    traversal->height = 0;
    traversal->instance = traversal->instance_flags = traversal->instance_height = 0;
    traversal_aim(traversal, &query->ray);
    traversal_start_bvh(traversal, scene->root);
    search_loose_objects(scene, &traversal->search, &query->ray);
    if (search_is_over(&traversal->search))
        traversal_stop(traversal);
}

HELIO_KERNEL uint32_t prefer_slots(uint32_t slots, uint32_t preferred)
{
    return (slots & preferred) ? slots & preferred : slots;
}

/* As node_test, within a deforming mesh. Only the node's links are used, and not its boxes. */
HELIO_KERNEL NodeVisit traversal_visit_deforming(const KernelScene *scene,
                                                 const Traversal *traversal, const GpuNode *node)
{
    const TimedSlabRay ray = {traversal->slab.origin, traversal->slab.inverse,
                              traversal->world_ray.time};
    uint32_t distances[8];
    const KernelScene *world = traversal_world(scene, traversal);
    const uint32_t slots = deforming_node_test(world, &world->objects[traversal->instance],
                                               (uint32_t)(node - (const GpuNode *)scene->nodes),
                                               &ray, search_reach(&traversal->search), distances);
    uint32_t met = slots;
#pragma unroll
    for (int slot = 0; slot < 8; slot++)
        met |= (slots >> slot & 1U) * (7U << (8 + GPU_LEAF_SIZE * slot));
    return {node->first_child, node->primitive_base, node->occupancy, met & node->occupancy};
}

/* Tests the sibling on the side that the ray comes from. The others go on the stack only if it has
 * inner children to visit before them. */
HELIO_KERNEL void traversal_test_node(const KernelScene *scene, Traversal *traversal,
                                      TraversalStack stack)
{
    uint2 *group = &traversal->group;
    uint32_t slot_bit = prefer_slots(group->y & GPU_INNER_BITS, traversal->order);
    slot_bit = prefer_slots(prefer_slots(slot_bit, traversal->order >> 8), traversal->order >> 16);
    group->y ^= slot_bit;
    const GpuNode *node =
        (const GpuNode *)scene->nodes + (group->x + __popc(group->y >> 8 & (slot_bit - 1)));
    const NodeVisit visit =
        object_deforms(traversal->instance_flags)
            ? traversal_visit_deforming(scene, traversal, node)
            : node_test(node, &traversal->slab, search_reach(&traversal->search));
    if (visit.met & GPU_INNER_BITS) {
        if (group->y & GPU_INNER_BITS)
            stack[traversal->height++] = *group;
        *group = make_uint2(visit.first_child, (visit.met & GPU_INNER_BITS) | visit.occupancy << 8);
    }
    traversal->later_leaves = {visit.primitive_base, visit.occupancy, visit.met & ~GPU_INNER_BITS};
}

HELIO_KERNEL void traversal_enter_instance(Traversal *traversal, TraversalStack stack,
                                           const Primitive *instance)
{
    stack[traversal->height++] = traversal->group;
    stack[traversal->height++] = make_uint2(traversal->leaves.base, traversal->leaves.occupancy);
    stack[traversal->height++] = make_uint2(traversal->leaves.waiting, 0);
    traversal->instance = instance->object;
    traversal->instance_flags = instance->flags;
    traversal->instance_height = traversal->height;
    traversal_start_bvh(traversal, instance->index);
}

HELIO_KERNEL void traversal_leave_instance(Traversal *traversal, TraversalStack stack)
{
    traversal->leaves.waiting = stack[--traversal->height].x;
    const uint2 leaves = stack[--traversal->height];
    traversal->leaves.base = leaves.x;
    traversal->leaves.occupancy = leaves.y;
    traversal->group = stack[--traversal->height];
    traversal->instance = traversal->instance_flags = traversal->instance_height = 0;
}

/* Follows entering or leaving an instance. Few lanes of a warp do either in one step, so those that
 * do share this code. */
HELIO_KERNEL void traversal_change_space(const KernelScene *world, Traversal *traversal)
{
    Ray ray = traversal->world_ray;
    if (traversal->instance_height != 0)
        ray = ray_for_object(world, &world->objects[traversal->instance], &ray);
    traversal_aim(traversal, &ray);
}

HELIO_KERNEL Primitive primitive_load(const Primitive *address)
{
    const uint4 *words = (const uint4 *)address;
    const uint4 loaded[3] = {__ldg(words), __ldg(words + 1), __ldg(words + 2)};
    Primitive primitive;
    memcpy(&primitive, loaded, sizeof primitive);
    return primitive;
}

HELIO_KERNEL void traversal_test_primitive(const KernelScene *scene, Traversal *traversal,
                                           TraversalStack stack)
{
    Leaves *leaves = &traversal->leaves;
    const uint32_t below = leaves->waiting - 1;
    const uint32_t index = leaves->base + __popc(leaves->occupancy & below & ~leaves->waiting);
    leaves->waiting &= below;
    const Primitive primitive = primitive_load((const Primitive *)scene->leaves + index);
    const KernelScene *world = traversal_world(scene, traversal);
    if (primitive_is_triangle(primitive.flags)) {
        const bool has_instances = KERNEL_HAS(FEATURE_INSTANCES);
        const uint32_t flags = primitive.flags | (has_instances ? traversal->instance_flags : 0);
        Hit hit = hit_none(0.0f);
        hit.triangle = primitive.index;
        hit.object = primitive.object | (has_instances ? traversal->instance : 0);
        TrianglePositions corners = {primitive.a, primitive.b, primitive.c};
        if (object_deforms(flags))
            corners = deformed_positions(world, &world->objects[hit.object], hit.triangle,
                                         traversal->world_ray.time);
        if (triangle_intersect(&traversal->shear, traversal->slab.origin, corners.a, corners.b,
                               corners.c, flags, &hit))
            search_offer_triangle(world, &traversal->search, &hit, flags);
    } else if (primitive_is_capsules(primitive.flags)) {
        const Ray local =
            ray_for_object(world, &world->objects[traversal->instance], &traversal->world_ray);
        search_capsules(world, &traversal->search, &local, traversal->instance, primitive.index,
                        primitive.capsule_count);
    } else if (KERNEL_HAS(FEATURE_SHAPES) && (primitive.flags & OBJECT_SHAPE)) {
        search_shape(world, &traversal->search, &traversal->world_ray, primitive.object);
    } else if (KERNEL_HAS(FEATURE_INSTANCES)) {
        traversal_enter_instance(traversal, stack, &primitive);
    }
}

/* If no siblings are left, pops the last group that was pushed in the current BVH. */
HELIO_KERNEL void traversal_backtrack(Traversal *traversal, TraversalStack stack)
{
    const uint32_t floor = KERNEL_HAS(FEATURE_INSTANCES) ? traversal->instance_height : 0;
    if (!(traversal->group.y & GPU_INNER_BITS) && traversal->height != floor)
        traversal->group = stack[--traversal->height];
}

/* Tests at most one node and one primitive: few lanes have a second, and the rest would wait for
 * them. It does nothing unless the traversal is under way. */
HELIO_KERNEL void traversal_step(const KernelScene *scene, Traversal *traversal,
                                 TraversalStack stack)
{
    /* Entering an instance saves only one set of leaves, so the second is used only within one. */
    const uint32_t former_height = traversal->instance_height;
    const uint32_t in_the_way = SCENE_USES(scene, FEATURE_INSTANCES) && former_height == 0
                                    ? traversal->leaves.waiting
                                    : traversal->later_leaves.waiting;
    if (in_the_way == 0 && (traversal->group.y & GPU_INNER_BITS)) {
        traversal_test_node(scene, traversal, stack);
        traversal_backtrack(traversal, stack);
    }
    if (traversal->leaves.waiting == 0) {
        traversal->leaves = traversal->later_leaves;
        traversal->later_leaves.waiting = 0;
    }
    if (traversal->leaves.waiting != 0) {
        traversal_test_primitive(scene, traversal, stack);
        if (search_is_over(&traversal->search))
            traversal_stop(traversal);
    }
    if (KERNEL_HAS(FEATURE_INSTANCES) && traversal->instance_height != 0 &&
        !traversal_is_under_way(traversal) && !search_is_over(&traversal->search))
        traversal_leave_instance(traversal, stack);
    if (KERNEL_HAS(FEATURE_INSTANCES) && traversal->instance_height != former_height &&
        traversal_is_under_way(traversal))
        traversal_change_space(traversal_world(scene, traversal), traversal);
}

HELIO_KERNEL Search traversal_search(const KernelScene *scene, const KernelScene *world,
                                     const Query *query, bool is_shadow)
{
    TraversalStack stack;
    Traversal traversal;
    traversal_begin(world, &traversal, query, is_shadow);
    while (traversal_is_under_way(&traversal))
        traversal_step(scene, &traversal, stack);
    return traversal.search;
}
