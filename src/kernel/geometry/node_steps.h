/* The boxes of a deforming mesh's BVH, which are interpolated at a ray's time as its vertices are.
 * Boxes round all that each triangle sweeps would overlap in their thousands on a fine mesh. */
#pragma once

#include "kernel/geometry/deformation.h"
#include "kernel/geometry/ray.h"

/* A ray in the space of a deforming object. */
typedef struct TimedSlabRay {
    Vec3 origin, inverse; /* The second is from ray_inverse_direction. */
    float time;
} TimedSlabRay;

/* Returns a bit for each slot of the node whose box the ray enters before `limit`, and gives the
 * bits of each slot's distance. The arithmetic is that of ray_meets_box. */
HELIO_KERNEL uint32_t deforming_node_test(const KernelScene *scene, const KernelObject *object,
                                          uint32_t node, const TimedSlabRay *ray, float limit,
                                          uint32_t distances[8])
{
    const KernelDeformation deformation = object_deformation(scene, object);
    const StepSpan span = step_span(deformation.step_count, ray->time);
    const KernelNodeStep *from = scene->node_steps + deformation.first_node_step + span.index +
                                 (uint64_t)(node - deformation.root_node) * deformation.step_count;
    uint32_t met = 0;
    for (uint32_t quad = 0; quad < 2; quad++) {
        FourFloats enter = four_floats(0.0f, 0.0f, 0.0f, 0.0f);
        FourFloats leave = four_floats(limit, limit, limit, limit);
        for (uint32_t axis = 0; axis < 3; axis++) {
            const float origin = vec3_component(ray->origin, axis);
            const float inverse = vec3_component(ray->inverse, axis);
            const uint32_t side = inverse < 0.0f ? 1 : 0;
            const FourFloats near =
                four_floats_mix(from[0].planes[axis][side][quad].four,
                                from[1].planes[axis][side][quad].four, span.share);
            const FourFloats far =
                four_floats_mix(from[0].planes[axis][1 - side][quad].four,
                                from[1].planes[axis][1 - side][quad].four, span.share);
            for (int i = 0; i < 4 / LANE_COUNT; i++) {
                enter.lanes[i] = lanes_max((near.lanes[i] - origin) * inverse, enter.lanes[i]);
                leave.lanes[i] = lanes_min((far.lanes[i] - origin) * inverse, leave.lanes[i]);
            }
        }
        for (uint32_t i = 0; i < 4; i++) {
            const float distance = fabsf(enter.at[i]) * (1.0f - 2.0f * BOX_SLACK);
            distances[4 * quad + i] = float_to_bits(distance);
            met |= (distance <= leave.at[i] ? 1U : 0U) << (4 * quad + i);
        }
    }
    return met;
}
