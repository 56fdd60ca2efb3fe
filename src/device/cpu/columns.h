/* A group's structs in structure-of-arrays form: the first words of all, then the second words, and
 * so on. A loop that loads a struct, works on it and stores it can then be vectorized, and the
 * compiler drops the moves of words that it does not use or change. */
#pragma once

#include "device/cpu/group.h"

#define VECTOR_LANES 8U
#define WORD_BYTES 4U

typedef struct Column {
    alignas(32) uint32_t lanes[GROUP_PATHS];
} Column;

/* `mask` has a bit for each lane. */
#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (uint32_t rest = (mask), lane; rest && (lane = (uint32_t)__builtin_ctz(rest), true);       \
         rest &= rest - 1)

/* The mask of the first `count` lanes. `count` must not be 0. */
HELIO_KERNEL uint32_t first_lanes(uint32_t count)
{
    return UINT32_MAX >> (GROUP_PATHS - count);
}

HELIO_KERNEL uint32_t whole_vectors(uint32_t lanes)
{
    return (lanes + VECTOR_LANES - 1) & ~(VECTOR_LANES - 1);
}

#define WORDS_IN(type) (sizeof(type) / WORD_BYTES)

/* `type` must hold nothing narrower than a word. `of` only records the type for LOAD and STORE. */
#define COLUMNS(type)                                                                              \
    union {                                                                                        \
        Column words[WORDS_IN(type)];                                                              \
        type *of;                                                                                  \
    }

HELIO_KERNEL void *columns_read(const Column *columns, size_t count, uint32_t lane, void *value)
{
#pragma GCC unroll 64
    for (size_t i = 0; i < count; i++) {
        const uint32_t word = columns[i].lanes[lane];
        memcpy((char *)value + i * sizeof word, &word, sizeof word);
    }
    return value;
}

HELIO_KERNEL void columns_write(Column *columns, size_t count, uint32_t lane, const void *value)
{
#pragma GCC unroll 64
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)value + i * sizeof word, sizeof word);
        columns[i].lanes[lane] = word;
    }
}

#define LOAD(columns, lane)                                                                        \
    (*(__typeof__(*(columns).of) *)columns_read((columns).words, WORDS_IN(*(columns).of), lane,    \
                                                (__typeof__(*(columns).of)[1]){0}))
#define STORE(columns, lane, value)                                                                \
    columns_write((columns).words, WORDS_IN(*(columns).of), lane,                                  \
                  (const __typeof__(*(columns).of)[1]){value})
