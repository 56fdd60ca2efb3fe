#include "image/pass_png.h"

#include "base/c_locale.h"
#include "base/error.h"
#include "base/memory.h"
#include "image/write.h"

#include <math.h>
#include <stdlib.h>

#define LAST_CODE 65535.0
#define MIDDLE_CODE 32768.0

/* Half of the brightest step of sRGB, as a share of the range. */
#define COLOR_SLACK 0.004

/* A fitted range ignores this share of the largest value, which a sum of floats may have gained. */
#define ROUNDING 1e-6

/* Linear values are rounded to this many steps to look up their sRGB codes. The darkest code is
 * five steps wide. */
#define SRGB_STEPS 16384

typedef enum CodeKind {
    CODE_COLOR,     /* 8 bits of sRGB, as textures have. */
    CODE_DIRECTION, /* 8 bits from -1 to 1, as normal maps have. */
    CODE_SHARE,     /* 8 bits from 0 to 1. */
    CODE_LENGTH,    /* 16 bits from 0. Only 0 itself gets that code. */
    CODE_SIGNED,    /* 16 bits round MIDDLE_CODE. */
    CODE_WHOLE,     /* 16 bits that are the value. */
} CodeKind;

static const struct {
    CodeKind kind;
    double least_scale; /* Of a range that is fitted to the values. */
} codes[HELIO_PASS_COUNT] = {
    [HELIO_PASS_ALBEDO] = {CODE_COLOR, 1.0},
    [HELIO_PASS_NORMAL] = {CODE_DIRECTION, 0.0},
    [HELIO_PASS_CAMERA_NORMAL] = {CODE_DIRECTION, 0.0},
    [HELIO_PASS_DEPTH] = {CODE_LENGTH, 0.0},
    [HELIO_PASS_DISTANCE] = {CODE_LENGTH, 0.0},
    [HELIO_PASS_POSITION] = {CODE_SIGNED, 0.0},
    [HELIO_PASS_ID] = {CODE_WHOLE, 0.0},
    [HELIO_PASS_ROUGHNESS] = {CODE_SHARE, 0.0},
    [HELIO_PASS_METALLIC] = {CODE_SHARE, 0.0},
    [HELIO_PASS_EMISSION] = {CODE_COLOR, 1.0},
    [HELIO_PASS_MASK] = {CODE_SHARE, 0.0},
    [HELIO_PASS_FLOW] = {CODE_SIGNED, 1.0 / 64.0}, /* As in the KITTI dataset's files. */
};

/* A kind's range over its scale; or 0 if its coding is fixed. */
static double steps_in_range(CodeKind kind)
{
    static const double steps[CODE_WHOLE + 1] = {
        [CODE_COLOR] = 1.0, [CODE_LENGTH] = LAST_CODE, [CODE_SIGNED] = LAST_CODE - MIDDLE_CODE};
    return steps[kind];
}

HelioPassCoding helio_pass_coding(HelioPass pass, double range)
{
    if (!helio_pass_name(pass))
        return (HelioPassCoding){0};
    const CodeKind kind = codes[pass].kind;
    const double scale = steps_in_range(kind) > 0.0 ? range / steps_in_range(kind) : 1.0;
    switch (kind) {
    case CODE_COLOR:
        return (HelioPassCoding){8, .is_srgb = true, .scale = scale};
    case CODE_DIRECTION:
        return (HelioPassCoding){8, .scale = 2.0 / 255.0, .offset = -1.0};
    case CODE_SHARE:
        return (HelioPassCoding){8, .scale = 1.0 / 255.0};
    default:
        return (HelioPassCoding){16, .scale = scale,
                                 .offset = kind == CODE_SIGNED ? -MIDDLE_CODE * scale : 0.0};
    }
}

/* ---- Ranges -------------------------------------------------------------------------------- */

static size_t value_count(const HelioPassImage *image)
{
    return (size_t)image->width * image->height * helio_pass_channels(image->pass);
}

typedef struct Extent {
    float least, most; /* 0 lies between them. */
} Extent;

static Extent extent_of(const HelioPassImage *image)
{
    Extent extent = {0.0f, 0.0f};
    for (size_t i = 0, count = value_count(image); i < count; i++) {
        const float value = image->values[i];
        extent.least = value < extent.least ? value : extent.least;
        extent.most = value > extent.most ? value : extent.most;
    }
    return (Extent){nearest_finite(extent.least), nearest_finite(extent.most)};
}

/* `range` is the caller's, or 0. */
static double range_in_use(HelioPass pass, Extent extent, double range)
{
    const double steps = steps_in_range(codes[pass].kind);
    if (steps == 0.0)
        return codes[pass].kind == CODE_WHOLE ? LAST_CODE : 1.0;
    if (range > 0.0)
        return range;
    const double largest = fmaxf(-extent.least, extent.most) / (1.0 + ROUNDING);
    const double scale = fmax(largest / steps, codes[pass].least_scale);
    return steps * (scale > 0.0 ? exp2(ceil(log2(scale))) : 1.0);
}

