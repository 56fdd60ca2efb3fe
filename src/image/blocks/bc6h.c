/* BC6H: RGB half floats in fourteen modes, signed or not. */
#include "image/blocks/bptc.h"

#include <Imath/half.h>
#include <stdlib.h>

enum {
    MAX_ENDPOINTS = 4,
    MAX_PIECES = 24,
    PARTITION_BITS = 5,
};

/* A mode scatters the bits of its endpoints' channels in pieces. */
typedef struct Piece {
    uint8_t value, lowest_bit, bit_count;
} Piece;

typedef struct Mode {
    uint8_t precision;     /* The bits of the first endpoint's channels. 0 in a reserved mode. */
    uint8_t other_bits[3]; /* Where these are fewer, the other endpoints are offsets from it. */
    Piece pieces[MAX_PIECES];
} Mode;

/* clang-format off */
enum { R0, G0, B0, R1, G1, B1, R2, G2, B2, R3, G3, B3, VALUE_COUNT };

static const Mode modes[32] = {
    [0] = {10, {5, 5, 5},
        {{G2, 4, 1}, {B2, 4, 1}, {B3, 4, 1}, {R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 5},
         {G3, 4, 1}, {G2, 0, 4}, {G1, 0, 5}, {B3, 0, 1}, {G3, 0, 4}, {B1, 0, 5}, {B3, 1, 1},
         {B2, 0, 4}, {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    [1] = {7, {6, 6, 6},
        {{G2, 5, 1}, {G3, 4, 1}, {G3, 5, 1}, {R0, 0, 7}, {B3, 0, 1}, {B3, 1, 1}, {B2, 4, 1},
         {G0, 0, 7}, {B2, 5, 1}, {B3, 2, 1}, {G2, 4, 1}, {B0, 0, 7}, {B3, 3, 1}, {B3, 5, 1},
         {B3, 4, 1}, {R1, 0, 6}, {G2, 0, 4}, {G1, 0, 6}, {G3, 0, 4}, {B1, 0, 6}, {B2, 0, 4},
         {R2, 0, 6}, {R3, 0, 6}}},
    [2] = {11, {5, 4, 4},
        {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 5}, {R0, 10, 1}, {G2, 0, 4}, {G1, 0, 4},
         {G0, 10, 1}, {B3, 0, 1}, {G3, 0, 4}, {B1, 0, 4}, {B0, 10, 1}, {B3, 1, 1}, {B2, 0, 4},
         {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    [6] = {11, {4, 5, 4},
        {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 4}, {R0, 10, 1}, {G3, 4, 1}, {G2, 0, 4},
         {G1, 0, 5}, {G0, 10, 1}, {G3, 0, 4}, {B1, 0, 4}, {B0, 10, 1}, {B3, 1, 1}, {B2, 0, 4},
         {R2, 0, 4}, {B3, 0, 1}, {B3, 2, 1}, {R3, 0, 4}, {G2, 4, 1}, {B3, 3, 1}}},
    [10] = {11, {4, 4, 5},
        {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 4}, {R0, 10, 1}, {B2, 4, 1}, {G2, 0, 4},
         {G1, 0, 4}, {G0, 10, 1}, {B3, 0, 1}, {G3, 0, 4}, {B1, 0, 5}, {B0, 10, 1}, {B2, 0, 4},
         {R2, 0, 4}, {B3, 1, 1}, {B3, 2, 1}, {R3, 0, 4}, {B3, 4, 1}, {B3, 3, 1}}},
    [14] = {9, {5, 5, 5},
        {{R0, 0, 9}, {B2, 4, 1}, {G0, 0, 9}, {G2, 4, 1}, {B0, 0, 9}, {B3, 4, 1}, {R1, 0, 5},
         {G3, 4, 1}, {G2, 0, 4}, {G1, 0, 5}, {B3, 0, 1}, {G3, 0, 4}, {B1, 0, 5}, {B3, 1, 1},
         {B2, 0, 4}, {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    [18] = {8, {6, 5, 5},
        {{R0, 0, 8}, {G3, 4, 1}, {B2, 4, 1}, {G0, 0, 8}, {B3, 2, 1}, {G2, 4, 1}, {B0, 0, 8},
         {B3, 3, 1}, {B3, 4, 1}, {R1, 0, 6}, {G2, 0, 4}, {G1, 0, 5}, {B3, 0, 1}, {G3, 0, 4},
         {B1, 0, 5}, {B3, 1, 1}, {B2, 0, 4}, {R2, 0, 6}, {R3, 0, 6}}},
    [22] = {8, {5, 6, 5},
        {{R0, 0, 8}, {B3, 0, 1}, {B2, 4, 1}, {G0, 0, 8}, {G2, 5, 1}, {G2, 4, 1}, {B0, 0, 8},
         {G3, 5, 1}, {B3, 4, 1}, {R1, 0, 5}, {G3, 4, 1}, {G2, 0, 4}, {G1, 0, 6}, {G3, 0, 4},
         {B1, 0, 5}, {B3, 1, 1}, {B2, 0, 4}, {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    [26] = {8, {5, 5, 6},
        {{R0, 0, 8}, {B3, 1, 1}, {B2, 4, 1}, {G0, 0, 8}, {B2, 5, 1}, {G2, 4, 1}, {B0, 0, 8},
         {B3, 5, 1}, {B3, 4, 1}, {R1, 0, 5}, {G3, 4, 1}, {G2, 0, 4}, {G1, 0, 5}, {B3, 0, 1},
         {G3, 0, 4}, {B1, 0, 6}, {B2, 0, 4}, {R2, 0, 5}, {B3, 2, 1}, {R3, 0, 5}, {B3, 3, 1}}},
    [30] = {6, {6, 6, 6},
        {{R0, 0, 6}, {G3, 4, 1}, {B3, 0, 1}, {B3, 1, 1}, {B2, 4, 1}, {G0, 0, 6}, {G2, 5, 1},
         {B2, 5, 1}, {B3, 2, 1}, {G2, 4, 1}, {B0, 0, 6}, {G3, 5, 1}, {B3, 3, 1}, {B3, 5, 1},
         {B3, 4, 1}, {R1, 0, 6}, {G2, 0, 4}, {G1, 0, 6}, {G3, 0, 4}, {B1, 0, 6}, {B2, 0, 4},
         {R2, 0, 6}, {R3, 0, 6}}},
    [3] = {10, {10, 10, 10},
        {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 10}, {G1, 0, 10}, {B1, 0, 10}}},
    [7] = {11, {9, 9, 9},
        {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 9}, {R0, 10, 1}, {G1, 0, 9}, {G0, 10, 1},
         {B1, 0, 9}, {B0, 10, 1}}},
    [11] = {12, {8, 8, 8},
        {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 8}, {R0, 11, 1}, {R0, 10, 1}, {G1, 0, 8},
         {G0, 11, 1}, {G0, 10, 1}, {B1, 0, 8}, {B0, 11, 1}, {B0, 10, 1}}},
    [15] = {16, {4, 4, 4},
        {{R0, 0, 10}, {G0, 0, 10}, {B0, 0, 10}, {R1, 0, 4}, {R0, 15, 1}, {R0, 14, 1}, {R0, 13, 1},
         {R0, 12, 1}, {R0, 11, 1}, {R0, 10, 1}, {G1, 0, 4}, {G0, 15, 1}, {G0, 14, 1}, {G0, 13, 1},
         {G0, 12, 1}, {G0, 11, 1}, {G0, 10, 1}, {B1, 0, 4}, {B0, 15, 1}, {B0, 14, 1}, {B0, 13, 1},
         {B0, 12, 1}, {B0, 11, 1}, {B0, 10, 1}}},
};
/* clang-format on */

static int32_t extend_sign(int32_t value, unsigned bits)
{
    const int32_t sign = 1 << (bits - 1);
    return (value ^ sign) - sign;
}

/* Spreads an endpoint over 16 bits. */
static int32_t unquantise(int32_t stored, unsigned bits, bool is_signed)
{
    const int32_t value = is_signed ? extend_sign(stored, bits) : stored;
    if (bits == 16 || value == 0)
        return value;
    const int32_t magnitude = abs(value) >= (1 << (bits - is_signed)) - 1
                                  ? UINT16_MAX >> is_signed
                                  : (2 * abs(value) + 1) << (15 - bits);
    return value < 0 ? -magnitude : magnitude;
}

static void take_endpoints(BlockBits *bits, const Mode *mode, bool is_signed,
                           int32_t values[VALUE_COUNT])
{
    for (const Piece *piece = mode->pieces; piece < mode->pieces + MAX_PIECES; piece++)
        values[piece->value] |= (int32_t)(block_take(bits, piece->bit_count) << piece->lowest_bit);
    for (unsigned i = R1; i < VALUE_COUNT && mode->other_bits[0] < mode->precision; i++) {
        const int32_t offset = extend_sign(values[i], mode->other_bits[i % 3]);
        values[i] = (values[i % 3] + offset) & ((1 << mode->precision) - 1);
    }
    for (unsigned i = 0; i < VALUE_COUNT; i++)
        values[i] = unquantise(values[i], mode->precision, is_signed);
}

/* The mixed value is scaled so that its largest is the bits of the largest finite half. */
static float mix_channel(int32_t from, int32_t to, int32_t weight, bool is_signed)
{
    const int32_t mixed = (from * (FULL_WEIGHT - weight) + to * weight + FULL_WEIGHT / 2) >> 6;
    const uint32_t magnitude = (uint32_t)abs(mixed) * 31 >> (is_signed ? 5 : 6);
    return imath_half_to_float(
        (uint16_t)(mixed < 0 && magnitude > 0 ? 0x8000 | magnitude : magnitude));
}

static bool decode_block(const uint8_t *block, bool is_signed, BlockTexels *out)
{
    BlockBits bits = block_bits(block);
    const uint32_t mode_number = block_take(&bits, block[0] & 2 ? 5 : 2);
    const Mode *mode = &modes[mode_number];
    const bool is_split = mode_number % 4 != 3;
    int32_t values[VALUE_COUNT] = {0};
    if (mode->precision > 0) /* A reserved mode is defined as black. */
        take_endpoints(&bits, mode, is_signed, values);
    const BptcPartition partition =
        is_split ? bptc_partition(2, block_take(&bits, PARTITION_BITS)) : bptc_partition(1, 0);
    uint8_t weights[BLOCK_TEXELS];
    bptc_take_weights(&bits, is_split ? 3 : 4, partition.anchors, weights);
    for (unsigned texel = 0; texel < BLOCK_TEXELS; texel++) {
        const int32_t *ends = &values[partition_subset(partition.pattern, texel) ? R2 : R0];
        for (unsigned channel = 0; channel < 3; channel++)
            out->floats[texel][channel] =
                mix_channel(ends[R0 + channel], ends[R1 + channel], weights[texel], is_signed);
        out->floats[texel][3] = 1.0f;
    }
    return true;
}

bool bc6h_decode(const uint8_t *block, BlockTexels *out)
{
    return decode_block(block, false, out);
}

bool bc6h_signed_decode(const uint8_t *block, BlockTexels *out)
{
    return decode_block(block, true, out);
}
