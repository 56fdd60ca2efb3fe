/* One ray against a node's eight boxes, for whichever instruction set this is compiled for. */
#pragma once

#include "compile/bvh/layout_cpu.h"
#include "kernel/ray.h"

/* A plane at p is met at p * slope + offset. The near values are rounded down and the far ones up,
 * once for the ray, so that being conservative costs nothing at each node. */
typedef struct SlabRay {
    float slopes[3][2], offsets[3][2]; /* By axis, then near or far. */
    uint32_t near_side[3];
    uint32_t order_shift;
} SlabRay;

static inline SlabRay slab_ray(const Ray *ray)
{
    const Vec3 inverse = ray_inverse_direction(ray->direction);
    SlabRay slab = {.order_shift = 0};
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float slope = vec3_component(inverse, axis);
        for (int end = 0; end < 2; end++) {
            const float outward = end == 0 ? -1.0f : 1.0f;
            slab.slopes[axis][end] = slope * (1.0f + outward * BOX_SLACK);
            const float offset = -vec3_component(ray->origin, axis) * slab.slopes[axis][end];
            slab.offsets[axis][end] = fmaf(fabsf(offset), outward * 4.0f * ROUNDOFF, offset);
        }
        slab.near_side[axis] = slope < 0.0f;
        slab.order_shift += 3 * (slab.near_side[axis] << axis);
    }
    return slab;
}

#ifdef __AVX2__

static inline __m256 plane_distances(const CpuNode *node, const SlabRay *ray, int axis,
                                     uint32_t end)
{
    return _mm256_fmadd_ps(_mm256_load_ps(node->planes[axis][ray->near_side[axis] ^ end]),
                           _mm256_set1_ps(ray->slopes[axis][end]),
                           _mm256_set1_ps(ray->offsets[axis][end]));
}

/* As integers, floats order the same way once a negative one counts as 0 or as a miss; and integer
 * minimum and maximum take a single cycle. */
static inline __m256i plane_keys(const CpuNode *node, const SlabRay *ray, int axis, uint32_t end)
{
    return _mm256_castps_si256(plane_distances(node, ray, axis, end));
}

#ifndef __AVX512VL__
/* The permutation that packs the lanes of a mask to the front. PEXT would do, but is very slow on
 * some processors that have AVX2. */
#define LANE_IF_SET(mask, lane)                                                                    \
    (((mask) >> (lane)&1U) * ((lane) << 4 * __builtin_popcount((mask) & ((1U << (lane)) - 1))))
#define PACKED_1(m)                                                                                \
    (LANE_IF_SET(m, 1U) | LANE_IF_SET(m, 2U) | LANE_IF_SET(m, 3U) | LANE_IF_SET(m, 4U) |           \
     LANE_IF_SET(m, 5U) | LANE_IF_SET(m, 6U) | LANE_IF_SET(m, 7U))
#define PACKED_4(m) PACKED_1(m), PACKED_1((m) + 1), PACKED_1((m) + 2), PACKED_1((m) + 3)
#define PACKED_16(m) PACKED_4(m), PACKED_4((m) + 4), PACKED_4((m) + 8), PACKED_4((m) + 12)
#define PACKED_64(m) PACKED_16(m), PACKED_16((m) + 16), PACKED_16((m) + 32), PACKED_16((m) + 48)

static inline __m256i packing_permutation(uint32_t mask)
{
    static const uint32_t nibbles[256] = {PACKED_64(0U), PACKED_64(64U), PACKED_64(128U),
                                          PACKED_64(192U)};
    return _mm256_srlv_epi32(_mm256_set1_epi32((int)nibbles[mask]),
                             _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
}
#endif

/* Writes the children that the ray meets, nearest last, and returns how many. There must be room
 * for eight. */
static inline uint32_t node_push_children(const CpuNode *node, const SlabRay *ray, float limit,
                                          uint32_t *children, float *distances)
{
    const __m256i enter =
        _mm256_max_epi32(_mm256_max_epi32(plane_keys(node, ray, 0, 0), plane_keys(node, ray, 1, 0)),
                         _mm256_max_epi32(plane_keys(node, ray, 2, 0), _mm256_setzero_si256()));
    const __m256i leave = _mm256_min_epi32(
        _mm256_min_epi32(plane_keys(node, ray, 0, 1), plane_keys(node, ray, 1, 1)),
        _mm256_min_epi32(plane_keys(node, ray, 2, 1), _mm256_castps_si256(_mm256_set1_ps(limit))));
    const __m256i order = _mm256_srlv_epi32(_mm256_load_si256((const __m256i *)node->order),
                                            _mm256_set1_epi32((int)ray->order_shift));
    const __m256i ordered_children =
        _mm256_permutevar8x32_epi32(_mm256_load_si256((const __m256i *)node->children), order);
    const __m256i ordered_enter = _mm256_permutevar8x32_epi32(enter, order);
#ifdef __AVX512VL__
    const __mmask8 met =
        _mm256_cmple_epi32_mask(ordered_enter, _mm256_permutevar8x32_epi32(leave, order));
    const __m256i packed_children = _mm256_maskz_compress_epi32(met, ordered_children);
    const __m256i packed_enter = _mm256_maskz_compress_epi32(met, ordered_enter);
#else
    const __m256i missed = _mm256_permutevar8x32_epi32(_mm256_cmpgt_epi32(enter, leave), order);
    const uint32_t met = (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(missed)) ^ 0xffU;
    const __m256i packing = packing_permutation(met);
    const __m256i packed_children = _mm256_permutevar8x32_epi32(ordered_children, packing);
    const __m256i packed_enter = _mm256_permutevar8x32_epi32(ordered_enter, packing);
#endif
    _mm256_storeu_si256((__m256i *)children, packed_children);
    _mm256_storeu_ps(distances, _mm256_castsi256_ps(packed_enter));
    return (uint32_t)__builtin_popcount(met);
}

#else

static inline uint32_t node_push_children(const CpuNode *node, const SlabRay *ray, float limit,
                                          uint32_t *children, float *distances)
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
    const uint32_t met = float4_lanes(enter[0] <= leave[0]) | float4_lanes(enter[1] <= leave[1])
                                                                  << 4;
    uint32_t count = 0;
    for (int rank = 0; rank < 8; rank++) {
        const uint32_t slot = node->order[rank] >> ray->order_shift & 7;
        children[count] = node->children[slot];
        distances[count] = enter[slot / 4][slot % 4];
        count += met >> slot & 1;
    }
    return count;
}

#endif
