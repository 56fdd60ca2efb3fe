/* Colour maps whose alpha cuts the surface out, in formats that do not say whether it should. Only
 * the pixels can tell, so this is decided once the images are decoded. */
#pragma once

#include "import/import.h"

typedef struct Cutout {
    uint32_t material; /* Into the scene's. It has a texture in SLOT_COLOR. */
    /* For warnings: the file that defines the material, and its name for the map. */
    const char *path, *map_name;
} Cutout;

/* Lets a material take the alpha of its colour map. The scene must keep `map_name`. */
bool cutouts_add(const Import *import, uint32_t material, const char *map_name);

/* Makes those materials blend whose maps have holes. The others stay opaque, and cost nothing. */
bool cutouts_settle(const Import *import);
