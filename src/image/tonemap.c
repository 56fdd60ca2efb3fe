#define KERNEL_IS_VECTORIZED /* Keeps assembly out of min_float and max_float. */
#include "image/tonemap.h"

#include "base/error.h"
#include "image/codec.h"
#include "kernel/util/tone_map.h"

#include <stdlib.h>

static_assert((int)TONE_FILMIC == (int)HELIO_TONEMAP_FILMIC,
              "the kernel must know every tone curve");

/* `gamma` is the file's, or 0 for sRGB. The values are linear light, unless they are AgX's. */
static void quantizer_fill(Quantizer *quantizer, float gamma, bool takes_agx)
{
    uint32_t bucket = 0;
    for (int code = 0; code < 255; code++) {
        const float halfway = ((float)code + 0.5f) / 255.0f;
        float end = gamma > 0.0f ? powf(halfway, gamma) : srgb_to_linear(halfway);
        if (takes_agx)
            end = powf(end, 1.0f / AGX_GAMMA);
        quantizer->ends[code] = max_float(end, 1e-37f); /* Black stays black under any gamma. */
        for (; bucket <= code_bucket(quantizer->ends[code]); bucket++)
            quantizer->first_codes[bucket] = (uint8_t)code;
    }
    quantizer->ends[255] = INFINITY;
    memset(quantizer->first_codes + bucket, 255, CODE_BUCKET_COUNT - bucket);
}

bool tonemap_check(const HelioFinishOptions *finish, HelioError *error)
{
    if ((unsigned)finish->tone_mapper > HELIO_TONEMAP_FILMIC)
        return error_set(error, HELIO_BAD_ARGUMENT, "unknown tone mapper");
    return (isfinite(finish->exposure) && isfinite(finish->gamma) && finish->gamma >= 0.0f) ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "exposure and gamma must be finite, and gamma not negative");
}

ToneMapping *tonemap_prepare(const HelioFinishOptions *finish, HelioError *error)
{
    ToneMapping *mapping = malloc(sizeof *mapping);
    if (!mapping) {
        error_out_of_memory(error);
        return NULL;
    }
    mapping->curve = finish->tone_mapper;
    quantizer_fill(&mapping->of_curve, finish->gamma, mapping->curve == TONE_AGX);
    quantizer_fill(&mapping->of_light, finish->gamma, false);
    return mapping;
}

/* ---- Whole images -------------------------------------------------------------------------- */

/* A run of pixels with an array for each channel, so that the compiler vectorises the curves. */
enum {
    RUN_LENGTH = 64,
};
typedef struct ToneMapRun {
    float r[RUN_LENGTH], g[RUN_LENGTH], b[RUN_LENGTH];
} ToneMapRun;

HELIO_KERNEL void map_run_with(ToneCurve curve, ToneMapRun *run)
{
    for (int i = 0; i < RUN_LENGTH; i++) {
        const Vec3 mapped = apply_tone_curve(curve, vec3(run->r[i], run->g[i], run->b[i]));
        run->r[i] = mapped.x;
        run->g[i] = mapped.y;
        run->b[i] = mapped.z;
    }
}

/* Each curve gets a loop of its own, with no branch in it. */
static void map_run(uint32_t curve, ToneMapRun *run)
{
    if (curve == TONE_NEUTRAL)
        map_run_with(TONE_NEUTRAL, run);
    else if (curve == TONE_AGX)
        map_run_with(TONE_AGX, run);
    else if (curve == TONE_ACES)
        map_run_with(TONE_ACES, run);
    else if (curve == TONE_REINHARD)
        map_run_with(TONE_REINHARD, run);
    else if (curve == TONE_FILMIC)
        map_run_with(TONE_FILMIC, run);
    else
        map_run_with(TONE_NONE, run);
}

typedef struct ImageMapping {
    const ToneMapping *tones;
    AlphaUse alpha_use;
    float gain;
    ToneMapRun run;
} ImageMapping;

static bool is_transparent(const float *pixels, size_t count)
{
    size_t clear = 0;
    while (clear < count && pixels[4 * clear + 3] == 0.0f)
        clear++;
    return clear == count;
}

/* A caller's floats may be less aligned than a Vec4. */
static inline Vec4 pixel_at(const float *pixels, size_t i)
{
    return vec4(vec3(pixels[4 * i], pixels[4 * i + 1], pixels[4 * i + 2]), pixels[4 * i + 3]);
}

