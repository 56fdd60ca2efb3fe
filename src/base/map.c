#include "base/map.h"

#include "base/hash.h"

/* The seed is an address, which differs from run to run, so that a file cannot be prepared whose
 * names all collide. No result depends on it. */
#define HASH_FUNCTION(key, length, out)                                                            \
    ((out) = (unsigned)hash_bytes((uintptr_t)map_free, key, length))
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

typedef struct MapEntry {
    UT_hash_handle hh;
    size_t value;
    char key[];
} MapEntry;

size_t *map_find_bytes(const Map *map, const char *key, size_t length)
{
    MapEntry *entry = NULL;
    HASH_FIND(hh, map->entries, key, length, entry);
    return entry ? &entry->value : NULL;
}

bool map_set_bytes(Map *map, const char *key, size_t length, size_t value)
{
    size_t *known = map_find_bytes(map, key, length);
    if (known) {
        *known = value;
        return true;
    }
    MapEntry *entry = malloc(sizeof *entry + length);
    if (!entry)
        return false;
    entry->value = value;
    memcpy(entry->key, key, length);
    HASH_ADD_KEYPTR(hh, map->entries, entry->key, length, entry);
    if (entry->hh.tbl) /* uthash clears this when it runs out of memory. */
        return true;
    free(entry);
    return false;
}

void map_remove_bytes(Map *map, const char *key, size_t length)
{
    MapEntry *entry = NULL;
    HASH_FIND(hh, map->entries, key, length, entry);
    if (entry)
        HASH_DELETE(hh, map->entries, entry);
    free(entry);
}

void map_free(Map *map)
{
    MapEntry *entry = map->entries;
    HASH_CLEAR(hh, map->entries); /* This frees the table and leaves the entries linked. */
    while (entry) {
        MapEntry *next = entry->hh.next;
        free(entry);
        entry = next;
    }
}
