/* One ray against a node's eight boxes, for whichever instruction set this is compiled for. */
#pragma once

#include "bvh/layout_cpu.h"
#include "kernel/geometry/ray.h"

/* The ray meets a plane at p at the distance p * slope + offset. The offsets are rounded outward
 * once for each ray, and a node test scales its entry distances by ENTRY_SCALE. */
typedef struct CpuSlabRay {
    Float4 slopes[2], offsets[2]; /* For near planes, then far ones. The last lanes are unused. */
    size_t near_side[3];
} CpuSlabRay;

#define ENTRY_SCALE (1.0f - 2.0f * BOX_SLACK)

/* As ray_inverse_direction. */
static inline Float4 slab_slopes(Vec3 direction)
{
    const Float4 lanes = {direction.x, direction.y, direction.z, 1.0f};
    const Float4 tiny = float4_splat(1e-18f * vec3_max_component(vec3_abs(direction)));
    return lanes_sign(lanes) / float4_max(lanes_abs(lanes), tiny);
}

/* A cone that meets every box that any ray from `origin` does, if the ray's slopes lie between the
 * two given. Those must have the same signs. */
static inline CpuSlabRay slab_cone(Vec3 origin, Float4 gentlest, Float4 steepest)
{
    const Float4 back = {-origin.x, -origin.y, -origin.z, 0.0f};
    const Float4 near = back * gentlest;
    const Float4 far = back * steepest;
    const uint32_t falls = float4_lanes(gentlest < 0.0f);
    return (CpuSlabRay){
        {gentlest, steepest},
        {near - lanes_abs(near) * (4.0f * ROUNDOFF), far + lanes_abs(far) * (4.0f * ROUNDOFF)},
        {falls & 1, falls >> 1 & 1, falls >> 2 & 1}};
}

static inline CpuSlabRay slab_ray(const Ray *ray)
{
    const Float4 slopes = slab_slopes(ray->direction);
    return slab_cone(ray->origin, slopes, slopes);
}

/* A pose whose scale passes through zero makes a non-finite ray, which would hit unused slots. */
static inline bool slab_ray_is_finite(const CpuSlabRay *slab)
{
    const Float4 sizes = lanes_abs(slab->offsets[1]) + lanes_abs(slab->slopes[1]);
    return (float4_lanes(sizes < INFINITY) & 7) == 7 && (float4_lanes(sizes > 0.0f) & 7) != 0;
}

/* node_test returns a bit for each child that the ray meets, and the bits of their distances. It
 * compares floats as integers, whose minimum and maximum take one cycle. The order is the same,
 * because a negative distance counts as 0 or as a miss. */

#ifdef __AVX2__

static inline __m256i plane_keys(const CpuNode *node, const CpuSlabRay *ray, int axis, uint32_t end)
{
    const __m256 planes = _mm256_load_ps(node->planes[axis][ray->near_side[axis] ^ end]);
    return _mm256_castps_si256(_mm256_fmadd_ps(planes, _mm256_set1_ps(ray->slopes[end][axis]),
                                               _mm256_set1_ps(ray->offsets[end][axis])));
}

/* The ray meets the children that it enters no later than it leaves. */
typedef struct NodeSpans {
    __m256i enter, leave;
} NodeSpans;

static inline NodeSpans node_spans(const CpuNode *node, const CpuSlabRay *ray, float limit)
{
    const __m256i last_entered =
        _mm256_max_epi32(_mm256_max_epi32(plane_keys(node, ray, 0, 0), plane_keys(node, ray, 1, 0)),
                         _mm256_max_epi32(plane_keys(node, ray, 2, 0), _mm256_setzero_si256()));
    const __m256i enter = _mm256_castps_si256(
        _mm256_mul_ps(_mm256_castsi256_ps(last_entered), _mm256_set1_ps(ENTRY_SCALE)));
    const __m256i leave = _mm256_min_epi32(
        _mm256_min_epi32(plane_keys(node, ray, 0, 1), plane_keys(node, ray, 1, 1)),
        _mm256_min_epi32(plane_keys(node, ray, 2, 1), _mm256_castps_si256(_mm256_set1_ps(limit))));
    return (NodeSpans){enter, leave};
}

static inline uint32_t node_test(const CpuNode *node, const CpuSlabRay *ray, float limit,
                                 uint32_t distances[8])
{
    const NodeSpans spans = node_spans(node, ray, limit);
    _mm256_storeu_si256((__m256i *)distances, spans.enter);
#ifdef __AVX512VL__
    /* AVX-512 gives a mask, and has enough registers for the whole ray, which spills with AVX2. The
     * move is in assembly because gcc 12 may spill the mask as one byte and read back four. */
    uint32_t met;
    __asm__("kmovb %1, %0" : "=r"(met) : "k"(_mm256_cmple_epi32_mask(spans.enter, spans.leave)));
    return met;
#else
    const __m256i missed = _mm256_cmpgt_epi32(spans.enter, spans.leave);
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(missed)) ^ 0xffU;
#endif
}

#else

static inline uint32_t node_test(const CpuNode *node, const CpuSlabRay *ray, float limit,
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
                float4_max(near[half] * ray->slopes[0][axis] + ray->offsets[0][axis], enter[half]);
            leave[half] =
                float4_min(far[half] * ray->slopes[1][axis] + ray->offsets[1][axis], leave[half]);
        }
    }
    enter[0] *= ENTRY_SCALE;
    enter[1] *= ENTRY_SCALE;
    memcpy(distances, enter, sizeof enter);
    return float4_lanes(enter[0] <= leave[0]) | float4_lanes(enter[1] <= leave[1]) << 4;
}

#endif
