#include "scene/weld.h"

#include <stdlib.h>
#include <string.h>

#define EMPTY_SLOT UINT32_MAX

/* Multiplies by 2^64 over the golden ratio, which leaves the high bits best mixed. */
static uint64_t hash_item(const uint8_t *item, size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, item + at, sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15U;
    }
    return hash;
}

uint32_t *weld_equal_items(const void *items, uint32_t count, size_t item_size)
{
    int slot_bits = 1;
    while ((size_t)1 << slot_bits < 2 * (size_t)count)
        slot_bits++;
    const size_t slot_count = (size_t)1 << slot_bits;
    uint32_t *slots = malloc(slot_count * sizeof *slots);
    uint32_t *firsts = slots ? calloc((size_t)count + 1, sizeof *firsts) : NULL;
    if (!firsts) {
        free(slots);
        return NULL;
    }
    memset(slots, 0xff, slot_count * sizeof *slots); /* All EMPTY_SLOT. */
    const uint8_t *bytes = items;
    for (uint32_t i = 0; i < count; i++) {
        const uint8_t *item = bytes + i * item_size;
        size_t slot = hash_item(item, item_size) >> (64 - slot_bits);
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
