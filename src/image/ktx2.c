/* Khronos's KTX 2.0 container. Only the largest mip level is read. */
#include "base/error.h"
#include "image/blocks/basis_lz.h"
#include "image/blocks/texels.h"
#include "image/raster.h"

#include <libdeflate.h>
#include <zstd.h>
#include <zstd_errors.h>

#define SIGNATURE "\xabKTX 20\xbb\r\n\x1a\n"

/* Places in the header, which the largest level's record follows. */
enum {
    FORMAT_AT = 12,
    WIDTH_AT = 20,
    HEIGHT_AT = 24,
    DEPTH_AT = 28,
    LAYERS_AT = 32,
    FACES_AT = 36,
    LEVELS_AT = 40,
    SCHEME_AT = 44,
    DESCRIPTOR_AT = 48,
    METADATA_AT = 56,
    GLOBAL_DATA_AT = 64,
    LEVEL_AT = 80,
    UNPACKED_SIZE_AT = 96,
    HEADER_BYTES = 104,
};

/* Places in the data format descriptor, and their values. */
enum {
    MODEL_AT = 12,
    FLAGS_AT = 15,
    SAMPLES_AT = 28,
    SAMPLE_BYTES = 16,
    SAMPLE_CHANNEL_AT = 3,
    FLAG_PREMULTIPLIED = 1,
    MODEL_ETC = 160, /* ETC1, ETC2 and ASTC are this and the next two. */
    MODEL_ASTC = 162,
    MODEL_ETC1S = 163,
    MODEL_UASTC = 166,
    MODEL_UASTC_HDR_4X4 = 167,
    MODEL_UASTC_HDR_6X6 = 168,
    ETC1S_RRR = 3,
    ETC1S_GGG = 4,
    UASTC_RRR = 4,
    UASTC_RRRG = 5,
    UASTC_RG = 6,
};

/* Supercompression schemes. */
enum {
    SCHEME_NONE,
    SCHEME_BASIS_LZ,
    SCHEME_ZSTANDARD,
    SCHEME_ZLIB,
};

/* Zstandard spends at least 4 bytes on 128 KiB, and zlib two bits on 258 bytes. BasisLZ has no such
 * bound, and no unpacked size. */
static const uint32_t best_ratios[] = {
    [SCHEME_NONE] = 1, [SCHEME_BASIS_LZ] = 1, [SCHEME_ZSTANDARD] = 32768, [SCHEME_ZLIB] = 1032};

typedef struct Ktx2 {
    const uint8_t *header;
    uint32_t scheme;
    Bytes descriptor, metadata, global_data, level;
    TexelFormat format; /* ETC1S has only its channels here. */
} Ktx2;

static bool refuse(HelioError *error, const char *what)
{
    return error_set(error, HELIO_BAD_INPUT, "bad KTX2: %s", what);
}

static bool find_parts(Bytes file, Ktx2 *ktx, HelioError *error)
{
    if (bytes_start_with(file, "\xabKTX 11"))
        return error_set(error, HELIO_BAD_INPUT, "a KTX 1 file; save it as KTX2 or PNG");
    if (file.size < HEADER_BYTES)
        return refuse(error, "truncated");
    if (!bytes_start_with(file, SIGNATURE))
        return refuse(error, "its signature is damaged, as happens to a file copied as text");
    const uint8_t *header = ktx->header = file.data;
    ktx->scheme = read_le32(header + SCHEME_AT);
    if (!bytes_part(file, read_le32(header + DESCRIPTOR_AT), read_le32(header + DESCRIPTOR_AT + 4),
                    &ktx->descriptor) ||
        !bytes_part(file, read_le32(header + METADATA_AT), read_le32(header + METADATA_AT + 4),
                    &ktx->metadata) ||
        !bytes_part(file, read_le64(header + GLOBAL_DATA_AT),
                    read_le64(header + GLOBAL_DATA_AT + 8), &ktx->global_data) ||
        !bytes_part(file, read_le64(header + LEVEL_AT), read_le64(header + LEVEL_AT + 8),
                    &ktx->level))
        return refuse(error, "truncated");
    return ktx->descriptor.size >= SAMPLES_AT + SAMPLE_BYTES ||
           refuse(error, "it has no data format descriptor");
}

