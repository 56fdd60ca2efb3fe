/* The limits that Slurm and containers set through control groups. */
#pragma once

#include <stdint.h>

/* The least of `bytes` and the memory limits of this process's group and of those above it. */
uint64_t cgroup_limit_memory(uint64_t bytes);
