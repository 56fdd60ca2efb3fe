/* Applying the filters that the network has predicted. The signals are pooled into a pyramid, which
 * is then filtered from its coarsest level to its finest. Every weight is positive, so the result
 * is made only of light that was rendered, and nothing is invented. */
#pragma once

#include "kernel/filter/network_features.h"

#define HEAD_GROUPS (HEAD_CHANNELS / CHANNEL_GROUP)
#define LOGIT_LIMIT 40.0f
#define LEAST_DIVISOR 1e-12f
#define FAINT_COVERAGE 0.4f

/* A clear or an opaque pixel stays exactly so, unless the filter changes its alpha by more. */
#define ALPHA_SNAP (1.0f / 512.0f)

HELIO_KERNEL FourFloats exp_of_logits(FourFloats logits)
{
    for (int i = 0; i < 4 / LANE_COUNT; i++)
        logits.lanes[i] = lanes_exp(lanes_clamp(logits.lanes[i], -LOGIT_LIMIT, LOGIT_LIMIT));
    return logits;
}

/* The divisor's three channels, and the gate. */
HELIO_KERNEL FourFloats head_ending(const void *head, uint32_t index)
{
    return channels_load(head, (size_t)index * HEAD_GROUPS + HEAD_GROUPS - 1).high;
}

/* Fills the finest level's signals. Its divisor and its surface are one array. */
HELIO_KERNEL void network_split_signals(const KernelScene *scene, const NetworkArgs *args,
                                        uint32_t index)
{
    const PixelPlace place =
        sheet_place_in_film(scene, &args->sheet, place_in_sheet(&args->sheet, 0, index));
    const GuidedPixel pixel = args->guided[pixel_near(scene, place, 0, 0)];
    FourFloats factors = head_ending(args->own.head, index);
    for (int i = 0; i < 4 / LANE_COUNT; i++)
        factors.lanes[i] =
            lanes_exp(factors.lanes[i] / (1.0f + lanes_abs(factors.lanes[i]) * (1.0f / 3.0f)));
    const Vec3 albedo = vec3_add(vec3_max(pixel.albedo, vec3_splat(0.0f)),
                                 vec3_splat(DIVISOR_FLOOR * pixel.coverage));
    const float kept = share_of_light_kept(scene, args, place, &pixel);
    args->own.signals[SIGNAL_LIGHT][index] = vec4(vec3_scale(guided_scattered(&pixel), kept), 0.0f);
    args->own.signals[SIGNAL_DIVISOR][index] =
        vec4(vec3_mul(albedo, vec3(factors.at[0], factors.at[1], factors.at[2])), pixel.coverage);
    args->own.signals[SIGNAL_SEEN][index] = vec4(pixel.seen, pixel.color.w);
}

typedef struct Signals {
    FourFloats of[SIGNAL_COUNT];
} Signals;

HELIO_KERNEL void signals_add(Signals *sum, Vec4 *const *arrays, uint32_t index, float light_weight,
                              float surface_weight)
{
    KERNEL_UNROLLED
    for (int signal = 0; signal < SIGNAL_COUNT; signal++) {
        const Vec4 value = arrays[signal][index];
        FourFloats four;
        memcpy(&four, &value, sizeof four);
        const Lanes weight = lanes_splat(signal < SIGNAL_SURFACE ? light_weight : surface_weight);
        for (int i = 0; i < 4 / LANE_COUNT; i++)
            sum->of[signal].lanes[i] = lanes_fma(weight, four.lanes[i], sum->of[signal].lanes[i]);
    }
}

HELIO_KERNEL Vec4 signal_of(const Signals *signals, int signal)
{
    const FourFloats *four = &signals->of[signal];
    return vec4(vec3(four->at[0], four->at[1], four->at[2]), four->at[3]);
}

HELIO_KERNEL void signals_store(const Signals *signals, Vec4 *const *arrays, uint32_t index)
{
    KERNEL_UNROLLED
    for (int signal = 0; signal < SIGNAL_COUNT; signal++)
        arrays[signal][index] = signal_of(signals, signal);
}

