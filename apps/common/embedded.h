/* The files of page/, which embed.cmake builds into the program. */
#pragma once

#include <stddef.h>

typedef struct PageFile {
    const char *name;
    const char *type;
    size_t size;
    const unsigned char *bytes;
} PageFile;

extern const PageFile page_files[]; /* The last has no name. */
