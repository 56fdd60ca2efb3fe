/* The widest vector of floats that the instruction set has, for a run of a pixel's channels. */
#pragma once

#include "kernel/util/float4.h"

#if defined(__AVX512F__)
#define VECTOR_FLOATS 16U
#define SUM_REGISTERS 24U
typedef __m512 Vector;
#define vector_splat _mm512_set1_ps
#define vector_fma _mm512_fmadd_ps
#define vector_min _mm512_min_ps
#define vector_max _mm512_max_ps
#elif defined(__AVX2__)
#define VECTOR_FLOATS 8U
#define SUM_REGISTERS 12U
typedef __m256 Vector;
#define vector_splat _mm256_set1_ps
#define vector_fma _mm256_fmadd_ps
#define vector_min _mm256_min_ps
#define vector_max _mm256_max_ps
#else
#define VECTOR_FLOATS 4U
#define SUM_REGISTERS 12U
typedef Float4 Vector;
#define vector_splat float4_splat
#define vector_fma float4_fma
#define vector_min float4_min
#define vector_max float4_max
#endif

/* `count` is the number of floats that are left, which with AVX-512 may be half a vector. */
HELIO_KERNEL Vector vector_load(const float *values, uint32_t count)
{
#ifdef __AVX512F__
    return _mm512_maskz_loadu_ps(count < VECTOR_FLOATS ? 0xff : 0xffff, values);
#else
    (void)count;
    Vector vector;
    memcpy(&vector, values, sizeof vector);
    return vector;
#endif
}

HELIO_KERNEL void vector_store(float *values, Vector vector, uint32_t count)
{
#ifdef __AVX512F__
    _mm512_mask_storeu_ps(values, count < VECTOR_FLOATS ? 0xff : 0xffff, vector);
#else
    (void)count;
    memcpy(values, &vector, sizeof vector);
#endif
}

HELIO_KERNEL Vector vector_hard_swish(Vector x)
{
    const Vector gate = vector_fma(x, vector_splat(0.5f), vector_splat(0.5f));
    return x * vector_min(vector_max(gate, vector_splat(0.0f)), vector_splat(1.0f));
}
