#include "denoise/straight_alpha.h"

#include <stddef.h>

#define BLEED_PIXELS 3

/* Clear pixels have no coverage, so here it marks those that have been given a colour. */
static void bleed_along(GuidedPixel *first, ptrdiff_t step, uint32_t count)
{
    int reach = 0;
    for (uint32_t i = 0; i < count; i++) {
        GuidedPixel *pixel = first + i * step;
        if (pixel->color.w > 0.0f || pixel->coverage > 0.0f) {
            reach = BLEED_PIXELS;
        } else if (reach > 0) {
            *pixel = pixel[-step];
            pixel->color.w = 0.0f;
            pixel->seen = vec3_splat(0.0f);
            reach--;
        }
    }
}

void straighten_alpha(GuidedPixel *pixels, uint32_t width, uint32_t height)
{
    bool has_clear = false;
    for (GuidedPixel *pixel = pixels; pixel < pixels + (size_t)width * height; pixel++) {
        const float alpha = pixel->color.w;
        has_clear |= alpha == 0.0f;
        if (alpha == 0.0f || alpha == 1.0f)
            continue;
        pixel->color = vec4(vec3_scale(vec4_xyz(pixel->color), 1.0f / alpha), alpha);
        pixel->albedo = vec3_clamp(vec3_scale(pixel->albedo, 1.0f / alpha), 0.0f, 1.0f);
        pixel->normal = vec3_scale(pixel->normal, 1.0f / alpha);
    }
    for (size_t y = 0; has_clear && y < height; y++) {
        bleed_along(pixels + y * width, 1, width);
        bleed_along(pixels + (y + 1) * width - 1, -1, width);
    }
    for (size_t x = 0; has_clear && x < width; x++) {
        bleed_along(pixels + x, width, height);
        bleed_along(pixels + (size_t)(height - 1) * width + x, -(ptrdiff_t)width, height);
    }
}
