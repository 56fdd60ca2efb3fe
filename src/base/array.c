#include "base/array.h"

#include "base/memory.h"

#include <string.h>

bool array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    const size_t doubled = *capacity * 2;
    const size_t wanted = needed > doubled ? needed : doubled;
    void *old_items = NULL;
    memcpy(&old_items, items, sizeof old_items);
    void *grown =
        memory_note_if_refused(reallocarray(old_items, wanted, item_size), wanted * item_size);
    if (!grown)
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}
