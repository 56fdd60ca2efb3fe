/* Whole files in and out of memory. Writing is helio_file_write. */
#pragma once

#include "base/bytes.h"
#include "heliograph.h"

#include <sys/stat.h>

#include <stdio.h>

void bytes_free(Bytes *bytes);

/* Opens a regular file for reading, or gives NULL. */
FILE *file_open(const char *path, HelioError *error);

/* Reads a regular file. A zero byte, which `size` does not count, follows the data. */
bool file_read(const char *path, Bytes *out, HelioError *error);

typedef struct FileLimit {
    unsigned gibibytes;
    const char *advice; /* What the error tells the user to do. */
} FileLimit;

/* The same, but a file past the limit is refused unread. */
bool file_read_within(const char *path, FileLimit limit, Bytes *out, HelioError *error);

#define FILE_START_SIZE 4096

/* The first bytes of a file, which tell its format. */
typedef struct FileStart {
    uint8_t data[FILE_START_SIZE + 1]; /* Zeroes follow the `size` bytes. */
    size_t size;
    uint64_t whole_size; /* Of the file. */
} FileStart;

bool file_read_start(const char *path, FileStart *out, HelioError *error);

static inline Bytes file_start_bytes(FileStart *start)
{
    return (Bytes){start->data, start->size};
}

/* Fails if writing to `path` would replace a file of another kind. `recognises` is given the start
 * of any regular file there that is not empty, with a zero byte after it. `kind` is as "a picture".
 */
bool file_check_kind(const char *path, bool (*recognises)(Bytes start), const char *kind,
                     HelioError *error);

/* As helio_file_write, but the new file is synced to disk before it replaces the old one. */
bool file_write_durably(const char *path, Bytes bytes, HelioError *error);

/* Whether the file changed so long ago that its next change is sure to show in its status. */
bool file_is_settled(const struct stat *status);

/* The part after the last slash. */
const char *path_base_name(const char *path);

/* The base name's last dot and what follows it, or "". */
const char *path_extension(const char *path);
