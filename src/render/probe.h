#pragma once

#include "device/device.h"

/* Settles an automatic environment, and logs the choice. The geometry must be loaded on `device`;
 * its view is overwritten. */
bool choose_environment(const Compiler *compiler, CompiledScene *compiled, Device *device,
                        HelioEnvironmentKind *out);
