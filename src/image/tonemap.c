#define KERNEL_IS_VECTORIZED /* Keeps assembly out of min_float and max_float. */
#include "image/tonemap.h"

#include "base/error.h"
#include "image/codec.h"
#include "kernel/util/vec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Radiance is clamped to this, which is white under every curve and has a finite square. */
#define BRIGHTEST 1e15f

enum {
    FRACTION_BITS = 23,
    BITS_OF_ONE = 0x3f800000,
};

static inline Vec3 transform(const float rows[3][3], Vec3 c)
{
    return (Vec3){rows[0][0] * c.x + rows[0][1] * c.y + rows[0][2] * c.z,
                  rows[1][0] * c.x + rows[1][1] * c.y + rows[1][2] * c.z,
                  rows[2][0] * c.x + rows[2][1] * c.y + rows[2][2] * c.z};
}

static inline Vec3 each_channel(float (*curve)(float), Vec3 c)
{
    return (Vec3){curve(c.x), curve(c.y), curve(c.z)};
}

static inline Vec3 scale_and_add(Vec3 c, float scale, float offset)
{
    return (Vec3){c.x * scale + offset, c.y * scale + offset, c.z * scale + offset};
}

/* ---- Tone curves --------------------------------------------------------------------------- */

/* Khronos PBR Neutral (2024): takes off a dielectric's 4% reflection, so that base colours show as
 * authored, and rolls highlights off to white. */
static inline Vec3 map_neutral(Vec3 color)
{
    const float knee = 0.76f;
    const float headroom = 1.0f - knee;
    const float desaturation = 0.15f;

    const float toe = min_float(min_float(color.x, color.y), min_float(color.z, 0.08f));
    color = scale_and_add(color, 1.0f, 6.25f * toe * toe - toe);
    /* At the knee the compression is the identity, so darker colours need no branch. */
    const float peak = max_float(max_float(color.x, color.y), max_float(color.z, knee));
    const float new_peak = 1.0f - headroom * headroom / (peak + headroom - knee);
    const float kept = 1.0f / (desaturation * (peak - new_peak) + 1.0f);
    return scale_and_add(color, kept * new_peak / peak, (1.0f - kept) * new_peak);
}

/* log2 to within 3e-6, which unlike log2f can be vectorised. It is the float's exponent, plus the
 * series for 2 artanh((m - 1) / (m + 1)) = ln m on its mantissa m. `value` must be positive. */
static inline float quick_log2(float value)
{
    const uint32_t bits = float_to_bits(value);
    const int32_t exponent = (int32_t)(bits >> FRACTION_BITS) - 127;
    const uint32_t mantissa_bits = (bits & ((1U << FRACTION_BITS) - 1)) | BITS_OF_ONE;
    const float mantissa = float_from_bits(mantissa_bits);
    const float t = (mantissa - 1.0f) / (mantissa + 1.0f);
    const float t2 = t * t;
    const float series = 1.0f + t2 * (1 / 3.0f + t2 * (1 / 5.0f + t2 * (1 / 7.0f + t2 / 9.0f)));
    return (float)exponent + (float)(2.0 / M_LN2) * t * series;
}

/* AgX gives the signal for a display of this gamma, not linear light. */
#define AGX_GAMMA 2.2f

/* Wrensch's polynomial fit (2023) of Sobotka's sigmoid, from 10 stops under grey to 6.5 over. */
static inline float agx_sigmoid(float value)
{
    const float darkest_stop = -12.47393f;
    const float stops = 16.5f;
    const float x = clamp_float((quick_log2(value) - darkest_stop) / stops, 0.0f, 1.0f);
    const float high_terms = ((15.5f * x - 40.14f) * x + 31.96f) * x - 6.868f;
    const float low_terms = (0.4298f * x + 0.1191f) * x - 0.00232f;
    return high_terms * (x * x * x) + low_terms;
}

static inline Vec3 map_agx(Vec3 color)
{
    static const float inset[3][3] = {{0.84247906f, 0.07843360f, 0.07922375f},
                                      {0.04232824f, 0.87846864f, 0.07916613f},
                                      {0.04237565f, 0.07843360f, 0.87914297f}};
    static const float outset[3][3] = {{1.19687901f, -0.09802088f, -0.09902974f},
                                       {-0.05289685f, 1.15190313f, -0.09896118f},
                                       {-0.05297164f, -0.09804345f, 1.15107367f}};
    return transform(outset, each_channel(agx_sigmoid, transform(inset, color)));
}

/* Hill's fit of the ACES reference rendering and sRGB output transforms. */
static inline float aces_curve(float x)
{
    return (x * (x + 0.0245786f) - 0.000090537f) / (x * (0.983729f * x + 0.4329510f) + 0.238081f);
}

static inline Vec3 map_aces(Vec3 color)
{
    static const float to_rendering[3][3] = {{0.59719f, 0.35458f, 0.04823f},
                                             {0.07600f, 0.90834f, 0.01566f},
                                             {0.02840f, 0.13383f, 0.83777f}};
    static const float to_display[3][3] = {{1.60475f, -0.53108f, -0.07367f},
                                           {-0.10208f, 1.10813f, -0.00605f},
                                           {-0.00327f, -0.07276f, 1.07602f}};
    return transform(to_display, each_channel(aces_curve, transform(to_rendering, color)));
}

