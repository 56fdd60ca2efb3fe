/* Seeded random blocks of each compressed format, held bit for bit to other decoders. The checksums
 * are of what these give: Basis Universal's transcoder for UASTC, Pillow 13 for BC1 to BC5 and BC7,
 * and bcdec for BC6H. */
#include "gpu_textures.h"
#include "support/props.h"

/* Neither side is a multiple of four. */
enum {
    WIDTH = 254,
    HEIGHT = 125,
    BLOCKS = 64 * 32,
};

static uint8_t blocks[16 * BLOCKS];

static Bytes random_blocks(uint64_t seed, size_t block_bytes)
{
    Random random = {seed};
    for (size_t i = 0; i < block_bytes * BLOCKS; i++)
        blocks[i] = (uint8_t)random_bits(&random);
    return (Bytes){blocks, block_bytes * BLOCKS};
}

static void set_bits(uint8_t *block, unsigned first, unsigned count, uint64_t value)
{
    const uint64_t bits = (read_le64(block) & ~(((1ULL << count) - 1) << first)) | value << first;
    memcpy(block, &bits, sizeof bits);
}

static const struct {
    unsigned code, code_bits, pattern_at, pattern_count;
    uint32_t checksum;
} uastc_modes[] = {
    {0x01, 4, 0, 0, 0x34c3bd91},   {0x35, 6, 0, 0, 0xccd0f949},   {0x1d, 5, 20, 30, 0xf2cff1e6},
    {0x03, 5, 20, 11, 0x3c204f29}, {0x13, 5, 20, 30, 0x86d1a691}, {0x0b, 5, 0, 0, 0x2214c433},
    {0x1b, 5, 0, 0, 0xd2830d71},   {0x07, 5, 20, 19, 0xf35cd3ab}, {0x17, 5, 0, 0, 0x5896c379},
    {0x0f, 5, 28, 30, 0x86e32ad8}, {0x02, 3, 0, 0, 0x46471a35},   {0x00, 2, 0, 0, 0x35a1d85d},
    {0x06, 3, 0, 0, 0xd87c0383},   {0x1f, 5, 0, 0, 0xa694d06e},   {0x0d, 5, 0, 0, 0xb1459753},
    {0x05, 7, 0, 0, 0xa1121c4d},   {0x15, 6, 29, 30, 0xe22c7504}, {0x25, 6, 0, 0, 0x54885a87},
    {0x09, 4, 0, 0, 0xa19d694e},
};

TEST(every_uastc_mode_and_partition_matches_the_reference)
{
    for (size_t mode = 0; mode < COUNT_OF(uastc_modes); mode++) {
        const Bytes data = random_blocks(mode, 16);
        const unsigned patterns = uastc_modes[mode].pattern_count;
        for (size_t i = 0; i < BLOCKS; i++) {
            set_bits(&blocks[16 * i], 0, uastc_modes[mode].code_bits, uastc_modes[mode].code);
            if (patterns > 0)
                set_bits(&blocks[16 * i], uastc_modes[mode].pattern_at, 5, i % patterns);
        }
        check_checksum(make_ktx2(0, WIDTH, HEIGHT, data), 4, uastc_modes[mode].checksum);
    }
}

TEST(a_uastc_block_with_no_such_mode_or_partition_is_refused)
{
    uint8_t pair[32] = {[16] = 0x45};
    const Bytes data = {pair, sizeof pair};
    check_refused_and_free(make_ktx2(0, 8, 4, data), "block at pixel (4, 0) is damaged");
    for (size_t mode = 0; mode < COUNT_OF(uastc_modes); mode++) {
        if (uastc_modes[mode].pattern_count == 0)
            continue;
        set_bits(&pair[16], 0, 63, uastc_modes[mode].code);
        set_bits(&pair[16], uastc_modes[mode].pattern_at, 5, uastc_modes[mode].pattern_count);
        check_refused_and_free(make_ktx2(0, 4, 8, data), "block at pixel (0, 4) is damaged");
    }
}

TEST(bc1_to_bc7_match_other_decoders_in_both_containers)
{
    enum {
        BC7 = 98
    };
    static const struct {
        uint32_t dxgi, vulkan, block_bytes, channels, checksum;
    } formats[] = {
        {71, 133, 8, 4, 0x6bf57388},  {74, 135, 16, 4, 0x7f65b688}, {77, 137, 16, 4, 0xa6a78ef8},
        {80, 139, 8, 1, 0x9e48e22f},  {83, 141, 16, 2, 0x3435d406}, {84, 142, 16, 2, 0x350d5af8},
        {95, 143, 16, 3, 0x1904b1b5}, {96, 144, 16, 3, 0xff10b14a}, {BC7, 145, 16, 4, 0xb1a9fca6},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const Bytes data = random_blocks(formats[i].dxgi, formats[i].block_bytes);
        /* The lowest set bit gives BC7's mode, so chance alone would seldom reach the last ones. */
        for (size_t block = 0; formats[i].dxgi == BC7 && block < BLOCKS; block++)
            blocks[16 * block] = (uint8_t)((blocks[16 * block] | 1) << block % 8);
        check_checksum(make_dds(formats[i].dxgi, WIDTH, HEIGHT, data), formats[i].channels,
                       formats[i].checksum);
        check_checksum(make_ktx2(formats[i].vulkan, WIDTH, HEIGHT, data), formats[i].channels,
                       formats[i].checksum);
    }
}

TEST(special_blocks_have_their_specified_values)
{
    const Bytes clear = LITERAL("\0\0\0\0\xff\xff\xff\xff");
    CHECK_SAMPLES(make_ktx2(133, 1, 1, clear), uint8_t, 0, 0, 0, 0);
    CHECK_SAMPLES(make_ktx2(131, 1, 1, clear), uint8_t, 0, 0, 0, 255); /* BC1 without alpha. */
    CHECK_SAMPLES(make_dds(98, 1, 1, (Bytes){(uint8_t[16]){0, 255}, 16}), uint8_t, 0, 0, 0, 0);
    const Bytes signed_ends = LITERAL("\x7f\x81\x08\0\0\0\0\0");
    CHECK_SAMPLES(make_dds(81, 2, 1, signed_ends), uint8_t, 255, 255, 255, 255, 1, 1, 1, 255);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_uastc_mode_and_partition_matches_the_reference),
        cmocka_unit_test(a_uastc_block_with_no_such_mode_or_partition_is_refused),
        cmocka_unit_test(bc1_to_bc7_match_other_decoders_in_both_containers),
        cmocka_unit_test(special_blocks_have_their_specified_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
