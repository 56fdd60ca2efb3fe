/* BasisLZ's bit streams, and its Huffman codes, which are canonical as Deflate's are. */
#pragma once

#include "base/bytes.h"

enum {
    HUFFMAN_MAX_BITS = 16
};

/* Reads each byte from its lowest bit up. There are zeroes past the end, so that a caller need
 * only ask bit_stream_is_sound now and then. */
typedef struct BitStream {
    Bytes bytes;
    size_t position; /* In bits. */
    bool is_damaged;
} BitStream;

static inline bool bit_stream_is_sound(const BitStream *stream)
{
    return !stream->is_damaged && stream->position <= 8 * stream->bytes.size;
}

/* `count` is at most 24. */
static inline uint32_t bit_stream_peek(const BitStream *stream, unsigned count)
{
    const size_t at = stream->position / 8;
    uint8_t next[4] = {0};
    if (at + sizeof next <= stream->bytes.size)
        memcpy(next, stream->bytes.data + at, sizeof next);
    else if (at < stream->bytes.size)
        memcpy(next, stream->bytes.data + at, stream->bytes.size - at);
    return read_le32(next) >> stream->position % 8 & ((1U << count) - 1);
}

static inline uint32_t bit_stream_take(BitStream *stream, unsigned count)
{
    const uint32_t value = bit_stream_peek(stream, count);
    stream->position += count;
    return value;
}

typedef struct HuffmanEntry {
    uint16_t symbol, length; /* The length is 0 where the bits begin no code. */
} HuffmanEntry;

typedef struct HuffmanTable {
    unsigned longest;
    HuffmanEntry entries[1 << HUFFMAN_MAX_BITS]; /* By the stream's next `longest` bits. */
} HuffmanTable;

/* A table that is not valid marks the stream as damaged. */
void huffman_read_table(BitStream *stream, HuffmanTable *out);

static inline uint32_t huffman_take(BitStream *stream, const HuffmanTable *table)
{
    const HuffmanEntry entry = table->entries[bit_stream_peek(stream, table->longest)];
    stream->position += entry.length;
    stream->is_damaged |= entry.length == 0;
    return entry.symbol;
}
