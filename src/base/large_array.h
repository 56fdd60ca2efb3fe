#pragma once

#include "base/array.h"
#include "base/memory.h"

/* As array_reserve, but an array's first memory is in huge pages. Small ones cost a fault every
 * 4 KiB, which on millions of triangles rivals the work done on them. */
#define array_reserve_large(array, needed)                                                         \
    ((array)->items ? array_reserve(array, needed)                                                 \
                    : ((array)->items = memory_for_table(needed, sizeof *(array)->items),          \
                       (array)->capacity = (array)->items ? (needed) : 0, (array)->items != NULL))
