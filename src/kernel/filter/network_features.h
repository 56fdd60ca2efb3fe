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
#define DIVISOR_FLOOR 0.02f /* Added to the albedo, for the gloss on black paint. */

/* A pixel may be this bright after exposure, and also so many times as bright as its other samples
 * or a neighbour. */
#define LONE_SAMPLE_LIMIT 10.0f
#define SUPPORT_FACTOR 4.0f

/* Training shows the network about this many samples at most. */
#define TRUSTED_SAMPLES 1024.0f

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
    const uint32_t across = divide_up(scene->width, METER_BLOCK);
    const uint32_t down = divide_up(scene->height, METER_BLOCK);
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

HELIO_KERNEL void network_meter_view(const KernelScene *scene, const NetworkArgs *args,
                                     uint32_t view)
{
    ViewMeter *meter = &args->meters[view];
    meter->gain = 1.0f;
    if (meter->weights == 0)
        return;
    const float stops = (float)meter->weighted_logs / (float)meter->weights / METER_LOG_SCALE;
    const float gain = METER_MIDDLE_GREY * exp2f(METER_LOG_OFFSET - stops);
    meter->gain = min_float(gain * world_of_view(scene, view)->film.scale, 1e38f);
}

HELIO_KERNEL float exposed_feature(float light, float gain)
{
    return min_float(light * gain, BRIGHTEST_FEATURE);
}

HELIO_KERNEL Lanes light_feature(Lanes exposed)
{
    return 0.25f * lanes_log2(exposed + DARK_FEATURE) + 0.625f;
}

/* `side` is from 0 to 3. At the view's edge it may be the same place. */
HELIO_KERNEL PixelPlace place_beside(const KernelScene *scene, PixelPlace place, int32_t side)
{
    const int32_t step = side & 1 ? 1 : -1;
    if (side < 2)
        place.x = (int32_t)clamp_coordinate(place.x + step, scene->width);
    else
        place.y = (int32_t)clamp_coordinate(place.y + step, scene->height);
    return place;
}

/* It limits what one lone sample can add to a pixel's scattered light. Such a sample may be a
 * million times too bright, and would make a blotch of whatever it was averaged into. A mean less
 * its standard error is about what the other samples give. */
HELIO_KERNEL float share_of_light_kept(const KernelScene *scene, const NetworkArgs *args,
                                       PixelPlace place, const GuidedPixel *pixel)
{
    const float gain = args->meters[place.view].gain;
    const float own = vec3_mean(guided_scattered(pixel));
    float support = max_float(own - pixel->noise, 0.0f);
    if ((own - SUPPORT_FACTOR * support) * gain <= LONE_SAMPLE_LIMIT)
        return 1.0f;
    for (int32_t side = 0; side < 4; side++) {
        const PixelPlace beside = place_beside(scene, place, side);
        const GuidedPixel *other = &args->guided[pixel_near(scene, beside, 0, 0)];
        if (beside.x != place.x || beside.y != place.y)
            support = max_float(support, vec3_mean(guided_scattered(other)));
    }
    return min_float(fmaf(SUPPORT_FACTOR, support, LONE_SAMPLE_LIMIT / gain) / own, 1.0f);
}

/* A pixel's scattered light, limited and exposed. */
typedef struct ExposedLight {
    Vec3 color;
    float direct, noise;
} ExposedLight;

HELIO_KERNEL ExposedLight limit_and_expose(const KernelScene *scene, const NetworkArgs *args,
                                           PixelPlace place, const GuidedPixel *pixel)
{
    const float gain =
        args->meters[place.view].gain * share_of_light_kept(scene, args, place, pixel);
    const ExposedLight light = {
        vec3_min(vec3_scale(guided_scattered(pixel), gain), vec3_splat(BRIGHTEST_FEATURE)),
        exposed_feature(pixel->direct, gain), exposed_feature(pixel->noise, gain)};
    return light;
}

/* A pixel and the four beside it. The network sees logarithms, from which it cannot easily make
 * means. */
typedef struct Surroundings {
    float light, direct; /* Their mean brightnesses, exposed. */
    float bend;          /* The Laplacian of log depth. */
    float difference;    /* The pixel's brightness less the others', over its standard error. */
} Surroundings;

