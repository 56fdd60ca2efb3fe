#pragma once

#include "kernel/sample/distribution.h"

/* Fills the count + 1 entries of `table`, and returns the sum of the weights. Every choice with a
 * weight above zero can be picked. If all weights are zero, the distribution is uniform. */
double distribution_build(const double *weights, uint32_t count, DistributionEntry *table);
