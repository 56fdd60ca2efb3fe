/* The tone curves, which give the same bits on every device. */
#pragma once

#include "kernel/util/vec.h"

/* In the order of the public HelioToneMapper. */
typedef enum ToneCurve {
    TONE_NEUTRAL,
    TONE_AGX,
    TONE_ACES,
    TONE_REINHARD,
    TONE_NONE,
    TONE_FILMIC,
} ToneCurve;

/* Radiance is clamped to this, which is white under every curve and has a finite square. */
#define BRIGHTEST_TONED 1e15f

enum {
    FLOAT_FRACTION_BITS = 23,
    BITS_OF_ONE = 0x3f800000,
};

/* A GPU's ordinary division is off by a bit or two, which would change a few 8-bit codes. */
HELIO_KERNEL float divide_exactly(float a, float b)
{
#ifdef __CUDACC__
    return __fdiv_rn(a, b);
#else
    return a / b;
#endif
}

HELIO_KERNEL Vec3 mix_channels(const float rows[3][3], Vec3 c)
{
    return vec3(rows[0][0] * c.x + rows[0][1] * c.y + rows[0][2] * c.z,
                rows[1][0] * c.x + rows[1][1] * c.y + rows[1][2] * c.z,
                rows[2][0] * c.x + rows[2][1] * c.y + rows[2][2] * c.z);
}

HELIO_KERNEL Vec3 scale_and_add(Vec3 c, float scale, float offset)
{
    return vec3(c.x * scale + offset, c.y * scale + offset, c.z * scale + offset);
}

/* Khronos PBR Neutral (2024): takes off a dielectric's 4% reflection, so that base colours show as
 * authored, and rolls highlights off to white. */
HELIO_KERNEL Vec3 map_neutral(Vec3 color)
{
    const float knee = 0.76f;
    const float headroom = 1.0f - knee;
    const float desaturation = 0.15f;

    const float toe = min_float(min_float(color.x, color.y), min_float(color.z, 0.08f));
    color = scale_and_add(color, 1.0f, 6.25f * toe * toe - toe);
    /* At the knee the compression is the identity, so darker colours need no branch. */
    const float peak = max_float(max_float(color.x, color.y), max_float(color.z, knee));
    const float new_peak = 1.0f - divide_exactly(headroom * headroom, peak + headroom - knee);
    const float kept = divide_exactly(1.0f, desaturation * (peak - new_peak) + 1.0f);
    return scale_and_add(color, divide_exactly(kept * new_peak, peak), (1.0f - kept) * new_peak);
}

/* log2 to within 3e-6, which unlike log2f can be vectorised. It is the float's exponent, plus the
 * series for 2 artanh((m - 1) / (m + 1)) = ln m on its mantissa m. `value` must be positive. */
HELIO_KERNEL float quick_log2(float value)
{
    const uint32_t bits = float_to_bits(value);
    const int32_t exponent = (int32_t)(bits >> FLOAT_FRACTION_BITS) - 127;
    const uint32_t mantissa_bits = (bits & ((1U << FLOAT_FRACTION_BITS) - 1)) | BITS_OF_ONE;
    const float mantissa = float_from_bits(mantissa_bits);
    const float t = divide_exactly(mantissa - 1.0f, mantissa + 1.0f);
    const float t2 = t * t;
    const float series =
        1.0f + t2 * (1 / 3.0f + t2 * (1 / 5.0f + t2 * (1 / 7.0f + divide_exactly(t2, 9.0f))));
    return (float)exponent + (float)(2.0 / M_LN2) * t * series;
}

/* AgX gives the signal for a display of this gamma, not linear light. */
#define AGX_GAMMA 2.2f

