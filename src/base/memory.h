#pragma once

#include <stddef.h>

/* Uninitialised memory for a big table that is read at random: aligned to a cache line, and backed
 * by huge pages where the system allows. Free it with free(). NULL only when memory runs out. */
void *memory_for_table(size_t count, size_t item_size);

/* For memory that is not yet touched. Small pages cost more in faults, and then in lookups. */
void memory_prefer_huge_pages(void *memory, size_t size);
