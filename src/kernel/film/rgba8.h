/* A developed picture as 8-bit colour with straight alpha, as a PNG has it. */
#pragma once

#include "kernel/pixel_kernel_data.h"
#include "kernel/util/tone_map.h"

HELIO_KERNEL void tone_map_pixel(const KernelScene *scene, const ToneMapArgs *args, uint32_t pixel)
{
    (void)scene;
    const ToneMapping *mapping = args->mapping;
    const Vec4 color = args->picture[pixel];
    const float alpha = clamp_float(color.w, 0.0f, 1.0f);
    if (args->untoned && has_untoned_part(color, args->untoned[pixel])) {
        args->rgba8[pixel] =
            tone_map_parts(mapping, args->gain, vec4_xyz(color), alpha, args->untoned[pixel]);
        return;
    }
    const Vec3 exposed = expose_light(vec4_xyz(color), alpha, args->gain);
    args->rgba8[pixel] =
        quantize_color(&mapping->of_curve, apply_tone_curve(mapping->curve, exposed), alpha);
}
