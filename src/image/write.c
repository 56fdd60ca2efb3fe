/* Choosing an output's format by its name, and writing the file whole. */
#include "image/write.h"

#include "base/array.h"
#include "base/error.h"
#include "base/file.h"
#include "image/npy.h"
#include "image/tonemap.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* A format has one of these encoders, except PNG, which alone has a choice about alpha. */
typedef struct OutputFormat {
    const char *extension;
    bool (*encode_floats)(const PlanarImage *image, FILE *stream, HelioError *error);
    bool (*encode_opaque)(const ByteImage *image, FILE *stream, HelioError *error);
} OutputFormat;

static const OutputFormat formats[] = {
    {.extension = ".png"},
    {".jpg", .encode_opaque = jpeg_encode},
    {".jpeg", .encode_opaque = jpeg_encode},
    {".ppm", .encode_opaque = ppm_encode},
    {".exr", .encode_floats = exr_encode},
    {".pfm", .encode_floats = pfm_encode},
};

static const OutputFormat *find_format(const char *path, HelioError *error)
{
    if (!path) {
        error_write(error, HELIO_BAD_ARGUMENT, "an image file needs a name");
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcasecmp(path_extension(path), formats[i].extension) == 0)
            return &formats[i];
    error_write(error, HELIO_BAD_ARGUMENT,
                "%s: unknown image format; end the name in .png, .jpg, .exr, .pfm or .ppm", path);
    return NULL;
}

static bool starts_as_picture(Bytes start)
{
    static const char *const signatures[] = {"\x89PNG", "\xff\xd8\xff", "v/1\x01", "P3",
                                             "P6",      "PF",           "Pf",      NPY_SIGNATURE};
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        /* Two letters could start any text, but in a picture a blank follows them. */
        if (bytes_start_with(start, signatures[i]))
            return start.data[0] != 'P' || start.data[2] <= ' ';
    }
    return false;
}

bool helio_image_check_replaceable(const char *path, HelioError *error)
{
    return file_check_kind(path, starts_as_picture, "a picture", error);
}

bool helio_image_check_output(const char *path, HelioError *error)
{
    return find_format(path, error) && helio_file_check_output(path, error);
}

float nearest_finite(float value)
{
    if (isnan(value))
        return 0.0f;
    return isinf(value) ? copysignf(FLT_MAX, value) : value;
}

/* If the plane has NaN or infinity, points it at a finite copy, which the caller frees. */
static bool make_plane_finite(Plane *plane, size_t pixels, float **copy, HelioError *error)
{
    bool finite = true;
    for (size_t i = 0; i < pixels; i++)
        finite &= isfinite(plane->values[i * plane->stride]) != 0;
    if (finite)
        return true;
    *copy = memory_allocate(pixels * sizeof **copy);
    if (!*copy)
        return error_out_of_memory(error);
    for (size_t i = 0; i < pixels; i++)
        (*copy)[i] = nearest_finite(plane->values[i * plane->stride]);
    plane->values = *copy;
    plane->stride = 1;
    return true;
}

static bool encode_floats(const OutputFormat *format, PlanarImage image, FILE *stream,
                          HelioError *error)
{
    float *copies[COUNT_OF(image.planes)] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < image.count; i++)
        ok = make_plane_finite(&image.planes[i], (size_t)image.width * image.height, &copies[i],
                               error);
    ok = ok && format->encode_floats(&image, stream, error);
    for (size_t i = 0; i < image.count; i++)
        free(copies[i]);
    return ok;
}

static bool encode_bytes(const OutputFormat *format, const HelioImage *image,
                         const HelioFinishOptions *finish, FILE *stream, HelioError *error)
{
    const HelioFinishOptions options = finish ? *finish : (HelioFinishOptions){0};
    const AlphaUse alpha = format->encode_opaque ? ALPHA_OVER_BLACK : ALPHA_STRAIGHT;
    ByteImage bytes = {0};
    if (!tonemap_image(image, &options, alpha, &bytes, error))
        return false;
    const bool ok =
        format->encode_opaque
            ? format->encode_opaque(&bytes, stream, error)
            : png_encode(&bytes, options.keeps_alpha || !image_is_opaque(&bytes), stream, error);
    free(bytes.pixels);
    return ok;
}

void planar_add(PlanarImage *image, const char *layer, const char *channels, const float *values)
{
    const size_t count = strlen(channels);
    for (size_t i = 0; i < count; i++) {
        Plane *plane = &image->planes[image->count++];
        *plane = (Plane){.values = values ? values + i : NULL, .stride = count};
        snprintf(plane->name, sizeof plane->name, "%s%s%c", layer, layer[0] ? "." : "",
                 channels[i]);
    }
}

PlanarImage planar_from_picture(const HelioImage *picture)
{
    if (!picture)
        return (PlanarImage){0};
    PlanarImage image = {.width = picture->width, .height = picture->height};
    planar_add(&image, "", "RGBA", picture->pixels);
    return image;
}

bool encode_to_memory(StreamEncoder encoder, const void *context, const char *name, void **data,
                      size_t *size, HelioError *error)
{
    char *encoded = NULL;
    FILE *stream = open_memstream(&encoded, size);
    if (!stream)
        return error_out_of_memory(error) || error_during(error, name, "encoding the picture");
    bool ok = encoder(context, stream, error);
    const bool complete = !ferror(stream);
    if (fclose(stream) != 0 || !complete || !encoded)
        ok = error_out_of_memory(error);
    if (!ok) {
        free(encoded);
        error_explain_memory(error, NULL, "encoding the picture");
        return error_prefix(error, "%s: ", name);
    }
    *data = encoded;
    return true;
}

typedef struct Encoding {
    const OutputFormat *format;
    const PlanarImage *planar;
    const HelioImage *picture;
    const HelioFinishOptions *finish;
} Encoding;

static bool encode_in_format(const void *context, FILE *stream, HelioError *error)
{
    const Encoding *job = context;
    return job->format->encode_floats
               ? encode_floats(job->format, *job->planar, stream, error)
               : encode_bytes(job->format, job->picture, job->finish, stream, error);
}

static bool encode(PlanarImage planar, const HelioImage *picture, const HelioFinishOptions *finish,
                   const char *name, void **data, size_t *size, HelioError *error)
{
    const OutputFormat *format = find_format(name, error);
    if (!format)
        return false;
    if (!planar.planes[0].values || !image_check_size(planar.width, planar.height, NULL))
        return error_set(error, HELIO_BAD_ARGUMENT, "%s: the image is empty or too large", name);
    const Encoding job = {format, &planar, picture, finish};
    return encode_to_memory(encode_in_format, &job, name, data, size, error);
}

bool planar_write(PlanarImage planar, const HelioImage *picture, const HelioFinishOptions *finish,
                  const char *path, HelioError *error)
{
    void *encoded = NULL;
    size_t size = 0;
    const bool ok = encode(planar, picture, finish, path, &encoded, &size, error) &&
                    helio_file_write(path, encoded, size, error);
    free(encoded);
    return ok;
}

bool helio_image_encode(const HelioImage *image, const char *name, const HelioFinishOptions *finish,
                        void **data, size_t *size, HelioError *error)
{
    if (!data || !size)
        return error_set(error, HELIO_BAD_ARGUMENT, "encoding needs a place for the bytes");
    return encode(planar_from_picture(image), image, finish, name, data, size, error);
}

bool helio_image_write(const HelioImage *image, const char *path, const HelioFinishOptions *finish,
                       HelioError *error)
{
    return planar_write(planar_from_picture(image), image, finish, path, error);
}
