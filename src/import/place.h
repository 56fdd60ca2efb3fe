/* Putting shapes and model files where a scene file says. */
#pragma once

#include "base/map.h"
#include "import/diagnostic.h"

/* A model file's content, kept aside so that each placing is an instance of it. */
typedef struct Model {
    const char *path;
    size_t placings;
    ARRAY(Object) objects; /* None until it is read. */
} Model;

typedef struct ModelShelf {
    ARRAY(Model) models;
    Map indices; /* From a reference to its model, so that each is looked for on disk once. */
} ModelShelf;

/* Counts a placing. All are counted before a model is read, so that its reader can refuse it if
 * they would come to too many objects. `reference` may be NULL, or name no file. */
void shelf_expect(ModelShelf *shelf, const Import *import, const char *reference);

/* The model that `reference` names, valid until the next call; or NULL, as import_find_file. */
Model *shelf_find(ModelShelf *shelf, const Import *import, const char *reference, HelioError *why);

/* Reads the model, unless that is done already. An error begins with `place`, where it is named. */
bool model_read(Model *model, const Import *import, const char *place);

void shelf_free(ModelShelf *shelf);

/* Whether any two of its keys differ. */
bool track_moves(const Track *track);

/* Takes over `track`, which has a key or more, and keeps it only if it moves. */
bool placement_from_track(const Import *import, Track *track, Placement *out);

/* Adds `object`, which may move by itself too, within the placement. */
bool place_object(const Import *import, const Placement *placement, Object object);

bool import_add_material(const Import *import, Material material, uint32_t *index);
