/* The built-in denoiser: an a-trous wavelet filter (Dammertz et al. 2010), with edge-stopping by
 * normals, depth and each pixel's variance (Schied et al. 2017).
 *
 * It filters scattered light divided by albedo, so textures, emitters, the sky and alpha are
 * untouched, as are glints. Weights are nearly symmetric, so a firefly is spread out and not
 * lost. */
#pragma once

#include "kernel/filter/glint.h"

#define DENOISE_RADIUS 2
#define LARGEST_SIGNAL 1e15f

/* The remaining constants are fitted to a dozen scenes, at 1 to 128 samples. Each tolerance is the
 * amount that divides a tap's weight by e. */
#define NORMAL_TOLERANCE 0.2f  /* The squared difference of normals. */
#define DEPTH_TOLERANCE 4.0f   /* Log depth off the plane, over the angle to the tap. */
#define SLOPE_TOLERANCE 0.3f   /* The same, as a share of the plane's own slope. */
#define MIXING_TOLERANCE 0.25f /* Added to the first two where a pixel spans an edge. */
#define NOISE_TOLERANCE 8.0f   /* The squared difference in light, in variances. */
#define LEVEL_TIGHTENING 0.75f /* Scales the variance each time the taps spread. */

#define SPATIAL_NOISE_MARGIN 3.0f
#define POOLED_VARIANCE_SHARE 0.25f
/* A variance over the squared signal. Well below it, the variance is halved. */
#define GRAINY_VARIANCE 0.12f
#define DETAIL_VARIANCES 4.0f /* A change of this many variances is detail, not noise. */

/* Close to exp(-x), and 0 from 8 on. */
HELIO_KERNEL float falloff(float x)
{
    return square(square(square(max_float(1.0f - 0.125f * x, 0.0f))));
}

HELIO_KERNEL bool shows_surface(const FilterGuide *guide)
{
    return guide->albedo.x > 0.0f;
}

/* A typical radiance. Dividing by it keeps variances within the range of a float. */
HELIO_KERNEL float signal_unit(const KernelScene *scene)
{
    return FILM_TYPICAL_UNITS / scene->film.scale;
}

HELIO_KERNEL float signal_brightness(const KernelScene *scene, const GuidedPixel *pixel)
{
    const float albedo = vec3_mean(guided_albedo(pixel));
    return min_float(vec3_mean(guided_scattered(pixel)) / signal_unit(scene) / albedo,
                     LARGEST_SIGNAL);
}

/* Estimates from a pixel's two neighbours along one axis. */
typedef struct AxisSurvey {
    float slope;
    float variance; /* From how far it lies off the line through them. */
} AxisSurvey;

HELIO_KERNEL AxisSurvey survey_axis(const KernelScene *scene, const DenoiseArgs *args,
                                    uint32_t pixel, int32_t dx, int32_t dy)
{
    const GuidedPixel *centre = &args->guided[pixel];
    const PixelPlace place = place_of_pixel(scene, pixel);
    AxisSurvey survey = {0.0f, 0.0f};
    float count = 0.0f;
    float total = 0.0f;
    for (int32_t side = -1; side <= 1; side += 2) {
        const uint32_t other = pixel_beside(scene, place, side * dx, side * dy);
        if (other == NO_INDEX || args->guided[other].coverage == 0.0f)
            continue;
        /* The side with the gentler slope is the one that is not across an edge. */
        const float slope = (float)side * (args->guided[other].log_depth - centre->log_depth);
        if (count == 0.0f || fabsf(slope) < fabsf(survey.slope))
            survey.slope = slope;
        total += signal_brightness(scene, &args->guided[other]);
        count += 1.0f;
    }
    if (count > 0.0f)
        survey.variance =
            square(signal_brightness(scene, centre) - total / count) * count / (count + 1.0f);
    return survey;
}

