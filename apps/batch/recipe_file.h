/* Finding a recipe by its name or its path, and reading its JSON. */
#pragma once

#include "paths.h"

#include <jansson.h>

/* A new reference to an object with known keys, or NULL. A file that holds only a list is taken to
 * be a recipe with those lights. */
json_t *recipe_file_read(const char *name, HelioError *error);

/* Whether a recipe of this name is built in. It then hides any file of the same name. */
bool recipe_is_built_in(const char *name);
