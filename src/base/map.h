/* A hash map from strings to numbers, which are usually indices into an array. A zeroed map is
 * empty. It keeps its own copy of each key. */
#pragma once

#include <stdbool.h>
#include <string.h>

typedef struct Map {
    struct MapEntry *entries;
} Map;

/* The key's value, which stays at that address until it is removed; or NULL if the key is absent.
 */
size_t *map_find_bytes(const Map *map, const char *key, size_t length);

/* Adds the key, or replaces its value. False when memory runs out, with the map as it was. */
bool map_set_bytes(Map *map, const char *key, size_t length, size_t value);

void map_remove_bytes(Map *map, const char *key, size_t length);

void map_free(Map *map);

static inline size_t *map_find(const Map *map, const char *key)
{
    return map_find_bytes(map, key, strlen(key));
}

static inline bool map_set(Map *map, const char *key, size_t value)
{
    return map_set_bytes(map, key, strlen(key), value);
}
