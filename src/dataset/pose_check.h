#pragma once

#include "heliograph.h"

/* Whether the format is known and the list has a sound length. It looks at no view. */
bool poses_have_shape(HelioPoseFormat format, const HelioViewList *views);

/* Fails unless the poses can be written. */
bool poses_check(const HelioPoses *poses, HelioError *error);
