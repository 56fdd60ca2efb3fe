#include "scene/weld.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL /* The hash is in the inner loop, so it is compiled into this file. */
#include <xxhash.h>

#define EMPTY_SLOT UINT32_MAX

uint32_t *weld_equal_items(const void *items, uint32_t count, size_t item_size)
{
    int slot_bits = 1;
    while ((size_t)1 << slot_bits < 2 * (size_t)count)
        slot_bits++;
    const size_t slot_count = (size_t)1 << slot_bits;
    uint32_t *slots = memory_allocate(slot_count * sizeof *slots);
    uint32_t *firsts = slots ? memory_zeroed((size_t)count + 1, sizeof *firsts) : NULL;
    if (!firsts) {
        free(slots);
        return NULL;
    }
    memset(slots, 0xff, slot_count * sizeof *slots); /* All EMPTY_SLOT. */
    const uint8_t *bytes = items;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *item = bytes + i * item_size;
        size_t slot = XXH3_64bits(item, item_size) >> (64 - slot_bits);
        while (slots[slot] != EMPTY_SLOT &&
               memcmp(bytes + slots[slot] * item_size, item, item_size) != 0)
            slot = (slot + 1) & (slot_count - 1);
        if (slots[slot] == EMPTY_SLOT)
            slots[slot] = i;
        firsts[i] = slots[slot];
    }
    free(slots);
    return firsts;
}
