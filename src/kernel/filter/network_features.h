/* The network's inputs. They are of a picture that has been exposed to middle grey, so that the
 * result does not depend on how bright a scene is. */
#pragma once

#include "kernel/filter/network_sheet.h"
#include "kernel/util/atomics.h"

#define METER_MIDDLE_GREY 0.18f
#define METER_LOG_OFFSET 256.0f
#define METER_LOG_SCALE 0x1p16f
#define BRIGHTEST_FEATURE 1e9f
#define DARK_FEATURE 0x1p-7f

/* Training shows the network about this many samples at most. */
#define TRUSTED_SAMPLES 1024.0f

HELIO_KERNEL uint32_t meter_blocks_along(uint32_t pixels)
{
    return (pixels + METER_BLOCK - 1) / METER_BLOCK;
}

/* Whether it has more than the rounding of floats and of the film's units can show. */
HELIO_KERNEL bool has_noise(const GuidedPixel *pixel, float film_scale)
{
    const float units = vec3_mean(vec4_xyz(pixel->color)) * film_scale;
    return square(pixel->noise * film_scale) > fmaf(1e-6f, units, 2.0f) * units + 1.0f;
}

/* Single pixels of few samples are often black, so the logarithms are of blocks' means. They are
 * in the film's units, which follow the scene's brightness exactly. */
HELIO_KERNEL void network_meter_block(const KernelScene *scene, const NetworkArgs *args,
                                      uint32_t block)
{
    const uint32_t across = meter_blocks_along(scene->width);
    const uint32_t down = meter_blocks_along(scene->height);
    const uint32_t view = block / across / down;
    const uint32_t left = block % across * METER_BLOCK;
    const uint32_t top = block / across % down * METER_BLOCK;
    const float scale = world_of_view(scene, view)->film.scale;
    float light = 0.0f;
    float coverage = 0.0f;
    bool is_noisy = false;
    for (uint32_t y = top; y < min_uint(top + METER_BLOCK, scene->height); y++) {
        const GuidedPixel *row = args->guided + (size_t)(view * scene->height + y) * scene->width;
        for (uint32_t x = left; x < min_uint(left + METER_BLOCK, scene->width); x++) {
            const GuidedPixel pixel = row[x];
            light += vec3_mean(guided_scattered(&pixel));
            coverage += pixel.coverage;
            is_noisy |= has_noise(&pixel, scale);
        }
    }
    ViewMeter *meter = &args->meters[view];
    if (is_noisy)
        atomic_add_u64(&meter->noisy_blocks, 1);
    if (!(light > 0.0f && coverage > 0.0f))
        return;
    const float units = light / coverage * scale;
    const float stops = clamp_float(log2f(units), -128.0f, 128.0f);
    const uint64_t weight = (uint32_t)ceilf(coverage);
    atomic_add_u64(&meter->weights, weight);
    atomic_add_u64(&meter->weighted_logs,
                   weight * (uint32_t)((stops + METER_LOG_OFFSET) * METER_LOG_SCALE));
}

HELIO_KERNEL float metered_gain(const KernelScene *scene, const NetworkArgs *args, uint32_t view)
{
    const ViewMeter *meter = &args->meters[view];
    if (meter->weights == 0)
        return 1.0f;
    const float stops = (float)meter->weighted_logs / (float)meter->weights / METER_LOG_SCALE;
    const float gain = METER_MIDDLE_GREY * exp2f(METER_LOG_OFFSET - stops);
    return min_float(gain * world_of_view(scene, view)->film.scale, 1e38f);
}

HELIO_KERNEL float exposed_feature(float light, float gain)
{
    return min_float(light * gain, BRIGHTEST_FEATURE);
}

HELIO_KERNEL Vec3 exposed_scattered(const GuidedPixel *pixel, float gain)
{
    return vec3_min(vec3_scale(guided_scattered(pixel), gain), vec3_splat(BRIGHTEST_FEATURE));
}