/* `index` is of a pixel of the coarser level. The gates choose which of its four give its light. */
HELIO_KERNEL void network_pool_signals(const KernelScene *scene, const NetworkArgs *args,
                                       uint32_t index)
{
    (void)scene;
    const uint32_t width = args->sheet.width >> args->level;
    const uint32_t first = index / (width / 2) * 2 * width + index % (width / 2) * 2;
    const uint32_t parts[] = {first, first + 1, first + width, first + width + 1};
    FourFloats gates;
    KERNEL_UNROLLED
    for (int i = 0; i < 4; i++)
        gates.at[i] = head_ending(args->own.head, parts[i]).at[3];
    gates = exp_of_logits(gates);
    const float scale = 1.0f / four_floats_sum(&gates);
    Signals sum;
    memset(&sum, 0, sizeof sum);
    KERNEL_UNROLLED
    for (int i = 0; i < 4; i++)
        signals_add(&sum, args->own.signals, parts[i], gates.at[i] * scale, 0.25f);
    signals_store(&sum, args->coarser.signals, index);
}

/* A softmax over each filter's taps. */
typedef struct TapWeights {
    FourFloats fours[2 * HEAD_GROUPS];
    float scales[2];
} TapWeights;

HELIO_KERNEL float tap_weight(const TapWeights *weights, uint32_t filter, uint32_t tap)
{
    const uint32_t channel = filter * FILTER_TAPS + tap;
    return weights->fours[channel / 4].at[channel % 4] * weights->scales[filter];
}

HELIO_KERNEL void read_tap_weights(const void *head, uint32_t index, bool has_coarser,
                                   TapWeights *weights)
{
    KERNEL_UNROLLED
    for (size_t i = 0; i < HEAD_GROUPS; i++) {
        const ChannelGroup logits = channels_load(head, (size_t)index * HEAD_GROUPS + i);
        weights->fours[2 * i] = exp_of_logits(logits.low);
        weights->fours[2 * i + 1] = exp_of_logits(logits.high);
    }
    KERNEL_UNROLLED
    for (uint32_t filter = 0; filter < 2; filter++) {
        float own = 0.0f;
        float coarser = 0.0f;
        weights->scales[filter] = 1.0f;
        KERNEL_UNROLLED
        for (uint32_t tap = 0; tap < FILTER_TAPS / 2; tap++) {
            own += tap_weight(weights, filter, tap);
            coarser += tap_weight(weights, filter, FILTER_TAPS / 2 + tap);
        }
        weights->scales[filter] = 1.0f / (has_coarser ? own + coarser : own);
    }
}

/* Adds nine taps, from number `first_tap` on, round a place at `level`. */
HELIO_KERNEL void add_taps(Signals *sum, const Sheet *sheet, uint32_t level, PixelPlace place,
                           Vec4 *const *arrays, const TapWeights *weights, uint32_t first_tap)
{
    const uint32_t width = sheet->width >> level;
    const uint32_t height = sheet->height >> level;
    KERNEL_UNROLLED
    for (int32_t tap = 0; tap < 9; tap++) {
        const uint32_t row = place.view * height + clamp_coordinate(place.y + tap / 3 - 1, height);
        signals_add(sum, arrays, row * width + clamp_coordinate(place.x + tap % 3 - 1, width),
                    tap_weight(weights, 0, first_tap + (uint32_t)tap),
                    tap_weight(weights, 1, first_tap + (uint32_t)tap));
    }
}

HELIO_KERNEL Signals filter_signals(const NetworkArgs *args, PixelPlace place, uint32_t index)
{
    const bool has_coarser = args->level + 1 < NETWORK_LEVELS;
    TapWeights weights;
    read_tap_weights(args->own.head, index, has_coarser, &weights);
    Signals sum;
    memset(&sum, 0, sizeof sum);
    add_taps(&sum, &args->sheet, args->level, place, args->own.signals, &weights, 0);
    const PixelPlace above = {place.x / 2, place.y / 2, place.view};
    if (has_coarser)
        add_taps(&sum, &args->sheet, args->level + 1, above, args->coarser.results, &weights,
                 FILTER_TAPS / 2);
    return sum;
}