HELIO_KERNEL void denoise_demodulate(const KernelScene *scene, const DenoiseArgs *args,
                                     uint32_t pixel)
{
    const GuidedPixel *guided = &args->guided[pixel];
    FilterGuide guide = {0};
    Vec4 signal = {0};
    if (guided->coverage > 0.0f) {
        const AxisSurvey across = survey_axis(scene, args, pixel, 1, 0);
        const AxisSurvey down = survey_axis(scene, args, pixel, 0, 1);
        guide.normal = guided->normal;
        guide.log_depth = guided->log_depth;
        guide.albedo = guided_albedo(guided);
        guide.spatial_variance = 0.5f * (across.variance + down.variance);
        guide.slope = vec2(across.slope, down.slope);
        const KernelCamera *camera = camera_of_pixel(scene, pixel);
        const float pixel_angle = 2.0f * camera->half_view.y / (float)scene->height *
                                  (camera->orthographic ? exp2f(-guide.log_depth) : 1.0f);
        guide.depth_tolerance = DEPTH_TOLERANCE * pixel_angle +
                                SLOPE_TOLERANCE * (fabsf(across.slope) + fabsf(down.slope));
        guide.glint_share = glint_share(scene, args->guided, pixel, signal_unit(scene));
        const float scale = (1.0f - guide.glint_share) / signal_unit(scene);
        const Vec3 light = vec3_scale(guided_scattered(guided), scale);
        const float noise = guided->noise * scale / vec3_mean(guide.albedo);
        signal = vec4(vec3_clamp(divide_by_albedo(light, guide.albedo), 0.0f, LARGEST_SIGNAL),
                      square(min_float(noise, LARGEST_SIGNAL)));
        /* Reprojection smooths noise, so that neighbours no longer show how large it is. */
        if (guided->frames > 1.0f)
            guide.spatial_variance = max_float(guide.spatial_variance, signal.w);
    }
    args->guides[pixel] = guide;
    args->to[pixel] = signal;
}

/* An argument for falloff, which is 0 for the same surface. A pixel that spans an edge has a short
 * normal and an intermediate depth. Both tolerances widen for it, so that it finds neighbours on
 * either side. */
HELIO_KERNEL float surface_distance(const FilterGuide *centre, const FilterGuide *other, float dx,
                                    float dy)
{
    const float mixing = max_float(1.0f - vec3_dot(centre->normal, centre->normal), 0.0f);
    const Vec3 turn = vec3_sub(centre->normal, other->normal);
    const float off_plane =
        other->log_depth - centre->log_depth - fmaf(centre->slope.x, dx, centre->slope.y * dy);
    const float allowed = (fabsf(dx) + fabsf(dy)) * centre->depth_tolerance;
    return vec3_dot(turn, turn) / fmaf(MIXING_TOLERANCE, mixing, NORMAL_TOLERANCE) +
           square(off_plane / fmaf(MIXING_TOLERANCE, mixing, allowed + 1e-6f));
}

/* The variance of a few samples is noisy, and too high when they are well stratified. It is
 * therefore pooled with its neighbours', and limited by the actual differences between pixels. */
HELIO_KERNEL void denoise_estimate_noise(const KernelScene *scene, const DenoiseArgs *args,
                                         uint32_t pixel)
{
    const FilterGuide centre = args->guides[pixel];
    if (!shows_surface(&centre)) {
        args->to[pixel] = args->from[pixel];
        return;
    }
    const PixelPlace place = place_of_pixel(scene, pixel);
    float weights = 1e-20f;
    float sampled = 0.0f;
    float spatial = 0.0f;
    FOR_WINDOW (DENOISE_RADIUS + 1) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        if (other == NO_INDEX)
            continue;
        const FilterGuide guide = args->guides[other];
        const float weight = vec3_mean(guide.albedo) *
                             falloff(surface_distance(&centre, &guide, (float)dx, (float)dy));
        weights += weight;
        sampled = fmaf(weight, args->from[other].w, sampled);
        spatial = fmaf(weight, guide.spatial_variance, spatial);
    }
    const Vec4 signal = args->from[pixel];
    const float borne_out = min_float(SPATIAL_NOISE_MARGIN * spatial / (sampled + 1e-30f), 1.0f);
    const float variance =
        borne_out * mix_float(signal.w, sampled / weights, POOLED_VARIANCE_SHARE);
    /* In a picture that is nearly clean, more of what differs is detail. */
    const float grain =
        variance / (fmaf(GRAINY_VARIANCE, square(vec3_mean(vec4_xyz(signal))), variance) + 1e-30f);
    args->to[pixel] = vec4(vec4_xyz(signal), variance * mix_float(0.5f, 1.0f, grain));
}

