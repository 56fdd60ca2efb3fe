/* --plain-color: a colour for the models whose formats have no materials. */
#pragma once

#include "paths.h"

/* Whether the model at `path` is an STL or PLY file with no colours or images of its own. */
bool plain_color_suits(HelioScene *scene, const char *path);

bool plain_color_apply(HelioScene *scene, const double color[3], HelioError *error);
