/* Finding tiles whose camera rays all miss, as most do around a single model. */
#pragma once

#include "device/cpu/kernels.h"

/* A rectangle of pixels, which excludes `right` and `bottom`. */
typedef struct Tile {
    const KernelView *view;
    uint32_t left, top, right, bottom;
} Tile;

/* False whenever there is doubt, and always with a lens, a moving camera or infinite planes. */
bool beam_misses_everything(const KernelScene *scene, Tile tile);
