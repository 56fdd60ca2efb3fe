/* Microsoft's DirectDraw Surface, with the header of Direct3D 9 or 10. Only the largest mip level
 * is read. */
#include "base/array.h"
#include "base/error.h"
#include "image/blocks/texels.h"

/* Places in the file. */
enum {
    FLAGS_AT = 8,
    HEIGHT_AT = 12,
    WIDTH_AT = 16,
    PITCH_AT = 20,
    DEPTH_AT = 24,
    PIXEL_FLAGS_AT = 80,
    FOUR_CC_AT = 84,
    BIT_COUNT_AT = 88,
    MASKS_AT = 92,
    CAPS_2_AT = 112,
    HEADER_BYTES = 128,
    DXGI_FORMAT_AT = 128,
    DIMENSION_AT = 132,
    MISC_FLAGS_AT = 136,
    ARRAY_SIZE_AT = 140,
    ALPHA_MODE_AT = 144,
    DX10_HEADER_BYTES = 148,
};

enum {
    FLAG_PITCH = 0x8,
    PIXELS_WITH_ALPHA = 0x1,
    PIXELS_ONLY_ALPHA = 0x2,
    PIXELS_FOUR_CC = 0x4,
    PIXELS_RGB = 0x40,
    PIXELS_LUMINANCE = 0x20000,
    PIXELS_SIGNED = 0x80000,
    CAPS_CUBE_MAP = 0x200,
    CAPS_VOLUME = 0x200000,
    DIMENSION_3D = 4,
    MISC_CUBE_MAP = 0x4,
    ALPHA_MODE_MASK = 7,
    ALPHA_MODE_PREMULTIPLIED = 2,
    ALPHA_MODE_OPAQUE = 3,
};

/* NVIDIA's tools set this pixel flag, and then keep a DXT5 normal's X in alpha. */
#define PIXELS_NORMAL 0x80000000U

/* The DXGI format of each four-character code. The last ones are Direct3D 9's format numbers. */
static const struct {
    uint8_t code[5], dxgi;
} four_ccs[] = {
    {"DXT1", 71}, {"DXT2", 74}, {"DXT3", 74}, {"DXT4", 77}, {"DXT5", 77},
    {"RXGB", 77}, {"ATI1", 80}, {"BC4U", 80}, {"BC4S", 81}, {"ATI2", 83},
    {"BC5U", 83}, {"BC5S", 84}, {{36}, 11},   {{111}, 54},  {{112}, 34},
    {{113}, 10},  {{114}, 41},  {{115}, 16},  {{116}, 2},
};

typedef struct Dds {
    const uint8_t *header;
    bool is_dx10, is_premultiplied;
    TexelFormat format;
} Dds;

static uint32_t word_at(const Dds *dds, size_t place)
{
    return read_le32(dds->header + place);
}

static bool has_four_cc(const Dds *dds, const void *code)
{
    return (word_at(dds, PIXEL_FLAGS_AT) & PIXELS_FOUR_CC) &&
           memcmp(dds->header + FOUR_CC_AT, code, 4) == 0;
}

static bool check_is_one_picture(const Dds *dds, HelioError *error)
{
    const uint32_t caps = word_at(dds, CAPS_2_AT);
    const bool is_3d =
        (caps & CAPS_VOLUME) || (dds->is_dx10 && word_at(dds, DIMENSION_AT) == DIMENSION_3D);
    const char *kind = NULL;
    if ((caps & CAPS_CUBE_MAP) || (dds->is_dx10 && (word_at(dds, MISC_FLAGS_AT) & MISC_CUBE_MAP)))
        kind = "cube map";
    else if (is_3d && word_at(dds, DEPTH_AT) > 1)
        kind = "volume";
    else if (dds->is_dx10 && word_at(dds, ARRAY_SIZE_AT) > 1)
        kind = "array";
    return !kind || texels_refuse_shape("DDS", kind, error);
}

#define MEND "is not supported; save it as BC1 to BC7, as plain RGBA or as PNG"

static bool choose_dx10_format(Dds *dds, HelioError *error)
{
    const uint32_t number = word_at(dds, DXGI_FORMAT_AT);
    if (!texel_format_of_dxgi(number, &dds->format))
        return error_set(error, HELIO_BAD_INPUT, "DDS in DXGI format %u " MEND, number);
    const uint32_t alpha_mode = word_at(dds, ALPHA_MODE_AT) & ALPHA_MODE_MASK;
    dds->is_premultiplied = alpha_mode == ALPHA_MODE_PREMULTIPLIED;
    if (alpha_mode == ALPHA_MODE_OPAQUE)
        dds->format.channels.from[3] = '1';
    return true;
}

static bool choose_four_cc_format(Dds *dds, HelioError *error)
{
    uint32_t number = 0;
    for (size_t i = 0; i < COUNT_OF(four_ccs); i++)
        number = has_four_cc(dds, four_ccs[i].code) ? four_ccs[i].dxgi : number;
    if (!texel_format_of_dxgi(number, &dds->format)) {
        const uint32_t code = word_at(dds, FOUR_CC_AT);
        return code <= UINT8_MAX
                   ? error_set(error, HELIO_BAD_INPUT, "DDS in Direct3D format %u " MEND, code)
                   : error_set(error, HELIO_BAD_INPUT, "DDS in the format '%.4s' " MEND,
                               (const char *)dds->header + FOUR_CC_AT);
    }
    dds->is_premultiplied = has_four_cc(dds, "DXT2") || has_four_cc(dds, "DXT4");
    if (has_four_cc(dds, "RXGB"))
        dds->format.channels = (Swizzle){"agb1"};
    else if (has_four_cc(dds, "DXT5") && (word_at(dds, PIXEL_FLAGS_AT) & PIXELS_NORMAL))
        dds->format.channels = (Swizzle){"ag01"};
    return true;
}

