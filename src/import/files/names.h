/* What the names of files and folders say. */
#pragma once

#include "heliograph.h"

/* A hash that is the same for every letter case and Unicode form of a name. */
uint64_t name_key(const char *name, size_t length);

/* The usual names of the folders that hold a model's parts, such as "textures". Ends with NULL. */
extern const char *const usual_folder_names[];
bool name_is_usual(const char *name, size_t length);

/* Whether a folder's name tells only what kind of files it holds, and not whose they are: a usual
 * name, a format such as "FBX", or the like. */
bool name_is_generic(const char *name, size_t length);

bool name_is_gzip(const char *path);
bool name_is_unsupported_archive(const char *path);

/* The length without the extension, and without any ".gz" after that. */
size_t name_stem_length(const char *path);

/* For a HELIO_FILE_MODEL. Formats that keep more of a model come first. */
size_t name_format_rank(const char *path);
