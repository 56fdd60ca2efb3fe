/* The limits that Slurm and containers set through control groups. Each function gives the least of
 * its argument and the limits of this process's group and of those above it. */
#pragma once

#include <stdint.h>

uint64_t cgroup_limit_memory(uint64_t bytes);

/* This uses the quota of CPU time, which the affinity mask does not show. */
uint32_t cgroup_limit_cores(uint32_t cores);
