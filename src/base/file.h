/* Whole files in and out of memory. Writing is helio_file_write. */
#pragma once

#include "heliograph.h"

typedef struct Bytes {
    uint8_t *data;
    size_t size;
} Bytes;

void bytes_free(Bytes *bytes);

/* Reads a regular file. A zero byte, which `size` does not count, follows the data. */
bool file_read(const char *path, Bytes *out, HelioError *error);

/* The part after the last slash. */
const char *path_base_name(const char *path);

/* The base name's last dot and what follows it, or "". */
const char *path_extension(const char *path);
