/* Running the built-in denoiser on a device. */
#pragma once

#include "device/device.h"

/* A zeroed one is empty. It keeps its weights on the device from one picture to the next. */
typedef struct Network {
    DeviceMemory weights;
    bool has_weights;
    uint32_t most_sheet_pixels; /* It bounds the memory. 0 is the device's usual number. */

    /* The rest is for the present film. */
    Sheet largest_sheet;
    ViewMeter *meters;
    void *maps[NETWORK_LEVELS][2]; /* A layer reads one of a level's two, and writes the other. */
    PyramidLevel pyramid[NETWORK_LEVELS];
} Network;

/* Takes the memory for the film that the device has loaded. */
bool network_start(Network *network, Device *device, HelioError *error);

/* Denoises every view of `guided` into `picture`. The bits do not depend on how it is tiled. */
bool network_run(Network *network, Device *device, const GuidedPixel *guided, Vec4 *picture,
                 HelioError *error);

void network_free(Network *network, Device *device);
