#include "compile/geometry_store.h"

#include "compile/assets.h"

/* An unused item is kept for this many renders, so that a model which is removed and added again,
 * or scenes that take turns, cost nothing the second time. */
#define MOST_IDLE_RENDERS 256U

/* Unused items may take as much memory as those in use, or this much if it is more. */
#define LEAST_IDLE_BYTES ((size_t)256 << 20)

#define RENDERS_A_SWEEP 32U /* When nothing has been added. */

static size_t *index_of(const GeometryStore *store, uint64_t key)
{
    return map_find_bytes(&store->indices, (const char *)&key, sizeof key);
}

StoreItem *store_find(const Assets *assets, uint64_t key)
{
    const size_t *index = index_of(&assets->geometry, key);
    return index ? assets->geometry.items.items[*index] : NULL;
}

StoreItem *store_follow(const Assets *assets, StoreLink link)
{
    StoreItem *item = link.serial ? store_find(assets, link.key) : NULL;
    return item && item->serial == link.serial ? item : NULL;
}

bool store_is_in_use(const Assets *assets, const StoreItem *item)
{
    return item->last_render == assets->render;
}

StoreItem *store_use(const Assets *assets, StoreItem *item)
{
    /* Many threads use the same items, and needless writes would make them wait for each other. */
    if (item && !store_is_in_use(assets, item))
        item->last_render = assets->render;
    return item;
}

bool store_check_thawed(const Assets *assets, HelioError *error)
{
    return !assets->is_frozen ||
           error_set(error, HELIO_CANCELLED, "this scene must be compiled by itself");
}

StoreItem *store_add(Assets *assets, uint64_t key, HelioError *error)
{
    if (!store_check_thawed(assets, error))
        return NULL;
    GeometryStore *store = &assets->geometry;
    StoreItem *item = calloc(1, sizeof *item);
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    if (!item || !array_reserve(&store->items, store->items.count + 1) ||
        !map_set_bytes(&store->indices, (const char *)&key, sizeof key, store->items.count)) {
        free(item);
        (void)error_out_of_memory(error);
        return NULL;
    }
    store->items.items[store->items.count++] = item;
    item->key = key;
    item->serial = ++store->serials;
    return store_use(assets, item);
}

StoreItem *store_succeed(Assets *assets, StoreItem *old, uint64_t key, HelioError *error)
{
    StoreItem *item = store_add(assets, key, error);
    if (item) {
        const size_t start = offsetof(StoreItem, spans);
        memcpy((char *)item + start, (const char *)old + start, sizeof *item - start);
        memset(old->spans, 0, sizeof old->spans);
    }
    store_drop(&assets->geometry, old);
    return item;
}

void store_drop(GeometryStore *store, StoreItem *item)
{
    for (int i = 0; i < FIRST_ATTRIBUTE; i++)
        shared_give_back(&store->arrays, i, item->spans[i]);
    const size_t index = *index_of(store, item->key);
    StoreItem *last = store->items.items[--store->items.count];
    store->items.items[index] = last;
    *index_of(store, last->key) = index;
    map_remove_bytes(&store->indices, (const char *)&item->key, sizeof item->key);
    free(item);
}

static size_t item_bytes(const GeometryStore *store, const StoreItem *item)
{
    size_t bytes = sizeof *item;
    for (int i = 0; i < SHARED_ARRAY_COUNT; i++)
        bytes += item->spans[i < FIRST_ATTRIBUTE ? i : SHARED_VERTICES].count *
                 store->arrays.of[i].element_size;
    return bytes;
}

void store_sweep(GeometryStore *store, uint64_t render)
{
    if (store->serials == store->serials_at_sweep && render % RENDERS_A_SWEEP != 0)
        return;
    store->serials_at_sweep = store->serials;
    /* By the number of renders since they were used. The last render's are at 1. */
    size_t bytes[MOST_IDLE_RENDERS + 1] = {0};
    for (size_t i = 0; i < store->items.count; i++) {
        const StoreItem *item = store->items.items[i];
        if (render - item->last_render <= MOST_IDLE_RENDERS)
            bytes[render - item->last_render] += item_bytes(store, item);
    }
    size_t room = bytes[1] > LEAST_IDLE_BYTES ? bytes[1] : LEAST_IDLE_BYTES;
    uint64_t oldest = 1;
    while (oldest < MOST_IDLE_RENDERS && bytes[oldest + 1] <= room)
        room -= bytes[++oldest];
    for (size_t i = store->items.count; i-- > 0;) {
        if (render - store->items.items[i]->last_render > oldest)
            store_drop(store, store->items.items[i]);
    }
}

void store_clear(GeometryStore *store)
{
    for (size_t i = 0; i < store->items.count; i++)
        free(store->items.items[i]);
    free((void *)store->items.items);
    map_free(&store->indices);
    shared_free(&store->arrays);
    *store = (GeometryStore){.serials = store->serials};
}
