#pragma once

#include <stddef.h>
#include <stdint.h>

/* For each item, the index of the first one with the same bytes; or NULL without memory. Items have
 * no padding, and `item_size` is a multiple of 4. The caller frees the result. */
uint32_t *weld_equal_items(const void *items, uint32_t count, size_t item_size);
