/* What the image tests share. */
#pragma once

#include "base/array.h"
#include "image/image.h"
#include "support/check.h"
#include "support/scratch.h"

/* The bytes of a string literal, which may hold zeroes. */
#define LITERAL(text) ((Bytes){(uint8_t *)(text), sizeof(text) - 1})

static inline HelioImage read_image(const char *path)
{
    HelioImage image;
    HelioError error;
    CHECK_OK(helio_image_read(path, &image, &error), error);
    return image;
}

static inline HelioImage read_encoded(Bytes encoded)
{
    return read_image(scratch_write("encoded", encoded.data, encoded.size));
}

static inline const char *write_image(const HelioImage *image, const char *name,
                                      const HelioFinishOptions *finish)
{
    const char *path = scratch_path(name);
    HelioError error;
    CHECK_OK(helio_image_write(image, path, finish, &error), error);
    return path;
}

static inline Bytes read_file(const char *path)
{
    Bytes bytes;
    HelioError error;
    CHECK_OK(file_read(path, &bytes, &error), error);
    return bytes;
}

/* Compares the image with `expected`, and frees it. */
static inline void check_pixels(HelioImage image, uint32_t width, uint32_t height,
                                const float *expected, double tolerance)
{
    CHECK(image.width == width && image.height == height);
    for (size_t i = 0; i < (size_t)width * height * 4; i++)
        CHECK_NEAR(image.pixels[i], expected[i], tolerance);
    helio_image_free(&image);
}

static inline void check_refused(Bytes encoded, const char *message)
{
    const char *path = scratch_write("refused", encoded.data, encoded.size);
    HelioImage image = {0};
    HelioError error;
    CHECK_MESSAGE(!helio_image_read(path, &image, &error), "%zu bytes were read", encoded.size);
    CHECK(error.status == HELIO_BAD_INPUT && !image.pixels);
    CHECK_CONTAINS(error.message, path);
    CHECK_CONTAINS(error.message, message);
}

static inline void check_every_truncation_is_refused(Bytes encoded)
{
    for (size_t size = 0; size < encoded.size; size++)
        check_refused((Bytes){encoded.data, size}, "");
}

static inline Bytes read_seed(const char *name)
{
    char path[128];
    snprintf(path, sizeof path, "tests/fuzz/seeds/%s", name);
    return read_file(path);
}

static inline TextureImage decode_texture(Bytes encoded)
{
    TextureImage image;
    HelioError error;
    CHECK_OK(image_decode_texture(encoded, &image, &error), error);
    return image;
}

static inline HelioImage read_as_radiance(Bytes encoded)
{
    HelioImage image;
    HelioError error;
    const char *path = scratch_write("sky", encoded.data, encoded.size);
    CHECK_OK(image_read_radiance(path, &image, NULL, &error), error);
    return image;
}

static inline void check_same_texture(const TextureImage *expected, Bytes encoded)
{
    const TextureImage image = decode_texture(encoded);
    CHECK(image.width == expected->width && image.height == expected->height);
    assert_memory_equal(image.pixels, expected->pixels, image_byte_count(expected));
    free(image.pixels);
}

/* The last `spare` bytes hold no pixels, so a file that lacks any of them gives the same image, and
 * any shorter one is refused. But the last byte of compressed data may hold only its end code. */
static inline void check_only_the_end_may_be_lost(Bytes encoded, size_t spare)
{
    const TextureImage whole = decode_texture(encoded);
    for (size_t size = 0; size < encoded.size; size++) {
        const Bytes cut = {encoded.data, size};
        TextureImage image = {0};
        if (size + spare >= encoded.size ||
            (size + spare + 1 == encoded.size && image_decode_texture(cut, &image, NULL)))
            check_same_texture(&whole, cut);
        else
            check_refused(cut, "");
        free(image.pixels);
    }
    free(whole.pixels);
}

/* Opaque and smooth, with no symmetry. */
static inline HelioImage gradient_image(uint32_t width, uint32_t height)
{
    HelioImage image;
    CHECK(image_create(width, height, &image, NULL));
    float *pixel = image.pixels;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++, pixel += 4) {
            pixel[0] = 0.2f + 0.7f * (float)x / (float)width;
            pixel[1] = 0.3f + 0.5f * (float)y / (float)height;
            pixel[2] = 0.25f;
            pixel[3] = 1.0f;
        }
    }
    return image;
}
