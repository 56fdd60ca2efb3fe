/* The light tree picks one of many lights by its estimated contribution to a point, after Conty
 * Estevez and Kulla (2018). Their bounds on angles are replaced by bounds on heights, which need no
 * trigonometry and stay tight for flat groups of lights. */
#pragma once

#include "kernel/sample/sampler.h"
#include "kernel/scene_data.h"

/* Children get integer weights that sum to about this. Any that can give light gets at least 1. */
#define LIGHT_WEIGHT_TOTAL 65536.0f

/* Receiver.word holds the normal in three signed bytes, and these two fields above them. */
#define RECEIVER_TRANSMITS 0x1000000U
#define RECEIVER_SHARE_SHIFT 25 /* The probability of choosing the distant lights. */
#define RECEIVER_SHARE_STEPS 64.0f

/* Occlusion is unknown, so the near and the distant lights each get at least this probability. */
#define LEAST_GROUP_SHARE 0.1f

/* Distant light is discounted, because in a scene with lamps the sky is more often occluded. */
#define DISTANT_VISIBILITY 0.25f

/* A shading point for which a light is chosen. All but its position is packed in one word, which a
 * path keeps so that it can compute the choice's probability when its next ray hits a light. */
typedef struct Receiver {
    Vec3 position;
    uint32_t word;
} Receiver;

HELIO_KERNEL uint32_t bytes_from_direction(Vec3 direction)
{
    const uint32_t x = (uint32_t)(int32_t)fmaf(direction.x, 127.0f, 256.5f);
    const uint32_t y = (uint32_t)(int32_t)fmaf(direction.y, 127.0f, 256.5f);
    const uint32_t z = (uint32_t)(int32_t)fmaf(direction.z, 127.0f, 256.5f);
    return (x & 0xffU) | (y & 0xffU) << 8 | (z & 0xffU) << 16;
}

/* The error is up to 0.004 on each axis, and so up to 0.007 in length. */
HELIO_KERNEL Vec3 direction_from_bytes(uint32_t word)
{
    return vec3_scale(vec3(float_from_top_byte(word << 24), float_from_top_byte(word << 16),
                           float_from_top_byte(word << 8)),
                      1.0f / 127.0f);
}

HELIO_KERNEL Lanes pair_first(LaneWords words)
{
    return lanes_from_bits(words & 0xffff0000U);
}

HELIO_KERNEL Lanes pair_second(LaneWords words)
{
    return lanes_from_bits(words << 16);
}

HELIO_KERNEL bool receiver_transmits(const Receiver *receiver)
{
    return (receiver->word & RECEIVER_TRANSMITS) != 0;
}

HELIO_KERNEL float receiver_distant_share(uint32_t word)
{
    return (float)(word >> RECEIVER_SHARE_SHIFT) * (1.0f / RECEIVER_SHARE_STEPS);
}

/* How far the end of `outward` lies inside a child's emission cone. Divided by the distance, this
 * is the cosine at the emitter that faces it best. A zero axis means emission in all directions. */
HELIO_KERNEL Lanes light_cone_depth(LaneWords cone, Lanes reach, Lanes3 outward, Lanes distance)
{
    const Lanes3 axis = {lanes_from_top_byte(cone << 24), lanes_from_top_byte(cone << 16),
                         lanes_from_top_byte(cone << 8)};
    const Lanes sine = lanes_from_top_byte(cone) * (1.0f / 127.0f);
    const Lanes cosine = lanes_sqrt(lanes_abs(1.0f - sine * sine));
    Lanes along = lanes3_dot(axis, outward) * lanes_inverse_sqrt(lanes3_dot(axis, axis) + 1e-20f);
    along = lanes_max(along, along * lanes_sign(reach));
    /* Inside the cone of normals the cosine stays at 1. A negative sine means there is no such
     * cone. */
    along = lanes_min(along, distance * (cosine + (1.0f - lanes_sign(sine))));
    const Lanes across = lanes_sqrt(lanes_abs((distance - along) * (distance + along)));
    return lanes_fma(along, cosine, lanes_fma(across, sine, lanes_abs(reach)));
}

