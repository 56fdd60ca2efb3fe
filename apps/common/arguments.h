/* Turning a command line into a request. These functions report a wrong call themselves. */
#pragma once

#include "commands.h"

/* `words` starts with the command's name and ends with NULL. Free `out` even on failure. */
bool arguments_parse(char **words, Request *out);
void arguments_free(Request *request);

/* The values of a command that is given no options. It needs no freeing. */
Request arguments_defaults(const Command *command);

/* The same request, with its options laid over a scene file's settings instead of the defaults. */
Request arguments_over_settings(const Request *request, const HelioSceneSettings *settings);

/* Whether the command line gives this option, such as "--time", and does not then unset it. */
bool arguments_include(const Request *request, const char *name);

/* Whether a list such as " time frames ", with a space before and after each name, has this one. */
bool option_is_listed(const char *list, const char *name);
