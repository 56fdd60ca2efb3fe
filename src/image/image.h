/* Decoding the images that scenes use. */
#pragma once

#include "base/file.h"

typedef struct ByteImage {
    uint32_t width, height;
    uint8_t *pixels; /* RGBA as stored, with straight alpha, top row first. */
} ByteImage;

/* Decodes a texture, whose format is told by its content. Messages do not name the file. Safe to
 * call from several threads at once. The caller frees `out->pixels`. */
bool image_decode_bytes(Bytes encoded, ByteImage *out, HelioError *error);

/* The same for a file. Messages name the file. */
bool image_read_bytes(const char *path, ByteImage *out, HelioError *error);

/* The number of pixels that an image's header gives, or 0 if the header is refused. */
uint64_t image_measure(Bytes encoded);
uint64_t image_measure_file(const char *path);

/* Reads any supported file as linear radiance: 8-bit formats are decoded from sRGB. */
bool image_read_radiance(const char *path, HelioImage *out, HelioError *error);

/* Allocates zeroed pixels, or fails when the size is 0 or past the limits. */
bool image_create(uint32_t width, uint32_t height, HelioImage *out, HelioError *error);

bool image_is_opaque(const ByteImage *image);

/* Undoes the sRGB transfer curve, on values from 0 to 1. */
float srgb_to_linear(float encoded);
