/* Temporal denoising: each pixel is averaged with what the same surface point showed before.
 *
 * History is dropped where the point was hidden, and fades where the light on it has changed by
 * more than noise can explain. Where nothing moves, the result is the plain mean of the frames. */
#pragma once

#include "kernel/filter/origins.h"

#define STILL_PIXELS 0.02f /* Less motion than this counts as none. */
#define MOST_FRAMES 64.0f

/* Resampling blurs a little each time, and reflections do not move with their surface. */
#define MOST_MOVING_FRAMES 24.0f
#define MOST_EDGE_FRAMES 4.0f
#define MOST_MIRRORED_FRAMES 2.0f
#define LEAST_NEW_TEXTURE 0.25f /* The current frame's share of a moving albedo. */

#define CHANGE_RADIUS 3
#define CHANGE_SIGNIFICANCE 3.0f /* In variances of a window's mean. */
#define CHANGE_WEIGHT 2.0f       /* Stratified samples are less noisy than their variance says. */

/* Whether a pixel of the last frame showed the surface that `origin` lies on. */
HELIO_KERNEL bool showed_origin(const TemporalArgs *args, const Origin *origin, uint32_t pixel)
{
    if (pixel == NO_INDEX || args->past_landmarks[pixel].object != origin->landmark.object)
        return false;
    if (origin->landmark.object == NO_INDEX)
        return true;
    const Vec3 apart = vec3_sub(args->past_landmarks[pixel].position, origin->landmark.position);
    const float distance = vec3_length(apart);
    return distance < 50.0f * origin->footprint &&
           fabsf(vec3_dot(apart, origin->normal)) < fmaf(0.1f, distance, 1.5f * origin->footprint);
}

HELIO_KERNEL bool nothing_moves_near(const KernelScene *scene, const TemporalArgs *args,
                                     PixelPlace place)
{
    if (args->past.width != scene->width || args->past.height != scene->height)
        return false;
    FOR_WINDOW (1) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        if (other == NO_INDEX)
            continue;
        const Origin *origin = &args->origins[other];
        /* An orthographic camera sees one point of the sky, which has no place in the picture. */
        const bool is_placeless =
            scene->views->camera.orthographic && origin->landmark.object == NO_INDEX;
        const float travel = fabsf(origin->place.x - (float)(place.x + dx)) +
                             fabsf(origin->place.y - (float)(place.y + dy));
        if ((travel > STILL_PIXELS && !is_placeless) || !showed_origin(args, origin, other))
            return false;
    }
    return true;
}

/* The parts of history that are resampled. */
typedef struct HistoryTexel {
    Vec3 scattered, albedo, seen;
    Vec3 rest; /* Alpha, coverage and frames. */
    float direct, occlusion;
} HistoryTexel;

HELIO_KERNEL HistoryTexel history_texel(const GuidedPixel *pixel)
{
    const HistoryTexel texel = {guided_scattered(pixel),
                                pixel->albedo,
                                pixel->seen,
                                vec3(pixel->color.w, pixel->coverage, pixel->frames),
                                pixel->direct,
                                pixel->occlusion};
    return texel;
}

HELIO_KERNEL HistoryTexel history_add_scaled(HistoryTexel sum, HistoryTexel more, float weight)
{
    const HistoryTexel result = {
        vec3_add_scaled(sum.scattered, more.scattered, weight),
        vec3_add_scaled(sum.albedo, more.albedo, weight),
        vec3_add_scaled(sum.seen, more.seen, weight),
        vec3_add_scaled(sum.rest, more.rest, weight),
        fmaf(more.direct, weight, sum.direct),
        fmaf(more.occlusion, weight, sum.occlusion),
    };
    return result;
}

/* Clamps the cubic estimate to a symmetric range round the bilinear one, to prevent ringing. */
HELIO_KERNEL Vec3 limit_overshoot(Vec3 cubic, Vec3 bilinear)
{
    return vec3_min(vec3_max(cubic, vec3_scale(bilinear, 0.7f)), vec3_scale(bilinear, 1.3f));
}

