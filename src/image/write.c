/* Choosing an output's format by its name, and writing the file whole. */
#include "base/array.h"
#include "base/error.h"
#include "image/codec.h"
#include "image/tonemap.h"

#include <float.h>
#include <math.h>
#include <strings.h>

/* A format has one of the two encoders. */
typedef struct OutputFormat {
    const char *extension;
    bool (*encode_radiance)(const HelioImage *image, FILE *stream, HelioError *error);
    bool (*encode_bytes)(const ByteImage *image, FILE *stream, HelioError *error);
    AlphaUse alpha;
} OutputFormat;

static const OutputFormat formats[] = {
    {".png", .encode_bytes = png_encode, .alpha = ALPHA_STRAIGHT},
    {".jpg", .encode_bytes = jpeg_encode, .alpha = ALPHA_OVER_BLACK},
    {".jpeg", .encode_bytes = jpeg_encode, .alpha = ALPHA_OVER_BLACK},
    {".ppm", .encode_bytes = ppm_encode, .alpha = ALPHA_OVER_BLACK},
    {".exr", .encode_radiance = exr_encode},
    {".pfm", .encode_radiance = pfm_encode},
};

static const OutputFormat *find_format(const char *path, HelioError *error)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(path_extension(path), formats[i].extension) == 0)
            return &formats[i];
    error_write(error, HELIO_BAD_ARGUMENT,
                "%s: unknown image format; end the name in .png, .jpg, .exr, .pfm or .ppm", path);
    return NULL;
}

bool helio_image_check_output(const char *path, HelioError *error)
{
    return find_format(path, error) && helio_file_check_output(path, error);
}

static float nearest_finite(float value)
{
    if (isnan(value))
        return 0.0f;
    return isinf(value) ? copysignf(FLT_MAX, value) : value;
}

static bool encode_radiance(const OutputFormat *format, const HelioImage *image, FILE *stream,
                            HelioError *error)
{
    const size_t count = (size_t)image->width * image->height * 4;
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(image->pixels[i]) != 0;
    if (finite)
        return format->encode_radiance(image, stream, error);

    HelioImage mended;
    if (!image_create(image->width, image->height, &mended, error))
        return false;
    for (size_t i = 0; i < count; i++)
        mended.pixels[i] = nearest_finite(image->pixels[i]);
    const bool ok = format->encode_radiance(&mended, stream, error);
    helio_image_free(&mended);
    return ok;
}

static bool encode_bytes(const OutputFormat *format, const HelioImage *image,
                         const HelioFinishOptions *finish, FILE *stream, HelioError *error)
{
    const HelioFinishOptions defaults = {0};
    ByteImage bytes = {0};
    const bool ok =
        tonemap_image(image, finish ? finish : &defaults, format->alpha, &bytes, error) &&
        format->encode_bytes(&bytes, stream, error);
    free(bytes.pixels);
    return ok;
}

bool helio_image_encode(const HelioImage *image, const char *name, const HelioFinishOptions *finish,
                        void **data, size_t *size, HelioError *error)
{
    const OutputFormat *format = find_format(name, error);
    if (!format)
        return false;
    if (!image->pixels || !image_check_size(image->width, image->height, NULL))
        return error_set(error, HELIO_BAD_ARGUMENT, "%s: the image is empty or too large", name);

    char *encoded = NULL;
    FILE *stream = open_memstream(&encoded, size);
    if (!stream)
        return error_out_of_memory(error);
    bool ok = format->encode_radiance ? encode_radiance(format, image, stream, error)
                                      : encode_bytes(format, image, finish, stream, error);
    const bool complete = !ferror(stream);
    if (fclose(stream) != 0 || !complete || !encoded)
        ok = error_out_of_memory(error);
    if (!ok) {
        free(encoded);
        return error_prefix(error, "%s: ", name);
    }
    *data = encoded;
    return true;
}

bool helio_image_write(const HelioImage *image, const char *path, const HelioFinishOptions *finish,
                       HelioError *error)
{
    void *encoded = NULL;
    size_t size = 0;
    const bool ok = helio_image_encode(image, path, finish, &encoded, &size, error) &&
                    helio_file_write(path, encoded, size, error);
    free(encoded);
    return ok;
}
