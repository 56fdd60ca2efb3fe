/* The file formats. Decoders read from memory and encoders write to a stream in memory; their
 * messages do not name the file. */
#pragma once

#include "image/image.h"

#include <stdio.h>

/* How an image of an environment covers the directions. */
typedef enum Projection {
    PROJECTION_UNSTATED,
    PROJECTION_EQUIRECTANGULAR,
    PROJECTION_EXR_CUBE, /* Six faces from the top down, as OpenEXR lays them out. */
} Projection;

/* RGBA, top row first. Integer samples have straight alpha, and floats premultiplied. */
typedef struct Raster {
    uint32_t width, height;
    SampleType type;
    void *samples;
    bool wants_size_only;
    bool wants_stored_pixels; /* Ignores an EXR's display window and an HDR's exposure. */
    /* A decoder sets these two after raster_create, which clears them. */
    ImageTraits traits;
    Projection projection;
} Raster;

static inline size_t raster_sample_count(const Raster *raster)
{
    return (size_t)raster->width * raster->height * 4;
}

/* Fails when the size is 0 or past the limits. */
bool image_check_size(uint64_t width, uint64_t height, HelioError *error);

/* Each decoder calls this first, to record what the header says. It fails if the size is past the
 * limits, or if the file's `bytes` are fewer than the `least_bytes` that the pixels need. With
 * `wants_size_only` it returns false and no message, which stops the decoder. */
bool raster_check_header(uint64_t width, uint64_t height, SampleType type, uint64_t least_bytes,
                         uint64_t bytes, Raster *out, HelioError *error);

/* Allocates zeroed samples, after image_check_size. */
bool raster_create(uint64_t width, uint64_t height, SampleType type, Raster *out,
                   HelioError *error);

/* `out` starts without samples, and the caller frees its samples even after a failure. */
bool png_decode(Bytes encoded, Raster *out, HelioError *error);
bool jpeg_decode(Bytes encoded, Raster *out, HelioError *error);
bool webp_decode(Bytes encoded, Raster *out, HelioError *error);
bool ktx2_decode(Bytes encoded, Raster *out, HelioError *error);
bool dds_decode(Bytes encoded, Raster *out, HelioError *error);
bool bmp_decode(Bytes encoded, Raster *out, HelioError *error);
bool ppm_decode(Bytes encoded, Raster *out, HelioError *error);
bool pfm_decode(Bytes encoded, Raster *out, HelioError *error);
bool hdr_decode(Bytes encoded, Raster *out, HelioError *error);
bool exr_decode(Bytes encoded, Raster *out, HelioError *error);
bool gif_decode(Bytes encoded, Raster *out, HelioError *error);
bool psd_decode(Bytes encoded, Raster *out, HelioError *error);

bool tiff_recognises(Bytes start);
bool tiff_decode(Bytes encoded, Raster *out, HelioError *error);

/* TGA has no signature, so this tests whether the header is plausible. Call it before decoding. */
bool tga_recognises(Bytes encoded);
bool tga_decode(Bytes encoded, Raster *out, HelioError *error);

/* These take 8-bit RGBA. Only PNG can keep alpha. The caller checks the stream for errors. */
bool png_encode(const ByteImage *image, bool keeps_alpha, FILE *stream, HelioError *error);
bool jpeg_encode(const ByteImage *image, FILE *stream, HelioError *error);
bool ppm_encode(const ByteImage *image, FILE *stream, HelioError *error);

/* Whole numbers with no colour space, as a PNG stores them: 16-bit ones are big-endian. */
typedef struct PngSamples {
    uint32_t width, height;
    uint32_t channels, bits; /* 1, 3 or 4; and 8 or 16. */
    const uint8_t *bytes;
    const char *const *texts; /* Pairs of a keyword and its text, and then NULL; or NULL. */
} PngSamples;

bool png_encode_samples(const PngSamples *image, FILE *stream, HelioError *error);

/* One channel of an image, top row first. */
typedef struct Plane {
    char name[24]; /* The channel's name in an EXR. */
    const float *values;
    size_t stride; /* In floats, from one pixel to the next. */
} Plane;

typedef struct PlanarImage {
    uint32_t width, height;
    size_t count;
    bool has_passes; /* They are smooth, so an EXR of them repays a better compression. */
    Plane planes[4 + 3 * HELIO_PASS_COUNT];
} PlanarImage;

/* These take finite values. A PFM holds the first three planes, or the only one. */
bool pfm_encode(const PlanarImage *image, FILE *stream, HelioError *error);
bool exr_encode(const PlanarImage *image, FILE *stream, HelioError *error);
