/* What the rest of the library asks of the table of settings. */
#pragma once

#include "heliograph.h"

/* The parts of a compiled scene. A row names only those that read it directly: what depends on
 * those in turn, as the lights do on the environment, is for the compiler to know. */
enum {
    CHANGE_MATERIALS = 1,
    CHANGE_OBJECTS = 2,
    CHANGE_TIME = 4,
    CHANGE_BVH = 8,
    CHANGE_LIGHTS = 16,
    CHANGE_ENVIRONMENT = 32,
    CHANGE_CAMERA = 64,
    CHANGE_ALL = 127
};

/* The parts that going from `before` to `after` invalidates. No text is read, since that of
 * `before` may be gone, so a name or a path in either counts as changed. */
uint32_t settings_changes(const HelioRenderOptions *before, const HelioRenderOptions *after);

/* These fail when a value is out of its range, or values contradict each other. The second leaves
 * the device to the first. */
bool device_options_check(const HelioDeviceOptions *device, HelioError *error);
bool render_options_check(const HelioRenderOptions *options, HelioError *error);
