/* Colours as CSS writes them, for settings and scene files. */
#pragma once

#include <stdbool.h>

/* Reads "#rrggbb" or "#rgb", which is sRGB, as linear RGB. Any other text gives false. */
bool hex_color_parse(const char *text, double rgb[3]);
