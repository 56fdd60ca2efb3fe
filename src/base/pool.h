/* A pool of threads that share out the iterations of a loop. In a forked child, it starts its
 * threads again when it is first used. */
#pragma once

#include "heliograph.h"

typedef struct ThreadPool ThreadPool;
typedef void (*PoolTask)(void *context, size_t index);

/* `thread_count` includes the calling thread; 0 takes the available cores. */
ThreadPool *pool_create(uint32_t thread_count, HelioError *error);
void pool_destroy(ThreadPool *pool);
uint32_t pool_thread_count(const ThreadPool *pool);

/* Runs `task` for each index below `count`, lowest first, and returns when all are done.
 * A task must not use the pool, but may use NULL, which runs everything on the calling thread. */
void pool_for(ThreadPool *pool, size_t count, PoolTask task, void *context);

/* The same for tasks too small to share out singly: a thread takes `grain` indices at a time. */
void pool_for_small(ThreadPool *pool, size_t count, size_t grain, PoolTask task, void *context);