HELIO_KERNEL float catmull_rom_weight(float offset)
{
    const float x = fabsf(offset);
    return x < 1.0f ? fmaf(x * x, fmaf(1.5f, x, -2.5f), 1.0f)
                    : -0.5f * (x - 1.0f) * square(2.0f - x);
}

typedef struct Resampled {
    HistoryTexel texel;
    float noise;
    float share;   /* The bilinear weight of those pixels that showed the surface. */
    bool is_whole; /* All sixteen pixels of the cubic filter showed it. */
} Resampled;

HELIO_KERNEL Resampled resample_history(const TemporalArgs *args, const Origin *origin)
{
    const int32_t left = (int32_t)floorf(origin->place.x);
    const int32_t top = (int32_t)floorf(origin->place.y);
    const HistoryTexel none = {0};
    HistoryTexel bilinear = none;
    HistoryTexel cubic = none;
    Resampled result = {none, 0.0f, 0.0f, true};
    for (int32_t y = top - 1; y <= top + 2; y++) {
        for (int32_t x = left - 1; x <= left + 2; x++) {
            const uint32_t other = pixel_at(args->past.width, args->past.height, x, y);
            if (!showed_origin(args, origin, other)) {
                result.is_whole = false;
                continue;
            }
            const Vec2 off = vec2((float)x - origin->place.x, (float)y - origin->place.y);
            const float tent =
                max_float(1.0f - fabsf(off.x), 0.0f) * max_float(1.0f - fabsf(off.y), 0.0f);
            const HistoryTexel texel = history_texel(&args->past_pixels[other]);
            bilinear = history_add_scaled(bilinear, texel, tent);
            cubic = history_add_scaled(cubic, texel,
                                       catmull_rom_weight(off.x) * catmull_rom_weight(off.y));
            result.noise = fmaf(tent, args->past_pixels[other].noise, result.noise);
            result.share += tent;
        }
    }
    const float scale = 1.0f / max_float(result.share, 1e-6f);
    result.texel = history_add_scaled(none, bilinear, scale);
    result.noise *= scale;
    if (result.is_whole) {
        result.texel.scattered = limit_overshoot(cubic.scattered, bilinear.scattered);
        result.texel.albedo = limit_overshoot(cubic.albedo, bilinear.albedo);
        result.texel.seen = limit_overshoot(cubic.seen, bilinear.seen);
    }
    return result;
}

/* Applies the history's lighting to a mix of its own albedo and the current frame's. Beside an edge
 * it uses only the current albedo, since its own is blended with what was behind the edge. */
HELIO_KERNEL void temporal_reproject(const KernelScene *scene, const TemporalArgs *args,
                                     uint32_t pixel)
{
    GuidedPixel out = args->guided[pixel];
    out.frames = 0.0f;
    if (!args->past_landmarks) {
        args->reprojected[pixel] = out;
        return;
    }
    if (nothing_moves_near(scene, args, place_of_pixel(scene, pixel))) {
        args->reprojected[pixel] = args->past_pixels[pixel];
        return;
    }
    const Resampled old = resample_history(args, &args->origins[pixel]);
    const HistoryTexel *texel = &old.texel;
    if (old.share > 0.05f && texel->rest.y > 0.0f) {
        const bool is_mirrored = out.mirrored > 0.0f;
        const float fresh = old.is_whole ? LEAST_NEW_TEXTURE : 1.0f;
        const float most_frames = is_mirrored
                                      ? MOST_MIRRORED_FRAMES
                                      : (old.is_whole ? MOST_MOVING_FRAMES : MOST_EDGE_FRAMES);
        const Vec3 light = divide_by_albedo(
            texel->scattered, vec3_add(texel->albedo, vec3_splat(ALBEDO_FLOOR * texel->rest.y)));
        out.albedo = vec3_mix(texel->albedo, out.albedo, is_mirrored ? 1.0f : fresh);
        out.seen = vec3_mix(texel->seen, out.seen, fresh);
        out.coverage = mix_float(texel->rest.y, out.coverage, fresh);
        out.color = vec4(vec3_add(out.seen, vec3_mul(light, guided_albedo(&out))),
                         mix_float(texel->rest.x, out.color.w, fresh));
        const float direct_share =
            min_float(texel->direct / max_float(vec3_mean(texel->scattered), 1e-30f), 1.0f);
        out.direct = direct_share * vec3_mean(guided_scattered(&out));
        out.occlusion = texel->occlusion;
        out.noise = old.noise;
        out.frames = min_float(texel->rest.z, most_frames);
    }
    args->reprojected[pixel] = out;
}

