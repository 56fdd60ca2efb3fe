/* The limits on a whole scene, over all of its files. A reader claims what it is about to make,
 * so that a small file which asks for too much is refused before the time and memory are spent. */
#pragma once

#include "import/diagnostic.h"

typedef enum SceneLimit {
    LIMIT_TRIANGLES, /* As stored: instances of a mesh count once. */
    LIMIT_OBJECTS,   /* Those of a model count for each of its placings. */
    LIMIT_PIXELS,    /* Of textures. */
    LIMIT_COUNT,
} SceneLimit;

/* Amounts are doubles, since a file's numbers multiply past any integer. */
bool limit_has_room(const Import *import, SceneLimit limit, double amount);

/* Both fail if there is no room, with a message that names the file and the limit. */
bool limit_check(const Import *import, SceneLimit limit, double amount);
bool limit_claim(const Import *import, SceneLimit limit, double amount);