static inline float reinhard_curve(float x)
{
    return x / (1.0f + x);
}

static inline Vec3 map_reinhard(Vec3 color)
{
    return each_channel(reinhard_curve, color);
}

static inline Vec3 map_none(Vec3 color)
{
    return color;
}

/* A run of pixels with an array for each channel, so that the compiler vectorises the curves. */
enum {
    RUN_LENGTH = 64,
};
typedef struct ToneMapRun {
    float r[RUN_LENGTH], g[RUN_LENGTH], b[RUN_LENGTH];
} ToneMapRun;

/* Every result is in [0, 1]. */
static inline void map_run_with(Vec3 (*curve)(Vec3), ToneMapRun *run)
{
    for (int i = 0; i < RUN_LENGTH; i++) {
        const Vec3 radiance = vec3_clamp(vec3(run->r[i], run->g[i], run->b[i]), 0.0f, BRIGHTEST);
        const Vec3 mapped = vec3_clamp(curve(radiance), 0.0f, 1.0f);
        run->r[i] = mapped.x;
        run->g[i] = mapped.y;
        run->b[i] = mapped.z;
    }
}

__attribute__((flatten)) static void map_run(HelioToneMapper mapper, ToneMapRun *run)
{
    if (mapper == HELIO_TONEMAP_NEUTRAL)
        map_run_with(map_neutral, run);
    else if (mapper == HELIO_TONEMAP_AGX)
        map_run_with(map_agx, run);
    else if (mapper == HELIO_TONEMAP_ACES)
        map_run_with(map_aces, run);
    else if (mapper == HELIO_TONEMAP_REINHARD)
        map_run_with(map_reinhard, run);
    else
        map_run_with(map_none, run);
}

/* ---- The transfer curve -------------------------------------------------------------------- */

/* A float's bucket is its exponent and the first 10 bits of its fraction. */
enum {
    BUCKET_SHIFT = FRACTION_BITS - 10,
    BUCKET_COUNT = (BITS_OF_ONE >> BUCKET_SHIFT) + 1,
};

/* Rounds to the nearest code without a call to pow: a table gives the lowest code in the value's
 * bucket, and a comparison finds the few values that belong to a later one. */
typedef struct Quantizer {
    float ends[256]; /* The least value that is too bright for each code. */
    uint8_t first_codes[BUCKET_COUNT];
} Quantizer;

static inline uint32_t bucket_of(float value)
{
    return float_to_bits(value) >> BUCKET_SHIFT;
}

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
        for (; bucket <= bucket_of(quantizer->ends[code]); bucket++)
            quantizer->first_codes[bucket] = (uint8_t)code;
    }
    quantizer->ends[255] = INFINITY;
    memset(quantizer->first_codes + bucket, 255, BUCKET_COUNT - bucket);
}

/* `value` is from +0 to 1. */
static inline uint8_t quantize(const Quantizer *quantizer, float value)
{
    uint32_t code = quantizer->first_codes[bucket_of(value)];
    while (value >= quantizer->ends[code])
        code++;
    return (uint8_t)code;
}

/* ---- Whole images -------------------------------------------------------------------------- */

typedef struct ToneMapping {
    HelioToneMapper mapper;
    AlphaUse alpha_use;
    float gain;
    Quantizer of_curve; /* For what the tone curve gives. */
    Quantizer of_light; /* For linear light. It is filled only if the image has untoned colour. */
    ToneMapRun run;
} ToneMapping;

static bool is_transparent(const float *pixels, size_t count)
{
    size_t clear = 0;
    while (clear < count && pixels[4 * clear + 3] == 0.0f)
        clear++;
    return clear == count;
}

static inline Vec3 rgb_of(const float *pixel)
{
    return vec3(pixel[0], pixel[1], pixel[2]);
}

/* `light` covers `share` of its pixel, and the tone curve is given the radiance of that part. */
static inline void expose(ToneMapRun *run, size_t i, Vec3 light, float share, float gain)
{
    const float scale = share > 0.0f ? gain / share : 0.0f;
    run->r[i] = light.x * scale;
    run->g[i] = light.y * scale;
    run->b[i] = light.z * scale;
}

static inline void quantize_color(const Quantizer *quantizer, Vec3 color, uint8_t *bytes)
{
    bytes[0] = quantize(quantizer, color.x);
    bytes[1] = quantize(quantizer, color.y);
    bytes[2] = quantize(quantizer, color.z);
}

static inline float alpha_of(const float *pixel, AlphaUse alpha_use)
{
    return alpha_use == ALPHA_STRAIGHT ? clamp_float(pixel[3], 0.0f, 1.0f) : 1.0f;
}

static inline uint8_t quantize_alpha(float alpha)
{
    return (uint8_t)lrintf(alpha * 255.0f);
}

