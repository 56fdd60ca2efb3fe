#pragma once

#include "heliograph.h"

/* These fail when a value is out of its range. The second leaves the device to the first. */
bool device_options_check(const HelioDeviceOptions *device, HelioError *error);
bool render_options_check(const HelioRenderOptions *options, HelioError *error);
