/* Detecting an image's format by its content, and converting what its decoder gives. */
#include "base/array.h"
#include "base/error.h"
#include "base/hash.h"
#include "image/cube_map.h"
#include "image/primaries.h"

#include <errno.h>
#include <math.h>

/* An infinite texel is most often a sun that overflowed a half float. */
#define LARGEST_HALF 65504.0f

/* A texel this bright, times the strongest emission that a material can have, is still finite. */
#define LARGEST_SAMPLE 1e8f

/* Other kinds of RIFF file hold video and sound. */
static bool webp_recognises(Bytes start)
{
    return start.size < 12 || memcmp(start.data + 8, "WEBP", 4) == 0;
}

typedef struct ImageFormat {
    const char *signature;
    bool (*decode)(Bytes encoded, Raster *out, HelioError *error);
    bool (*recognises)(Bytes start); /* A further test, or NULL. */
    bool was_in_v1;
} ImageFormat;

static const ImageFormat formats[] = {
    {"\x89PNG", png_decode, .was_in_v1 = true},
    {"\xff\xd8\xff", jpeg_decode, .was_in_v1 = true},
    {"P3", ppm_decode, .was_in_v1 = true},
    {"P6", ppm_decode, .was_in_v1 = true},
    {"PF", pfm_decode, .was_in_v1 = true},
    {"Pf", pfm_decode, .was_in_v1 = true},
    {"#?", hdr_decode, .was_in_v1 = true},
    {"v/1\x01", exr_decode, .was_in_v1 = true},
    {"RIFF", webp_decode, webp_recognises, .was_in_v1 = true},
    {"BM", bmp_decode, .was_in_v1 = true},
    {.signature = "P2", ppm_decode},
    {.signature = "P5", ppm_decode},
    {.signature = "GIF8", gif_decode},
    {.signature = "8BPS", psd_decode},
    {.signature = "\xabKTX ", ktx2_decode},
    {.signature = "DDS ", dds_decode},
    {.signature = "", tiff_decode, tiff_recognises},
    {"", tga_decode, tga_recognises, .was_in_v1 = true},
};

static const ImageFormat *find_format(Bytes start, HelioError *error)
{
    for (const ImageFormat *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (start.size > 0 && bytes_start_with(start, format->signature) &&
            (!format->recognises || format->recognises(start)))
            return format;
    }
    error_write(error, HELIO_BAD_INPUT,
                "not a PNG, JPEG, WebP, TIFF, GIF, PSD, BMP, TGA, PPM, PGM, KTX2, DDS, EXR, PFM or "
                "Radiance HDR image; convert it to one");
    return NULL;
}

bool image_check_start(Bytes start, HelioError *error)
{
    return find_format(start, error) != NULL;
}

/* Several libraries report a bad file when they run out of memory, so errno is checked. */
static bool decode(Bytes encoded, Raster *out, HelioError *error)
{
    const ImageFormat *format = find_format(encoded, error);
    errno = 0;
    if (!format || !format->decode(encoded, out, error))
        return errno == ENOMEM && error_out_of_memory(error);
    out->traits.differs_from_v1 |= !format->was_in_v1;
    return true;
}

static bool check_file_start(const char *path, HelioError *error)
{
    FileStart start;
    return file_read_start(path, &start, error) &&
           (image_check_start(file_start_bytes(&start), error) ||
            error_prefix(error, "%s: ", path));
}

static bool read_encoded(const char *path, Bytes *out, uint64_t *hash, HelioError *error)
{
    const bool ok =
        check_file_start(path, error) && file_read_within(path, IMAGE_FILE_LIMIT, out, error);
    if (ok && hash)
        *hash = hash_bytes(0, out->data, out->size);
    return ok;
}

TextureImage image_measure(Bytes encoded)
{
    Raster raster = {.wants_size_only = true};
    HelioError unused;
    decode(encoded, &raster, &unused);
    return (TextureImage){raster.width, raster.height, .type = raster.type};
}

/* Editors often save 8-bit pictures in 16 bits, by repeating each byte. */
static bool holds_only_bytes(const Raster *raster)
{
    const uint16_t *words = raster->samples;
    for (size_t i = 0, count = raster_sample_count(raster); i < count; i++) {
        if (words[i] >> 8 != (words[i] & 0xff))
            return false;
    }
    return true;
}