/* The value is empty if the key is absent. Metadata that is cut short ends the search. */
static Bytes find_value(Bytes metadata, const char *key)
{
    const size_t key_size = strlen(key) + 1;
    Bytes entry;
    for (size_t at = 0; at + 4 <= metadata.size; at += 4 + (entry.size + 3) / 4 * 4) {
        if (!bytes_part(metadata, at + 4, read_le32(metadata.data + at), &entry))
            break;
        if (entry.size >= key_size && memcmp(entry.data, key, key_size) == 0)
            return (Bytes){entry.data + key_size, entry.size - key_size};
    }
    return (Bytes){0};
}

static bool check_is_one_picture(const Ktx2 *ktx, HelioError *error)
{
    const char *kind = NULL;
    if (read_le32(ktx->header + FACES_AT) > 1)
        kind = "cube map";
    else if (read_le32(ktx->header + DEPTH_AT) > 1)
        kind = "volume";
    else if (read_le32(ktx->header + LAYERS_AT) > 1)
        kind = find_value(ktx->metadata, "KTXanimData").size > 0 ? "video" : "array";
    return !kind || texels_refuse_shape("KTX2", kind, error);
}

/* -1 if the descriptor has no such sample. */
static int sample_channel(const Ktx2 *ktx, size_t sample)
{
    const size_t at = SAMPLES_AT + sample * SAMPLE_BYTES;
    return at + SAMPLE_BYTES <= ktx->descriptor.size
               ? ktx->descriptor.data[at + SAMPLE_CHANNEL_AT] & 15
               : -1;
}

/* Basis Universal keeps one channel as grey, and mostly a second one as alpha. */
static Swizzle etc1s_channels(const Ktx2 *ktx)
{
    if (sample_channel(ktx, 1) == ETC1S_GGG)
        return (Swizzle){"ra01"};
    return sample_channel(ktx, 0) == ETC1S_RRR ? (Swizzle){"r00a"} : (Swizzle){"rgba"};
}

static Swizzle uastc_channels(const Ktx2 *ktx)
{
    switch (sample_channel(ktx, 0)) {
    case UASTC_RRR:
        return (Swizzle){"r001"};
    case UASTC_RRRG:
        return (Swizzle){"ra01"};
    case UASTC_RG:
        return (Swizzle){"rg01"};
    default:
        return (Swizzle){"rgba"};
    }
}

static bool choose_format(Ktx2 *ktx, HelioError *error)
{
    const uint32_t number = read_le32(ktx->header + FORMAT_AT);
    const unsigned model = ktx->descriptor.data[MODEL_AT];
    if (model == MODEL_UASTC_HDR_4X4 || model == MODEL_UASTC_HDR_6X6)
        return error_set(error, HELIO_BAD_INPUT,
                         "KTX2 in UASTC HDR is not supported; save it as EXR or Radiance HDR");
    if (number == 0 && model == MODEL_ETC1S)
        ktx->format.channels = etc1s_channels(ktx);
    else if (number == 0 && model == MODEL_UASTC)
        ktx->format = (TexelFormat){16, .channels = uastc_channels(ktx), uastc_decode};
    else if (!texel_format_of_vulkan(number, &ktx->format))
        return error_set(error, HELIO_BAD_INPUT,
                         "KTX2 in %s (vkFormat %u, colour model %u) is not supported; encode it as "
                         "UASTC or ETC1S, or save it as PNG",
                         model == MODEL_ASTC                        ? "ASTC"
                         : model >= MODEL_ETC && model < MODEL_ASTC ? "ETC"
                                                                    : "this format",
                         number, model);
    if (ktx->scheme > SCHEME_ZLIB)
        return error_set(error, HELIO_BAD_INPUT,
                         "KTX2's supercompression scheme %u is not supported; use Zstandard",
                         ktx->scheme);
    return (ktx->scheme == SCHEME_BASIS_LZ) == (ktx->format.size == 0) ||
           refuse(error, "ETC1S needs BasisLZ, and no other format can have it");
}

