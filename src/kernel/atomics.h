/* Updates of memory that other threads update too. */
#pragma once

#include "kernel/compat.h"

/* These give the value from before. */
HELIO_KERNEL uint64_t shared_add(uint64_t *sum, uint64_t amount)
{
#ifdef __CUDACC__
    return atomicAdd((unsigned long long *)sum, (unsigned long long)amount);
#else
    return __atomic_fetch_add(sum, amount, __ATOMIC_RELAXED);
#endif
}

HELIO_KERNEL uint64_t shared_raise(uint64_t *largest, uint64_t value)
{
#ifdef __CUDACC__
    return atomicMax((unsigned long long *)largest, (unsigned long long)value);
#else
    uint64_t before = __atomic_load_n(largest, __ATOMIC_RELAXED);
    while (before < value && !__atomic_compare_exchange_n(largest, &before, value, true,
                                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return before;
#endif
}

/* On the CPU, a pixel has only one thread at a time. */
HELIO_KERNEL void add_to_pixel(uint64_t *sum, uint64_t amount)
{
#ifdef __CUDACC__
    if (amount != 0)
        shared_add(sum, amount);
#else
    *sum += amount;
#endif
}