/* Sums over a window of how the frame differs from its history, in units of the centre's light. */
typedef struct TemporalChange {
    float count, total;
    float variance; /* Of one frame. */
} TemporalChange;

/* The squared change that noise cannot explain, over one frame's variance. */
HELIO_KERNEL float change_significance(const TemporalChange *change, float threshold)
{
    return max_float(square(change->total) / (change->variance + 1e-12f) - threshold, 0.0f) /
           change->count;
}

HELIO_KERNEL TemporalChange change_add(TemporalChange change, float difference, float variance)
{
    const TemporalChange result = {change.count + 1.0f, change.total + difference,
                                   change.variance + variance};
    return result;
}

/* The current frame's weight that minimises the error, taking the change as the history's bias. */
HELIO_KERNEL float share_of_new_frame(const KernelScene *scene, const TemporalArgs *args,
                                      uint32_t pixel, float unit)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    TemporalChange near = {0.0f, 0.0f, 0.0f};
    TemporalChange wide = near;
    FOR_WINDOW (CHANGE_RADIUS) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        if (other == NO_INDEX || args->reprojected[other].frames == 0.0f)
            continue;
        const GuidedPixel *now = &args->guided[other];
        const GuidedPixel *old = &args->reprojected[other];
        const float difference =
            (vec3_mean(vec4_xyz(now->color)) - vec3_mean(vec4_xyz(old->color))) / unit;
        /* History remembers rare bright samples that this frame may have missed. */
        const float variance =
            max_float(square(now->noise / unit), square(old->noise / unit) * old->frames);
        wide = change_add(wide, difference, variance);
        if (dx * dx <= 1 && dy * dy <= 1)
            near = change_add(near, difference, variance);
    }
    const float bias = max_float(change_significance(&wide, CHANGE_SIGNIFICANCE),
                                 change_significance(&near, 2.0f * CHANGE_SIGNIFICANCE));
    const float frames = min_float(args->reprojected[pixel].frames, MOST_FRAMES);
    return 1.0f - 1.0f / (1.0f + 1.0f / frames + CHANGE_WEIGHT * min_float(bias, 1e9f));
}

HELIO_KERNEL void temporal_blend(const KernelScene *scene, const TemporalArgs *args, uint32_t pixel)
{
    const GuidedPixel *old = &args->reprojected[pixel];
    GuidedPixel out = args->guided[pixel];
    if (old->frames > 0.0f) {
        const float unit = vec3_mean(vec3_add(vec4_xyz(out.color), vec4_xyz(old->color))) +
                           1.0f / scene->film.scale;
        const float share = share_of_new_frame(scene, args, pixel, unit);
        out.color = vec4_mix(old->color, out.color, share);
        out.albedo = vec3_mix(old->albedo, out.albedo, share);
        out.seen = vec3_mix(old->seen, out.seen, share);
        out.coverage = mix_float(old->coverage, out.coverage, share);
        out.normal = vec3_mix(old->normal, out.normal, share);
        out.direct = mix_float(old->direct, out.direct, share);
        out.occlusion = mix_float(old->occlusion, out.occlusion, share);
        out.frames = 1.0f / share;
        out.samples *= out.frames;
        const float variance =
            mix_float(square(old->noise / unit) * old->frames, square(out.noise / unit), share);
        out.noise = unit * sqrtf(variance * share);
        if (args->guided[pixel].coverage == 0.0f)
            out.log_depth = old->log_depth;
    }
    args->blended[pixel] = out;
    args->picture[pixel] = out.color;
}
