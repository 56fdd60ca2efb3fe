/* Arithmetic on an array of four floats. A CPU handles all four at once. A GPU thread handles them
 * in turn, as does CPU code that is already vectorized across paths. The usual operators work on
 * these types, also when mixed with plain numbers. */
#pragma once

#include "kernel/util/vec.h"

/* Reads the top byte as signed. It masks, because with a shift gcc would vectorize by bytes. */
HELIO_KERNEL float float_from_top_byte(uint32_t word)
{
    return (float)(int32_t)(word & 0xff000000U) * 0x1p-24f;
}

#if defined(__CUDACC__) || defined(KERNEL_IS_VECTORIZED)
#define LANE_COUNT 1
typedef float Lanes;
typedef uint32_t LaneWords;
#define lanes_splat(value) (value)
#define lanes_min min_float
#define lanes_max max_float
#define lanes_fma fmaf
#define lanes_sqrt sqrtf
#define lanes_inverse_sqrt inverse_sqrt
#define lanes_floor floorf
#define lanes_from_bits float_from_bits
#define lanes_to_bits float_to_bits
#define lanes_from_top_byte float_from_top_byte
#else
#include "kernel/util/float4.h"

#define LANE_COUNT 4
typedef Float4 Lanes;
typedef uint32_t LaneWords __attribute__((vector_size(16)));
#define lanes_splat float4_splat
#define lanes_min float4_min
#define lanes_max float4_max
#define lanes_fma float4_fma
#define lanes_inverse_sqrt(lanes) (1.0f / lanes_sqrt(lanes))
/* Only for numbers from 0 to 2^31. */
#define lanes_floor(lanes) __builtin_convertvector(__builtin_convertvector(lanes, Int4), Lanes)
#define lanes_from_bits(words) ((Lanes)(words))
#define lanes_to_bits(lanes) ((LaneWords)(lanes))
#define lanes_from_top_byte(words) __builtin_convertvector((Int4)(words) >> 24, Lanes)

HELIO_KERNEL Lanes lanes_sqrt(Lanes x)
{
#ifdef __SSE2__
    return _mm_sqrt_ps(x);
#else
    return (Lanes){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])};
#endif
}
#endif

typedef struct Lanes3 {
    Lanes x, y, z;
} Lanes3;

HELIO_KERNEL Lanes lanes_abs(Lanes x)
{
    return lanes_from_bits(lanes_to_bits(x) & 0x7fffffffU);
}

/* 1 or -1. */
HELIO_KERNEL Lanes lanes_sign(Lanes x)
{
    return lanes_from_bits((lanes_to_bits(x) & 0x80000000U) | float_to_bits(1.0f));
}

HELIO_KERNEL Lanes lanes_clamp(Lanes x, float low, float high)
{
    return lanes_min(lanes_max(x, lanes_splat(low)), lanes_splat(high));
}

/* For x within 80 of 0, with a relative error under 1e-5. */
HELIO_KERNEL Lanes lanes_exp(Lanes x)
{
#ifdef __CUDACC__
    return __expf(x);
#else
    /* Adding this rounds to an integer, and leaves it in the lowest bits as a biased exponent. */
    const float rounder = 0x1p23f + 127.0f;
    const Lanes rounded = lanes_fma(x, lanes_splat(1.44269504f), lanes_splat(rounder));
    const Lanes rest = lanes_fma(rounded - rounder, lanes_splat(-0.693147181f), x);
    Lanes series = lanes_fma(rest, lanes_splat(1.0f / 120.0f), lanes_splat(1.0f / 24.0f));
    series = lanes_fma(rest, series, lanes_splat(1.0f / 6.0f));
    series = lanes_fma(rest, series, lanes_splat(0.5f));
    series = lanes_fma(rest, series, lanes_splat(1.0f));
    series = lanes_fma(rest, series, lanes_splat(1.0f));
    return series * lanes_from_bits(lanes_to_bits(rounded) << 23);
#endif
}

