/* UASTC, the subset of ASTC that Basis Universal stores in a block layout of its own. */
#include "base/array.h"
#include "image/blocks/block.h"

enum {
    SOLID_CODE = 0x17, /* Mode 8, which is one colour. */
    SOLID_CODE_BITS = 5,
    MAX_SUBSETS = 3,
    MAX_ENDPOINT_VALUES = 18,
};

typedef struct Partitions {
    uint8_t subsets, index_bits, count;
    uint32_t patterns[30];
} Partitions;

static const Partitions whole = {1, 0, 1, {0}};
static const Partitions halves = {2,
                                  5,
                                  30,
                                  {
                                      0x50505050, 0x40404040, 0x01010101, 0x54505040, 0x05151555,
                                      0x55545450, 0x00010515, 0x01051555, 0x50400000, 0x00000105,
                                      0x55544000, 0x01155555, 0x00000115, 0x00005555, 0x55555500,
                                      0x00555555, 0x55551501, 0x40545555, 0x00405054, 0x00004050,
                                      0x15050100, 0x50545555, 0x15050501, 0x00404050, 0x50545455,
                                      0x14141414, 0x55000055, 0x11111111, 0x00550055, 0x05145041,
                                  }};
static const Partitions thirds = {3,
                                  4,
                                  11,
                                  {
                                      0xa5a50000,
                                      0xaa005555,
                                      0xaa000055,
                                      0x0000aa55,
                                      0x25252525,
                                      0x94949494,
                                      0x58585858,
                                      0x56560202,
                                      0x92929292,
                                      0x55aa0055,
                                      0xa05050a0,
                                  }};
static const Partitions mode_7_halves = {
    2,
    5,
    19,
    {
        0x00005500, 0x10101010, 0x00010505, 0x50504000, 0x55005555, 0x04040404, 0x55555040,
        0x50505054, 0x05500005, 0x00005454, 0x15150000, 0x05000005, 0x00005054, 0x55554000,
        0x14555555, 0x01050505, 0x01015555, 0x01051450, 0x00005455,
    }};

/* An endpoint's value is some bits, and unless `base` is 1, also a digit in base 3 or 5. */
typedef struct EndpointRange {
    uint8_t bits, base;
    uint8_t digit_scale; /* ASTC's unquantisation calls this C. */
    uint16_t bit_scale;  /* In 16ths. It repeats all but the lowest bit, to give ASTC's B. */
} EndpointRange;

static const EndpointRange levels_12 = {2, 3, 93, 0x1160}, levels_16 = {4, 1, 0, 0},
                           levels_32 = {5, 1, 0, 0}, levels_40 = {3, 5, 26, 0x828},
                           levels_48 = {4, 3, 22, 0x410}, levels_160 = {5, 5, 6, 0x202},
                           levels_192 = {6, 3, 5, 0x101}, levels_256 = {8, 1, 0, 0};

typedef struct Mode {
    uint8_t code, code_bits;
    uint8_t header_bits; /* The code, and then hints that only transcoders need. */
    uint8_t channels;    /* 2 is luminance and alpha. */
    uint8_t weight_bits;
    bool is_dual_plane; /* One channel has weights of its own. */
    const Partitions *partitions;
    const EndpointRange *range;
} Mode;

/* Modes 0 to 7 and 9 to 18. */
static const Mode modes[] = {
    {0x01, 4, 19, 3, 4, false, &whole, &levels_192},
    {0x35, 6, 21, 3, 2, false, &whole, &levels_256},
    {0x1d, 5, 20, 3, 3, false, &halves, &levels_16},
    {0x03, 5, 20, 3, 2, false, &thirds, &levels_12},
    {0x13, 5, 20, 3, 2, false, &halves, &levels_40},
    {0x0b, 5, 20, 3, 3, false, &whole, &levels_256},
    {0x1b, 5, 20, 3, 2, true, &whole, &levels_160},
    {0x07, 5, 20, 3, 2, false, &mode_7_halves, &levels_40},
    {0x0f, 5, 28, 4, 2, false, &halves, &levels_16},
    {0x02, 3, 20, 4, 4, false, &whole, &levels_48},
    {0x00, 2, 19, 4, 2, true, &whole, &levels_48},
    {0x06, 3, 20, 4, 3, false, &whole, &levels_192},
    {0x1f, 5, 28, 4, 1, true, &whole, &levels_256},
    {0x0d, 5, 28, 4, 2, false, &whole, &levels_256},
    {0x05, 7, 30, 2, 4, false, &whole, &levels_256},
    {0x15, 6, 29, 2, 2, false, &halves, &levels_256},
    {0x25, 6, 29, 2, 2, true, &whole, &levels_256},
    {0x09, 4, 19, 3, 5, false, &whole, &levels_32},
};

static bool starts_with_code(const uint8_t *block, unsigned code, unsigned bits)
{
    return (block[0] & ((1U << bits) - 1)) == code;
}