HELIO_KERNEL void network_filter_level(const KernelScene *scene, const NetworkArgs *args,
                                       uint32_t index)
{
    (void)scene;
    const Signals sum =
        filter_signals(args, place_in_sheet(&args->sheet, args->level, index), index);
    signals_store(&sum, args->own.results, index);
}

/* The light that `surface` scatters. Where it covers little, the divisor is coverage alone, because
 * the network would make edges slightly dark. */
HELIO_KERNEL Vec3 lit_surface(const Signals *clean, Vec4 surface)
{
    const Vec4 divisor = signal_of(clean, SIGNAL_DIVISOR);
    const Vec3 detailed =
        divide_by_albedo(vec4_xyz(surface), vec3_add(vec4_xyz(divisor), vec3_splat(LEAST_DIVISOR)));
    const Vec3 plain = vec3_splat(surface.w / (divisor.w + LEAST_DIVISOR));
    return vec3_mul(vec3_mix(plain, detailed, square(min_float(surface.w / FAINT_COVERAGE, 1.0f))),
                    vec4_xyz(signal_of(clean, SIGNAL_LIGHT)));
}

/* Alpha and what is seen directly have no noise but that of antialiasing, so they stay exactly as
 * they are, and the surface keeps the pixel's own coverage. `own` is its unfiltered surface. */
HELIO_KERNEL Vec4 join_sharp_signals(const Signals *clean, const GuidedPixel *pixel, Vec4 own)
{
    const Vec4 surface = pixel->jitter == JITTER_NONE ? own : signal_of(clean, SIGNAL_SURFACE);
    const Vec3 divisor = vec3_scale(vec4_xyz(surface), own.w / (surface.w + LEAST_DIVISOR));
    return vec4(vec3_add(pixel->seen, lit_surface(clean, vec4(divisor, own.w))), pixel->color.w);
}

HELIO_KERNEL Vec4 join_blurred_signals(const Signals *clean, const GuidedPixel *pixel)
{
    const Vec4 surface = signal_of(clean, SIGNAL_SURFACE);
    const Vec4 seen = signal_of(clean, SIGNAL_SEEN);
    if (pixel->coverage == 0.0f && surface.w < ALPHA_SNAP)
        return pixel->color;
    const bool stays_opaque = pixel->color.w == 1.0f && seen.w > 1.0f - ALPHA_SNAP;
    return vec4(vec3_add(vec4_xyz(seen), lit_surface(clean, surface)),
                stays_opaque ? 1.0f : min_float(seen.w, 1.0f));
}

/* Beyond the samples that the network knows, its effect fades, so the picture still converges. */
HELIO_KERNEL void network_write_picture(const KernelScene *scene, const NetworkArgs *args,
                                        uint32_t index)
{
    const Sheet *sheet = &args->sheet;
    const PixelPlace place = place_in_sheet(sheet, 0, index);
    const uint32_t x = sheet->left + (uint32_t)place.x;
    const uint32_t y = sheet->top + (uint32_t)place.y;
    if (x < sheet->kept_left || x >= sheet->kept_right || y < sheet->kept_top ||
        y >= sheet->kept_bottom)
        return;
    const uint32_t view = sheet->first_view + place.view;
    const uint32_t target = (view * scene->height + y) * scene->width + x;
    const GuidedPixel pixel = args->guided[target];
    Vec4 color = pixel.color;
    if (args->meters[view].noisy_blocks > 0 &&
        (pixel.coverage > 0.0f || pixel.jitter == JITTER_BLURRED)) {
        const Signals clean = filter_signals(args, place, index);
        color = pixel.jitter == JITTER_BLURRED
                    ? join_blurred_signals(&clean, &pixel)
                    : join_sharp_signals(&clean, &pixel, args->own.signals[SIGNAL_SURFACE][index]);
        if (pixel.samples > TRUSTED_SAMPLES)
            color = vec4_mix(pixel.color, color, TRUSTED_SAMPLES / pixel.samples);
    }
    args->picture[target] = color;
}
