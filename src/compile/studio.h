#pragma once

#include "heliograph.h"

/* The built-in environment: three soft white lamps in a grey room, placed for the automatic view.
 */
bool studio_create(HelioImage *out, HelioError *error);
