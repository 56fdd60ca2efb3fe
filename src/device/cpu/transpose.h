/* Moving whole structs into and out of columns, eight words of eight structs at a time. */
#pragma once

#include "device/cpu/columns.h"

#include <immintrin.h>

/* Reads eight words at each of `from`, and writes the first of each to `to[0]`, and so on. */
HELIO_KERNEL void transpose_block(const void *const from[VECTOR_LANES],
                                  void *const to[VECTOR_LANES])
{
    for (size_t half = 0; half < 2; half++) {
        __m256 rows[4];
        for (size_t i = 0; i < 4; i++)
            rows[i] = _mm256_loadu2_m128((const float *)from[i + 4] + 4 * half,
                                         (const float *)from[i] + 4 * half);
        const __m256 early[2] = {_mm256_unpacklo_ps(rows[0], rows[1]),
                                 _mm256_unpacklo_ps(rows[2], rows[3])};
        const __m256 late[2] = {_mm256_unpackhi_ps(rows[0], rows[1]),
                                _mm256_unpackhi_ps(rows[2], rows[3])};
        _mm256_storeu_ps(to[4 * half], _mm256_shuffle_ps(early[0], early[1], 0x44));
        _mm256_storeu_ps(to[4 * half + 1], _mm256_shuffle_ps(early[0], early[1], 0xee));
        _mm256_storeu_ps(to[4 * half + 2], _mm256_shuffle_ps(late[0], late[1], 0x44));
        _mm256_storeu_ps(to[4 * half + 3], _mm256_shuffle_ps(late[0], late[1], 0xee));
    }
}

/* The address of each lane's struct, whose size must be a multiple of eight words. */
typedef struct Rows {
    void *at[GROUP_PATHS];
} Rows;

/* Points the rest of the last vector's lanes at `spare`. */
HELIO_KERNEL void rows_pad(Rows *rows, uint32_t count, void *spare)
{
    for (uint32_t lane = count; lane % VECTOR_LANES != 0; lane++)
        rows->at[lane] = spare;
}

typedef enum Way {
    INTO_COLUMNS,
    INTO_ROWS,
} Way;

HELIO_KERNEL void transpose(const Rows *rows, uint32_t count, Column *columns, size_t words,
                            Way way)
{
    for (uint32_t lane = 0; lane < count; lane += VECTOR_LANES) {
        for (size_t word = 0; word < words; word += VECTOR_LANES) {
            void *in_rows[VECTOR_LANES];
            void *in_columns[VECTOR_LANES];
            for (uint32_t i = 0; i < VECTOR_LANES; i++) {
                in_rows[i] = (uint32_t *)rows->at[lane + i] + word;
                in_columns[i] = &columns[word + i].lanes[lane];
            }
            transpose_block((const void *const *)(way == INTO_ROWS ? in_columns : in_rows),
                            way == INTO_ROWS ? in_rows : in_columns);
        }
    }
}
