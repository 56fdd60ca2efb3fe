/* BC1 to BC3, also known as S3TC or DXT1 to DXT5, and BC4 and BC5, also known as RGTC. */
#include "image/blocks/block.h"

enum {
    HALF_BLOCK_BYTES = 8,
    SIGN_BIT = 0x80, /* Flipping it maps -1 to 1 onto 0 to 255, as normal maps have it. */
};

/* Only BC1 has a second mode, with three colours and transparent black. */
static void decode_colors(const uint8_t *block, bool may_be_transparent, BlockTexels *out)
{
    static const uint8_t shifts[] = {11, 5, 0}, widths[] = {5, 6, 5};
    const uint32_t first = read_le16(block), second = read_le16(block + 2);
    const bool has_four = first > second || !may_be_transparent;
    uint32_t palette[4] = {OPAQUE_ALPHA, OPAQUE_ALPHA, OPAQUE_ALPHA, has_four ? OPAQUE_ALPHA : 0};
    for (unsigned channel = 0; channel < 3; channel++) {
        const uint32_t mask = (1U << widths[channel]) - 1;
        const uint32_t from = widen_to_byte(first >> shifts[channel] & mask, widths[channel]);
        const uint32_t to = widen_to_byte(second >> shifts[channel] & mask, widths[channel]);
        palette[0] |= from << 8 * channel;
        palette[1] |= to << 8 * channel;
        palette[2] |= (has_four ? (2 * from + to) / 3 : (from + to) / 2) << 8 * channel;
        palette[3] |= (has_four ? (from + 2 * to) / 3 : 0) << 8 * channel;
    }
    uint32_t indices = read_le32(block + 4);
    for (unsigned texel = 0; texel < BLOCK_TEXELS; texel++, indices >>= 2)
        out->words[texel] = palette[indices & 3];
}

static void decode_channel(const uint8_t *block, unsigned flipped_bits, unsigned channel,
                           BlockTexels *out)
{
    const unsigned from = block[0] ^ flipped_bits, to = block[1] ^ flipped_bits;
    uint8_t levels[8] = {(uint8_t)from, (uint8_t)to, [6] = 0, [7] = UINT8_MAX};
    for (unsigned step = 1; from > to && step < 7; step++)
        levels[1 + step] = (uint8_t)(((7 - step) * from + step * to) / 7);
    for (unsigned step = 1; from <= to && step < 5; step++)
        levels[1 + step] = (uint8_t)(((5 - step) * from + step * to) / 5);
    uint64_t indices = read_le64(block) >> 16;
    for (unsigned texel = 0; texel < BLOCK_TEXELS; texel++, indices >>= 3)
        out->bytes[texel][channel] = levels[indices & 7];
}

bool bc1_decode(const uint8_t *block, BlockTexels *out)
{
    decode_colors(block, true, out);
    return true;
}

bool bc2_decode(const uint8_t *block, BlockTexels *out)
{
    decode_colors(block + HALF_BLOCK_BYTES, false, out);
    uint64_t alphas = read_le64(block);
    for (unsigned texel = 0; texel < BLOCK_TEXELS; texel++, alphas >>= 4)
        out->bytes[texel][3] = (uint8_t)widen_to_byte(alphas & 15, 4);
    return true;
}

bool bc3_decode(const uint8_t *block, BlockTexels *out)
{
    decode_colors(block + HALF_BLOCK_BYTES, false, out);
    decode_channel(block, 0, 3, out);
    return true;
}

bool bc4_decode(const uint8_t *block, BlockTexels *out)
{
    decode_channel(block, 0, 0, out);
    return true;
}

bool bc4_signed_decode(const uint8_t *block, BlockTexels *out)
{
    decode_channel(block, SIGN_BIT, 0, out);
    return true;
}

bool bc5_decode(const uint8_t *block, BlockTexels *out)
{
    decode_channel(block + HALF_BLOCK_BYTES, 0, 1, out);
    return bc4_decode(block, out);
}

bool bc5_signed_decode(const uint8_t *block, BlockTexels *out)
{
    decode_channel(block + HALF_BLOCK_BYTES, SIGN_BIT, 1, out);
    return bc4_signed_decode(block, out);
}
