/* One ray through the compressed wide tree, in steps, so that a warp can stop between any two to
 * refill its idle lanes. */
#pragma once

#include "device/cuda/launch.h"
#include "kernel/search.h"

/* Each level can leave one group of siblings on it, and entering an instance leaves three. */
typedef uint2 TraversalStack[MAX_TREE_DEPTH + 4];

typedef struct Traversal {
    Search search;
    Vec3 origin, inverse; /* In the space of the tree being walked. */
    RayShear shear;
    /* Siblings still to visit: the first child, and their slots below the parent's occupancy. */
    uint2 group;
    uint32_t primitive_base, occupancy;
    uint32_t primitives; /* The occupancy bits of those still to test. */
    uint32_t height;
    Ray world_ray;
    uint32_t instance, instance_flags; /* 0 in the world's own tree, */
    uint32_t instance_height;          /* as is this. */
} Traversal;

HELIO_KERNEL void traversal_aim(Traversal *traversal, const Ray *ray)
{
    traversal->origin = ray->origin;
    traversal->inverse = ray_inverse_direction(ray->direction);
    traversal->shear = ray_shear(ray->direction);
}

/* A root is the only child of a parent that does not exist. */
HELIO_KERNEL void traversal_start_tree(Traversal *traversal, const Ray *ray, uint32_t root)
{
    traversal_aim(traversal, ray);
    traversal->group = make_uint2(root, 1);
    traversal->primitives = 0;
}

HELIO_KERNEL void traversal_begin(const GpuScene *scene, Traversal *traversal, const Query *query,
                                  bool is_shadow)
{
    traversal->search = search_begin(query, is_shadow);
    traversal->world_ray = query->ray;
    traversal->height = 0;
    traversal->instance = traversal->instance_flags = traversal->instance_height = 0;
    traversal_start_tree(traversal, &query->ray, scene->root);
    search_loose_objects(&scene->kernel, &traversal->search, &query->ray);
}

/* Where the ray meets one axis's planes, for the eight children of a node. */
typedef struct AxisSlabs {
    uint32_t near_bytes[2], far_bytes[2];
    float slope, near_offset, far_offset;
} AxisSlabs;

HELIO_KERNEL AxisSlabs axis_slabs(uint4 planes, float corner, float step, float origin,
                                  float inverse)
{
    const bool is_reversed = inverse < 0.0f;
    const float slope = step * inverse;
    const float to_corner = (corner - origin) * inverse;
    const float offset = to_corner - slope;
    const AxisSlabs slabs = {
        {is_reversed ? planes.z : planes.x, is_reversed ? planes.w : planes.y},
        {is_reversed ? planes.x : planes.z, is_reversed ? planes.y : planes.w},
        slope,
        fmaf(fabsf(to_corner), -BOX_SLACK, offset),
        fmaf(fabsf(to_corner), BOX_SLACK, offset),
    };
    return slabs;
}

/* As integers, floats order the same way once a negative one counts as 0 or as a miss; and Hopper
 * has integer minimum and maximum of three. */
HELIO_KERNEL int plane_key(const uint32_t bytes[2], int slot, float slope, float offset)
{
    const uint32_t one_and_byte =
        __byte_perm(bytes[slot / 4], 0x3f800000U, 0x7604U | (slot % 4) << 4);
    return __float_as_int(fmaf(__uint_as_float(one_and_byte), slope, offset));
}

HELIO_KERNEL void traversal_test_node(const GpuNode *node, Traversal *traversal)
{
    const uint4 *words = (const uint4 *)node;
    const uint4 grid = __ldg(words);
    const uint4 links = __ldg(words + 1);
    const Vec3 origin = traversal->origin;
    const Vec3 inverse = traversal->inverse;
    const AxisSlabs x = axis_slabs(__ldg(words + 2), __uint_as_float(grid.x),
                                   __uint_as_float(grid.w << 16), origin.x, inverse.x);
    const AxisSlabs y = axis_slabs(__ldg(words + 3), __uint_as_float(grid.y),
                                   __uint_as_float(grid.w & 0xffff0000U), origin.y, inverse.y);
    const AxisSlabs z = axis_slabs(__ldg(words + 4), __uint_as_float(grid.z),
                                   __uint_as_float(links.w), origin.z, inverse.z);
    const int limit = __float_as_int(traversal->search.best.distance);
    uint32_t met = 0;
#pragma unroll
    for (int slot = 0; slot < 8; slot++) {
        const int enter = __vimax3_s32_relu(plane_key(x.near_bytes, slot, x.slope, x.near_offset),
                                            plane_key(y.near_bytes, slot, y.slope, y.near_offset),
                                            plane_key(z.near_bytes, slot, z.slope, z.near_offset));
        const int leave = __vimin3_s32(plane_key(x.far_bytes, slot, x.slope, x.far_offset),
                                       plane_key(y.far_bytes, slot, y.slope, y.far_offset),
                                       plane_key(z.far_bytes, slot, z.slope, z.far_offset));
        if (enter <= min(leave, limit))
            met += 1U << slot | 7U << (8 + GPU_LEAF_SIZE * slot);
    }
    met &= links.z;
    traversal->group = make_uint2(links.x, (met & GPU_INNER_BITS) | links.z << 8);
    traversal->primitive_base = links.y;
    traversal->occupancy = links.z;
    traversal->primitives = met & ~GPU_INNER_BITS;
}

