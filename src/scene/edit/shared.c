#include "scene/edit/shared.h"

#include <pthread.h>

#define BUCKET_COUNT 16384U

/* The lock covers the buckets and every count of references. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Shared *buckets[BUCKET_COUNT];

static void take_mutex(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

/* Otherwise a child could inherit the lock from a thread that it does not have. */
static void hold_across_forks(void)
{
    pthread_atfork(take_mutex, unlock, unlock);
}

static void lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hold_across_forks);
    take_mutex();
}

static void free_content(Shared *shared)
{
    mesh_free(&shared->mesh);
    free(shared->image.pixels);
    helio_scene_destroy(shared->scene);
    free(shared->text);
}

Shared *shared_create(Shared content)
{
    Shared *shared = malloc(sizeof *shared);
    if (!shared) {
        free_content(&content);
        return NULL;
    }
    *shared = content;
    shared->references = 1;
    if (shared->key != 0) {
        lock();
        shared->next = buckets[shared->key % BUCKET_COUNT];
        buckets[shared->key % BUCKET_COUNT] = shared;
        unlock();
    }
    return shared;
}

Shared *shared_find(uint64_t key)
{
    lock();
    Shared *shared = buckets[key % BUCKET_COUNT];
    while (shared && shared->key != key)
        shared = shared->next;
    if (shared)
        shared->references++;
    unlock();
    return shared;
}

Shared *shared_retain(Shared *shared)
{
    if (shared) {
        lock();
        shared->references++;
        unlock();
    }
    return shared;
}

void shared_release(Shared *shared)
{
    if (!shared)
        return;
    lock();
    const bool was_last = --shared->references == 0;
    if (was_last && shared->key != 0) {
        Shared **link = &buckets[shared->key % BUCKET_COUNT];
        while (*link != shared)
            link = &(*link)->next;
        *link = shared->next;
    }
    unlock();
    if (was_last) {
        free_content(shared);
        free(shared);
    }
}
