/* Training the radiance cache. Each time the samples quadruple, it is made anew, from more paths
 * and with smaller cells, so its errors shrink as the picture's noise does. */
#pragma once

#include "device/device.h"

/* All that one training depends on, so that it can be repeated. */
typedef struct CacheStage {
    uint32_t first_sample; /* The sample count from which it serves. */
    uint32_t open_pixels;  /* Those that still take samples. */
    uint32_t first_path;
} CacheStage;

typedef struct Cache {
    CacheArgs args;
    CacheStage stage;       /* The last to be trained. */
    uint32_t next_training; /* The sample count at which cache_train is due. */
    float view_height;      /* Of the picture, at the typical depth. */
} Cache;

/* `view` is the host's copy of the loaded scene, which must have one view. */
bool cache_start(Cache *cache, Device *device, const KernelScene *view, HelioError *error);

bool cache_train(Cache *cache, Device *device, CacheStage stage, HelioError *error);

/* The sample count at which the next stage begins. */
uint32_t cache_stage_end(const CacheStage *stage);