/* Estimates the irradiance from children of a node. It is 0 only when no light can arrive. */
HELIO_KERNEL Lanes light_node_estimate(const LightNode *node, uint32_t part,
                                       const Receiver *receiver)
{
    const Lanes3 outward = {receiver->position.x - node->x.lanes[part],
                            receiver->position.y - node->y.lanes[part],
                            receiver->position.z - node->z.lanes[part]};
    const LaneWords intensity_variance = node->intensity_variance.lanes[part];
    const Lanes distance_squared = lanes3_dot(outward, outward);
    const Lanes distance = lanes_sqrt(distance_squared);
    const Lanes inverse_distance =
        lanes_inverse_sqrt(distance_squared + pair_second(intensity_variance));

    /* The height of the child's box over the horizon, allowing for the normal's quantization. */
    const Vec3 normal = direction_from_bytes(receiver->word);
    const Lanes3 slant = lanes3_splat(vec3_add(vec3_abs(normal), vec3_splat(0.004f)));
    const Lanes3 extent = {pair_first(node->extent_x_y.lanes[part]),
                           pair_second(node->extent_x_y.lanes[part]),
                           pair_first(node->extent_z_reach.lanes[part])};
    const Lanes fall = lanes3_dot(lanes3_splat(normal), outward);
    const Lanes height = (receiver_transmits(receiver) ? lanes_abs(fall) : -fall) +
                         lanes_fma(distance, lanes_splat(0.007f), lanes3_dot(slant, extent));
    const Lanes depth = light_cone_depth(
        node->cone.lanes[part], pair_second(node->extent_z_reach.lanes[part]), outward, distance);

    /* Transmitted rays start from another origin, from which other lights may be visible. */
    const float least_cosine = receiver_transmits(receiver) ? 0.01f : 0.0f;
    const Lanes cosines = lanes_clamp(height * inverse_distance, least_cosine, 1.0f) *
                          lanes_clamp(depth * inverse_distance, least_cosine, 1.0f);
    /* The lower bound keeps the faintest light from underflowing to 0. */
    const Lanes intensity = pair_first(intensity_variance);
    return cosines * lanes_max(intensity * inverse_distance * inverse_distance,
                               lanes_min(intensity, lanes_splat(1e-25f)));
}

typedef struct ChildWeights {
    FourFloats weights; /* Whole numbers. */
    float total;
    float irradiance; /* The sum of the children's estimates. */
} ChildWeights;

HELIO_KERNEL ChildWeights light_node_weights(const LightNode *node, const Receiver *receiver)
{
    FourFloats estimates;
    UNROLLED_WHEN_VECTORIZED
    for (uint32_t part = 0; part < LIGHT_TREE_WIDTH / LANE_COUNT; part++)
        estimates.lanes[part] = light_node_estimate(node, part, receiver);
    ChildWeights children;
    children.irradiance = four_floats_sum(&estimates);
    const float scale = LIGHT_WEIGHT_TOTAL / max_float(children.irradiance, 1e-33f);
    for (uint32_t part = 0; part < LIGHT_TREE_WIDTH / LANE_COUNT; part++) {
        const Lanes estimate = estimates.lanes[part];
        const Lanes one_if_lit = lanes_min(estimate * 0x1p127f, lanes_splat(1.0f));
        children.weights.lanes[part] =
            lanes_floor(lanes_fma(estimate, lanes_splat(scale), one_if_lit));
    }
    children.total = four_floats_sum(&children.weights);
    return children;
}

/* The probability follows the square roots of the estimates, in case either group is occluded. */
HELIO_KERNEL uint32_t distant_share_steps(float near_irradiance, float distant_irradiance)
{
    if (distant_irradiance == 0.0f)
        return 0;
    if (near_irradiance == 0.0f)
        return (uint32_t)RECEIVER_SHARE_STEPS;
    const float distant = sqrtf(DISTANT_VISIBILITY * distant_irradiance);
    const float share = clamp_float(distant / (distant + sqrtf(near_irradiance)), LEAST_GROUP_SHARE,
                                    1.0f - LEAST_GROUP_SHARE);
    return (uint32_t)fmaf(share, RECEIVER_SHARE_STEPS, 0.5f);
}

/* The state of a traversal from the root. The random number is remapped and reused at each level,
 * which keeps samples stratified. Its low bits are refilled from `noise`, so they never run out. */
typedef struct Descent {
    Choice choice; /* Its index is a link, and its probability is 0 where no light can arrive. */
    uint32_t noise;
} Descent;

/* Stored in place of a link when the distant lights are chosen. */
#define DESCENT_TO_DISTANT NO_INDEX

