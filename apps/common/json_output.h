/* JSON as the commands give it. */
#pragma once

#include "request.h"

#include <jansson.h>

/* JSON has no infinity or NaN, so they become null. */
json_t *json_output_real(double number);

json_t *json_output_point(const double point[3]);

/* If the text is not UTF-8, as a file name may not be, each byte beyond ASCII becomes '?'. */
json_t *json_output_text(const char *text);

/* The first `most` entries of one of the scene's lists. */
json_t *json_output_list(const HelioScene *scene, HelioSceneList list, size_t most);

bool json_output_is_utf8(const char *text, size_t length);

void json_output_set_count(json_t *object, const char *key, uint64_t count);

/* Writes `root` to `path`, or to stdout if that is NULL, and releases it. A NULL `root` means that
 * memory ran out. */
ExitCode json_output_write(json_t *root, const char *path);