static void read_masks(const Dds *dds, uint32_t bits, uint32_t masks[4])
{
    const uint32_t flags = word_at(dds, PIXEL_FLAGS_AT);
    for (size_t channel = 0; channel < 4; channel++)
        masks[channel] = word_at(dds, MASKS_AT + 4 * channel);
    if (!(flags & (PIXELS_RGB | PIXELS_LUMINANCE | PIXELS_SIGNED)))
        masks[0] = flags & PIXELS_ONLY_ALPHA ? masks[3] : 0; /* Alpha alone is shown as grey. */
    if (!(flags & PIXELS_WITH_ALPHA))
        masks[3] = 0;
    if (!(flags & (PIXELS_RGB | PIXELS_SIGNED)))
        masks[1] = masks[2] = 0;
    /* Pillow puts the mask of a grey picture's last byte at the top of 32 bits. */
    uint32_t *last = &masks[masks[3] ? 3 : 0];
    if ((flags & PIXELS_LUMINANCE) && *last == 0xff000000U)
        *last >>= 32 - bits;
}

static bool choose_masked_format(Dds *dds, HelioError *error)
{
    const uint32_t bits = word_at(dds, BIT_COUNT_AT), flags = word_at(dds, PIXEL_FLAGS_AT);
    uint32_t masks[4] = {0};
    if (bits == 8 || bits == 16 || bits == 24 || bits == 32)
        read_masks(dds, bits, masks);
    if (masks[0] == 0)
        return error_set(error, HELIO_BAD_INPUT, "DDS with %u-bit pixels of the kind 0x%x " MEND,
                         bits, flags);
    const NumberKind numbers = flags & PIXELS_SIGNED ? NUMBER_SIGNED : NUMBER_UNSIGNED;
    dds->format = (TexelFormat){(uint8_t)(bits / 8), numbers, .channels = {"0001"}};
    for (size_t channel = 0; channel < 4; channel++) {
        if (masks[channel] == 0)
            continue;
        const BitField field = {(uint8_t)__builtin_ctz(masks[channel]),
                                (uint8_t)__builtin_popcount(masks[channel])};
        if (field.offset + field.width > bits ||
            (uint64_t)masks[channel] >> (field.offset + field.width) != 0)
            return error_set(error, HELIO_BAD_INPUT,
                             "bad DDS: the mask 0x%x is not a run of its pixels' %u bits",
                             masks[channel], bits);
        dds->format.fields[channel] = field;
        dds->format.channels.from[channel] = "rgba"[channel];
    }
    return true;
}

static bool choose_format(Dds *dds, HelioError *error)
{
    if (dds->is_dx10)
        return choose_dx10_format(dds, error);
    return word_at(dds, PIXEL_FLAGS_AT) & PIXELS_FOUR_CC ? choose_four_cc_format(dds, error)
                                                         : choose_masked_format(dds, error);
}

/* Writers often get the header's pitch wrong. It is believed only where it pads rows to four bytes,
 * as old writers do, and the file has room for that. */
static uint64_t choose_pitch(const Dds *dds, uint32_t width, uint32_t rows, size_t data_bytes)
{
    const uint64_t tight = texel_format_row_bytes(&dds->format, width);
    const uint64_t padded = (tight + 3) / 4 * 4;
    const bool is_padded = (word_at(dds, FLAGS_AT) & FLAG_PITCH) &&
                           word_at(dds, PITCH_AT) == padded && padded * rows <= data_bytes;
    return is_padded ? padded : tight;
}

bool dds_decode(Bytes encoded, Raster *out, HelioError *error)
{
    Dds dds = {.header = encoded.data};
    dds.is_dx10 = encoded.size >= HEADER_BYTES && has_four_cc(&dds, "DX10");
    const size_t header_bytes = dds.is_dx10 ? DX10_HEADER_BYTES : HEADER_BYTES;
    if (encoded.size < header_bytes)
        return error_set(error, HELIO_BAD_INPUT, "bad DDS: truncated");
    if (!check_is_one_picture(&dds, error) || !choose_format(&dds, error))
        return false;
    const uint32_t width = word_at(&dds, WIDTH_AT), height = word_at(&dds, HEIGHT_AT);
    const uint32_t rows = texel_format_row_count(&dds.format, height);
    const size_t data_bytes = encoded.size - header_bytes;
    const uint64_t pitch = choose_pitch(&dds, width, rows, data_bytes);
    const SampleType type = texel_format_sample_type(&dds.format);
    if (!raster_check_header(width, height, type, pitch * rows, data_bytes, out, error) ||
        !raster_create(width, height, type, out, error) ||
        !texels_decode(&dds.format, encoded.data + header_bytes, pitch, out, error))
        return false;
    texels_finish(out, dds.format.channels, dds.is_premultiplied);
    return true;
}
