/* Messages, and text for the page. */
#pragma once

#include "paths.h"

#include <jansson.h>

/* Fills `error`, and is false. */
bool fail_for_memory(HelioError *error);

/* A JSON string, even of a file name that is not UTF-8. */
json_t *text_to_json(const char *text);
