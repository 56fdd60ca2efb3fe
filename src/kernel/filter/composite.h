/* The last step of a picture, after any denoiser. It adds what the radiance buffer leaves out: the
 * backdrop, whether seen directly or through glass, the caught shadow, and unlit colours. */
#pragma once

#include "kernel/filter/caught_shadow.h"
#include "kernel/filter/shadow_fade.h"

#define GLASS_FILTER_RADIUS 3
/* The squared difference, in variances, that divides a tap's weight by e. */
#define GLASS_FILTER_TOLERANCE 4.0f
/* A few samples may agree by chance, so a difference of one of them never counts as an edge. */
#define GLASS_LEAST_VARIANCE 1.0f

/* Close to exp(-x), and 0 from 8 on. */
HELIO_KERNEL float falloff(float x)
{
    return square(square(square(max_float(1.0f - 0.125f * x, 0.0f))));
}

HELIO_KERNEL Vec3 untoned_mean(const UntonedSum *sums, uint32_t pixel, uint32_t samples)
{
    return sums ? film_mean_color(sums[pixel].color, samples, UNTONED_SCALE) : vec3_splat(0.0f);
}

/* The variance of that mean's brightness. */
HELIO_KERNEL float untoned_variance(const UntonedSum *sums, uint32_t pixel, uint32_t samples)
{
    if (!sums)
        return 0.0f;
    const float squares = (float)sums[pixel].squares / (UNTONED_SCALE * (float)samples);
    const float mean = vec3_mean(untoned_mean(sums, pixel, samples));
    return max_float(squares - square(mean), 0.0f) / (float)samples;
}

/* How much of the backdrop shows through glass. Whether glass reflects or transmits a ray is a
 * random choice, so with a denoiser this is averaged with the neighbours that agree within their
 * noise. Pixels on the glass's outline are left out of that, so that it stays sharp. */
HELIO_KERNEL Vec3 composite_through_glass(const KernelScene *scene, const CompositeArgs *args,
                                          uint32_t pixel, uint32_t samples)
{
    const KernelFilm *film = &scene->film;
    const Vec3 own = untoned_mean(film->through_glass, pixel, samples);
    if (!args->is_filtered || vec3_max_component(own) == 0.0f ||
        film->radiance[pixel].transparent_samples != 0)
        return own;
    const float own_variance = untoned_variance(film->through_glass, pixel, samples);
    const PixelPlace place = place_of_pixel(scene, pixel);
    Vec3 sum = vec3_splat(0.0f);
    float weights = 0.0f;
    FOR_WINDOW (GLASS_FILTER_RADIUS) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        if (other == NO_INDEX || film->radiance[other].transparent_samples != 0)
            continue;
        const uint32_t count = film_pixel_samples(film, other, args->samples);
        const Vec3 tap = untoned_mean(film->through_glass, other, count);
        const float noise =
            max_float(own_variance + untoned_variance(film->through_glass, other, count),
                      GLASS_LEAST_VARIANCE / square((float)samples));
        const float change = vec3_max_component(vec3_abs(vec3_sub(tap, own)));
        const float weight = falloff(square(change) / (GLASS_FILTER_TOLERANCE * noise) +
                                     (float)(dx * dx + dy * dy) / square(GLASS_FILTER_RADIUS));
        sum = vec3_add_scaled(sum, tap, weight);
        weights += weight;
    }
    return vec3_scale(sum, 1.0f / weights);
}

/* The share of each channel's light that the floor loses. Under coloured glass they differ. With a
 * denoiser, the hue is that of the pixels around too. */
HELIO_KERNEL Vec3 composite_darkness(const KernelScene *scene, const CompositeArgs *args,
                                     uint32_t pixel)
{
    const KernelFilm *film = &scene->film;
    const float darkness =
        min_float(args->shadow[pixel].darkness * shadow_fade(scene, pixel), 1.0f);
    if (!film->glass_shadow || darkness == 0.0f)
        return vec3_splat(darkness);
    const PixelPlace place = place_of_pixel(scene, pixel);
    Vec3 tint = vec3_splat(0.0f);
    float lost = 1e-20f;
    FOR_WINDOW (args->is_filtered ? GLASS_FILTER_RADIUS : 0) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        if (other == NO_INDEX)
            continue;
        tint = vec3_add(tint, film_mean_color(film->glass_shadow[other].tint, 1, CATCHER_SCALE));
        lost += (float)film->catcher[other].lost / CATCHER_SCALE;
    }
    const Vec3 lost_share = vec3_add_scaled(vec3_splat(1.0f), tint, -1.0f / lost);
    return vec3_scale(vec3_clamp(lost_share, 0.0f, 1.0f), darkness);
}

HELIO_KERNEL void composite_pixel(const KernelScene *scene, const CompositeArgs *args,
                                  uint32_t pixel)
{
    const KernelFilm *film = &scene->film;
    const KernelEnvironment *sky = &scene->environment;
    const uint32_t samples = film_pixel_samples(film, pixel, args->samples);
    const Vec4 picture = args->picture[pixel];
    Vec3 toned = vec4_xyz(picture);
    /* How much of the backdrop is hidden, in each channel. */
    Vec3 opacity =
        vec3_sub(vec3_splat(picture.w), composite_through_glass(scene, args, pixel, samples));
    if (args->shadow) {
        const Vec3 darkness = composite_darkness(scene, args, pixel);
        const Vec3 floor = shadow_backdrop(scene, pixel, samples);
        const Vec3 taken = vec3_mul(floor, darkness);
        if (sky->hidden)
            opacity = vec3_add(opacity, taken);
        else
            toned = vec3_max(vec3_sub(toned, taken), vec3_splat(0.0f));
    }
    opacity = vec3_min(opacity, vec3_splat(1.0f));
    /* One alpha cannot tint what lies behind it. So coloured glass and its shadow are as opaque as
     * in their darkest channel, and add the rest as colour, which is exact over white. */
    const float alpha = sky->transparent ? max_float(vec3_max_component(opacity), 0.0f) : 1.0f;
    const Vec3 shown = vec3_sub(vec3_splat(alpha), opacity);
    const Vec3 untoned = vec3_add(untoned_mean(film->unlit, pixel, samples),
                                  sky->transparent ? shown : vec3_mul(shown, sky->background));
    args->result[pixel] = vec4(vec3_add(toned, untoned), alpha);
    if (!args->untoned)
        return;
    const float unlit = film->unlit ? (float)film->unlit[pixel].direct_samples / (float)samples : 0;
    args->untoned[pixel] = vec4(untoned, max_float(picture.w - unlit, 0.0f));
}
