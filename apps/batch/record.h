/* Our record in an asset's pose file: what its pictures are of, and which files they are. */
#pragma once

#include "folder.h"

#define RECORD_KEY "heliograph"
#define RECORD_START "\n  \"" RECORD_KEY "\": " /* As it is laid out, last in the file. */

/* A new reference, or NULL unless the pose file has a record of a format that this release knows.
 */
json_t *record_of(const json_t *poses);
json_t *record_read(const char *path);
json_t *record_read_from(FILE *file, size_t size);

/* The record has an empty list of sizes, which record_add_sizes fills once the files are written.
 */
json_t *record_make(const Folder *folder, const HelioScene *scene, json_t *files, json_t *warnings);
void record_add_sizes(json_t *record, const Folder *folder);

/* The files that the scene refers to, relative to the asset's folder, so that the list does not
 * depend on how the input was spelled. */
json_t *record_list_references(const Folder *folder, const HelioScene *scene);

/* In the rest `record` may be NULL. */

bool record_is_first_format(const json_t *record);
/* The files of its asset, if that lies at `path`. They borrow from both arguments. */
Sources record_sources(const json_t *record, const char *path);
/* Whether it is of an asset with the content of the one at `path`. */
bool record_is_of(const json_t *record, const char *path);
/* Whether it was rendered with the up axis and the poses that the list now gives the asset. */
bool record_has_choices(const json_t *record, const Asset *asset);
bool record_has_whole_files(const json_t *record, const Folder *folder);