/* Wrensch's polynomial fit (2023) of Sobotka's sigmoid, from 10 stops under grey to 6.5 over. */
HELIO_KERNEL float agx_sigmoid(float value)
{
    const float darkest_stop = -12.47393f;
    const float stops = 16.5f;
    const float x =
        clamp_float(divide_exactly(quick_log2(value) - darkest_stop, stops), 0.0f, 1.0f);
    const float high_terms = ((15.5f * x - 40.14f) * x + 31.96f) * x - 6.868f;
    const float low_terms = (0.4298f * x + 0.1191f) * x - 0.00232f;
    return high_terms * (x * x * x) + low_terms;
}

HELIO_KERNEL Vec3 map_agx(Vec3 color)
{
    const float inset[3][3] = {{0.84247906f, 0.07843360f, 0.07922375f},
                               {0.04232824f, 0.87846864f, 0.07916613f},
                               {0.04237565f, 0.07843360f, 0.87914297f}};
    const float outset[3][3] = {{1.19687901f, -0.09802088f, -0.09902974f},
                                {-0.05289685f, 1.15190313f, -0.09896118f},
                                {-0.05297164f, -0.09804345f, 1.15107367f}};
    const Vec3 c = mix_channels(inset, color);
    return mix_channels(outset, vec3(agx_sigmoid(c.x), agx_sigmoid(c.y), agx_sigmoid(c.z)));
}

/* Hill's fit of the ACES reference rendering and sRGB output transforms. */
HELIO_KERNEL float aces_curve(float x)
{
    return divide_exactly(x * (x + 0.0245786f) - 0.000090537f,
                          x * (0.983729f * x + 0.4329510f) + 0.238081f);
}

HELIO_KERNEL Vec3 map_aces(Vec3 color)
{
    const float to_rendering[3][3] = {{0.59719f, 0.35458f, 0.04823f},
                                      {0.07600f, 0.90834f, 0.01566f},
                                      {0.02840f, 0.13383f, 0.83777f}};
    const float to_display[3][3] = {{1.60475f, -0.53108f, -0.07367f},
                                    {-0.10208f, 1.10813f, -0.00605f},
                                    {-0.00327f, -0.07276f, 1.07602f}};
    const Vec3 c = mix_channels(to_rendering, color);
    return mix_channels(to_display, vec3(aces_curve(c.x), aces_curve(c.y), aces_curve(c.z)));
}

HELIO_KERNEL float reinhard_curve(float x)
{
    return divide_exactly(x, 1.0f + x);
}

/* A rational function, fitted to greys measured through Blender's Filmic view. It reaches white at
 * about 16, which is 6.5 stops over middle grey. */
HELIO_KERNEL float filmic_curve(float value)
{
    const float x = min_float(value, 32.0f);
    return divide_exactly(x * (1.1169f + x * (-18.618f + x * 2071.7f)),
                          1.0f + x * (-3.6586f + x * (1326.5f + x * 1993.4f)));
}

/* A very bright channel spills into the others. Up to a radiance of 8, the result is within 0.7 of
 * an 8-bit code of Blender's, and up to 32 within 2.5. */
HELIO_KERNEL Vec3 map_filmic(Vec3 color)
{
    const float excess = max_float(vec3_max_component(color) - 8.4f, 0.0f);
    const Vec3 c = scale_and_add(color, 1.0f, 1.1e-4f * excess * excess);
    return vec3(filmic_curve(c.x), filmic_curve(c.y), filmic_curve(c.z));
}

/* Every result is in [0, 1]. */
HELIO_KERNEL Vec3 apply_tone_curve(uint32_t curve, Vec3 radiance)
{
    Vec3 c = vec3_clamp(radiance, 0.0f, BRIGHTEST_TONED);
    if (curve == TONE_NEUTRAL)
        c = map_neutral(c);
    else if (curve == TONE_AGX)
        c = map_agx(c);
    else if (curve == TONE_ACES)
        c = map_aces(c);
    else if (curve == TONE_REINHARD)
        c = vec3(reinhard_curve(c.x), reinhard_curve(c.y), reinhard_curve(c.z));
    else if (curve == TONE_FILMIC)
        c = map_filmic(c);
    return vec3_clamp(c, 0.0f, 1.0f);
}
