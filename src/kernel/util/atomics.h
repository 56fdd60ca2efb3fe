/* Atomic updates, for both devices. */
#pragma once

#include "kernel/util/compat.h"

#ifndef __CUDACC__
#include <stdatomic.h>
#endif

/* These two return the old value. */
HELIO_KERNEL uint64_t atomic_add_u64(uint64_t *sum, uint64_t amount)
{
#ifdef __CUDACC__
    return atomicAdd((unsigned long long *)sum, (unsigned long long)amount);
#else
    _Atomic uint64_t *shared = (_Atomic uint64_t *)sum;
    return atomic_fetch_add_explicit(shared, amount, memory_order_relaxed);
#endif
}

HELIO_KERNEL uint64_t atomic_max_u64(uint64_t *largest, uint64_t value)
{
#ifdef __CUDACC__
    return atomicMax((unsigned long long *)largest, (unsigned long long)value);
#else
    _Atomic uint64_t *shared = (_Atomic uint64_t *)largest;
    uint64_t before = atomic_load_explicit(shared, memory_order_relaxed);
    while (before < value && !atomic_compare_exchange_weak(shared, &before, value))
        continue;
    return before;
#endif
}

/* This is atomic only on the GPU: on the CPU, one thread at a time works on a pixel. */
HELIO_KERNEL void add_to_pixel(uint64_t *sum, uint64_t amount)
{
#ifdef __CUDACC__
    if (amount != 0)
        atomic_add_u64(sum, amount);
#else
    *sum += amount;
#endif
}