/* For a positive normal number, to within 1e-5. */
HELIO_KERNEL Lanes lanes_log2(Lanes x)
{
#ifdef __CUDACC__
    return __log2f(x);
#else
    /* It is a power of two times a mantissa from the root of a half to the root of two. */
    const LaneWords exponent = (lanes_to_bits(x) + (0x3f800000U - 0x3f3504f3U)) >> 23;
    const Lanes mantissa = lanes_from_bits(lanes_to_bits(x) - ((exponent - 127U) << 23));
    const Lanes whole = lanes_from_bits(exponent | float_to_bits(0x1p23f)) - (0x1p23f + 127.0f);
    const Lanes ratio = (mantissa - 1.0f) / (mantissa + 1.0f);
    const Lanes squared = ratio * ratio;
    const Lanes series = lanes_fma(squared, lanes_splat(0.2f), lanes_splat(1.0f / 3.0f));
    return lanes_fma(lanes_fma(squared, series, lanes_splat(1.0f)), 2.88539008f * ratio, whole);
#endif
}

HELIO_KERNEL Lanes3 lanes3_splat(Vec3 v)
{
    const Lanes3 result = {lanes_splat(v.x), lanes_splat(v.y), lanes_splat(v.z)};
    return result;
}

HELIO_KERNEL Lanes lanes3_dot(Lanes3 a, Lanes3 b)
{
    return lanes_fma(a.x, b.x, lanes_fma(a.y, b.y, a.z * b.z));
}

/* An array of four, which can be read by SIMD registers (`lanes`) or by elements (`at`). */
typedef union FourFloats {
    Lanes lanes[4 / LANE_COUNT];
    float at[4];
} FourFloats;

typedef union FourWords {
    LaneWords lanes[4 / LANE_COUNT];
    uint32_t at[4];
} FourWords;

HELIO_KERNEL FourFloats four_floats(float a, float b, float c, float d)
{
#if LANE_COUNT == 1
    const FourFloats four = {{a, b, c, d}};
#else
    const FourFloats four = {{(Lanes){a, b, c, d}}};
#endif
    return four;
}

/* Unpacks four bytes, lowest first, and multiplies each by `scale`. */
HELIO_KERNEL FourFloats four_floats_from_bytes(uint32_t bytes, float scale)
{
#if defined(__SSE4_1__) && LANE_COUNT == 4
    return (FourFloats){
        {_mm_cvtepi32_ps(_mm_cvtepu8_epi32(_mm_cvtsi32_si128((int)bytes))) * scale}};
#else
    return four_floats((float)(bytes & 0xff) * scale, (float)((bytes >> 8) & 0xff) * scale,
                       (float)((bytes >> 16) & 0xff) * scale, (float)(bytes >> 24) * scale);
#endif
}

HELIO_KERNEL FourFloats four_floats_mix(FourFloats from, FourFloats to, float share)
{
    for (int i = 0; i < 4 / LANE_COUNT; i++)
        from.lanes[i] = lanes_fma(lanes_splat(share), to.lanes[i] - from.lanes[i], from.lanes[i]);
    return from;
}

HELIO_KERNEL float four_floats_sum(const FourFloats *four)
{
    return (four->at[0] + four->at[1]) + (four->at[2] + four->at[3]);
}

HELIO_KERNEL float four_floats_at(const FourFloats *four, uint32_t index)
{
#if LANE_COUNT == 1
    /* Indexing would move the array from registers to memory. */
    const float low = (index & 1) ? four->at[1] : four->at[0];
    const float high = (index & 1) ? four->at[3] : four->at[2];
    return (index & 2) ? high : low;
#else
    return four->at[index];
#endif
}

HELIO_KERNEL uint32_t four_words_at(const FourWords *four, uint32_t index)
{
#if LANE_COUNT == 1
    const uint32_t low = (index & 1) ? four->at[1] : four->at[0];
    const uint32_t high = (index & 1) ? four->at[3] : four->at[2];
    return (index & 2) ? high : low;
#else
    return four->at[index];
#endif
}
