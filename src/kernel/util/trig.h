/* Polynomial trigonometry, faster than libm and the same on both devices. A turn is 2 pi. */
#pragma once

#include "kernel/util/vec.h"

/* The cosine and sine of a turn from 0 to 1, to within 2e-7. */
HELIO_KERNEL Vec2 unit_circle_point(float turn)
{
    /* Adding 2^23 rounds a float to an integer, which is left in its lowest bits. */
    const float rounder = 0x1p23f;
    const float rounded = fmaf(turn, 4.0f, rounder);
    const uint32_t quadrant = float_to_bits(rounded);
    const float x = fmaf(rounded - rounder, -0.25f, turn) * TWO_PI;
    const float xx = x * x;
    float sine = fmaf(xx, 1.0f / 362880.0f, -1.0f / 5040.0f);
    sine = fmaf(xx, sine, 1.0f / 120.0f);
    sine = fmaf(xx, sine, -1.0f / 6.0f);
    sine = fmaf(x * xx, sine, x);
    float cosine = fmaf(xx, 1.0f / 40320.0f, -1.0f / 720.0f);
    cosine = fmaf(xx, cosine, 1.0f / 24.0f);
    cosine = fmaf(xx, cosine, -0.5f);
    cosine = fmaf(xx, cosine, 1.0f);
    const Vec2 point = (quadrant & 1) ? vec2(-sine, cosine) : vec2(cosine, sine);
    return (quadrant & 2) ? vec2(-point.x, -point.y) : point;
}

/* atan2(y, x) as a turn from -0.5 to 0.5. The polynomial is Abramowitz and Stegun's 4.4.49. */
HELIO_KERNEL float turn_of_point(float x, float y)
{
    const float larger = max_float(max_float(fabsf(x), fabsf(y)), 1e-30f);
    const float slope = min_float(fabsf(x), fabsf(y)) / larger;
    const float ss = slope * slope;
    float series = fmaf(ss, 0.0028662257f, -0.0161657367f);
    series = fmaf(ss, series, 0.0429096138f);
    series = fmaf(ss, series, -0.0752896400f);
    series = fmaf(ss, series, 0.1065626393f);
    series = fmaf(ss, series, -0.1420889944f);
    series = fmaf(ss, series, 0.1999355085f);
    series = fmaf(ss, series, -0.3333314528f);
    float turn = fmaf(slope * ss, series, slope) * (1.0f / TWO_PI);
    turn = fabsf(y) > fabsf(x) ? 0.25f - turn : turn;
    turn = x < 0.0f ? 0.5f - turn : turn;
    return y < 0.0f ? -turn : turn;
}
