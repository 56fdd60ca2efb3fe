/* Ending the caught shadow inside an automatically framed picture. No framing could hold the shadow
 * of a low sun, and a shadow that is cut off shows the picture's outline on any page. */
#pragma once

#include "kernel/film/window.h"

/* From the middle of the picture, as shares of half its width or height. */
#define SHADOW_FADE_START 0.65f
#define SHADOW_FADE_END 0.99f

/* It measures to the far side of the pixel, so the outermost ones are clear at any size. */
HELIO_KERNEL float cubed_offset_from_middle(int32_t index, uint32_t count)
{
    const float offset = (fabsf((float)(2 * index + 1) - (float)count) + 1.0f) / (float)count;
    return square(offset) * offset;
}

/* The share of the shadow that is kept. The fade follows a superellipse. A rectangle would show as
 * one, and an ellipse would take the shadow from under the ends of a wide model. */
HELIO_KERNEL float shadow_fade(const KernelScene *scene, uint32_t pixel)
{
    const PixelPlace place = place_of_pixel(scene, pixel);
    if (!scene->views[place.view].fades_shadow)
        return 1.0f;
    const float offset = cbrtf(cubed_offset_from_middle(place.x, scene->width) +
                               cubed_offset_from_middle(place.y, scene->height));
    return smooth_ramp(SHADOW_FADE_END, SHADOW_FADE_START, offset);
}
