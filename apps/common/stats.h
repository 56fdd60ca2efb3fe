/* What a run cost, for --stats. */
#pragma once

#include "request.h"

#include <jansson.h>

typedef struct Stats {
    HelioRenderStats render; /* Summed over frames and trials. */
    double load_seconds, write_seconds;
    uint32_t trial_count; /* 0 leaves the list out. */
    double trial_seconds[MAX_TRIALS];
} Stats;

void stats_start_clock(void);

/* Wall time since the process started. */
double stats_seconds(void);

void stats_add(Stats *stats, const HelioRenderStats *render, uint32_t trial);
json_t *stats_as_json(const Stats *stats);
