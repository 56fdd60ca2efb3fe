/* The formulas are those of glTF 2.0, appendix C. */
#include "scene/curve.h"

static double key_time(const void *keys, size_t key_size, size_t index)
{
    return *(const double *)((const char *)keys + index * key_size);
}

KeySpan keys_find_span(const void *keys, size_t key_size, size_t count, bool stepped, double time)
{
    size_t before = 0;
    size_t after = count;
    while (after - before > 1) {
        const size_t middle = (before + after) / 2;
        if (key_time(keys, key_size, middle) <= time)
            before = middle;
        else
            after = middle;
    }
    const double start = key_time(keys, key_size, before);
    if (stepped || after == count || time <= start)
        return (KeySpan){before, before, 0.0};
    return (KeySpan){before, after, (time - start) / (key_time(keys, key_size, after) - start)};
}

static KeySpan find_span(const Curve *curve, double time)
{
    /* Files hold times as floats. A step at frame 1 that was rounded up must still show in it. */
    const bool stepped = curve->interpolation == INTERPOLATION_STEP;
    return keys_find_span(curve->times, sizeof *curve->times, curve->key_count, stepped,
                          stepped ? (float)time : time);
}

static double mix_linear(const Curve *curve, KeySpan span, uint32_t column)
{
    const double from = curve->rows[span.before * curve->width + column];
    const double to = curve->rows[span.after * curve->width + column];
    return from + (to - from) * span.share;
}

static double mix_cubic(const Curve *curve, KeySpan span, uint32_t column)
{
    const size_t width = curve->width;
    const float *from = &curve->rows[(3 * span.before + 1) * width + column];
    const float *to = &curve->rows[(3 * span.after + 1) * width + column];
    const double slope_out = *(from + width);
    const double slope_in = *(to - width);
    const double seconds = curve->times[span.after] - curve->times[span.before];
    const double gone = span.share;
    const double left = 1.0 - gone;
    const double ease = gone * gone * (3.0 - 2.0 * gone);
    return (1.0 - ease) * *from + ease * *to +
           seconds * gone * left * (left * slope_out - gone * slope_in);
}

void curve_sample(const Curve *curve, double time, uint32_t first, uint32_t count, double *out)
{
    const KeySpan span = find_span(curve, time);
    const bool is_cubic = curve->interpolation == INTERPOLATION_CUBIC;
    for (uint32_t i = 0; i < count; i++)
        out[i] = is_cubic ? mix_cubic(curve, span, first + i) : mix_linear(curve, span, first + i);
}

static double quaternion_dot(const float *a, const float *b)
{
    double sum = 0.0;
    for (int i = 0; i < 4; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* Interpolates along the shorter arc. Quantised keys are not quite of unit length. */
static void slerp(const float *from, const float *to, double share, double out[4])
{
    const double from_length = sqrt(quaternion_dot(from, from));
    const double to_length = sqrt(quaternion_dot(to, to));
    const double dot = quaternion_dot(from, to);
    double from_weight = 1.0 - share;
    double to_weight = share;
    if (fabs(dot) < from_length * to_length) {
        const double angle = acos(fabs(dot) / (from_length * to_length));
        from_weight = sin(angle * from_weight) / from_length;
        to_weight = sin(angle * to_weight) / to_length;
    }
    for (int i = 0; i < 4; i++)
        out[i] = from_weight * from[i] + copysign(to_weight, dot) * to[i];
}

void curve_sample_rotation(const Curve *curve, double time, double out[4])
{
    if (curve->interpolation != INTERPOLATION_LINEAR) {
        curve_sample(curve, time, 0, 4, out);
        return;
    }
    const KeySpan span = find_span(curve, time);
    slerp(&curve->rows[4 * span.before], &curve->rows[4 * span.after], span.share, out);
}
