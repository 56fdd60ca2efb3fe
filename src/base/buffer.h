#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>

/* One flat array of a compiled scene. */
typedef struct Buffer {
    void *data;
    size_t size; /* In bytes. */
} Buffer;

static inline void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

/* Replaces the buffer's content with uninitialised items, and returns them; or NULL. */
static inline void *buffer_allocate(Buffer *buffer, size_t count, size_t item_size)
{
    buffer_free(buffer);
    buffer->data = memory_for_table(count, item_size);
    buffer->size = buffer->data ? count * item_size : 0;
    return buffer->data;
}

/* Moves the items of a growable array into the buffer. */
#define buffer_take_array(buffer, array)                                                           \
    (buffer_free(buffer), (buffer)->data = (array)->items,                                         \
     (buffer)->size = (array)->count * sizeof *(array)->items, (array)->items = NULL,              \
     (array)->count = (array)->capacity = 0)
