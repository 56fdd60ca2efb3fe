/* The limits on a whole scene, over all of its files. A reader claims what it is about to make,
 * so that a small file which asks for too much is refused before the time and memory are spent. */
#pragma once

#include "import/diagnostic.h"

typedef enum SceneLimit {
    LIMIT_TRIANGLES, /* As stored: instances of a mesh count once. */
    LIMIT_OBJECTS,   /* A model's objects count once for each time that it is placed. */
    LIMIT_PIXELS,    /* Of all textures, as image_word_count counts them. */
    LIMIT_COUNT,
} SceneLimit;

/* Amounts are doubles, because a product of a file's counts can overflow any integer. */
bool limit_has_room(const Import *import, SceneLimit limit, double amount);

/* Both fail if there is no room, naming the file and the limit. limit_claim takes the room too. */
bool limit_check(const Import *import, SceneLimit limit, double amount);
bool limit_claim(const Import *import, SceneLimit limit, double amount);
