/* Warnings about finished pictures that are empty, black or burnt out. */
#pragma once

#include "heliograph.h"

/* Each fault is looked into at most once for a scene. That keeps a sequence to one warning, and one
 * that merely looks suspect to one extra pass. Zero it for a new scene. */
typedef struct Inspection {
    uint32_t settled_faults; /* A bit for each. */
    bool has_downloaded;     /* Pictures that stay on a GPU are looked at only once. */
} Inspection;

/* Logs a warning if all the pictures of the renderer's views, taken together, have a fault. */
void inspect_pictures(HelioRenderer *renderer, const HelioImage *pictures, size_t count);

/* The same for the first few of `count` layers of colour, which are in the host's memory or else in
 * the device's. `untoned` may be NULL. */
void inspect_layers(HelioRenderer *renderer, float *color, float *untoned, size_t count,
                    bool is_on_host);
