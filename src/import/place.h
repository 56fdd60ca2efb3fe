/* Putting shapes and model files where a scene file says. */
#pragma once

#include "import/import.h"

/* A model file's content, kept aside so that each placing is an instance of it. */
typedef struct Model {
    const char *path;
    ARRAY(Object) objects;
} Model;

typedef ARRAY(Model) ModelShelf;

/* Reads the file at `path`, which is from import_find_file, unless the shelf has it already. The
 * result is valid until the next call. */
const Model *shelf_fetch(ModelShelf *shelf, const Import *import, const char *path);
void shelf_free(ModelShelf *shelf);

/* Whether any two of its keys differ. */
bool track_moves(const Track *track);

/* Takes over `track`, which has a key or more, and keeps it only if it moves. */
bool placement_from_track(const Import *import, Track *track, Placement *out);

/* Adds `object`, which may move by itself too, within the placement. */
bool place_object(const Import *import, const Placement *placement, Object object);

bool import_add_material(const Import *import, Material material, uint32_t *index);
