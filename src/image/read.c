/* Detecting an image's format by its content, and converting what its decoder gives. */
#include "base/array.h"
#include "base/error.h"
#include "image/codec.h"

#include <errno.h>
#include <math.h>

/* This is twice the size of the largest image in uncompressed floats. */
#define MAX_IMAGE_FILE_GIB 8

/* An infinite texel is most often a sun that overflowed a half float. */
#define LARGEST_HALF 65504.0f

static const struct {
    const char *signature;
    bool (*decode)(Bytes encoded, Raster *out, HelioError *error);
} decoders[] = {
    {"\x89PNG", png_decode}, {"\xff\xd8\xff", jpeg_decode},
    {"P3", ppm_decode},      {"P6", ppm_decode},
    {"PF", pfm_decode},      {"Pf", pfm_decode},
    {"#?", hdr_decode},      {"v/1\x01", exr_decode},
    {"RIFF", webp_decode},   {"BM", bmp_decode},
};

static bool decode_any_format(Bytes encoded, Raster *out, HelioError *error)
{
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        if (bytes_start_with(encoded, decoders[i].signature))
            return decoders[i].decode(encoded, out, error);
    }
    if (tga_recognises(encoded))
        return tga_decode(encoded, out, error);
    return error_set(error, HELIO_BAD_INPUT,
                     "not a PNG, JPEG, WebP, BMP, TGA, PPM, EXR, PFM or Radiance HDR image; "
                     "convert it to one");
}

/* Several libraries report a bad file when they run out of memory, so errno is checked. */
static bool decode(Bytes encoded, Raster *out, HelioError *error)
{
    errno = 0;
    return decode_any_format(encoded, out, error) ||
           (errno == ENOMEM && error_out_of_memory(error));
}

static bool read_encoded(const char *path, Bytes *out, HelioError *error)
{
    const FileLimit limit = {MAX_IMAGE_FILE_GIB, "use a smaller image"};
    return file_read_within(path, limit, out, error);
}

uint64_t image_measure(Bytes encoded)
{
    Raster raster = {.wants_size_only = true};
    HelioError unused;
    decode(encoded, &raster, &unused);
    return (uint64_t)raster.width * raster.height;
}

uint64_t image_measure_file(const char *path)
{
    Bytes encoded = {0};
    const uint64_t count = read_encoded(path, &encoded, NULL) ? image_measure(encoded) : 0;
    bytes_free(&encoded);
    return count;
}

static size_t sample_count(const Raster *raster)
{
    return (size_t)raster->width * raster->height * 4;
}

static bool narrow_to_bytes(Raster *raster, HelioError *error)
{
    if (raster->type == SAMPLE_UINT8)
        return true;
    if (raster->type == SAMPLE_FLOAT)
        return error_set(error, HELIO_BAD_INPUT,
                         "a floating-point image cannot be a texture; convert it to PNG");
    Raster narrow;
    if (!raster_create(raster->width, raster->height, SAMPLE_UINT8, &narrow, error))
        return false;
    const uint16_t *words = raster->samples;
    uint8_t *bytes = narrow.samples;
    for (size_t i = 0, count = sample_count(raster); i < count; i++)
        bytes[i] = (uint8_t)((words[i] + 128) / 257);
    free(raster->samples);
    *raster = narrow;
    return true;
}

bool image_decode_bytes(Bytes encoded, ByteImage *out, HelioError *error)
{
    Raster raster = {0};
    if (!decode(encoded, &raster, error) || !narrow_to_bytes(&raster, error)) {
        free(raster.samples);
        return false;
    }
    *out = (ByteImage){raster.width, raster.height, raster.samples};
    return true;
}

bool image_read_bytes(const char *path, ByteImage *out, HelioError *error)
{
    Bytes encoded = {0};
    if (!read_encoded(path, &encoded, error))
        return false;
    const bool ok = image_decode_bytes(encoded, out, error) || error_prefix(error, "%s: ", path);
    bytes_free(&encoded);
    return ok;
}

static uint32_t integer_sample(const Raster *raster, size_t index)
{
    if (raster->type == SAMPLE_UINT8)
        return ((const uint8_t *)raster->samples)[index];
    return ((const uint16_t *)raster->samples)[index];
}

static bool widen_to_floats(Raster *raster, bool decode_srgb, HelioError *error)
{
    if (raster->type == SAMPLE_FLOAT)
        return true;
    const uint32_t white = raster->type == SAMPLE_UINT8 ? UINT8_MAX : UINT16_MAX;
    float *levels = malloc((white + 1) * sizeof *levels);
    Raster wide;
    if (!levels || !raster_create(raster->width, raster->height, SAMPLE_FLOAT, &wide, error)) {
        free(levels);
        return error_out_of_memory(error);
    }
    for (uint32_t code = 0; code <= white; code++) {
        const float stored = (float)code / (float)white;
        levels[code] = decode_srgb ? srgb_to_linear(stored) : stored;
    }
    float *floats = wide.samples;
    for (size_t i = 0, count = sample_count(raster); i < count; i += 4) {
        const float alpha = (float)integer_sample(raster, i + 3) / (float)white;
        for (size_t channel = 0; channel < 3; channel++)
            floats[i + channel] = levels[integer_sample(raster, i + channel)] * alpha;
        floats[i + 3] = alpha;
    }
    free(levels);
    free(raster->samples);
    *raster = wide;
    return true;
}

static bool read_floats(const char *path, bool decode_srgb, HelioImage *out, HelioError *error)
{
    Bytes encoded = {0};
    if (!read_encoded(path, &encoded, error))
        return false;
    Raster raster = {0};
    const bool decoded = decode(encoded, &raster, error);
    bytes_free(&encoded);
    if (!decoded || !widen_to_floats(&raster, decode_srgb, error)) {
        free(raster.samples);
        return error_prefix(error, "%s: ", path);
    }
    *out = (HelioImage){raster.width, raster.height, .pixels = raster.samples};
    return true;
}

bool helio_image_read(const char *path, HelioImage *out, HelioError *error)
{
    if (!path || !out)
        return error_set(error, HELIO_BAD_ARGUMENT, "reading needs a file's name and an image");
    return read_floats(path, false, out, error);
}

bool image_read_radiance(const char *path, HelioImage *out, HelioError *error)
{
    if (!read_floats(path, true, out, error))
        return false;
    for (size_t i = 0, count = (size_t)out->width * out->height * 4; i < count; i++) {
        const float value = out->pixels[i];
        if (value == INFINITY)
            out->pixels[i] = LARGEST_HALF;
        else if (isnan(value) || value < 0.0f)
            out->pixels[i] = 0.0f;
    }
    return true;
}
