/* Our record in an asset's pose file: what its pictures are of, and which files they are. */
#pragma once

#include "folder.h"

#define RECORD_KEY "heliograph"

/* A new reference, or NULL unless `poses` has a record of a format that this release knows. */
json_t *record_of(const json_t *poses);

/* The record ends with an empty list, which record_add_sizes fills once the files are written. */
json_t *record_make(const Folder *folder, const HelioScene *scene, json_t *files, json_t *warnings);
void record_add_sizes(json_t *record, const Folder *folder);

/* In these two `record` may be NULL, and so may `scene` while the asset is not loaded. */

/* Whether the folder holds all that this run would write. */
bool record_is_fulfilled(const json_t *record, const Folder *folder, const HelioScene *scene);
/* Whether the record is of another asset, and not of this one before it was edited or moved. */
bool record_is_of_another(const json_t *record, const Folder *folder, const HelioScene *scene);

/* Empty for an entry that is not text. */
const char *record_text_at(const json_t *list, size_t index);
