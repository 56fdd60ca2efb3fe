#pragma once

#include <stddef.h>
#include <stdint.h>

/* The machine's, or the limit of this process's control group. */
uint64_t memory_available(void);

/* Uninitialised memory for a big table that is read at random: aligned to a cache line, and backed
 * by huge pages where the system allows. Free it with free(). NULL only when memory runs out. */
void *memory_for_table(size_t count, size_t item_size);

/* For memory that is not yet touched. Small pages cost more in faults, and then in lookups. */
void memory_prefer_huge_pages(void *memory, size_t size);
