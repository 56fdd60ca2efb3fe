/* A folder of environment maps, from which each asset or each view draws one. */
#pragma once

#include "draws.h"
#include "fingerprint.h"

typedef struct Skies {
    const char *folder; /* NULL unless the environment is a folder. */
    json_t *names;      /* Escaped paths within it, in order. */
} Skies;

/* Lists the maps, if the environment is a folder. Free the list even on failure. */
bool skies_find(const HelioWorldOptions *world, Skies *out, HelioError *error);
void skies_free(Skies *skies);

/* Of their names and their bytes. */
Fingerprint skies_fingerprint(const Skies *skies);

/* Gives `world` one of them, whose name it borrows from `path`, and unless `keeps_rotation` a
 * random turn. False without memory. */
bool skies_draw(const Skies *skies, const Dice *dice, bool is_per_view, bool keeps_rotation,
                HelioWorldOptions *world, HelioPath *path);
