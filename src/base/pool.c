#include "base/pool.h"

#include "base/cgroup.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/guest.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Being woken takes about this long in a virtual machine, so the caller looks for as long before it
 * sleeps until the last tasks are done. */
#define WATCH_SECONDS 100e-6

struct ThreadPool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted, work_done;
    pid_t process; /* The one that has the workers. A forked child inherits none of them. */
    uint32_t thread_count, worker_count;
    atomic_uint busy_workers;
    uint64_t loops_posted;
    bool has_tasks; /* A worker that wakes too late for any is not waited for. */
    bool closing;
    PoolTask task;
    void *context;
    size_t count, grain;
    size_t refused_bytes; /* What a worker was refused, for the message of the caller. */
    atomic_size_t next_index;
    pthread_t workers[];
};

uint32_t helio_available_cores(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    return cgroup_limit_cores((uint32_t)CPU_COUNT(&allowed));
}

static void run_tasks(ThreadPool *pool)
{
    /* These are copied, because every thread writes to the cache line that holds them. */
    const size_t count = pool->count;
    const size_t grain = pool->grain;
    const PoolTask task = pool->task;
    void *context = pool->context;
    for (size_t begin; (begin = atomic_fetch_add(&pool->next_index, grain)) < count;) {
        for (size_t i = begin; i < begin + grain && i < count; i++)
            task(context, i);
    }
}

static void *run_worker(void *argument)
{
    ThreadPool *pool = argument;
    uint64_t loops_seen = 0;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (loops_seen == pool->loops_posted || !pool->has_tasks) {
            pthread_cond_wait(&pool->work_posted, &pool->lock);
            continue;
        }
        loops_seen = pool->loops_posted;
        pool->busy_workers++;
        pthread_mutex_unlock(&pool->lock);
        memory_refused_bytes = 0;
        run_tasks(pool);
        pthread_mutex_lock(&pool->lock);
        if (memory_refused_bytes > 0)
            pool->refused_bytes = memory_refused_bytes;
        if (--pool->busy_workers == 0)
            pthread_cond_signal(&pool->work_done);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Gives 0, or the errno that kept some from starting. The pool then works with the others. */
static int start_workers(ThreadPool *pool)
{
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->work_done, NULL);
    pool->process = getpid();
    pool->loops_posted = 0;
    pool->busy_workers = 0;
    pool->has_tasks = false;
    for (pool->worker_count = 0; pool->worker_count + 1 < pool->thread_count;
         pool->worker_count++) {
        const int failure =
            guest_start_thread(&pool->workers[pool->worker_count], run_worker, pool);
        if (failure)
            return failure;
    }
    return 0;
}

ThreadPool *pool_create(uint32_t thread_count, HelioError *error)
{
    if (thread_count > HELIO_MAX_THREADS) {
        error_write(error, HELIO_BAD_ARGUMENT, "at most %u threads can be used", HELIO_MAX_THREADS);
        return NULL;
    }
    const uint32_t wanted = thread_count > 0 ? thread_count : helio_available_cores();
    ThreadPool *pool = calloc(1, sizeof *pool + wanted * sizeof *pool->workers);
    if (!pool) {
        error_out_of_memory(error);
        return NULL;
    }
    pool->thread_count = wanted;
    const int failure = start_workers(pool);
    if (!failure)
        return pool;
    error_write(error, HELIO_OUT_OF_MEMORY, "cannot start %u threads (%s); ask for fewer", wanted,
                strerror(failure));
    pool_destroy(pool);
    return NULL;
}

static void stop_workers(ThreadPool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], NULL);
    pthread_cond_destroy(&pool->work_done);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
}

void pool_destroy(ThreadPool *pool)
{
    if (pool && pool->process == getpid())
        stop_workers(pool);
    free(pool);
}

uint32_t pool_thread_count(const ThreadPool *pool)
{
    return pool ? pool->thread_count : 1;
}

void pool_for_small(ThreadPool *pool, size_t count, size_t grain, PoolTask task, void *context)
{
    if (count <= grain || !pool) {
        for (size_t i = 0; i < count; i++)
            task(context, i);
        return;
    }
    if (pool->process != getpid())
        start_workers(pool);
    pthread_mutex_lock(&pool->lock);
    pool->refused_bytes = 0;
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->grain = grain;
    atomic_store(&pool->next_index, 0);
    pool->has_tasks = true;
    pool->loops_posted++;
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);

    run_tasks(pool);

    for (const double start = clock_seconds();
         pool->busy_workers > 0 && clock_seconds() - start < WATCH_SECONDS;)
        continue;
    pthread_mutex_lock(&pool->lock);
    pool->has_tasks = false;
    while (pool->busy_workers > 0)
        pthread_cond_wait(&pool->work_done, &pool->lock);
    if (pool->refused_bytes > 0)
        memory_refused_bytes = pool->refused_bytes;
    pthread_mutex_unlock(&pool->lock);
}

void pool_for(ThreadPool *pool, size_t count, PoolTask task, void *context)
{
    pool_for_small(pool, count, 1, task, context);
}
