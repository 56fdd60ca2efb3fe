/* Finding a pixel of the denoiser's sheet in the film, and reading and writing its channels. */
#pragma once

#include "kernel/film/window.h"
#include "kernel/util/lanes.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

typedef struct ChannelGroup {
    FourFloats low, high;
} ChannelGroup;

/* `index` counts groups of channels from the start of the array. */
HELIO_KERNEL ChannelGroup channels_load(const void *array, size_t index)
{
    ChannelGroup group;
#ifdef __CUDACC__
    __half halves[CHANNEL_GROUP];
    const uint4 words = ((const uint4 *)array)[index];
    memcpy(halves, &words, sizeof words);
    for (int i = 0; i < 4; i++) {
        group.low.at[i] = __half2float(halves[i]);
        group.high.at[i] = __half2float(halves[4 + i]);
    }
#else
    group = ((const ChannelGroup *)array)[index];
#endif
    return group;
}

HELIO_KERNEL void channels_store(void *array, size_t index, ChannelGroup group)
{
#ifdef __CUDACC__
    __half halves[CHANNEL_GROUP];
    for (int i = 0; i < 4; i++) {
        halves[i] = __float2half_rn(group.low.at[i]);
        halves[4 + i] = __float2half_rn(group.high.at[i]);
    }
    uint4 words;
    memcpy(&words, halves, sizeof words);
    ((uint4 *)array)[index] = words;
#else
    ((ChannelGroup *)array)[index] = group;
#endif
}

/* Its view is counted from the sheet's first. */
HELIO_KERNEL PixelPlace place_in_sheet(const Sheet *sheet, uint32_t level, uint32_t index)
{
    const uint32_t width = sheet->width >> level;
    const uint32_t height = sheet->height >> level;
    const uint32_t row = index / width;
    const PixelPlace place = {(int32_t)(index % width), (int32_t)(row % height), row / height};
    return place;
}

HELIO_KERNEL uint32_t clamp_coordinate(int32_t coordinate, uint32_t size)
{
    return coordinate < 0 ? 0 : min_uint((uint32_t)coordinate, size - 1);
}

HELIO_KERNEL int32_t mirror_coordinate(int32_t coordinate, uint32_t size)
{
    const int32_t mirrored = 2 * (int32_t)size - 1 - coordinate;
    return (int32_t)clamp_coordinate(coordinate < mirrored ? coordinate : mirrored, size);
}

HELIO_KERNEL PixelPlace sheet_place_in_film(const KernelScene *scene, const Sheet *sheet,
                                            PixelPlace place)
{
    const PixelPlace in_film = {mirror_coordinate((int32_t)sheet->left + place.x, scene->width),
                                mirror_coordinate((int32_t)sheet->top + place.y, scene->height),
                                sheet->first_view + place.view};
    return in_film;
}

/* The nearest pixel of the view. */
HELIO_KERNEL uint32_t pixel_near(const KernelScene *scene, PixelPlace place, int32_t dx, int32_t dy)
{
    const uint32_t row = place.view * scene->height + clamp_coordinate(place.y + dy, scene->height);
    return row * scene->width + clamp_coordinate(place.x + dx, scene->width);
}
