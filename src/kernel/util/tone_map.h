/* One pixel's radiance to 8-bit colour: exposure, a tone curve, then the display's transfer curve.
 * Untoned colour, as in HelioImage, takes only the last of these. */
#pragma once

#include "kernel/util/tone_curves.h"

/* A float's bucket is its exponent and the first 10 bits of its fraction. */
enum {
    CODE_BUCKET_SHIFT = FLOAT_FRACTION_BITS - 10,
    CODE_BUCKET_COUNT = (BITS_OF_ONE >> CODE_BUCKET_SHIFT) + 1,
};

/* Rounds to the nearest code without a call to pow: a table gives the lowest code in the value's
 * bucket, and a comparison finds the few values that belong to a later one. */
typedef struct Quantizer {
    float ends[256]; /* The least value that is too bright for each code. */
    uint8_t first_codes[CODE_BUCKET_COUNT];
} Quantizer;

typedef struct ToneMapping {
    uint32_t curve;
    Quantizer of_curve; /* For what the tone curve gives. */
    Quantizer of_light; /* For linear light. Only untoned colour needs it. */
} ToneMapping;

HELIO_KERNEL uint32_t code_bucket(float value)
{
    return float_to_bits(value) >> CODE_BUCKET_SHIFT;
}

/* `value` is from +0 to 1. */
HELIO_KERNEL uint32_t quantize_channel(const Quantizer *quantizer, float value)
{
    uint32_t code = quantizer->first_codes[code_bucket(fabsf(value))];
    while (value >= quantizer->ends[code])
        code++;
    return code;
}

/* Red is the lowest byte. */
HELIO_KERNEL uint32_t quantize_color(const Quantizer *quantizer, Vec3 color, float alpha)
{
    return quantize_channel(quantizer, color.x) | quantize_channel(quantizer, color.y) << 8 |
           quantize_channel(quantizer, color.z) << 16 | (uint32_t)lrintf(alpha * 255.0f) << 24;
}

/* `light` covers `share` of its pixel, and the tone curve is given the radiance of that part. */
HELIO_KERNEL Vec3 expose_light(Vec3 light, float share, float gain)
{
    return vec3_scale(light, share > 0.0f ? divide_exactly(gain, share) : 0.0f);
}

/* Whether a pixel is anything but radiance that covers the share which its alpha gives. */
HELIO_KERNEL bool has_untoned_part(Vec4 pixel, Vec4 untoned)
{
    return untoned.x != 0.0f || untoned.y != 0.0f || untoned.z != 0.0f || untoned.w != pixel.w;
}

/* The devices' powf differ in the last bit, but their pow round to the same float. */
HELIO_KERNEL float agx_to_linear(float signal)
{
    return (float)pow((double)signal, (double)AGX_GAMMA);
}

/* The two parts are added after the tone curve, in the display's linear light, so that an edge is
 * smooth however bright its lit side is. `alpha` is from 0 to 1. */
HELIO_KERNEL uint32_t tone_map_parts(const ToneMapping *mapping, float gain, Vec3 color,
                                     float alpha, Vec4 untoned)
{
    Vec3 shown = vec4_xyz(untoned);
    if (untoned.w > 0.0f) {
        Vec3 toned =
            apply_tone_curve(mapping->curve, expose_light(vec3_sub(color, shown), untoned.w, gain));
        if (mapping->curve == TONE_AGX)
            toned = vec3(agx_to_linear(toned.x), agx_to_linear(toned.y), agx_to_linear(toned.z));
        shown = vec3_add(shown, vec3_scale(toned, min_float(untoned.w, 1.0f)));
    }
    shown = vec3_clamp(shown, 0.0f, 1.0f);
    /* A straight colour cannot exceed 1, so a highlight on clear glass needs more alpha. */
    alpha = max_float(vec3_max_component(shown), alpha);
    if (alpha > 0.0f && alpha < 1.0f)
        shown = vec3(divide_exactly(shown.x, alpha), divide_exactly(shown.y, alpha),
                     divide_exactly(shown.z, alpha));
    return quantize_color(&mapping->of_light, shown, alpha);
}
