/* BC7: 8-bit RGBA in eight modes. */
#include "base/array.h"
#include "image/blocks/bptc.h"

enum {
    MAX_ENDPOINTS = 6
};

typedef struct Mode {
    uint8_t subsets, partition_bits, rotation_bits, selection_bits, color_bits, alpha_bits;
    uint8_t endpoints_per_p_bit; /* A P-bit is the lowest of every channel. 0 if there is none. */
    uint8_t index_bits, second_index_bits;
} Mode;

static const Mode modes[] = {
    {3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0},
};

/* The stored alpha goes to the channel `alpha_place`, and that channel's value to alpha. */
static void take_endpoints(BlockBits *bits, const Mode *mode, unsigned alpha_place,
                           WideColor endpoints[MAX_ENDPOINTS])
{
    const unsigned count = 2U * mode->subsets, p_bits = mode->endpoints_per_p_bit > 0;
    const unsigned widths[4] = {mode->color_bits, mode->color_bits, mode->color_bits,
                                mode->alpha_bits};
    uint32_t stored[MAX_ENDPOINTS][4];
    for (unsigned channel = 0; channel < 4; channel++)
        for (unsigned i = 0; i < count; i++)
            stored[i][channel] = block_take(bits, widths[channel]);
    uint32_t p_bit = 0;
    for (unsigned i = 0; i < count; i++) {
        if (mode->endpoints_per_p_bit == 1 || i % 2 == 0)
            p_bit = block_take(bits, p_bits);
        for (unsigned channel = 0; channel < 4; channel++) {
            const uint32_t value = stored[i][channel] << p_bits | p_bit;
            const unsigned place = channel == 3             ? alpha_place
                                   : channel == alpha_place ? 3
                                                            : channel;
            endpoints[i] |= WIDE_CHANNEL(
                widths[channel] ? widen_to_byte(value, widths[channel] + p_bits) : UINT8_MAX,
                place);
        }
    }
}

bool bc7_decode(const uint8_t *block, BlockTexels *out)
{
    if (block[0] == 0) { /* This reserved mode is defined as transparent black. */
        memset(out->words, 0, sizeof out->words);
        return true;
    }
    const unsigned mode_number = (unsigned)__builtin_ctz(block[0]);
    const Mode *mode = &modes[mode_number];
    BlockBits bits = block_bits(block);
    block_take(&bits, mode_number + 1);
    const BptcPartition partition =
        bptc_partition(mode->subsets, block_take(&bits, mode->partition_bits));
    const unsigned alpha_place = (block_take(&bits, mode->rotation_bits) + 3) % 4;
    const unsigned color_plane = block_take(&bits, mode->selection_bits);
    const unsigned alpha_plane = mode->second_index_bits ? 1 - color_plane : 0;
    WideColor endpoints[MAX_ENDPOINTS] = {0};
    take_endpoints(&bits, mode, alpha_place, endpoints);
    uint8_t weights[2][BLOCK_TEXELS] = {{0}};
    bptc_take_weights(&bits, mode->index_bits, partition.anchors, weights[0]);
    if (mode->second_index_bits)
        bptc_take_weights(&bits, mode->second_index_bits, partition.anchors, weights[1]);

    WideTexels mixed;
    for (unsigned texel = 0; texel < BLOCK_TEXELS; texel++) {
        const WideColor *ends = &endpoints[(size_t)2 * partition_subset(partition.pattern, texel)];
        mixed.colors[texel] = wide_color_mix_apart(ends[0], ends[1], weights[color_plane][texel],
                                                   alpha_place, weights[alpha_plane][texel]);
    }
    uint8_t *bytes = (uint8_t *)out;
    for (unsigned i = 0; i < COUNT_OF(mixed.samples); i++)
        bytes[i] = (uint8_t)((uint16_t)(mixed.samples[i] + FULL_WEIGHT / 2) / FULL_WEIGHT);
    return true;
}
