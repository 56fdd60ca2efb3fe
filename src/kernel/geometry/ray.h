/* Rays, hits, and the one order in which hits are compared. */
#pragma once

#include "kernel/scene_data.h"

#define FAR_AWAY 1e30f

typedef struct Ray {
    Vec3 origin;
    Vec3 direction; /* Unit in world space. It is scaled in object space, so distances agree. */
    float time;     /* The share of the shutter interval that has passed. */
} Ray;

typedef struct Hit {
    float distance; /* Increased by a few rounding errors; see hit_rank. */
    /* The barycentric weights of the second and third vertices. The first is negated in a hit from
     * behind, which spares a register in traversal. */
    float u, v;
    uint32_t triangle; /* For a box, the face. */
    uint32_t object;   /* NO_INDEX for a miss. */
    uint32_t contact;  /* On a solid: another face of a solid at the same place, or NO_FACE. */
} Hit;

/* A face is one side of an object. */
#define NO_FACE 0U

HELIO_KERNEL uint32_t face_of_object(uint32_t object, bool is_front)
{
    return 2 * (object + 1) + (uint32_t)is_front;
}

HELIO_KERNEL uint32_t face_object(uint32_t face)
{
    return face / 2 - 1;
}

HELIO_KERNEL bool face_is_front(uint32_t face)
{
    return face & 1U;
}

HELIO_KERNEL bool hit_is_front(const Hit *hit)
{
    return float_to_bits(hit->u) >> 31 == 0;
}

typedef enum Visibility {
    VISIBILITY_CLEAR,
    VISIBILITY_CROSSED, /* Only objects that cast no shadow are in the way. */
    VISIBILITY_BLOCKED,
} Visibility;

/* With this alpha seed, blended alpha is rounded to 0 or 1, and not sampled at random. */
#define FIRM_ALPHA 0xffffffffU

/* A traversal finds the closest hit before `limit`, or for a shadow ray any such hit. */
typedef struct Query {
    Ray ray;
    Hit limit;
    uint32_t alpha_seed; /* Decides which half-transparent surfaces this ray passes. */
    /* What this ray cannot hit: an ObjectList of single-sided objects, or for a camera ray the
     * scene's `unseen_flag`. */
    uint32_t ignored;
    uint32_t passable; /* Only for a shadow ray. It passes objects with this flag, and reports them
                          as panes. */
} Query;

HELIO_KERNEL Hit hit_none(float distance)
{
    const Hit hit = {distance, 0.0f, 0.0f, NO_INDEX, NO_INDEX, NO_FACE};
    return hit;
}

/* To order coincident surfaces, this many rounding errors are added to a hit's distance. Unlike a
 * tolerance in the comparison, this keeps hits in a total order, so the closest hit does not depend
 * on the order of traversal. */
HELIO_KERNEL float hit_rank(bool from_front, uint32_t object_flags)
{
    return (float)(int32_t)(from_front ? object_flags >> OBJECT_FRONT_RANK_SHIFT & OBJECT_RANK_MASK
                                       : object_flags >> OBJECT_BACK_RANK_SHIFT & OBJECT_RANK_MASK);
}

/* Faces of solids touch if they are this close along a ray that meets them at `distance`. It covers
 * their ranks, and the rounding of their vertices and of the ray. */
HELIO_KERNEL float contact_slack(float origin_size, float distance)
{
    return fmaf(distance, 0x1p-16f, origin_size * 0x1p-18f);
}

HELIO_KERNEL bool hit_precedes(const Hit *hit, const Hit *other)
{
    const uint64_t name = (uint64_t)hit->object << 32 | hit->triangle;
    const uint64_t other_name = (uint64_t)other->object << 32 | other->triangle;
    return (hit->distance < other->distance) |
           ((hit->distance == other->distance) & (name < other_name));
}

HELIO_KERNEL Ray ray_to_local(const Ray *ray, const Affine *to_local)
{
    const Ray local = {affine_point_to_local(to_local, ray->origin),
                       affine_direction(to_local, ray->direction), ray->time};
    return local;
}

/* Box tests allow this relative error in distance, and boxes are padded by it times the size of
 * their content. It exceeds the error of the triangle test, so no BVH can lose a hit. */
#define BOX_SLACK (32.0f * ROUNDOFF)

/* The result is finite even for an axis-aligned ray, so that box tests never see NaN. */
HELIO_KERNEL Vec3 ray_inverse_direction(Vec3 direction)
{
    const float tiny = 1e-18f * vec3_max_component(vec3_abs(direction));
    return vec3(1.0f / copysignf(max_float(fabsf(direction.x), tiny), direction.x),
                1.0f / copysignf(max_float(fabsf(direction.y), tiny), direction.y),
                1.0f / copysignf(max_float(fabsf(direction.z), tiny), direction.z));
}

HELIO_KERNEL bool ray_meets_box(const Ray *ray, const Aabb *box, float limit)
{
    const Vec3 inverse = ray_inverse_direction(ray->direction);
    const Vec3 to_min = vec3_mul(vec3_sub(box->min, ray->origin), inverse);
    const Vec3 to_max = vec3_mul(vec3_sub(box->max, ray->origin), inverse);
    const float enter = max_float(vec3_max_component(vec3_min(to_min, to_max)), 0.0f);
    const float leave = min_float(vec3_min_component(vec3_max(to_min, to_max)), limit);
    return enter * (1.0f - 2.0f * BOX_SLACK) <= leave;
}
