/* Pictures: reading, writing and comparing them. */
#ifndef HELIOGRAPH_IMAGE_H
#define HELIOGRAPH_IMAGE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct HelioImage {
    uint32_t width, height;
    float *pixels; /* RGBA with premultiplied alpha, top row first. */
    /* NULL, unless some of the picture is to reach an 8-bit file as its own colour, past the
     * exposure and the tone curve: a background colour or an unlit material. It then has four
     * floats a pixel: that part of the pixel's RGB, and the share of the pixel that shows anything
     * else. Whoever changes `pixels` must change this to match, or free it and set it to NULL. */
    float *untoned;
} HelioImage;

typedef enum HelioToneMapper {
    HELIO_TONEMAP_NEUTRAL, /* Khronos PBR Neutral. */
    HELIO_TONEMAP_AGX,
    HELIO_TONEMAP_ACES,
    HELIO_TONEMAP_REINHARD,
    HELIO_TONEMAP_NONE,
    HELIO_TONEMAP_FILMIC, /* Like Blender's Filmic view, with no look. */
} HelioToneMapper;

/* How radiance becomes 8-bit colour. EXR and PFM files are untouched by it. Zeroes are defaults. */
typedef struct HelioFinishOptions {
    HelioToneMapper tone_mapper;
    float exposure;   /* In stops. */
    float gamma;      /* 0 is the sRGB curve. */
    bool keeps_alpha; /* Otherwise a PNG that is opaque all over has no alpha channel. */
} HelioFinishOptions;

typedef enum HelioPassFormat {
    HELIO_PASS_FORMAT_EXR,
    HELIO_PASS_FORMAT_PNG,
    HELIO_PASS_FORMAT_NPY,
} HelioPassFormat;

/* How passes become files. Zeroes are defaults. */
typedef struct HelioPassFileOptions {
    HelioPassFormat format;
    double max_depth; /* The range of PNG files of depth and distance. 0 fits each to its values. */
} HelioPassFileOptions;

/* Reads an image in any format that a texture can have. Values are as stored: 8-bit ones are
 * divided by 255 and premultiplied, but not decoded, and an EXR gives its data window in its own
 * primaries. Free `out` with helio_image_free; a failure leaves it alone. */
HELIO_API bool helio_image_read(const char *path, HelioImage *out, HelioError *error);

/* Fails unless `path` ends in .png, .jpg, .jpeg, .exr, .pfm or .ppm and can be written. */
HELIO_API bool helio_image_check_output(const char *path, HelioError *error);

/* Fails if `path` holds something other than a picture or a pass in a format that can be written.
 * Call it before writing a picture that is only a by-product. An absent or empty file passes. */
HELIO_API bool helio_image_check_replaceable(const char *path, HelioError *error);

/* Writes the whole file or leaves `path` as it was. `finish` may be NULL for the defaults. */
HELIO_API bool helio_image_write(const HelioImage *image, const char *path,
                                 const HelioFinishOptions *finish, HelioError *error);

/* The bytes that helio_image_write would put in a file called `name`. Free `*data` with free. */
HELIO_API bool helio_image_encode(const HelioImage *image, const char *name,
                                  const HelioFinishOptions *finish, void **data, size_t *size,
                                  HelioError *error);

/* Writes the pixels that a PNG of the picture would have to `rgba8`: four bytes each, with straight
 * alpha. `finish` may be NULL for the defaults. */
HELIO_API bool helio_image_tone_map(const HelioImage *image, const HelioFinishOptions *finish,
                                    uint8_t *rgba8, HelioError *error);

/* Frees `pixels` and `untoned`, and zeroes `image`. */
HELIO_API void helio_image_free(HelioImage *image);

typedef struct HelioComparison {
    uint64_t pixels;
    uint64_t mismatched_pixels; /* Those with a channel off by more than the tolerance. */
    double max_error;
    double rmse;         /* This and the next leave alpha out. */
    double relative_mse; /* Mean of (image - reference)^2 / (reference^2 + 0.01). */
} HelioComparison;

/* Fails when the sizes differ. Unless NULL, `difference` gets |image - reference|; free it. */
HELIO_API bool helio_image_compare(const HelioImage *image, const HelioImage *reference,
                                   double tolerance, HelioComparison *out, HelioImage *difference,
                                   HelioError *error);

#ifdef __cplusplus
}
#endif

#endif
