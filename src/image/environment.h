/* The inside of a HelioEnvironment. */
#pragma once

#include "image/image.h"

struct HelioEnvironment {
    HelioImage image;    /* Equirectangular, finite and not negative. */
    RadianceFile source; /* For an array, the hash is of its shape and its values. */
    /* These are guarded by process_lock. */
    size_t references, keepers; /* The keepers are renderers, which hold some of the references. */
    HelioEnvironment *next, **link; /* `link` is the pointer that leads to this one. */
};

/* Takes the pixels of `image`, even on failure. If an environment with this hash exists, the result
 * is a new reference to that one. */
HelioEnvironment *environment_adopt(HelioImage image, RadianceFile source, HelioError *error);

/* Says that one of the references has become, or is no longer, that of a renderer's store. */
void environment_note_keeper(HelioEnvironment *environment, bool is_keeping);
bool environment_is_held_by_program(const HelioEnvironment *environment);
