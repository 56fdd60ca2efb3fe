#pragma once

#include <stddef.h>
#include <stdint.h>

/* The machine's memory in bytes, or the limit of this process's control group if that is lower. */
uint64_t memory_available(void);

/* Uninitialised memory for a big table that is read at random: aligned to a cache line, and backed
 * by huge pages where the system allows. Free it with free(). NULL only when memory runs out. */
void *memory_for_table(size_t count, size_t item_size);

/* Call this before the memory is touched. Huge pages save page faults and TLB misses. */
void memory_prefer_huge_pages(void *memory, size_t size);
