/* What the process remembers of large folders and archives, so that the time of a load does not
 * depend on their size. Threads share it, and a forked child inherits it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* Less than this takes under a millisecond to list again, and is not worth remembering. */
#define CACHE_LEAST_WEIGHT 1000

/* The first member of what is remembered, which must not change once it is shared. */
typedef struct Cached {
    atomic_size_t users;
    struct stat status; /* Of the folder or file, from before it was read. */
    bool is_settled;    /* Any later change would give it another change time. */
    size_t weight;      /* The work of reading it, in names. */
    void (*destroy)(struct Cached *cached);
} Cached;

/* Call this before reading. The caller is the only user. */
void cached_init(Cached *cached, const struct stat *status, void (*destroy)(Cached *cached));

/* `cached` may be NULL. */
void cached_release(Cached *cached);

/* What is remembered of a folder or file, unless it has changed; or NULL. Release it after use. */
Cached *cache_find(const struct stat *status);

/* Remembers it if it is settled, and if memory allows. */
void cache_keep(Cached *cached);
