/* The pixels round one pixel. */
#pragma once

#include "kernel/pixel_kernel_data.h"

typedef struct PixelPlace {
    int32_t x, y;
} PixelPlace;

HELIO_KERNEL PixelPlace place_of_pixel(const KernelScene *scene, uint32_t pixel)
{
    const PixelPlace place = {(int32_t)(pixel % scene->width), (int32_t)(pixel / scene->width)};
    return place;
}

/* NO_INDEX when it is off the picture. */
HELIO_KERNEL uint32_t pixel_at(uint32_t width, uint32_t height, int32_t x, int32_t y)
{
    return (uint32_t)x < width && (uint32_t)y < height ? (uint32_t)y * width + (uint32_t)x
                                                       : NO_INDEX;
}

HELIO_KERNEL uint32_t pixel_beside(const KernelScene *scene, PixelPlace place, int32_t dx,
                                   int32_t dy)
{
    return pixel_at(scene->width, scene->height, place.x + dx, place.y + dy);
}

/* A loop over the offsets `dx` and `dy` of a square. */
#define FOR_WINDOW(radius)                                                                         \
    for (int32_t dy = -(radius); dy <= (radius); dy++)                                             \
        for (int32_t dx = -(radius); dx <= (radius); dx++)
