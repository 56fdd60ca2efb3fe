#include "image/blocks/huffman.h"

enum {
    SYMBOL_COUNT_BITS = 14,
    LENGTH_SYMBOLS = 21, /* The lengths from 0 to 16, and four kinds of run. */
};

static uint32_t reverse_bits(uint32_t value, unsigned count)
{
    uint32_t reversed = 0;
    for (; count > 0; count--, value >>= 1)
        reversed = reversed << 1 | (value & 1);
    return reversed;
}

/* Assigns codes as RFC 1951 does in 3.2.2. False if the lengths ask for more than there are. */
static bool build_table(const uint8_t *lengths, uint32_t count, HuffmanTable *out)
{
    uint32_t uses[HUFFMAN_MAX_BITS + 1] = {0}, next_code[HUFFMAN_MAX_BITS + 1] = {0};
    for (uint32_t symbol = 0; symbol < count; symbol++)
        uses[lengths[symbol]]++;
    uint32_t end = 0;
    out->longest = 0;
    for (unsigned length = 1; length <= HUFFMAN_MAX_BITS; length++) {
        next_code[length] = 2 * end;
        end = 2 * end + uses[length];
        if (uses[length] > 0)
            out->longest = length;
    }
    if (end > 1U << HUFFMAN_MAX_BITS)
        return false;
    memset(out->entries, 0, sizeof *out->entries << out->longest);
    for (uint32_t symbol = 0; symbol < count; symbol++) {
        const unsigned length = lengths[symbol];
        if (length == 0)
            continue;
        const uint32_t first = reverse_bits(next_code[length]++, length);
        for (uint32_t bits = first; bits < 1U << out->longest; bits += 1U << length)
            out->entries[bits] = (HuffmanEntry){(uint16_t)symbol, (uint16_t)length};
    }
    return true;
}

/* Reads the code in which a table's lengths are themselves written. */
static bool read_length_code(BitStream *stream, HuffmanTable *out)
{
    static const uint8_t order[LENGTH_SYMBOLS] = {17, 18, 19, 20, 0,  8, 7,  9, 6,  10, 5,
                                                  11, 4,  12, 3,  13, 2, 14, 1, 15, 16};
    const uint32_t stored = bit_stream_take(stream, 5);
    if (stored > LENGTH_SYMBOLS)
        return false;
    uint8_t lengths[LENGTH_SYMBOLS] = {0};
    for (uint32_t i = 0; i < stored; i++)
        lengths[order[i]] = (uint8_t)bit_stream_take(stream, 3);
    return build_table(lengths, LENGTH_SYMBOLS, out);
}

static bool read_lengths(BitStream *stream, const HuffmanTable *code, uint32_t count,
                         uint8_t *lengths)
{
    static const struct {
        uint8_t shortest, extra_bits;
        bool repeats; /* Otherwise it is a run of unused symbols. */
    } runs[] = {{3, 3, false}, {11, 7, false}, {3, 2, true}, {7, 7, true}};
    for (uint32_t done = 0; done < count;) {
        const uint32_t symbol = huffman_take(stream, code);
        if (symbol <= HUFFMAN_MAX_BITS) {
            lengths[done++] = (uint8_t)symbol;
            continue;
        }
        const uint32_t kind = symbol - HUFFMAN_MAX_BITS - 1;
        const uint32_t size = runs[kind].shortest + bit_stream_take(stream, runs[kind].extra_bits);
        if (size > count - done || (runs[kind].repeats && done == 0))
            return false;
        memset(lengths + done, runs[kind].repeats ? lengths[done - 1] : 0, size);
        done += size;
    }
    return true;
}

void huffman_read_table(BitStream *stream, HuffmanTable *out)
{
    uint8_t lengths[1 << SYMBOL_COUNT_BITS];
    const uint32_t count = bit_stream_take(stream, SYMBOL_COUNT_BITS);
    const bool has_lengths =
        count == 0 || (read_length_code(stream, out) && read_lengths(stream, out, count, lengths));
    if (!has_lengths || !build_table(lengths, count, out))
        stream->is_damaged = true;
}
