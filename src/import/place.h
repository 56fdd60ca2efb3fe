/* Putting shapes and model files where a scene file says. */
#pragma once

#include "base/map.h"
#include "import/diagnostic.h"

/* A model file's objects, cached so that each placement is an instance of them. */
typedef struct Model {
    const char *path;
    size_t placings;
    HelioUpAxis up_axis;   /* Automatic unless its file states one. */
    ARRAY(Object) objects; /* Empty until the file is read. */
} Model;

typedef struct ModelCache {
    ARRAY(Model) models;
    Map indices; /* From a reference to its model, so that each is looked for on disk once. */
} ModelCache;

/* Counts a placement. All are counted before a model is read, so that its reader can refuse it if
 * they would make too many objects. `reference` may be NULL, or name no file. */
void model_cache_expect(ModelCache *cache, const Import *import, const char *reference);

/* The model that `reference` names, valid until the next call; or NULL, as import_find_file. */
Model *model_cache_find(ModelCache *cache, const Import *import, const char *reference,
                        HelioError *why);

/* Reads the model, unless that is done already. An error begins with `place`, where it is named. */
bool model_read(Model *model, const Import *import, const char *place);

void model_cache_free(ModelCache *cache);

/* Whether any two of its keys differ. */
bool track_moves(const Track *track);

/* Takes ownership of `track`, which has at least one key. A track that does not move is dropped. */
bool placement_from_track(const Import *import, Track *track, Placement *out);

/* Puts `object`, which may move by itself too, within the placement. */
bool move_object(const Import *import, const Placement *placement, Object *object);
/* The same, and adds it to the scene. */
bool place_object(const Import *import, const Placement *placement, Object object);

bool import_add_material(const Import *import, Material material, uint32_t *index);
