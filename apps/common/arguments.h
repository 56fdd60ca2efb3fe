/* Turning a command line into a request. A wrong call is reported here. */
#pragma once

#include "commands.h"

/* `words` starts with the command's name and ends with NULL. Free `out` even on failure. */
bool arguments_parse(char **words, Request *out);
void arguments_free(Request *request);

/* The same request, with its options laid over a scene file's settings instead of the defaults. */
Request arguments_over_settings(const Request *request, const HelioSceneSettings *settings);

/* `text` is empty for an option without a value, and lasts only for the call. */
typedef void (*OptionVisitor)(void *user, const HelioSetting *option, const char *text);

/* Visits each option that the command line gives, in its order. */
void arguments_visit(const Request *request, OptionVisitor visit, void *user);

/* Whether the command line gives this option of its command, such as "--time". */
bool arguments_include(const Request *request, const char *name);

/* Gives the request one more option, without reporting a wrong value. It may borrow `text`. */
bool arguments_store(Request *request, const HelioSetting *option, const char *text,
                     HelioError *error);
