/* File names as values, and simple questions about them. */
#pragma once

#include "report.h"

#include <limits.h>

typedef struct FilePath {
    char text[PATH_MAX + 1]; /* A truncated path is then too long for the system to open. */
} FilePath;

FilePath path_format(const char *format, ...) PRINTF_LIKE;
FilePath path_join(const char *folder, const char *name);

/* The length of the part up to and with the last slash. */
size_t path_folder_length(const char *path);

/* Whether both exist and are one file. `other` may be NULL. */
bool path_is_same_file(const char *path, const char *other);

bool path_is_folder(const char *path);

/* Like mkdir -p. A failure sets errno. */
bool path_make_folders(const char *path);
