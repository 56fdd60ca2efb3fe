/* Finding a pixel's view and its neighbours from its index in the film. */
#pragma once

#include "kernel/pixel_kernel_data.h"

typedef struct PixelPlace {
    int32_t x, y;
    uint32_t view;
} PixelPlace;

HELIO_KERNEL PixelPlace place_of_pixel(const KernelScene *scene, uint32_t pixel)
{
    const uint32_t row = pixel / scene->width;
    const PixelPlace place = {(int32_t)(pixel % scene->width), (int32_t)(row % scene->height),
                              row / scene->height};
    return place;
}

HELIO_KERNEL const KernelScene *world_of_pixel(const KernelScene *scene, uint32_t pixel)
{
    return scene->worlds ? world_of_view(scene, pixel / (scene->width * scene->height)) : scene;
}

HELIO_KERNEL const KernelCamera *camera_of_pixel(const KernelScene *scene, uint32_t pixel)
{
    return &scene->views[place_of_pixel(scene, pixel).view].camera;
}

/* NO_INDEX when it is off the picture. */
HELIO_KERNEL uint32_t pixel_at(uint32_t width, uint32_t height, int32_t x, int32_t y)
{
    return (uint32_t)x < width && (uint32_t)y < height ? (uint32_t)y * width + (uint32_t)x
                                                       : NO_INDEX;
}

/* NO_INDEX when it is off the view. */
HELIO_KERNEL uint32_t pixel_beside(const KernelScene *scene, PixelPlace place, int32_t dx,
                                   int32_t dy)
{
    const uint32_t pixel = pixel_at(scene->width, scene->height, place.x + dx, place.y + dy);
    return pixel == NO_INDEX ? NO_INDEX : place.view * scene->width * scene->height + pixel;
}

/* A loop over the offsets `dx` and `dy` of a square. */
#define FOR_WINDOW(radius)                                                                         \
    for (int32_t dy = -(radius); dy <= (radius); dy++)                                             \
        for (int32_t dx = -(radius); dx <= (radius); dx++)
