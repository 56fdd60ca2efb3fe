/* What differs between C17 and CUDA. Every other kernel header is the same text in both. */
#pragma once

#include <assert.h>
#include <math.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define HELIO_KERNEL static __device__ __forceinline__
#elif defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) &&  \
    !defined(KERNEL_BUILDS_QUICKLY)
/* Inlining is forced, because gcc stops inlining in a function as large as the path tracing loop,
 * and then passes each vector through memory. */
#define HELIO_KERNEL static inline __attribute__((always_inline))
#else
#define HELIO_KERNEL static inline
#endif

/* Unrolls a short loop with a long body, because gcc vectorizes only innermost loops. */
#ifdef KERNEL_IS_VECTORIZED
#define UNROLLED_WHEN_VECTORIZED _Pragma("GCC unroll 4")
#else
#define UNROLLED_WHEN_VECTORIZED
#endif

/* Unrolls a short loop of a constant count, so that the arrays it indexes stay in registers. */
#ifdef __CUDACC__
#define KERNEL_UNROLLED _Pragma("unroll")
#else
#define KERNEL_UNROLLED _Pragma("GCC unroll 16")
#endif

/* A truth value as wide as a float, for structs that a CPU holds in SIMD lanes. */
typedef uint32_t WideBool;

/* An absent index. */
#define NO_INDEX 0xffffffffU

HELIO_KERNEL uint32_t float_to_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

HELIO_KERNEL float float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

HELIO_KERNEL uint32_t reverse_bits(uint32_t x)
{
#ifdef __CUDACC__
    return __brev(x);
#else
    x = __builtin_bswap32(x);
    x = ((x & 0x0f0f0f0fU) << 4) | ((x >> 4) & 0x0f0f0f0fU);
    x = ((x & 0x33333333U) << 2) | ((x >> 2) & 0x33333333U);
    return ((x & 0x55555555U) << 1) | ((x >> 1) & 0x55555555U);
#endif
}

/* A minimum and a maximum in one instruction. They use assembly because gcc would branch when one
 * argument is a constant. Both return `b` when `a` is NaN, and `b` must not be NaN. */
HELIO_KERNEL float min_float(float a, float b)
{
#ifdef __CUDACC__
    return fminf(a, b);
#elif defined(__AVX__) && !defined(KERNEL_IS_VECTORIZED)
    __asm__("vminss %2, %1, %0" : "=x"(a) : "x"(a), "xm"(b));
    return a;
#else
    return a < b ? a : b;
#endif
}

HELIO_KERNEL float max_float(float a, float b)
{
#ifdef __CUDACC__
    return fmaxf(a, b);
#elif defined(__AVX__) && !defined(KERNEL_IS_VECTORIZED)
    __asm__("vmaxss %2, %1, %0" : "=x"(a) : "x"(a), "xm"(b));
    return a;
#else
    return a > b ? a : b;
#endif
}

HELIO_KERNEL float inverse_sqrt(float x)
{
#ifdef __CUDACC__
    return rsqrtf(x);
#else
    return 1.0f / sqrtf(x);
#endif
}
