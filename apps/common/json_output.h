/* JSON as the commands give it. */
#pragma once

#include "request.h"

#include <jansson.h>

/* JSON has no infinity or NaN, so they become null. */
json_t *json_output_real(double number);

bool json_output_is_utf8(const char *text, size_t length);

void json_output_set_count(json_t *object, const char *key, uint64_t count);

/* Writes `root` to `path`, or to stdout if that is NULL, and releases it. A NULL `root` means that
 * memory ran out. */
ExitCode json_output_write(json_t *root, const char *path);
