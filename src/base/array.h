/* Growable arrays. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/* `items` is the address of the array's pointer. */
bool array_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

/* These two return false when memory runs out, and leave the array as it was. */
#define array_reserve(array, needed)                                                               \
    ((needed) <= (array)->capacity ||                                                              \
     array_grow(&(array)->items, &(array)->capacity, needed, sizeof *(array)->items))

#define array_push(array, ...)                                                                     \
    (array_reserve(array, (array)->count + 1) &&                                                   \
     ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

#define array_free(array)                                                                          \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)
