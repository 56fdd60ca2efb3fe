/* Writing small KTX2 and DDS files, and checking what is decoded from them. */
#pragma once

#include "base/checksum.h"
#include "image_checks.h"

static inline void put_word(Bytes file, size_t place, uint32_t word)
{
    memcpy(file.data + place, &word, sizeof word);
}

/* The header is zeroes after its signature. */
static inline Bytes file_with_header(const char *signature, size_t header_bytes, Bytes data)
{
    const Bytes file = {calloc(header_bytes + data.size, 1), header_bytes + data.size};
    CHECK(file.data);
    memcpy(file.data, signature, strlen(signature) + 1);
    memcpy(file.data + header_bytes, data.data, data.size);
    return file;
}

enum {
    KTX2_DESCRIPTOR_AT = 104,
    KTX2_METADATA_AT = 148,
    KTX2_DATA_AT = 208,
};

/* `format` is Vulkan's number, or 0 for UASTC. */
static inline Bytes make_ktx2(uint32_t format, uint32_t width, uint32_t height, Bytes data)
{
    const Bytes file = file_with_header("\xabKTX 20\xbb\r\n\x1a\n", KTX2_DATA_AT, data);
    const uint32_t header[] = {
        format, 1, width, height, 0, 0, 1, 1, 0, KTX2_DESCRIPTOR_AT, 44, KTX2_METADATA_AT};
    memcpy(file.data + 12, header, sizeof header);
    memcpy(file.data + 80, (uint64_t[]){KTX2_DATA_AT, data.size, data.size}, 24);
    file.data[KTX2_DESCRIPTOR_AT + 12] = format == 0 ? 166 : 1;
    return file;
}

/* `format` is DXGI's number. With 0 the header is Direct3D 9's, and names no format yet. */
static inline Bytes make_dds(uint32_t format, uint32_t width, uint32_t height, Bytes data)
{
    const Bytes file = file_with_header("DDS ", format ? 148 : 128, data);
    memcpy(file.data + 4, (uint32_t[]){124, 0x1007, height, width}, 16);
    if (format) {
        memcpy(file.data + 76, (uint32_t[]){32, 4, 0x30315844}, 12);
        memcpy(file.data + 128, (uint32_t[]){format, 3, 0, 1}, 16);
    }
    return file;
}

/* This and the checks below free `file`. */
static inline TextureImage decode_and_free(Bytes file)
{
    TextureImage image;
    HelioError error;
    CHECK_OK(image_decode_texture(file, &image, &error), error);
    const TextureImage header = image_measure(file);
    CHECK(header.width == image.width && header.height == image.height);
    bytes_free(&file);
    return image;
}

/* `expected` is the CRC-32 of the first `channels` of every pixel. */
static inline void check_checksum(Bytes file, size_t channels, uint32_t expected)
{
    const TextureImage image = decode_and_free(file);
    const size_t size = sample_size(image.type),
                 step = channels == 4 ? image_byte_count(&image) : 4 * size;
    uint32_t sum = 0;
    for (size_t at = 0; at < image_byte_count(&image); at += step)
        sum = checksum_bytes(sum, image.pixels + at, step / 4 * channels);
    free(image.pixels);
    CHECK_MESSAGE(sum == expected, "the checksum is 0x%08x, not 0x%08x", sum, expected);
}

static inline void check_samples(Bytes file, const void *expected, size_t size)
{
    const TextureImage image = decode_and_free(file);
    CHECK(image_byte_count(&image) >= size);
    assert_memory_equal(image.pixels, expected, size);
    free(image.pixels);
}

/* Checks the image's first samples. */
#define CHECK_SAMPLES(file, Type, ...)                                                             \
    check_samples(file, (const Type[]){__VA_ARGS__}, sizeof((const Type[]){__VA_ARGS__}))

static inline void check_refused_and_free(Bytes file, const char *message)
{
    check_refused(file, message);
    bytes_free(&file);
}

static inline Bytes with_word(Bytes file, size_t place, uint32_t word)
{
    put_word(file, place, word);
    return file;
}
