/* Samples a discrete distribution by inverting its CDF, which unlike an alias table keeps samples
 * stratified. A guide table makes the search constant time on average. */
#pragma once

#include "kernel/util/vec.h"

#define DISTRIBUTION_TOTAL 0x80000000U

/* A table of N choices has N + 1 entries. */
typedef struct DistributionEntry {
    alignas(8) uint32_t start; /* The CDF before this choice, out of DISTRIBUTION_TOTAL. */
    uint32_t guide;            /* In entry K, the choice at which the CDF reaches K / N. */
} DistributionEntry;

typedef struct Choice {
    uint32_t index;
    float probability;
    float remainder; /* Uniform in [0, 1), whichever choice was made. */
} Choice;

HELIO_KERNEL float distribution_probability(const DistributionEntry *table, uint32_t index)
{
    return (float)(table[index + 1].start - table[index].start) * 0x1p-31f;
}

/* The entry whose guide starts the search. `bits` is a fraction of 2^32. */
HELIO_KERNEL uint32_t distribution_bucket(uint32_t count, uint32_t bits)
{
    return (uint32_t)(((uint64_t)(bits >> 1) * count) >> 31);
}

HELIO_KERNEL Choice distribution_pick(const DistributionEntry *table, uint32_t count, uint32_t bits)
{
    const uint32_t target = bits >> 1;
    const uint32_t bucket = distribution_bucket(count, bits);
    uint32_t low = table[bucket].guide;
    uint32_t high = table[bucket + 1].guide;
    /* A binary search. One needless iteration costs less than an unpredictable branch. */
    do {
        const uint32_t middle = (low + high + 1) / 2;
        const bool is_above = table[middle].start <= target;
        low = is_above ? middle : low;
        high = is_above ? high : middle - 1;
    } while (low < high);
    const uint32_t start = table[low].start;
    const float width = (float)(table[low + 1].start - start);
    const float remainder = ((float)(target - start) + 0.5f) / width;
    const Choice choice = {low, width * 0x1p-31f, min_float(remainder, BELOW_ONE)};
    return choice;
}
