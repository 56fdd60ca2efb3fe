/* The subfolders of an asset's folder, such as COLMAP's sparse/0. A record is only a file, which
 * anyone may have edited, so neither its names nor a link may lead out of the folder. */
#pragma once

#include "paths.h"

#include <jansson.h>

/* Whether `name` lies within `folder`: it has no "..", and what exists of the way to it is folders.
 */
bool subfolders_hold(const char *folder, const char *name);

/* Removes those of the subfolders that `name` lies in which are empty. */
void subfolders_remove_empty(const char *folder, const char *name);

/* Removes the half-written files of `folder`, and of the subfolders that `files` lie in. Those
 * subfolders go too if they are then empty. */
void subfolders_tidy(const char *folder, const json_t *files);
