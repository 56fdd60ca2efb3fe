/* From the film's sums to a picture, and to the guided pixels that the denoisers take. */
#pragma once

#include "kernel/film/guides.h"
#include "kernel/pixel_kernel_data.h"

/* A pixel's number of samples, given the number that the open pixels have. */
HELIO_KERNEL uint32_t film_pixel_samples(const KernelFilm *film, uint32_t pixel, uint32_t samples)
{
    return film->stopped_at && film->stopped_at[pixel] ? film->stopped_at[pixel] : samples;
}

HELIO_KERNEL float view_jitter(const KernelScene *scene, uint32_t pixel)
{
    if (camera_of_pixel(scene, pixel)->aperture > 0.0f || (scene->features & FEATURE_MOTION) ||
        scene->alpha_offsets)
        return JITTER_BLURRED;
    return scene->filter == FILTER_CENTRE ? JITTER_NONE : JITTER_ANTIALIASED;
}

/* Its z points back along the pixel's ray, and its x to the right of the picture. */
HELIO_KERNEL Frame frame_of_pixel(const KernelScene *scene, uint32_t pixel)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    const KernelCamera *camera = &scene->views[place.view].camera;
    const Ray local =
        camera_local_ray(scene, camera, (uint32_t)place.x, (uint32_t)place.y, vec2(0.0f, 0.0f));
    return frame_with_tangent(vec3_negate(camera_ray_to_world(&local, &camera->pose).direction),
                              affine_direction(&camera->pose, vec3(1.0f, 0.0f, 0.0f)));
}

HELIO_KERNEL void develop_pixel(const KernelScene *scene, const DevelopArgs *args, uint32_t pixel)
{
    const KernelFilm *film = &scene->film;
    const uint32_t samples = film_pixel_samples(film, pixel, args->samples);
    const Vec4 color = film_resolve(film->radiance[pixel], samples, film->scale);
    args->picture[pixel] = color;
    if (!args->guided)
        return;
    const GuideSum *sum = &film->guides[pixel];
    GuidedPixel out = {0};
    out.color = color;
    out.albedo = film_mean_color(sum->albedo, samples, GUIDE_SCALE);
    out.seen = film_mean_color(sum->seen, samples, film->scale);
    /* With only one sample, the noise is assumed to equal the brightness. */
    out.noise =
        samples > 1 ? film_standard_error(film, pixel, samples) : vec3_mean(guided_scattered(&out));
    out.coverage = (float)sum->hits / (float)samples;
    out.mirrored = (float)sum->mirrored / (float)samples;
    out.frames = 1.0f;
    out.samples = (float)samples;
    out.jitter = view_jitter(scene, pixel);
    out.direct =
        max_float((float)sum->direct / (float)samples / film->scale - vec3_mean(out.seen), 0.0f);
    out.occlusion = (float)sum->occlusion / ((float)samples * GUIDE_SCALE);
    if (sum->surfaces > 0) {
        const Frame frame = frame_of_pixel(scene, pixel);
        const Vec3 shifted = film_mean_color(sum->normal, (uint32_t)sum->surfaces, GUIDE_SCALE);
        out.normal = frame_to_local(&frame, vec3_sub(shifted, vec3_splat(GUIDE_NORMAL_OFFSET)));
    }
    if (sum->hits > 0)
        out.log_depth = (float)((double)sum->log_depth / ((double)sum->hits * (double)GUIDE_SCALE) -
                                (double)GUIDE_LOG_DEPTH_OFFSET);
    args->guided[pixel] = out;
}
