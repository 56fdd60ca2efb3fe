/* Sharing one machine's GPUs and cores among the ranks on it. */
#pragma once

#include "heliograph.h"

typedef struct RankPlacement {
    uint32_t local_rank; /* Among those on this machine. */
    uint32_t cores;      /* This rank's share of those that it may run on. */
} RankPlacement;

/* Every rank must call it. */
RankPlacement placement_find(void);

/* Fills in what `wanted` leaves open. Ranks take the visible GPUs in turn, from its index on. */
HelioDeviceOptions placement_choose_device(const RankPlacement *placement,
                                           HelioDeviceOptions wanted);
