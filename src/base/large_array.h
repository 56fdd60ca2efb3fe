#pragma once

#include "base/array.h"
#include "base/memory.h"

/* As array_reserve, but the first allocation uses huge pages. Small pages cost a fault every 4 KiB,
 * which for millions of triangles takes about as long as the work itself. */
#define array_reserve_large(array, needed)                                                         \
    ((array)->items ? array_reserve(array, needed)                                                 \
                    : ((array)->items = memory_for_table(needed, sizeof *(array)->items),          \
                       (array)->capacity = (array)->items ? (needed) : 0, (array)->items != NULL))
