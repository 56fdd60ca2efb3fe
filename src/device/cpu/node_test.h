/* One ray against a node's eight boxes, for whichever instruction set this is compiled for. */
#pragma once

#include "compile/bvh/layout_cpu.h"
#include "kernel/ray.h"

/* A plane at p is met at p * slope + offset. The near values are rounded down and the far ones up,
 * once for the ray, so that being conservative costs nothing at each node. */
typedef struct SlabRay {
    float slopes[3][2], offsets[3][2]; /* By axis, then near or far. */
    uint32_t near_side[3];
} SlabRay;

static inline SlabRay slab_ray(const Ray *ray)
{
    const Vec3 inverse = ray_inverse_direction(ray->direction);
    SlabRay slab;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float slope = vec3_component(inverse, axis);
        for (int end = 0; end < 2; end++) {
            const float outward = end == 0 ? -1.0f : 1.0f;
            slab.slopes[axis][end] = slope * (1.0f + outward * BOX_SLACK);
            const float offset = -vec3_component(ray->origin, axis) * slab.slopes[axis][end];
            slab.offsets[axis][end] = fmaf(fabsf(offset), outward * 4.0f * ROUNDOFF, offset);
        }
        slab.near_side[axis] = slope < 0.0f;
    }
    return slab;
}

/* A pose that passes through zero size makes a ray that is not. It would meet unused slots. */
static inline bool slab_ray_is_finite(const SlabRay *slab)
{
    float sum = 0.0f;
    for (int axis = 0; axis < 3; axis++)
        sum += fabsf(slab->offsets[axis][1]) + fabsf(slab->slopes[axis][1]);
    return sum > 0.0f && sum < INFINITY;
}

/* node_test gives a bit for each child that the ray meets, and the bits of the distances to them.
 * As integers, floats order the same way once a negative one counts as 0 or as a miss; and integer
 * minimum and maximum take a single cycle. */

#ifdef __AVX2__

static inline __m256i plane_keys(const CpuNode *node, const SlabRay *ray, int axis, uint32_t end)
{
    const __m256 planes = _mm256_load_ps(node->planes[axis][ray->near_side[axis] ^ end]);
    return _mm256_castps_si256(_mm256_fmadd_ps(planes, _mm256_set1_ps(ray->slopes[axis][end]),
                                               _mm256_set1_ps(ray->offsets[axis][end])));
}

static inline uint32_t node_test(const CpuNode *node, const SlabRay *ray, float limit,
                                 uint32_t distances[8])
{
    const __m256i enter =
        _mm256_max_epi32(_mm256_max_epi32(plane_keys(node, ray, 0, 0), plane_keys(node, ray, 1, 0)),
                         _mm256_max_epi32(plane_keys(node, ray, 2, 0), _mm256_setzero_si256()));
    const __m256i leave = _mm256_min_epi32(
        _mm256_min_epi32(plane_keys(node, ray, 0, 1), plane_keys(node, ray, 1, 1)),
        _mm256_min_epi32(plane_keys(node, ray, 2, 1), _mm256_castps_si256(_mm256_set1_ps(limit))));
    _mm256_storeu_si256((__m256i *)distances, enter);
#ifdef __AVX512VL__
    /* Besides the mask, its 32 registers hold the whole ray, which spills with AVX2. */
    return _mm256_cmple_epi32_mask(enter, leave);
#else
    const __m256i missed = _mm256_cmpgt_epi32(enter, leave);
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(missed)) ^ 0xffU;
#endif
}

#else

static inline uint32_t node_test(const CpuNode *node, const SlabRay *ray, float limit,
                                 uint32_t distances[8])
{
    Float4 enter[2] = {float4_splat(0.0f), float4_splat(0.0f)};
    Float4 leave[2] = {float4_splat(limit), float4_splat(limit)};
    for (int axis = 0; axis < 3; axis++) {
        Float4 near[2];
        Float4 far[2];
        memcpy(near, node->planes[axis][ray->near_side[axis]], sizeof near);
        memcpy(far, node->planes[axis][ray->near_side[axis] ^ 1], sizeof far);
        for (int half = 0; half < 2; half++) {
            enter[half] =
                float4_max(near[half] * ray->slopes[axis][0] + ray->offsets[axis][0], enter[half]);
            leave[half] =
                float4_min(far[half] * ray->slopes[axis][1] + ray->offsets[axis][1], leave[half]);
        }
    }
    memcpy(distances, enter, sizeof enter);
    return float4_lanes(enter[0] <= leave[0]) | float4_lanes(enter[1] <= leave[1]) << 4;
}

#endif
