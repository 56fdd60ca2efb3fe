/* Heliograph: a physically based path tracer for NVIDIA GPUs and CPUs.
 *
 * Load a scene, make a renderer for it, render, then take the image and write it.
 *
 * The world is right-handed with +Y up, and colours are linear Rec. 709. The library never prints
 * or exits. A function that can fail returns false or NULL and fills `error`, which may itself be
 * NULL. A NULL or out-of-range argument is such a failure; where a function cannot fail, it gives
 * zeroes. Use each handle from one thread at a time; several renderers may share one scene.
 *
 * A stack of 128 KB is enough for any call. The caller's floating-point traps, rounding mode and
 * flags neither affect a result nor are changed, and callbacks run with them on the caller's
 * thread. A forked child may use or destroy any handle that was idle at the fork, except that a
 * renderer on a GPU fails there with HELIO_DEVICE_ERROR. */
#ifndef HELIOGRAPH_H
#define HELIOGRAPH_H

#include "heliograph/base.h"
#include "heliograph/building.h"
#include "heliograph/dataset.h"
#include "heliograph/device.h"
#include "heliograph/editing.h"
#include "heliograph/environment.h"
#include "heliograph/files.h"
#include "heliograph/image.h"
#include "heliograph/lamps.h"
#include "heliograph/options.h"
#include "heliograph/passes.h"
#include "heliograph/properties.h"
#include "heliograph/renderer.h"
#include "heliograph/scene.h"
#include "heliograph/settings.h"
#include "heliograph/tensors.h"

#endif
