#pragma once

#include "device/device.h"

typedef struct Lighting {
    HelioEnvironmentKind environment; /* Never automatic. */
    float exposure;                   /* Metered, in stops; or 0. */
} Lighting;

/* Makes and reports the choices that the options leave open. The device has the geometry loaded. */
bool choose_lighting(const Compiler *compiler, CompiledScene *compiled, Device *device,
                     Lighting *out);