static inline float alpha_of(Vec4 pixel, AlphaUse alpha_use)
{
    return alpha_use == ALPHA_STRAIGHT ? clamp_float(pixel.w, 0.0f, 1.0f) : 1.0f;
}

/* Puts the whole of each pixel through the tone curve. */
static void map_radiance(ImageMapping *mapping, const float *pixels, size_t length,
                         uint32_t *restrict codes)
{
    if (mapping->alpha_use == ALPHA_STRAIGHT && is_transparent(pixels, length)) {
        memset(codes, 0, length * sizeof *codes);
        return;
    }
    ToneMapRun *run = &mapping->run;
    for (size_t i = 0; i < length; i++) {
        const Vec4 pixel = pixel_at(pixels, i);
        const Vec3 exposed =
            expose_light(vec4_xyz(pixel), alpha_of(pixel, mapping->alpha_use), mapping->gain);
        run->r[i] = exposed.x;
        run->g[i] = exposed.y;
        run->b[i] = exposed.z;
    }
    map_run(mapping->tones->curve, run);
    for (size_t i = 0; i < length; i++)
        codes[i] = quantize_color(&mapping->tones->of_curve, vec3(run->r[i], run->g[i], run->b[i]),
                                  alpha_of(pixel_at(pixels, i), mapping->alpha_use));
}

/* `untoned` may be NULL. */
static void map_pixels(ImageMapping *mapping, const float *pixels, const float *untoned,
                       size_t length, uint8_t *bytes)
{
    uint32_t codes[RUN_LENGTH];
    size_t mixed = 0;
    for (size_t i = 0; untoned && i < length; i++)
        mixed += has_untoned_part(pixel_at(pixels, i), pixel_at(untoned, i));
    if (mixed < length)
        map_radiance(mapping, pixels, length, codes);
    for (size_t i = 0; mixed > 0 && i < length; i++) {
        const Vec4 pixel = pixel_at(pixels, i);
        if (has_untoned_part(pixel, pixel_at(untoned, i)))
            codes[i] = tone_map_parts(mapping->tones, mapping->gain, vec4_xyz(pixel),
                                      alpha_of(pixel, mapping->alpha_use), pixel_at(untoned, i));
    }
    memcpy(bytes, codes, length * sizeof *codes);
}

static bool map_image(const HelioImage *image, const HelioFinishOptions *finish, AlphaUse alpha_use,
                      uint8_t *bytes, HelioError *error)
{
    ToneMapping *tones = tonemap_check(finish, error) ? tonemap_prepare(finish, error) : NULL;
    if (!tones)
        return false;
    ImageMapping mapping = {
        .tones = tones, .alpha_use = alpha_use, .gain = exp2f(finish->exposure)};
    const size_t count = (size_t)image->width * image->height;
    for (size_t first = 0; first < count; first += RUN_LENGTH)
        map_pixels(&mapping, image->pixels + 4 * first,
                   image->untoned ? image->untoned + 4 * first : NULL,
                   count - first < RUN_LENGTH ? count - first : RUN_LENGTH, bytes + 4 * first);
    free(tones);
    return true;
}

bool tonemap_image(const HelioImage *image, const HelioFinishOptions *finish, AlphaUse alpha_use,
                   ByteImage *out, HelioError *error)
{
    Raster raster;
    if (!raster_create(image->width, image->height, SAMPLE_UINT8, &raster, error))
        return false;
    const bool ok = map_image(image, finish, alpha_use, raster.samples, error);
    if (ok)
        *out = (ByteImage){raster.width, raster.height, raster.samples};
    else
        free(raster.samples);
    return ok;
}

bool helio_image_tone_map(const HelioImage *image, const HelioFinishOptions *finish, uint8_t *rgba8,
                          HelioError *error)
{
    if (!image || !image->pixels || !rgba8 || image->width == 0 || image->height == 0 ||
        (uint64_t)image->width * image->height > HELIO_MAX_IMAGE_PIXELS)
        return error_set(error, HELIO_BAD_ARGUMENT, "tone mapping needs a picture, and a result");
    return map_image(image, finish ? finish : &(HelioFinishOptions){0}, ALPHA_STRAIGHT, rgba8,
                     error);
}
