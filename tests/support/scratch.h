/* Files in a temporary folder, which goes when the test program ends. */
#pragma once

#include <stddef.h>

/* The path of `name` in that folder; its own folders are made. Valid until the program ends. */
const char *scratch_path(const char *name);

/* These write the file and return its path. */
const char *scratch_write(const char *name, const void *data, size_t size);
const char *scratch_write_text(const char *name, const char *text);
