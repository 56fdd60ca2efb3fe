/* The inside of a HelioEnvironment. */
#pragma once

#include "image/image.h"

struct HelioEnvironment {
    HelioImage image;    /* Equirectangular, finite and not negative. */
    RadianceFile source; /* For an array, the hash is of its shape and its values. */
    /* These are guarded by the mutex of the list of all environments. */
    size_t references;
    HelioEnvironment *next, **link; /* `link` is the pointer that leads to this one. */
};

/* Takes the pixels of `image`, even on failure. If an environment with this hash exists, the result
 * is a new reference to that one. */
HelioEnvironment *environment_adopt(HelioImage image, RadianceFile source, HelioError *error);
