/* The images that Open Image Denoise is given, and the picture that is made from its result.
 *
 * It knows nothing of alpha. It would smooth the fall to black at a transparent edge as part of the
 * picture, and leave a dark fringe. So its images are divided by alpha, and are extended a few
 * pixels into the clear area. Multiplying by alpha again undoes both. */
#pragma once

#include "kernel/film/window.h"

#define BLEED_PIXELS 3

/* The nearest pixel that is not clear, if there is one close by; or else the pixel itself. */
HELIO_KERNEL uint32_t oidn_source(const KernelScene *scene, const GuidedPixel *guided,
                                  uint32_t pixel)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    uint32_t nearest = pixel;
    int32_t least = INT32_MAX;
    FOR_WINDOW (guided[pixel].color.w > 0.0f ? 0 : BLEED_PIXELS) {
        const uint32_t other = pixel_beside(scene, place, dx, dy);
        if (other != NO_INDEX && guided[other].color.w > 0.0f && dx * dx + dy * dy < least) {
            least = dx * dx + dy * dy;
            nearest = other;
        }
    }
    return nearest;
}

/* In a sharp view, the sky and the emitters that are seen directly stay exactly as they are. */
HELIO_KERNEL Vec3 oidn_kept_light(const GuidedPixel *pixel)
{
    return pixel->jitter == JITTER_BLURRED ? vec3_splat(0.0f) : pixel->seen;
}

/* `index` counts from the start of the view. */
HELIO_KERNEL void oidn_write_images(const KernelScene *scene, const OidnArgs *args, uint32_t index)
{
    const GuidedPixel pixel =
        args->guided[oidn_source(scene, args->guided, args->first_pixel + index)];
    const float scale = pixel.color.w > 0.0f ? 1.0f / pixel.color.w : 1.0f;
    const Vec3 light =
        vec3_max(vec3_sub(vec4_xyz(pixel.color), oidn_kept_light(&pixel)), vec3_splat(0.0f));
    const size_t count = (size_t)scene->width * scene->height;
    args->images[OIDN_COLOR * count + index] = vec3_scale(light, scale);
    args->images[OIDN_ALBEDO * count + index] =
        vec3_clamp(vec3_scale(pixel.albedo, scale), 0.0f, 1.0f);
    args->images[OIDN_NORMAL * count + index] = vec3_scale(pixel.normal, pixel.coverage * scale);
}

HELIO_KERNEL void oidn_write_picture(const KernelScene *scene, const OidnArgs *args, uint32_t index)
{
    (void)scene;
    const GuidedPixel pixel = args->guided[args->first_pixel + index];
    /* Light must not be blurred into pixels that show no surface. */
    const bool is_empty = pixel.jitter != JITTER_BLURRED && pixel.coverage == 0.0f;
    args->picture[args->first_pixel + index] =
        vec4(vec3_add_scaled(oidn_kept_light(&pixel), args->images[index],
                             is_empty ? 0.0f : pixel.color.w),
             pixel.color.w);
}
