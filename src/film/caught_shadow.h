/* Laying the shadow catcher's shadow over a finished picture. */
#pragma once

#include "device/device.h"

/* Pointers are the device's. */
typedef struct CaughtShadow {
    ShadowPixel *layers[2];
    Vec4 *shadowed; /* The result; NULL when the view has no shadow catcher. */
    bool is_filtered;
} CaughtShadow;

bool caught_shadow_start(CaughtShadow *shadow, Device *device, bool is_filtered, HelioError *error);

/* `develop` names the picture, which is left as it is, and the samples that it has. */
bool caught_shadow_lay(const CaughtShadow *shadow, Device *device, const DevelopArgs *develop,
                       HelioError *error);