/* How a pixel differs from the four beside it. */
typedef struct Contrast {
    float bend;       /* The Laplacian of log depth. */
    float difference; /* In brightness, over its standard error. */
} Contrast;

HELIO_KERNEL Contrast measure_contrast(const KernelScene *scene, const NetworkArgs *args,
                                       PixelPlace place, const GuidedPixel *own, float gain)
{
    float light = 0.0f;
    float variance = 0.0f;
    float bend = 0.0f;
    for (int32_t side = 0; side < 4; side++) {
        const int32_t step = side & 1 ? 1 : -1;
        const GuidedPixel other =
            args->guided[pixel_near(scene, place, side < 2 ? step : 0, side < 2 ? 0 : step)];
        light += vec3_mean(exposed_scattered(&other, gain));
        variance += square(exposed_feature(other.noise, gain));
        bend += other.coverage > 0.0f ? other.log_depth - own->log_depth : 0.0f;
    }
    const float error = sqrtf(square(exposed_feature(own->noise, gain)) + variance / 16.0f);
    const Contrast contrast = {own->coverage > 0.0f ? bend : 0.0f,
                               (vec3_mean(exposed_scattered(own, gain)) - 0.25f * light) /
                                   (error + 0x1p-10f)};
    return contrast;
}

/* Each is scaled to lie mostly between -1 and 1. */
HELIO_KERNEL void network_write_features(const KernelScene *scene, const NetworkArgs *args,
                                         uint32_t index)
{
    const PixelPlace place =
        sheet_place_in_film(scene, &args->sheet, place_in_sheet(&args->sheet, 0, index));
    const GuidedPixel pixel = args->guided[pixel_near(scene, place, 0, 0)];
    const float gain = metered_gain(scene, args, place.view);
    const Vec3 light = exposed_scattered(&pixel, gain);
    const float relative_noise =
        exposed_feature(pixel.noise, gain) / (vec3_mean(light) + DARK_FEATURE);
    const Contrast contrast = measure_contrast(scene, args, place, &pixel, gain);

    FourFloats lights =
        four_floats(light.x, light.y, light.z, exposed_feature(vec3_mean(pixel.seen), gain));
    FourFloats albedo = four_floats(pixel.albedo.x, pixel.albedo.y, pixel.albedo.z, 0.0f);
    FourFloats logs =
        four_floats(1.0f + 64.0f * fabsf(contrast.bend), relative_noise + 0x1p-8f,
                    1.0f + fabsf(contrast.difference), min_float(pixel.samples, TRUSTED_SAMPLES));
    for (int i = 0; i < 4 / LANE_COUNT; i++) {
        lights.lanes[i] = 0.25f * lanes_log2(lights.lanes[i] + DARK_FEATURE) + 0.625f;
        albedo.lanes[i] = 2.0f * lanes_sqrt(lanes_clamp(albedo.lanes[i], 0.0f, 4.0f)) - 1.0f;
        logs.lanes[i] = lanes_log2(logs.lanes[i]);
    }
    const float mirrored = pixel.jitter == JITTER_NONE ? pixel.mirrored - 2.0f : pixel.mirrored;
    const ChannelGroup first = {
        four_floats(lights.at[0], lights.at[1], lights.at[2], albedo.at[0]),
        four_floats(albedo.at[1], albedo.at[2], pixel.normal.x, pixel.normal.y)};
    const ChannelGroup second = {
        four_floats(pixel.normal.z, copysignf(0.25f * logs.at[0], contrast.bend),
                    0.25f * logs.at[1] + 1.0f, copysignf(0.5f * logs.at[2], contrast.difference)),
        four_floats(0.2f * logs.at[3] - 1.0f, pixel.coverage, mirrored, lights.at[3])};
    channels_store(args->features, 2 * (size_t)index, first);
    channels_store(args->features, 2 * (size_t)index + 1, second);
}