HELIO_KERNEL uint32_t prefer_slots(uint32_t slots, uint32_t low_side, float inverse)
{
    const uint32_t preferred = slots & (inverse < 0.0f ? ~low_side : low_side);
    return preferred ? preferred : slots;
}

/* Takes the sibling on the side that the ray comes from, and saves the rest for later. */
HELIO_KERNEL uint32_t traversal_next_node(Traversal *traversal, TraversalStack stack)
{
    uint32_t slot_bit =
        prefer_slots(traversal->group.y & GPU_INNER_BITS, 0x0fU, traversal->inverse.z);
    slot_bit = prefer_slots(slot_bit, 0x33U, traversal->inverse.y);
    slot_bit = prefer_slots(slot_bit, 0x55U, traversal->inverse.x);
    traversal->group.y ^= slot_bit;
    if (traversal->group.y & GPU_INNER_BITS)
        stack[traversal->height++] = traversal->group;
    return traversal->group.x + __popc(traversal->group.y >> 8 & (slot_bit - 1));
}

HELIO_KERNEL void traversal_enter_instance(const GpuScene *scene, Traversal *traversal,
                                           TraversalStack stack, const Primitive *instance)
{
    stack[traversal->height++] = traversal->group;
    stack[traversal->height++] = make_uint2(traversal->primitive_base, traversal->occupancy);
    stack[traversal->height++] = make_uint2(traversal->primitives, 0);
    traversal->instance = instance->object;
    traversal->instance_flags = instance->flags;
    traversal->instance_height = traversal->height;
    const Ray local = ray_for_object(&scene->kernel, &scene->kernel.objects[instance->object],
                                     &traversal->world_ray);
    traversal_start_tree(traversal, &local, instance->index);
}

HELIO_KERNEL void traversal_leave_instance(Traversal *traversal, TraversalStack stack)
{
    traversal->primitives = stack[--traversal->height].x;
    const uint2 leaves = stack[--traversal->height];
    traversal->primitive_base = leaves.x;
    traversal->occupancy = leaves.y;
    traversal->group = stack[--traversal->height];
    traversal->instance = traversal->instance_flags = traversal->instance_height = 0;
    traversal_aim(traversal, &traversal->world_ray);
}

HELIO_KERNEL Primitive primitive_load(const Primitive *address)
{
    const uint4 *words = (const uint4 *)address;
    const uint4 loaded[3] = {__ldg(words), __ldg(words + 1), __ldg(words + 2)};
    Primitive primitive;
    memcpy(&primitive, loaded, sizeof primitive);
    return primitive;
}

HELIO_KERNEL void traversal_test_primitive(const GpuScene *scene, Traversal *traversal,
                                           TraversalStack stack)
{
    const uint32_t below = traversal->primitives - 1;
    const uint32_t index =
        traversal->primitive_base + __popc(traversal->occupancy & below & ~traversal->primitives);
    traversal->primitives &= below;
    const Primitive primitive = primitive_load(scene->primitives + index);
    if (primitive_is_triangle(primitive.flags)) {
        const bool has_instances = KERNEL_HAS(FEATURE_INSTANCES);
        const uint32_t flags = primitive.flags | (has_instances ? traversal->instance_flags : 0);
        Hit hit;
        hit.triangle = primitive.index;
        hit.object = primitive.object | (has_instances ? traversal->instance : 0);
        if (triangle_intersect(&traversal->shear, traversal->origin, primitive.a, primitive.b,
                               primitive.c, flags, &hit))
            search_offer_triangle(&scene->kernel, &traversal->search, &hit, flags);
    } else if (KERNEL_HAS(FEATURE_SHAPES) && (primitive.flags & OBJECT_SHAPE)) {
        search_shape(&scene->kernel, &traversal->search, &traversal->world_ray, primitive.object);
    } else if (KERNEL_HAS(FEATURE_INSTANCES)) {
        traversal_enter_instance(scene, traversal, stack, &primitive);
    }
}

HELIO_KERNEL bool traversal_has_work_in_hand(const Traversal *traversal)
{
    return (traversal->primitives | (traversal->group.y & GPU_INNER_BITS)) != 0;
}

/* Tests at most one node and one primitive: few lanes have a second, and the rest would wait for
 * them. False when the search is complete. */
HELIO_KERNEL bool traversal_step(const GpuScene *scene, Traversal *traversal, TraversalStack stack)
{
    if (traversal->primitives == 0)
        traversal_test_node(scene->nodes + traversal_next_node(traversal, stack), traversal);
    if (traversal->primitives != 0)
        traversal_test_primitive(scene, traversal, stack);
    if (search_is_over(&traversal->search))
        return false;
    if (traversal_has_work_in_hand(traversal))
        return true;
    if (KERNEL_HAS(FEATURE_INSTANCES) && traversal->instance_height != 0 &&
        traversal->height == traversal->instance_height) {
        traversal_leave_instance(traversal, stack);
        if (traversal_has_work_in_hand(traversal))
            return true;
    }
    if (traversal->height == 0)
        return false;
    traversal->group = stack[--traversal->height];
    return true;
}