HELIO_KERNEL Surroundings measure_surroundings(const KernelScene *scene, const NetworkArgs *args,
                                               PixelPlace place, const GuidedPixel *own,
                                               ExposedLight exposed)
{
    float light = 0.0f;
    float direct = exposed.direct;
    float variance = 0.0f;
    float bend = 0.0f;
    KERNEL_UNROLLED
    for (int32_t side = 0; side < 4; side++) {
        const PixelPlace beside = place_beside(scene, place, side);
        const GuidedPixel other = args->guided[pixel_near(scene, beside, 0, 0)];
        const ExposedLight more = limit_and_expose(scene, args, beside, &other);
        light += vec3_mean(more.color);
        direct += more.direct;
        variance += square(more.noise);
        bend += other.coverage > 0.0f ? other.log_depth - own->log_depth : 0.0f;
    }
    const float own_light = vec3_mean(exposed.color);
    const float error = sqrtf(square(exposed.noise) + variance / 16.0f);
    const Surroundings around = {0.2f * (light + own_light), 0.2f * direct,
                                 own->coverage > 0.0f ? bend : 0.0f,
                                 (own_light - 0.25f * light) / (error + 0x1p-10f)};
    return around;
}

/* Each is scaled to lie mostly between -1 and 1. */
HELIO_KERNEL void network_write_features(const KernelScene *scene, const NetworkArgs *args,
                                         uint32_t index)
{
    const PixelPlace place =
        sheet_place_in_film(scene, &args->sheet, place_in_sheet(&args->sheet, 0, index));
    const GuidedPixel pixel = args->guided[pixel_near(scene, place, 0, 0)];
    const ExposedLight light = limit_and_expose(scene, args, place, &pixel);
    const float brightness = vec3_mean(light.color);
    const float seen = exposed_feature(vec3_mean(pixel.seen), args->meters[place.view].gain);
    const float relative_noise = light.noise / (brightness + DARK_FEATURE);
    const Surroundings around = measure_surroundings(scene, args, place, &pixel, light);

    ChannelGroup lights = {four_floats(light.color.x, light.color.y, light.color.z, seen),
                           four_floats(light.direct, max_float(brightness - light.direct, 0.0f),
                                       around.light, around.direct)};
    FourFloats albedo = four_floats(pixel.albedo.x, pixel.albedo.y, pixel.albedo.z, 0.0f);
    FourFloats logs =
        four_floats(1.0f + 64.0f * fabsf(around.bend), relative_noise + 0x1p-8f,
                    1.0f + fabsf(around.difference), min_float(pixel.samples, TRUSTED_SAMPLES));
    for (int i = 0; i < 4 / LANE_COUNT; i++) {
        lights.low.lanes[i] = light_feature(lights.low.lanes[i]);
        lights.high.lanes[i] = light_feature(lights.high.lanes[i]);
        albedo.lanes[i] =
            0.35f * lanes_log2(lanes_clamp(albedo.lanes[i], 0.0f, 4.0f) + DIVISOR_FLOOR) + 0.75f;
        logs.lanes[i] = lanes_log2(logs.lanes[i]);
    }
    const float normal_spread =
        sqrtf(max_float(1.0f - vec3_dot(pixel.normal, pixel.normal), 0.0f) + 1e-3f);
    const ChannelGroup surface = {
        four_floats(albedo.at[0], albedo.at[1], albedo.at[2], 2.0f * normal_spread),
        four_floats(pixel.normal.x, pixel.normal.y, pixel.normal.z - 0.5f,
                    copysignf(0.25f * logs.at[0], around.bend))};
    const ChannelGroup samples = {
        four_floats(0.25f * logs.at[1] + 1.0f, copysignf(0.5f * logs.at[2], around.difference),
                    0.2f * logs.at[3] - 1.0f, pixel.jitter - JITTER_ANTIALIASED),
        four_floats(1.0f - pixel.coverage, 1.0f - pixel.color.w, pixel.mirrored,
                    3.0f * pixel.occlusion)};
    channels_store(args->features, 3 * (size_t)index, lights);
    channels_store(args->features, 3 * (size_t)index + 1, surface);
    channels_store(args->features, 3 * (size_t)index + 2, samples);
}