static bool narrow_without_loss(Raster *raster, HelioError *error)
{
    if (raster->type != SAMPLE_UINT16 || !holds_only_bytes(raster))
        return true;
    Raster narrow;
    if (!raster_create(raster->width, raster->height, SAMPLE_UINT8, &narrow, error))
        return false;
    const uint16_t *words = raster->samples;
    uint8_t *bytes = narrow.samples;
    for (size_t i = 0, count = raster_sample_count(raster); i < count; i++)
        bytes[i] = (uint8_t)words[i];
    free(raster->samples);
    raster->samples = narrow.samples;
    raster->type = narrow.type;
    return true;
}

float finite_sample(float value)
{
    if (fabsf(value) <= LARGEST_SAMPLE)
        return value;
    return isnan(value) ? 0.0f : copysignf(isinf(value) ? LARGEST_HALF : LARGEST_SAMPLE, value);
}

void image_prepare_colors(TextureImage *image)
{
    if (image->type != SAMPLE_FLOAT)
        return;
    float *pixel = (float *)image->pixels;
    for (size_t left = (size_t)image->width * image->height; left > 0; left--, pixel += 4) {
        for (int channel = 0; channel < 3 && pixel[3] > 0.0f && pixel[3] < 1.0f; channel++)
            pixel[channel] = finite_sample(pixel[channel] / pixel[3]);
    }
    colors_to_rec709(&image->traits, (float *)image->pixels, (size_t)image->width * image->height);
}

bool image_decode_texture(Bytes encoded, TextureImage *out, HelioError *error)
{
    Raster raster = {0};
    if (!decode(encoded, &raster, error) || !narrow_without_loss(&raster, error)) {
        free(raster.samples);
        return false;
    }
    float *floats = raster.samples;
    for (size_t i = 0; raster.type == SAMPLE_FLOAT && i < raster_sample_count(&raster); i++)
        floats[i] = finite_sample(floats[i]);
    *out = (TextureImage){raster.width, raster.height, raster.samples, raster.type,
                          .traits = raster.traits};
    return true;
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
    for (size_t i = 0, count = raster_sample_count(raster); i < count; i += 4) {
        const float alpha = (float)integer_sample(raster, i + 3) / (float)white;
        for (size_t channel = 0; channel < 3; channel++)
            floats[i + channel] = levels[integer_sample(raster, i + channel)] * alpha;
        floats[i + 3] = alpha;
    }
    free(levels);
    free(raster->samples);
    raster->samples = wide.samples;
    raster->type = wide.type;
    return true;
}

/* The caller frees `out->samples`, even after a failure. */
static bool read_floats(const char *path, Raster *out, uint64_t *hash, HelioError *error)
{
    Bytes encoded = {0};
    if (!read_encoded(path, &encoded, hash, error))
        return false;
    const bool decodes_srgb = !out->wants_stored_pixels;
    const bool decoded = decode(encoded, out, error);
    bytes_free(&encoded);
    if (decoded && widen_to_floats(out, decodes_srgb, error))
        return true;
    error_explain_memory(error, NULL, "decoding the image");
    return error_prefix(error, "%s: ", path);
}

static bool hand_over(Raster raster, bool ok, HelioImage *out)
{
    if (ok)
        *out = (HelioImage){raster.width, raster.height, .pixels = raster.samples};
    else
        free(raster.samples);
    return ok;
}

bool helio_image_read(const char *path, HelioImage *out, HelioError *error)
{
    if (!path || !out)
        return error_set(error, HELIO_BAD_ARGUMENT, "reading needs a file's name and an image");
    Raster raster = {.wants_stored_pixels = true};
    const bool ok = read_floats(path, &raster, NULL, error);
    return hand_over(raster, ok, out);
}

static void make_radiance(Raster *raster)
{
    float *samples = raster->samples;
    colors_to_rec709(&raster->traits, samples, raster_sample_count(raster) / 4);
    for (size_t i = 0, count = raster_sample_count(raster); i < count; i++) {
        if (samples[i] == INFINITY)
            samples[i] = LARGEST_HALF;
        else if (isnan(samples[i]) || samples[i] < 0.0f)
            samples[i] = 0.0f;
    }
}

bool image_read_radiance(const char *path, HelioImage *out, RadianceFile *file, HelioError *error)
{
    Raster raster = {0};
    uint64_t hash = 0;
    bool ok = read_floats(path, &raster, &hash, error);
    if (ok) {
        make_radiance(&raster);
        ok = cube_map_unwrap(&raster, error) || error_prefix(error, "%s: ", path);
    }
    if (file)
        *file = (RadianceFile){hash, raster.traits.differs_from_v1};
    return hand_over(raster, ok, out);
}
