#pragma once

#include "kernel/sample/distribution.h"

/* Fills the count + 1 entries of `table`, and returns the sum of the weights. A choice with any
 * weight can be picked. If none has, they are all alike. */
double distribution_build(const double *weights, uint32_t count, DistributionEntry *table);