static bool read_swizzle(const Ktx2 *ktx, Swizzle *out, HelioError *error)
{
    const Bytes value = find_value(ktx->metadata, "KTXswizzle");
    Swizzle swizzle = {"rgba"};
    if (value.size >= 4)
        memcpy(swizzle.from, value.data, 4);
    if ((value.size > 0 && value.size < 4) || strspn(swizzle.from, "rgba01") < 4)
        return refuse(error, "KTXswizzle must be four of the characters r, g, b, a, 0 and 1");
    *out = swizzle_then(ktx->format.channels, swizzle);
    return true;
}

static bool unpack_zstandard(Bytes packed, Bytes out, HelioError *error)
{
    const size_t result = ZSTD_decompress(out.data, out.size, packed.data, packed.size);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return error_out_of_memory(error);
    return result == out.size || refuse(error, "its Zstandard data is damaged");
}

static bool unpack_zlib(Bytes packed, Bytes out, HelioError *error)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return error_out_of_memory(error);
    const enum libdeflate_result result =
        libdeflate_zlib_decompress(inflater, packed.data, packed.size, out.data, out.size, NULL);
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS || refuse(error, "its zlib data is damaged");
}

static bool decode_level(const Ktx2 *ktx, Raster *out, HelioError *error)
{
    const TexelFormat *format = &ktx->format;
    const uint32_t width = read_le32(ktx->header + WIDTH_AT);
    const uint32_t stored_height = read_le32(ktx->header + HEIGHT_AT);
    const uint32_t height = stored_height > 0 ? stored_height : 1; /* 0 is a 1D texture. */
    const uint64_t pitch = texel_format_row_bytes(format, width);
    const uint64_t size = pitch * texel_format_row_count(format, height);
    const uint64_t least = size / best_ratios[ktx->scheme];
    const SampleType type = texel_format_sample_type(format);
    if (!image_check_size(width, height, error))
        return false;
    if (ktx->scheme != SCHEME_BASIS_LZ && size != read_le64(ktx->header + UNPACKED_SIZE_AT))
        return refuse(error, "its largest level does not have the size that its header promises");
    if (!raster_check_header(width, height, type, least, ktx->level.size, out, error))
        return false;
    if (ktx->scheme == SCHEME_BASIS_LZ) {
        const uint32_t levels = read_le32(ktx->header + LEVELS_AT);
        return basis_lz_decode(ktx->global_data, levels > 0 ? levels : 1, ktx->level, out, error);
    }
    if (!raster_create(width, height, type, out, error))
        return false;
    if (ktx->scheme == SCHEME_NONE)
        return texels_decode(format, ktx->level.data, pitch, out, error);
    const Bytes unpacked = {memory_allocate(size), size};
    if (!unpacked.data)
        return error_out_of_memory(error);
    const bool ok = (ktx->scheme == SCHEME_ZLIB ? unpack_zlib(ktx->level, unpacked, error)
                                                : unpack_zstandard(ktx->level, unpacked, error)) &&
                    texels_decode(format, unpacked.data, pitch, out, error);
    free(unpacked.data);
    return ok;
}

/* KTXorientation says which ways the columns and the rows run. "rd" is right and down. */
static ScanOrder read_orientation(const Ktx2 *ktx)
{
    const Bytes value = find_value(ktx->metadata, "KTXorientation");
    return (ScanOrder){.right_first = bytes_start_with(value, "l"),
                       .bottom_first = value.size >= 2 && value.data[1] == 'u'};
}

bool ktx2_decode(Bytes encoded, Raster *out, HelioError *error)
{
    Ktx2 ktx = {0};
    Swizzle channels;
    if (!find_parts(encoded, &ktx, error) || !check_is_one_picture(&ktx, error) ||
        !choose_format(&ktx, error) || !read_swizzle(&ktx, &channels, error) ||
        !decode_level(&ktx, out, error))
        return false;
    texels_finish(out, channels, ktx.descriptor.data[FLAGS_AT] & FLAG_PREMULTIPLIED);
    return raster_orient(out, read_orientation(&ktx), error);
}
