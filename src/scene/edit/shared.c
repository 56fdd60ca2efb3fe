#include "scene/edit/shared.h"

#include "base/process_lock.h"

#define BUCKET_COUNT 16384U

/* The process's lock covers the buckets and every count of references. */
static Shared *buckets[BUCKET_COUNT];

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
        process_lock();
        shared->next = buckets[shared->key % BUCKET_COUNT];
        buckets[shared->key % BUCKET_COUNT] = shared;
        process_unlock();
    }
    return shared;
}

Shared *shared_find(uint64_t key)
{
    process_lock();
    Shared *shared = buckets[key % BUCKET_COUNT];
    while (shared && shared->key != key)
        shared = shared->next;
    if (shared)
        shared->references++;
    process_unlock();
    return shared;
}

Shared *shared_retain(Shared *shared)
{
    if (shared) {
        process_lock();
        shared->references++;
        process_unlock();
    }
    return shared;
}

void shared_release(Shared *shared)
{
    if (!shared)
        return;
    process_lock();
    const bool was_last = --shared->references == 0;
    if (was_last && shared->key != 0) {
        Shared **link = &buckets[shared->key % BUCKET_COUNT];
        while (*link != shared)
            link = &(*link)->next;
        *link = shared->next;
    }
    process_unlock();
    if (was_last) {
        free_content(shared);
        free(shared);
    }
}
