/* Open Image Denoise 2, which is loaded when it is asked for, so that the rest runs without it. */
#pragma once

#include "heliograph.h"
#include "kernel/film/guided_pixel.h"

#include <stdatomic.h>

typedef struct Oidn Oidn;

/* It works on the CUDA device that `options` name if it can, and otherwise on the CPU. NULL when
 * the library or its devices are absent; `error` then says how to get them. */
Oidn *oidn_open(const HelioDeviceOptions *options, HelioError *error);
void oidn_close(Oidn *oidn);

/* `guided` are in host memory, and are overwritten. With `keeps_seen_light`, the sky and the
 * emitters in view stay exactly as they are. It fails soon after `interrupt` is set. */
bool oidn_denoise(Oidn *oidn, GuidedPixel *guided, bool keeps_seen_light,
                  const atomic_bool *interrupt, HelioImage *out, HelioError *error);