/* Puts the whole of each pixel through the tone curve. */
static void map_radiance(ToneMapping *mapping, const float *pixels, size_t length,
                         uint8_t *restrict bytes)
{
    if (mapping->alpha_use == ALPHA_STRAIGHT && is_transparent(pixels, length))
        return;
    ToneMapRun *run = &mapping->run;
    for (size_t i = 0; i < length; i++) {
        const float alpha = alpha_of(pixels + 4 * i, mapping->alpha_use);
        expose(run, i, rgb_of(pixels + 4 * i), alpha, mapping->gain);
        bytes[4 * i + 3] = quantize_alpha(alpha);
    }
    map_run(mapping->mapper, run);
    for (size_t i = 0; i < length; i++)
        quantize_color(&mapping->of_curve, vec3(run->r[i], run->g[i], run->b[i]), bytes + 4 * i);
}

/* Whether a pixel is anything but radiance that covers the share which its alpha gives. */
static inline bool is_mixed(const float *pixel, const float *untoned)
{
    return untoned[0] != 0.0f || untoned[1] != 0.0f || untoned[2] != 0.0f || untoned[3] != pixel[3];
}

static float agx_to_linear(float signal)
{
    return powf(signal, AGX_GAMMA);
}

/* Writes the mixed pixels. Their parts are added after the tone curve, in the display's linear
 * light, so that an edge is smooth however bright its lit side is. */
static void map_mixed(ToneMapping *mapping, const float *pixels, const float *untoned,
                      size_t length, uint8_t *restrict bytes)
{
    ToneMapRun *run = &mapping->run;
    bool has_radiance = false;
    for (size_t i = 0; i < length; i++) {
        const Vec3 lit = vec3_sub(rgb_of(pixels + 4 * i), rgb_of(untoned + 4 * i));
        expose(run, i, lit, untoned[4 * i + 3], mapping->gain);
        has_radiance |= untoned[4 * i + 3] > 0.0f;
    }
    if (has_radiance)
        map_run(mapping->mapper, run);
    for (size_t i = 0; i < length; i++, pixels += 4, untoned += 4, bytes += 4) {
        if (!is_mixed(pixels, untoned))
            continue;
        Vec3 shown = rgb_of(untoned);
        if (untoned[3] > 0.0f) {
            Vec3 toned = vec3(run->r[i], run->g[i], run->b[i]);
            if (mapping->mapper == HELIO_TONEMAP_AGX)
                toned = each_channel(agx_to_linear, toned);
            shown = vec3_add(shown, vec3_scale(toned, min_float(untoned[3], 1.0f)));
        }
        shown = vec3_clamp(shown, 0.0f, 1.0f);
        /* A straight colour cannot exceed 1, so a highlight on clear glass needs more alpha. */
        const float alpha =
            max_float(vec3_max_component(shown), alpha_of(pixels, mapping->alpha_use));
        if (alpha > 0.0f && alpha < 1.0f)
            shown = vec3(shown.x / alpha, shown.y / alpha, shown.z / alpha);
        quantize_color(&mapping->of_light, shown, bytes);
        bytes[3] = quantize_alpha(alpha);
    }
}

/* `bytes` start as zeroes. */
static void map_pixels(ToneMapping *mapping, const HelioImage *image, uint8_t *bytes)
{
    const size_t count = (size_t)image->width * image->height;
    for (size_t first = 0; first < count; first += RUN_LENGTH) {
        const size_t length = count - first < RUN_LENGTH ? count - first : RUN_LENGTH;
        const float *pixels = image->pixels + 4 * first;
        const float *untoned = image->untoned ? image->untoned + 4 * first : NULL;
        size_t mixed = 0;
        for (size_t i = 0; untoned && i < length; i++)
            mixed += is_mixed(pixels + 4 * i, untoned + 4 * i);
        if (mixed < length)
            map_radiance(mapping, pixels, length, bytes + 4 * first);
        if (mixed > 0)
            map_mixed(mapping, pixels, untoned, length, bytes + 4 * first);
    }
}

bool tonemap_image(const HelioImage *image, const HelioFinishOptions *finish, AlphaUse alpha_use,
                   ByteImage *out, HelioError *error)
{
    if ((unsigned)finish->tone_mapper > HELIO_TONEMAP_NONE)
        return error_set(error, HELIO_BAD_ARGUMENT, "unknown tone mapper");
    if (!isfinite(finish->exposure) || !isfinite(finish->gamma) || finish->gamma < 0.0f)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "exposure and gamma must be finite, and gamma not negative");
    ToneMapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return error_out_of_memory(error);
    Raster raster;
    const bool ok = raster_create(image->width, image->height, SAMPLE_UINT8, &raster, error);
    if (ok) {
        mapping->mapper = finish->tone_mapper;
        mapping->alpha_use = alpha_use;
        mapping->gain = exp2f(finish->exposure);
        mapping->run = (ToneMapRun){0};
        quantizer_fill(&mapping->of_curve, finish->gamma, mapping->mapper == HELIO_TONEMAP_AGX);
        if (image->untoned)
            quantizer_fill(&mapping->of_light, finish->gamma, false);
        map_pixels(mapping, image, raster.samples);
        *out = (ByteImage){raster.width, raster.height, raster.samples};
    }
    free(mapping);
    return ok;
}
