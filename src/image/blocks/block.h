/* Decoders of the 4x4 blocks that GPU textures are compressed in, and the arithmetic that they
 * share. The formats are those of the Khronos Data Format Specification 1.4. */
#pragma once

#include "base/bytes.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a texel's red is its word's low byte");

enum {
    BLOCK_SIDE = 4,
    BLOCK_TEXELS = BLOCK_SIDE * BLOCK_SIDE,
    FULL_WEIGHT = 64, /* Weights between two endpoints are in 64ths. */
};

#define OPAQUE_ALPHA 0xff000000U

/* RGBA, top row first. Only BC6H gives floats. */
typedef union BlockTexels {
    uint32_t words[BLOCK_TEXELS];
    uint8_t bytes[BLOCK_TEXELS][4];
    float floats[BLOCK_TEXELS][4];
} BlockTexels;

/* False if the block is not valid. Channels that the format lacks are left undefined. */
typedef bool BlockDecoder(const uint8_t *block, BlockTexels *out);

BlockDecoder uastc_decode, bc1_decode, bc2_decode, bc3_decode, bc4_decode, bc4_signed_decode,
    bc5_decode, bc5_signed_decode, bc6h_decode, bc6h_signed_decode, bc7_decode;

static inline uint32_t blocks_across(uint32_t texels)
{
    return (texels + BLOCK_SIDE - 1) / BLOCK_SIDE;
}

/* What remains of a 128-bit block, which is read from its lowest bit up. */
typedef struct BlockBits {
    uint64_t low, high;
} BlockBits;

static inline BlockBits block_bits(const uint8_t *block)
{
    return (BlockBits){read_le64(block), read_le64(block + 8)};
}

/* `count` is from 0 to 32. */
static inline uint32_t block_take(BlockBits *bits, unsigned count)
{
    const uint32_t value = (uint32_t)(bits->low & ((UINT64_C(1) << count) - 1));
    bits->low = bits->low >> count | bits->high << 1 << (63 - count);
    bits->high >>= count;
    return value;
}

/* Widens a value of 4 to 8 bits to a byte, by repeating its top bits. */
static inline uint32_t widen_to_byte(uint32_t value, unsigned bits)
{
    return (value << bits | value) >> (2 * bits - 8);
}

/* A partition divides a block into subsets. It has two bits for each texel, the first lowest. */
static inline unsigned partition_subset(uint32_t partition, unsigned texel)
{
    return partition >> (2 * texel) & 3;
}

/* A colour with 16 bits for each of R, G, B and A, so that one product weights all four. */
typedef uint64_t WideColor;

#define WIDE_CHANNEL(value, channel) ((WideColor)(value) << (16 * (channel)))

/* Each channel of the result is in 64ths. A difference may borrow from the next channel, but the
 * sum pays that back. */
static inline WideColor wide_color_mix(WideColor from, WideColor to, unsigned weight)
{
    return from * FULL_WEIGHT + (to - from) * weight;
}

/* The same, where one channel has a weight of its own. */
static inline WideColor wide_color_mix_apart(WideColor from, WideColor to, unsigned weight,
                                             unsigned channel, unsigned channel_weight)
{
    const WideColor mask = WIDE_CHANNEL(UINT16_MAX, channel);
    return (wide_color_mix(from, to, weight) & ~mask) |
           (wide_color_mix(from, to, channel_weight) & mask);
}

typedef union WideTexels {
    WideColor colors[BLOCK_TEXELS];
    uint16_t samples[4 * BLOCK_TEXELS];
} WideTexels;
