/* Laying the ground's shadow over a finished picture. */
#pragma once

#include "device/device.h"

/* Pointers are the device's. */
typedef struct GroundShadow {
    ShadowPixel *layers[2];
    Vec4 *shadowed; /* The result; NULL when the view has no ground. */
    bool is_filtered;
} GroundShadow;

bool ground_shadow_start(GroundShadow *shadow, Device *device, bool is_filtered, HelioError *error);

/* `develop` names the picture, which is left as it is, and the samples that it has. */
bool ground_shadow_lay(const GroundShadow *shadow, Device *device, const DevelopSweep *develop,
                       HelioError *error);
