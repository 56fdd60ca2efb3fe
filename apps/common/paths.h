/* File names as values, and simple questions about them. */
#pragma once

#include "report.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

HelioPath path_format(const char *format, ...) PRINTF_LIKE;
HelioPath path_join(const char *folder, const char *name);

/* The length of the folder part, with its last slash. */
size_t path_folder_length(const char *path);

/* The length without the extension and its dot. */
size_t path_stem_length(const char *path);
/* The same, but in "a.obj.gz" the extension is ".obj.gz". */
size_t path_model_stem_length(const char *path);
/* The zip file that a path leads into, or else the path itself. */
HelioPath path_on_disk(const char *path);

/* Puts a dot and `part` before the extension. */
HelioPath path_with_part(const char *path, const char *part);

/* Whether both exist and are one file. `other` may be NULL. */
bool path_is_same_file(const char *path, const char *other);

/* stdout or stderr if `path` is where that leads, as /dev/stdout is; or else NULL. */
FILE *path_standard_stream(const char *path);

/* Whether it is a regular file whose first bytes are `text`. */
bool path_starts_with(const char *path, const char *text);

bool path_is_folder(const char *path);

/* Opens a file for reading, and fills `status`. NULL unless it is regular, as a pipe would block.
 */
FILE *path_open_regular(const char *path, struct stat *status);

/* Like mkdir -p. A failure sets errno. */
bool path_make_folders(const char *path);
