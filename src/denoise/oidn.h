/* Open Image Denoise 2, which is loaded when it is asked for, so that the rest runs without it. */
#pragma once

#include "device/device.h"

typedef struct Oidn Oidn;

/* It borrows `device`, and works there if it can, and otherwise on the CPU. NULL when the library
 * or its devices are absent; `error` then says how to get them. */
Oidn *oidn_open(Device *device, HelioError *error);
void oidn_close(Oidn *oidn);

/* Denoises every view of the device's film, from `guided` into `picture`. Both are in the device's
 * memory. It fails soon after the device is interrupted. */
bool oidn_denoise(Oidn *oidn, const GuidedPixel *guided, Vec4 *picture, HelioError *error);
