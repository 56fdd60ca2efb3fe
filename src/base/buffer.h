#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* One flat array of a compiled scene. */
typedef struct Buffer {
    void *data;
    size_t size, capacity; /* In bytes, like the rest. */
    /* How much of its start and of its end is as it was when a device last copied it. */
    size_t unchanged_head, unchanged_tail;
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
    buffer->size = buffer->capacity = buffer->data ? count * item_size : 0;
    return buffer->data;
}

/* Call it after writing to the bytes from `begin` up to `end`. */
static inline void buffer_note_change(Buffer *buffer, size_t begin, size_t end)
{
    if (begin < buffer->unchanged_head)
        buffer->unchanged_head = begin;
    if (buffer->size - end < buffer->unchanged_tail)
        buffer->unchanged_tail = buffer->size - end;
}

/* Moves the items of a growable array into the buffer. */
#define buffer_take_array(buffer, array)                                                           \
    (buffer_free(buffer), (buffer)->data = (array)->items,                                         \
     (buffer)->size = (buffer)->capacity = (array)->count * sizeof *(array)->items,                \
     (array)->items = NULL, (array)->count = (array)->capacity = 0)
