#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* The size of the last request that the functions below or a growing array could not meet, in this
 * thread's present call of the library. It is 0 if there was none. */
extern __thread size_t memory_refused_bytes;

static inline void *memory_note_if_refused(void *memory, size_t size)
{
    if (!memory)
        memory_refused_bytes = size;
    return memory;
}

/* Use these in place of malloc and calloc where the size depends on the scene or the picture, so
 * that an error can name it. */
static inline void *memory_allocate(size_t size)
{
    return memory_note_if_refused(malloc(size), size);
}

static inline void *memory_zeroed(size_t count, size_t item_size)
{
    return memory_note_if_refused(calloc(count, item_size), count * item_size);
}

/* The machine's memory in bytes, or the limit of this process's control group if that is lower. */
uint64_t memory_available(void);

/* Uninitialised memory for a big table that is read at random: aligned to a cache line, and backed
 * by huge pages where the system allows. Free it with free(). NULL only when memory runs out. */
void *memory_for_table(size_t count, size_t item_size);

/* Call this before the memory is touched. Huge pages save page faults and TLB misses. */
void memory_prefer_huge_pages(void *memory, size_t size);
