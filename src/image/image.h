/* Decoding the images that scenes use. */
#pragma once

#include "base/file.h"

/* This is twice the size of the largest image in uncompressed floats. */
#define IMAGE_FILE_LIMIT ((FileLimit){8, "use a smaller image"})

typedef struct ByteImage {
    uint32_t width, height;
    uint8_t *pixels; /* RGBA as stored, with straight alpha, top row first. */
} ByteImage;

/* In order of precision. */
typedef enum SampleType {
    SAMPLE_UINT8,
    SAMPLE_UINT16,
    SAMPLE_FLOAT,
} SampleType;

static inline size_t sample_size(SampleType type)
{
    return type == SAMPLE_UINT8 ? 1 : type == SAMPLE_UINT16 ? 2 : 4;
}

/* What a file says of its pixels, apart from their values. */
typedef struct ImageTraits {
    bool has_own_primaries; /* Whether its colours need `to_rec709`. Only float images can. */
    float to_rec709[3][3];
    bool differs_from_v1; /* Release 0.1.0 refused the file, or read other values from it. */
} ImageTraits;

/* RGBA as stored, top row first. Floats are linear and finite, and may lie outside 0 to 1. */
typedef struct TextureImage {
    uint32_t width, height;
    uint8_t *pixels; /* Four samples of `type` each. */
    SampleType type;
    ImageTraits traits;
    /* Images of any scenes that have one identity are equal, and are stored once. With 0, the image
     * is known by its scene's serial number and its index. */
    uint64_t identity;
} TextureImage;

/* Counts a 16-bit pixel as two and a float one as four, as the limit on textures does. */
static inline size_t image_word_count(const TextureImage *image)
{
    return (size_t)image->width * image->height * sample_size(image->type);
}

static inline size_t image_byte_count(const TextureImage *image)
{
    return 4 * image_word_count(image);
}

/* Fails unless `start` can begin an image, so that a large file of another kind need not be read.
 * It holds at least FILE_START_SIZE bytes, or the whole file. The message does not name the file.
 */
bool image_check_start(Bytes start, HelioError *error);

/* Decodes a texture, whose format is told by its content. A 16-bit file with only 8-bit values
 * gives 8 bits. Messages do not name the file. Safe to call from several threads at once. The
 * caller frees `out->pixels`. */
bool image_decode_texture(Bytes encoded, TextureImage *out, HelioError *error);

/* Call this for a texture of colours, and not for one of data. Float files premultiply colours by
 * alpha, and may have other primaries. This makes them straight and Rec. 709, as the others are. */
void image_prepare_colors(TextureImage *image);

/* Makes a value fit to be a float sample of a texture. */
float finite_sample(float value);

/* What an image's header gives, with no pixels. The size is 0 if the header is refused. */
TextureImage image_measure(Bytes encoded);

typedef struct RadianceFile {
    uint64_t hash; /* Of the bytes that were read. */
    bool differs_from_v1;
} RadianceFile;

/* Reads any supported file as an equirectangular map of linear Rec. 709 radiance. Integer samples
 * are decoded from sRGB, and a cube map is unwrapped. `file` may be NULL. */
bool image_read_radiance(const char *path, HelioImage *out, RadianceFile *file, HelioError *error);

/* Allocates zeroed pixels, or fails when the size is 0 or past the limits. */
bool image_create(uint32_t width, uint32_t height, HelioImage *out, HelioError *error);

bool image_is_opaque(const ByteImage *image);
bool texture_is_opaque(const TextureImage *image);

/* Undoes the sRGB transfer curve, on values from 0 to 1. */
float srgb_to_linear(float encoded);