HELIO_KERNEL bool descent_is_over(const Descent *descent)
{
    return (descent->choice.index & LIGHT_LEAF) != 0;
}

HELIO_KERNEL void descent_step(Descent *descent, const LightNode *node, ChildWeights children)
{
    Choice *choice = &descent->choice;
    const float target =
        min_float(floorf(choice->remainder * children.total), children.total - 1.0f);
    uint32_t child = 0;
    float start = 0.0f;
    float sum = 0.0f;
    for (uint32_t i = 1; i < LIGHT_TREE_WIDTH; i++) {
        sum += children.weights.at[i - 1];
        child += target >= sum;
        start = max_float(start, sum * (float)(target >= sum));
    }
    const float weight = four_floats_at(&children.weights, child);
    descent->noise = descent->noise * 747796405U + 2891336453U;
    choice->remainder =
        min_float((target - start + fraction_from_bits(descent->noise)) / weight, BELOW_ONE);
    const bool is_lit = children.total > 0.0f;
    choice->probability = is_lit ? choice->probability * (weight / children.total) : 0.0f;
    choice->index = is_lit ? four_words_at(&node->links, child) : LIGHT_LEAF;
}

/* Takes the first step or chooses the distant lights, whose probability it stores in `receiver`. */
HELIO_KERNEL Descent descent_begin(const KernelLights *lights, const LightNode *root,
                                   Receiver *receiver, SampleBits bits)
{
    const ChildWeights children = light_node_weights(root, receiver);
    receiver->word |= distant_share_steps(children.irradiance, lights->distant_irradiance)
                      << RECEIVER_SHARE_SHIFT;
    const float share = receiver_distant_share(receiver->word);
    const float u = fraction_from_bits(bits.x);
    const uint32_t noise = hash_pair(hash_uint(bits.x), bits.y);
    if (u < share) {
        const Descent distant = {{DESCENT_TO_DISTANT, share, min_float(u / share, BELOW_ONE)},
                                 noise};
        return distant;
    }
    Descent near = {{0, 1.0f, (u - share) / (1.0f - share)}, noise};
    descent_step(&near, root, children);
    return near;
}

/* The light that a descent has ended at. */
HELIO_KERNEL Choice descent_end(const KernelLights *lights, const Receiver *receiver,
                                const Descent *descent)
{
    Choice choice = descent->choice;
    if (choice.index == DESCENT_TO_DISTANT) {
        const uint32_t bits = (uint32_t)(choice.remainder * 0x1p32f) ^ (descent->noise >> 20);
        choice = distribution_pick(lights->table, lights->first_emitter, bits);
        choice.probability *= descent->choice.probability;
        return choice;
    }
    choice.index &= ~LIGHT_LEAF;
    choice.probability *= 1.0f - receiver_distant_share(receiver->word);
    return choice;
}

/* Chooses a light, near or distant, and completes the receiver's word. */
HELIO_KERNEL Choice light_tree_pick(const KernelLights *lights, Receiver *receiver, SampleBits bits)
{
    Descent descent = descent_begin(lights, lights->nodes, receiver, bits);
    while (!descent_is_over(&descent)) {
        const LightNode *node = &lights->nodes[descent.choice.index];
        descent_step(&descent, node, light_node_weights(node, receiver));
    }
    return descent_end(lights, receiver, &descent);
}

/* The probability that light_tree_pick chooses this near light. It must have filled `receiver`. */
HELIO_KERNEL float light_tree_probability(const KernelLights *lights, const Receiver *receiver,
                                          uint32_t light)
{
    float probability = 1.0f;
    uint32_t link = 0;
    for (uint32_t trail = lights->trails[light]; !(link & LIGHT_LEAF); trail /= LIGHT_TREE_WIDTH) {
        const LightNode *node = &lights->nodes[link];
        const ChildWeights children = light_node_weights(node, receiver);
        const uint32_t child = trail % LIGHT_TREE_WIDTH;
        const float weight = four_floats_at(&children.weights, child);
        if (weight == 0.0f)
            return 0.0f;
        probability *= weight / children.total;
        link = node->links.at[child];
    }
    /* A light with no power is not in the tree, so its bit trail leads to another light. */
    return link == (LIGHT_LEAF | light)
               ? probability * (1.0f - receiver_distant_share(receiver->word))
               : 0.0f;
}
