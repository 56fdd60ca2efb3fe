/* Training the radiance cache. Each time the samples quadruple, it is made anew, from more paths
 * and with smaller cells, so its errors shrink as the picture's noise does. */
#pragma once

#include "device/device.h"

typedef struct Cache {
    CacheSweep sweep;
    uint32_t next_training; /* The sample count at which cache_train is due. */
    float view_height;      /* Of the picture, at the typical depth. */
} Cache;

/* `view` is the host's copy of the loaded scene. */
bool cache_start(Cache *cache, Device *device, const KernelScene *view, HelioError *error);

/* `open_pixels` still take samples. */
bool cache_train(Cache *cache, Device *device, uint32_t open_pixels, HelioError *error);
