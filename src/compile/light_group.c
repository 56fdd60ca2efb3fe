#include "compile/light_group.h"

#include "kernel/light/light_tree.h"
#include "kernel/util/trig.h"

/* These keep an intensity over a squared distance finite, and above zero. */
#define LEAST_INTENSITY 1e-30f
#define LEAST_VARIANCE 1e-30f

static float angle_between(Vec3 a, Vec3 b)
{
    return TWO_PI * turn_of_point(vec3_dot(a, b), vec3_length(vec3_cross(a, b)));
}

static void merge_cones(const LightGroup *groups, uint32_t count, LightGroup *merged)
{
    Vec3 axes[LIGHT_TREE_WIDTH];
    Vec3 sum = vec3_splat(0.0f);
    for (uint32_t i = 0; i < count; i++) {
        const bool flips = merged->two_sided && vec3_dot(groups[i].axis, sum) < 0.0f;
        axes[i] = flips ? vec3_negate(groups[i].axis) : groups[i].axis;
        sum = vec3_add(sum, axes[i]);
    }
    merged->axis = vec3_normalize_or(sum, groups[0].axis);
    for (uint32_t i = 0; i < count; i++)
        merged->half_angle = max_float(merged->half_angle,
                                       angle_between(merged->axis, axes[i]) + groups[i].half_angle);
}

LightGroup light_group_merge(const LightGroup *groups, uint32_t count)
{
    LightGroup merged = {.bounds = groups[0].bounds};
    for (const LightGroup *group = groups; group < groups + count; group++) {
        merged.power += group->power;
        merged.bounds.min = vec3_min(merged.bounds.min, group->bounds.min);
        merged.bounds.max = vec3_max(merged.bounds.max, group->bounds.max);
        merged.centre =
            vec3_mix(merged.centre, group->centre, (float)(group->power / merged.power));
        merged.two_sided |= group->two_sided;
    }
    for (const LightGroup *group = groups; group < groups + count; group++) {
        const Vec3 offset = vec3_sub(group->centre, merged.centre);
        merged.variance +=
            (float)(group->power / merged.power) * (group->variance + vec3_dot(offset, offset));
    }
    merge_cones(groups, count, &merged);
    return merged;
}

/* Rounds away from zero. */
static uint32_t word_from_pair(float first, float second)
{
    return ((float_to_bits(first) + 0xffffU) & 0xffff0000U) |
           (float_to_bits(second) + 0xffffU) >> 16;
}

/* The integral, over all directions, of the cosine that light_cone_depth gives. */
static float cone_measure(float sine, float cosine, bool two_sided)
{
    const float tilt = TWO_PI * turn_of_point(cosine, sine);
    const float one_side =
        sine < 0.0f ? cosine + (0.5f * PI + tilt) * sine : 2.0f - cosine + 0.5f * PI * sine;
    return PI * min_float(two_sided ? 2.0f * one_side : one_side, 4.0f);
}

void light_group_pack(const LightGroup *group, LightNode *node, uint32_t child)
{
    const Vec3 centre = group->centre;
    Vec3 extent =
        vec3_max(vec3_sub(group->bounds.max, centre), vec3_sub(centre, group->bounds.min));
    extent = vec3_add_scaled(extent, vec3_add(vec3_abs(centre), extent), 8.0f * ROUNDOFF);

    uint32_t axis_bytes = bytes_from_direction(group->axis);
    const Vec3 axis = vec3_normalize_or(direction_from_bytes(axis_bytes), group->axis);
    const float half_angle = group->half_angle + angle_between(axis, group->axis) + 1e-3f;
    int32_t sine_steps = 127;
    if (half_angle < PI)
        sine_steps = (int32_t)ceilf(-127.0f * unit_circle_point(half_angle / TWO_PI).x + 1e-3f);
    const bool is_all_round = sine_steps >= 127;
    if (is_all_round) {
        sine_steps = 127;
        axis_bytes = 0;
    }
    const float sine = (float)sine_steps / 127.0f;
    const float cosine = safe_sqrt(1.0f - sine * sine);
    const float radius = vec3_length(extent);
    const float reach =
        min_float(cosine * vec3_dot(vec3_abs(axis), extent) + fabsf(sine) * radius, radius);
    const float measure = is_all_round ? 4.0f * PI : cone_measure(sine, cosine, group->two_sided);

    node->x.at[child] = centre.x;
    node->y.at[child] = centre.y;
    node->z.at[child] = centre.z;
    node->extent_x_y.at[child] = word_from_pair(extent.x, extent.y);
    node->extent_z_reach.at[child] = word_from_pair(extent.z, group->two_sided ? -reach : reach);
    node->intensity_variance.at[child] =
        word_from_pair(max_float((float)group->power / measure, LEAST_INTENSITY),
                       max_float(group->variance, LEAST_VARIANCE));
    node->cone.at[child] = axis_bytes | (uint32_t)sine_steps << 24;
}