/* Digits come in groups, each of which is one number. The last group may be short. */
static inline void take_digits(BlockBits *bits, unsigned base, unsigned count, uint8_t *digits)
{
    static const uint8_t trit_bits[] = {0, 2, 4, 5, 7, 8}, quint_bits[] = {0, 3, 5, 7};
    const unsigned full_group = base == 3 ? 5 : 3;
    while (count > 0) {
        const unsigned size = count < full_group ? count : full_group;
        uint32_t group = block_take(bits, base == 3 ? trit_bits[size] : quint_bits[size]);
        for (unsigned i = 0; i < size; i++, group /= base)
            *digits++ = (uint8_t)(group % base);
        count -= size;
    }
}

static uint32_t unquantise_endpoint(const EndpointRange *range, uint32_t digit, uint32_t bits)
{
    if (range->base == 1)
        return widen_to_byte(bits, range->bits);
    /* The lowest bit mirrors the value into the upper half. */
    const uint32_t value =
        (digit * range->digit_scale + ((bits >> 1) * range->bit_scale >> 4)) >> 2;
    return bits & 1 ? UINT8_MAX - value : value;
}

static void take_endpoints(BlockBits *bits, const Mode *mode, WideColor endpoints[][2])
{
    const unsigned subsets = mode->partitions->subsets;
    uint8_t digits[MAX_ENDPOINT_VALUES] = {0};
    /* A constant base spares the divisions. */
    if (mode->range->base == 3)
        take_digits(bits, 3, 2 * subsets * mode->channels, digits);
    else if (mode->range->base == 5)
        take_digits(bits, 5, 2 * subsets * mode->channels, digits);
    const uint8_t *digit = digits;
    for (unsigned subset = 0; subset < subsets; subset++) {
        WideColor *ends = endpoints[subset];
        ends[0] = ends[1] = mode->channels == 3 ? WIDE_CHANNEL(UINT8_MAX, 3) : 0;
        for (unsigned channel = 0; channel < mode->channels; channel++) {
            const WideColor grey = WIDE_CHANNEL(1, 0) | WIDE_CHANNEL(1, 1) | WIDE_CHANNEL(1, 2);
            const WideColor unit = mode->channels > 2 ? WIDE_CHANNEL(1, channel)
                                   : channel == 0     ? grey
                                                      : WIDE_CHANNEL(1, 3);
            for (unsigned end = 0; end < 2; end++)
                ends[end] |= unit * unquantise_endpoint(mode->range, *digit++,
                                                        block_take(bits, mode->range->bits));
        }
    }
}

/* An anchor's top bit is 0, and is not stored. */
static inline unsigned take_weight(BlockBits *bits, unsigned weight_bits, bool is_anchor)
{
    /* These are in 16ths, and repeat a weight's bits until there are six. */
    static const uint16_t repeaters[] = {0, 0x3f0, 0x150, 0x90, 0x44, 0x21};
    const unsigned weight = block_take(bits, weight_bits - is_anchor) * repeaters[weight_bits] >> 4;
    return weight + (weight > FULL_WEIGHT / 2);
}

static bool decode_in_mode(BlockBits bits, const Mode *mode, BlockTexels *out)
{
    block_take(&bits, mode->header_bits);
    const uint32_t pattern = block_take(&bits, mode->partitions->index_bits);
    if (pattern >= mode->partitions->count)
        return false;
    const unsigned apart = mode->is_dual_plane && mode->channels > 2 ? block_take(&bits, 2) : 3;
    WideColor endpoints[MAX_SUBSETS][2] = {{0}};
    take_endpoints(&bits, mode, endpoints);

    WideTexels mixed;
    unsigned subsets_seen = 0;
    for (unsigned texel = 0; texel < BLOCK_TEXELS; texel++) {
        const unsigned subset = partition_subset(mode->partitions->patterns[pattern], texel);
        const bool is_anchor = !(subsets_seen >> subset & 1);
        subsets_seen |= 1U << subset;
        const WideColor *ends = endpoints[subset];
        const unsigned weight = take_weight(&bits, mode->weight_bits, is_anchor);
        mixed.colors[texel] =
            mode->is_dual_plane
                ? wide_color_mix_apart(ends[0], ends[1], weight, apart,
                                       take_weight(&bits, mode->weight_bits, is_anchor))
                : wide_color_mix(ends[0], ends[1], weight);
    }
    /* ASTC mixes endpoints widened to 16 bits, and keeps the top byte: (257 s + 32) >> 14. */
    uint8_t *bytes = (uint8_t *)out;
    for (unsigned i = 0; i < COUNT_OF(mixed.samples); i++) {
        const uint16_t carry = (uint16_t)(mixed.samples[i] + 32) >> 8;
        bytes[i] = (uint8_t)((uint16_t)(mixed.samples[i] + carry) >> 6);
    }
    return true;
}

bool uastc_decode(const uint8_t *block, BlockTexels *out)
{
    if (starts_with_code(block, SOLID_CODE, SOLID_CODE_BITS)) {
        const uint32_t color = (uint32_t)(read_le64(block) >> SOLID_CODE_BITS);
        for (unsigned texel = 0; texel < BLOCK_TEXELS; texel++)
            out->words[texel] = color;
        return true;
    }
    for (const Mode *mode = modes; mode < modes + COUNT_OF(modes); mode++) {
        if (starts_with_code(block, mode->code, mode->code_bits))
            return decode_in_mode(block_bits(block), mode, out);
    }
    return false;
}