double helio_pass_range(const HelioPassImage *image)
{
    return pass_is_whole(image) ? range_in_use(image->pass, extent_of(image), 0.0) : 0.0;
}

/* Replaces a range of 0 with the one that suits the image. */
static bool settle_range(const HelioPassImage *image, double *range, HelioError *error)
{
    if (!pass_is_whole(image) || !(*range >= 0.0 && isfinite(*range)))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a PNG needs a pass, and a range that is finite and not negative");
    const Extent extent = extent_of(image);
    const CodeKind kind = codes[image->pass].kind;
    *range = range_in_use(image->pass, extent, *range);
    const double least = kind == CODE_SIGNED || kind == CODE_DIRECTION ? -*range : 0.0;
    const HelioPassCoding coding = helio_pass_coding(image->pass, *range);
    /* A value that is beyond the range by less than half a step is only rounded. */
    const double slack = coding.is_srgb ? COLOR_SLACK * *range : 0.5 * coding.scale;
    /* Colours outside the gamut lose their negative parts, as they do in the picture. */
    if ((coding.is_srgb || extent.least >= least - slack) && extent.most <= *range + slack)
        return true;
    return error_set(error, HELIO_BAD_INPUT,
                     "the %s pass reaches %g, but its PNG holds only %g to %g; %swrite passes as "
                     "EXR or NPY",
                     helio_pass_name(image->pass),
                     extent.most > *range + slack ? extent.most : extent.least, least, *range,
                     kind == CODE_LENGTH ? "raise --max-depth, or " : "");
}

bool helio_pass_check_range(const HelioPassImage *image, double range, HelioError *error)
{
    return settle_range(image, &range, error);
}

/* ---- Encoding ------------------------------------------------------------------------------ */

static uint32_t nearest_code(double code, double last)
{
    return code > 0.0 ? (uint32_t)((code < last ? code : last) + 0.5) : 0;
}

static void quantize_colors(const HelioPassImage *image, double scale, uint8_t *out)
{
    uint8_t table[SRGB_STEPS + 1];
    for (uint32_t code = 0, step = 0; code < 256; code++) {
        const float end = SRGB_STEPS * srgb_to_linear(((float)code + 0.5f) / 255.0f);
        while (step <= SRGB_STEPS && (float)step < end)
            table[step++] = (uint8_t)code;
    }
    const double gain = SRGB_STEPS / scale;
    for (size_t i = 0, count = value_count(image); i < count; i++)
        out[i] = table[nearest_code(gain * image->values[i], SRGB_STEPS)];
}

/* Flow gets a third channel of zeroes, since a PNG of two would be grey with alpha. */
static void quantize(const HelioPassImage *image, const HelioPassCoding *coding,
                     uint32_t stored_channels, uint8_t *out)
{
    const uint32_t channels = helio_pass_channels(image->pass);
    const bool keeps_zero = codes[image->pass].kind == CODE_LENGTH;
    const bool is_wide = coding->bits == 16;
    const double gain = 1.0 / coding->scale;
    const float *pixel = image->values;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++, pixel += channels) {
        for (uint32_t c = 0; c < stored_channels; c++) {
            const double value = c < channels && !isnan(pixel[c]) ? pixel[c] : 0.0;
            uint32_t code =
                nearest_code(gain * (value - coding->offset), is_wide ? LAST_CODE : 255);
            code += keeps_zero && code == 0 && value > 0.0;
            if (is_wide)
                *out++ = (uint8_t)(code >> 8);
            *out++ = (uint8_t)code;
        }
    }
}

bool pass_encode_png(const void *context, FILE *stream, HelioError *error)
{
    const HelioPassImage *image = ((const RangedPass *)context)->image;
    double range = ((const RangedPass *)context)->range;
    if (!settle_range(image, &range, error))
        return false;
    const HelioPassCoding coding = helio_pass_coding(image->pass, range);
    const locale_t host_locale = c_locale_enter();
    if (!host_locale)
        return error_out_of_memory(error);
    char scale[32], offset[32];
    snprintf(scale, sizeof scale, "%.17g", coding.scale);
    snprintf(offset, sizeof offset, "%.17g", coding.offset);
    c_locale_leave(host_locale);
    const char *const texts[] = {
        "pass",  helio_pass_name(image->pass),       "scale", scale, "offset", offset,
        "curve", coding.is_srgb ? "srgb" : "linear", NULL};
    const uint32_t channels = helio_pass_channels(image->pass) == 1 ? 1 : 3;
    uint8_t *bytes =
        memory_for_table((size_t)image->width * image->height, channels * coding.bits / 8);
    if (!bytes)
        return error_out_of_memory(error);
    if (coding.is_srgb)
        quantize_colors(image, coding.scale, bytes);
    else
        quantize(image, &coding, channels, bytes);
    const PngSamples samples = {image->width, image->height, channels, coding.bits, bytes, texts};
    const bool ok = png_encode_samples(&samples, stream, error);
    free(bytes);
    return ok;
}
