/* The limits on a whole scene, over all of its files. A reader claims what it is about to make,
 * so that a small file which asks for too much is refused before the time and memory are spent. */
#pragma once

#include "import/import.h"

typedef enum Quota {
    QUOTA_TRIANGLES, /* As stored: instances of a mesh count once. */
    QUOTA_OBJECTS,   /* Those of a model count for each of its placings. */
    QUOTA_PIXELS,    /* Of textures. */
    QUOTA_COUNT,
} Quota;

/* Amounts are doubles, since a file's numbers multiply past any integer. */
bool quota_has_room(const Import *import, Quota quota, double amount);

/* Both fail if there is no room, with a message that names the file and the limit. */
bool quota_check(const Import *import, Quota quota, double amount);
bool quota_claim(const Import *import, Quota quota, double amount);
