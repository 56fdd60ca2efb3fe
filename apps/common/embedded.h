/* Files that are built into a program, by helio_embed in cmake/Embedding.cmake. */
#pragma once

#include <string.h>

typedef struct EmbeddedFile {
    const char *name;
    const char *type; /* As HTTP names it. */
    size_t size;
    const unsigned char *bytes;
} EmbeddedFile;

/* The last file of a table has no name. NULL if there is no such file. */
static inline const EmbeddedFile *embedded_find(const EmbeddedFile *files, const char *name)
{
    while (files->name && strcmp(files->name, name) != 0)
        files++;
    return files->name ? files : NULL;
}
