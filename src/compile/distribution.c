#include "compile/distribution.h"

double distribution_build(const double *weights, uint32_t count, DistributionEntry *table)
{
    double total = 0.0;
    uint32_t weighted_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        total += weights[i];
        weighted_count += weights[i] > 0.0;
    }
    /* One unit is set aside for each weighted choice, and the rest are shared out. */
    const double shared = DISTRIBUTION_TOTAL - weighted_count;
    double sum = 0.0;
    uint32_t set_aside = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double share = total > 0.0 ? sum / total : (double)i / count;
        table[i].start = (uint32_t)(share * shared) + set_aside;
        sum += weights[i];
        set_aside += weights[i] > 0.0;
    }
    table[count].start = DISTRIBUTION_TOTAL;

    uint32_t choice = 0;
    for (uint32_t bucket = 0; bucket < count; bucket++) {
        const uint32_t target = (uint32_t)((uint64_t)bucket * DISTRIBUTION_TOTAL / count);
        while (choice + 1 < count && table[choice + 1].start <= target)
            choice++;
        table[bucket].guide = choice;
    }
    table[count].guide = count - 1;
    return total;
}
