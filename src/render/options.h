#pragma once

#include "heliograph.h"

/* Fails with HELIO_BAD_ARGUMENT, naming the first option that is out of range. */
bool render_options_check(const HelioRenderOptions *options, HelioError *error);
