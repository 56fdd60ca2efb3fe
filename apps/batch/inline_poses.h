/* Cameras that are written out in a line of a list: a transforms.json whose frames may be bare
 * matrices and whose lens may be `fov`, or only the matrices. */
#pragma once

#include "list_place.h"

#include <jansson.h>

/* Checks their outline, and gives them as text, or NULL on failure. Free it with free. */
char *inline_poses_take(json_t *value, HelioError *error);

/* Reads that text as helio_poses_read reads a file. Cameras with no lens take the options' field of
 * view, or else 40 degrees. */
bool inline_poses_read(const char *text, ListPlace place, const HelioPoseReadOptions *options,
                       HelioViewList *out, HelioError *error);

bool inline_poses_is_lens_key(const char *key);
