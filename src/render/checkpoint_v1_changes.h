/* Whether a picture differs from the one that release 0.1.0 made of the same scene and options. In
 * doubt it does. A change that leaves the mean of the samples as it was does not count. */
#pragma once

#include "render/renderer.h"

/* Sets `*change` to a clause that names the first change, or to NULL. The renderer's device must
 * have today's view loaded, and its film must have the buffers for compositing. `former` is the
 * camera that the release placed. Changes that no option can undo are named first. */
bool find_change_since_v1(HelioRenderer *renderer, const HelioRenderOptions *options,
                          const KernelCamera *former, const char **change, HelioError *error);
