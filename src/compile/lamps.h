/* The render's lamps. They touch neither the geometry nor the tables of the scene's own lights. */
#pragma once

#include "compile/light_weights.h"

/* Returns what the lamps add to Brightness.typical, and raises `brightest` to their radiance. */
float weigh_lamps(const LightViewer *viewer, float *brightest);

/* `other_irradiance` is about what the scene's own sampled lights give to a surface. */
bool compile_lamps(const LightViewer *viewer, double other_irradiance, CompiledScene *out);
