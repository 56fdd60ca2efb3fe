/* Sharing one machine's GPUs and cores among the ranks on it. */
#pragma once

#include "heliograph.h"

typedef struct Placement {
    uint32_t local_rank; /* Among those on this machine. */
    uint32_t cores;      /* This rank's share of those that it may run on. */
} Placement;

/* Every rank must call it. */
Placement placement_find(void);

/* Fills in what `wanted` leaves open. Ranks take the visible GPUs in turn, from its index on. */
HelioDeviceOptions placement_choose_device(const Placement *placement, HelioDeviceOptions wanted);
