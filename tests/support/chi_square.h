/* Pearson's test of whether samples follow the pdf that is claimed for them. */
#pragma once

#include "support/probes.h"

#define HISTOGRAM_SIDE 24

/* Over the unit square. Samples that fail belong to no cell. */
typedef struct Histogram {
    double observed[HISTOGRAM_SIDE][HISTOGRAM_SIDE];
    double expected[HISTOGRAM_SIDE][HISTOGRAM_SIDE];
    double sample_count;
} Histogram;

void histogram_add(Histogram *histogram, double x, double y);

/* Counts a sampler's directions, and integrates its pdf with `points_a_side` squared points in
 * each cell. Also checks that each sample reports the pdf that evaluation gives. */
Histogram histogram_of_directions(const Loaded *loaded, ProbeSetting setting, size_t sample_count,
                                  int points_a_side);

/* False when the shape, or the share of samples that succeed, is wrong. */
bool histogram_fits(const Histogram *histogram);
