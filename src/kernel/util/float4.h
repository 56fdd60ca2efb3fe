/* Four floats in one SIMD register, and the few operations that the compiler's vector operators
 * lack. This is for the CPU only: code that also runs on the GPU uses lanes.h. */
#pragma once

#include <math.h>
#include <stdint.h>

#ifdef __SSE2__
#include <immintrin.h>
#endif

typedef float Float4 __attribute__((vector_size(16)));
typedef int32_t Int4 __attribute__((vector_size(16)));

/* Shuffles: picks four of the eight lanes of `a` and `b`, by constant indices. */
#ifdef __clang__
#define FLOAT4_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define FLOAT4_PICK(a, b, ...) __builtin_shuffle(a, b, (Int4){__VA_ARGS__})
#endif

static inline Float4 float4_splat(float value)
{
    return (Float4){value, value, value, value};
}

/* `a` in the lanes where a comparison held, and `b` in the rest. */
static inline Float4 float4_select(Int4 comparison, Float4 a, Float4 b)
{
    return (Float4)(((Int4)a & comparison) | ((Int4)b & ~comparison));
}

/* The last lane of `before`, and then the first three of `lanes`. */
static inline Float4 float4_shift_in(Float4 before, Float4 lanes)
{
    const Float4 seam = FLOAT4_PICK(before, lanes, 3, 3, 4, 4);
    return FLOAT4_PICK(seam, lanes, 0, 2, 5, 6);
}

/* Both give `b` in a lane where either is NaN. */
static inline Float4 float4_min(Float4 a, Float4 b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return float4_select(a < b, a, b);
#endif
}

static inline Float4 float4_max(Float4 a, Float4 b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return float4_select(a > b, a, b);
#endif
}

/* a * b + c, rounded once. */
static inline Float4 float4_fma(Float4 a, Float4 b, Float4 c)
{
#ifdef __FMA__
    return _mm_fmadd_ps(a, b, c);
#else
    return (Float4){fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                    fmaf(a[3], b[3], c[3])};
#endif
}

/* One bit for each lane in which a comparison held. */
static inline uint32_t float4_lanes(Int4 comparison)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((Float4)comparison);
#else
    const Int4 bits = comparison & (Int4){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}
