/* Measuring and limiting the memory of the test's process and of its device. */
#pragma once

#include "support/devices.h"

#include <sys/resource.h>

/* AddressSanitizer has an allocator of its own, which holds on to what is freed. */
bool memory_is_measurable(void);
void require_measurable_memory(void);

uint64_t allocated_bytes(void);
uint64_t resident_bytes(void);
/* 0 in the CPU's run. */
uint64_t gpu_bytes_in_use(void);

typedef struct MemoryLimit {
    struct rlimit before;
    void *ballast; /* On the GPU. */
} MemoryLimit;

/* Leaves the test's device about this much more to allocate. */
MemoryLimit memory_limit_start(uint64_t bytes);
void memory_limit_end(const MemoryLimit *limit);
