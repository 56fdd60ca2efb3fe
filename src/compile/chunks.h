/* Work on several meshes, cut into pieces of one size. One large mesh then keeps all threads busy,
 * and sums over the pieces do not depend on the number of threads. */
#pragma once

#include "base/array.h"
#include "kernel/util/vec.h"

#define CHUNK_SIZE 4096U

typedef struct Chunk {
    uint32_t owner;
    uint32_t begin, end; /* Among its owner's vertices or triangles. */
} Chunk;

typedef struct ChunkList {
    ARRAY(Chunk) list;
    uint64_t elements;
} ChunkList;

/* False without memory. */
static inline bool chunks_add(ChunkList *chunks, size_t owner, uint32_t count)
{
    chunks->elements += count;
    for (uint32_t begin = 0; begin < count; begin += CHUNK_SIZE) {
        if (!array_push(&chunks->list,
                        (Chunk){(uint32_t)owner, begin, min_uint(begin + CHUNK_SIZE, count)}))
            return false;
    }
    return true;
}

/* The grain for pool_for_small. Small chunks go together, so that little work wakes no thread. */
static inline size_t chunks_grain(const ChunkList *chunks)
{
    return chunks->elements > 0 ? CHUNK_SIZE * chunks->list.count / chunks->elements : 1;
}