/* The squared difference of two signals, in the channels that both surfaces reflect. */
HELIO_KERNEL float signal_difference(Vec4 a, Vec4 b, Vec3 albedo_a, Vec3 albedo_b)
{
    const Vec3 shared = vec3_min(albedo_a, albedo_b);
    const Vec3 step = vec3_sub(vec4_xyz(a), vec4_xyz(b));
    return vec3_dot(vec3_mul(step, step), shared) / (shared.x + shared.y + shared.z);
}

HELIO_KERNEL float spline_weight(int32_t offset)
{
    return offset == 0 ? 6.0f : (offset == 1 || offset == -1 ? 4.0f : 1.0f);
}

/* Each channel is weighted by its albedo, since a red surface says nothing about green light. */
HELIO_KERNEL void denoise_filter(const KernelScene *scene, const DenoiseArgs *args, uint32_t pixel)
{
    const FilterGuide centre = args->guides[pixel];
    const Vec4 own = args->from[pixel];
    if (!shows_surface(&centre)) {
        args->to[pixel] = own;
        return;
    }
    const PixelPlace place = place_of_pixel(scene, pixel);
    Vec3 light = vec3_splat(0.0f);
    Vec3 weights = vec3_splat(0.0f);
    float variance = 0.0f;
    FOR_WINDOW (DENOISE_RADIUS) {
        const int32_t right = dx * args->stride;
        const int32_t down = dy * args->stride;
        const uint32_t other = pixel_beside(scene, place, right, down);
        if (other == NO_INDEX || !shows_surface(&args->guides[other]))
            continue;
        const FilterGuide guide = args->guides[other];
        const Vec4 signal = args->from[other];
        const float distance = surface_distance(&centre, &guide, (float)right, (float)down) +
                               signal_difference(own, signal, centre.albedo, guide.albedo) /
                                   fmaf(NOISE_TOLERANCE, own.w + signal.w, 1e-30f);
        const Vec3 weight =
            vec3_scale(guide.albedo, spline_weight(dx) * spline_weight(dy) * falloff(distance));
        light = vec3_add(light, vec3_mul(weight, vec4_xyz(signal)));
        weights = vec3_add(weights, weight);
        variance = fmaf(square(vec3_mean(weight)), signal.w, variance);
    }
    args->to[pixel] = vec4(divide_by_albedo(light, weights),
                           LEVEL_TIGHTENING * variance / square(vec3_mean(weights)));
}

/* If the filter removed more than noise can explain, the excess was detail, and is restored. */
HELIO_KERNEL void denoise_remodulate(const KernelScene *scene, const DenoiseArgs *args,
                                     uint32_t pixel)
{
    const GuidedPixel *guided = &args->guided[pixel];
    const FilterGuide *centre = &args->guides[pixel];
    if (!shows_surface(centre)) {
        args->to[pixel] = guided->color;
        return;
    }
    const PixelPlace place = place_of_pixel(scene, pixel);
    float removed = 1e-30f;
    float noise = 0.0f;
    FOR_WINDOW (DENOISE_RADIUS) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        if (other == NO_INDEX || !shows_surface(&args->guides[other]))
            continue;
        const Vec3 albedo = args->guides[other].albedo;
        const Vec4 noisy = args->noisy[other];
        const float weight = spline_weight(dx) * spline_weight(dy) * square(vec3_mean(albedo));
        removed =
            fmaf(weight, signal_difference(noisy, args->from[other], albedo, albedo), removed);
        noise = fmaf(weight, noisy.w, noise);
    }
    const float detail = max_float(1.0f - DETAIL_VARIANCES * noise / removed, 0.0f);
    const Vec3 light = vec3_mix(vec4_xyz(args->from[pixel]), vec4_xyz(args->noisy[pixel]), detail);
    const Vec3 unfiltered =
        vec3_add_scaled(guided->seen, guided_scattered(guided), centre->glint_share);
    args->to[pixel] =
        vec4(vec3_add_scaled(unfiltered, vec3_mul(light, centre->albedo), signal_unit(scene)),
             guided->color.w);
}
