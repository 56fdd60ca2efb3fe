#include "import/files/cache.h"

#include "base/array.h"
#include "base/file.h"
#include "base/map.h"
#include "base/process_lock.h"

/* Past this, which is about 100 MB, everything is forgotten. */
#define MOST_WEIGHT 2000000

typedef struct Slot {
    Cached *cached; /* May be NULL. */
} Slot;

static struct {
    ARRAY(Slot) entries;
    Map indices; /* By device and inode. */
    size_t weight;
} cache;

void cached_init(Cached *cached, const struct stat *status, void (*destroy)(Cached *cached))
{
    atomic_init(&cached->users, 1);
    cached->status = *status;
    cached->is_settled = file_is_settled(status);
    cached->destroy = destroy;
}

void cached_release(Cached *cached)
{
    if (cached && atomic_fetch_sub(&cached->users, 1) == 1)
        cached->destroy(cached);
}

static bool is_unchanged(const struct stat *old, const struct stat *now)
{
    return old->st_ctim.tv_sec == now->st_ctim.tv_sec &&
           old->st_ctim.tv_nsec == now->st_ctim.tv_nsec &&
           old->st_mtim.tv_sec == now->st_mtim.tv_sec &&
           old->st_mtim.tv_nsec == now->st_mtim.tv_nsec && old->st_size == now->st_size &&
           old->st_mode == now->st_mode;
}

/* The place of a folder or file in the cache. If it has none, `may_add` makes an empty one. */
static Cached **find_slot(const struct stat *status, bool may_add)
{
    const uint64_t key[] = {status->st_dev, status->st_ino};
    const size_t *index = map_find_bytes(&cache.indices, (const char *)key, sizeof key);
    if (index)
        return &cache.entries.items[*index].cached;
    const size_t count = cache.entries.count;
    const bool is_added = may_add && array_push(&cache.entries, (Slot){0}) &&
                          map_set_bytes(&cache.indices, (const char *)key, sizeof key, count);
    return is_added ? &cache.entries.items[count].cached : NULL;
}

Cached *cache_find(const struct stat *status)
{
    process_lock();
    Cached **slot = find_slot(status, false);
    Cached *found = slot && *slot && is_unchanged(&(*slot)->status, status) ? *slot : NULL;
    if (found)
        atomic_fetch_add(&found->users, 1);
    process_unlock();
    return found;
}

static void forget_all(void)
{
    for (size_t i = 0; i < cache.entries.count; i++)
        cached_release(cache.entries.items[i].cached);
    cache.entries.count = cache.weight = 0;
    map_free(&cache.indices);
}

void cache_keep(Cached *cached)
{
    if (!cached->is_settled)
        return;
    process_lock();
    if (cache.weight + cached->weight > MOST_WEIGHT)
        forget_all();
    Cached **slot = find_slot(&cached->status, true);
    if (slot) {
        atomic_fetch_add(&cached->users, 1);
        cache.weight += cached->weight - (*slot ? (*slot)->weight : 0);
        cached_release(*slot);
        *slot = cached;
    }
    process_unlock();
}
