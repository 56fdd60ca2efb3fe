/* The large data that all the scenes of one renderer share. Each item is found by a hash of what it
 * was made from, so scenes that have a mesh, an image or a sky in common store it once. */
#pragma once

#include "compile/environment_maps.h"
#include "compile/geometry_store.h"

/* Zeroed assets are empty. */
typedef struct Assets {
    /* Counts the renders. An item that the present render uses is neither changed nor dropped. */
    uint64_t render;
    /* Set while several threads compile scenes at once. A compilation that would have to add an
     * item then fails, with no error to report, and is repeated on one thread. */
    bool is_frozen;
    EnvironmentStore environments;
    GeometryStore geometry;
} Assets;

/* Begins the next render, and drops items that have long been unused. */
void assets_begin_render(Assets *assets);

void assets_free(Assets *assets);
