/* The files that one load reads: those on disk, and the members of zip files. A member's path is
 * that of its zip file, a slash, and its name there. */
#pragma once

#include "import/files/unpack.h"
#include "import/import.h"

#define NO_SOURCE SIZE_MAX

/* Such as a 3MF file in the zip file that a download holds. */
#define MAX_ZIP_NESTING 3

typedef struct Source {
    const char *path; /* The scene owns it. */
    size_t container; /* The zip file that holds it, or NO_SOURCE. */
    const ZipMember *member;
    Zip *zip;            /* Once it has been opened as one. */
    size_t scene_file;   /* For a file on disk, its place in Scene.files. */
    double stored_share; /* What each of its bytes takes on disk. */
    uint64_t hash;       /* Of its bytes as they were loaded; 0 if they were not. */
    bool is_model;       /* It is then unpacked if it is gzip data, whatever its name. */
} Source;

typedef struct Sources {
    ARRAY(Source) files; /* The first is the file that the user named. */
    Map by_path;
    Map by_place; /* From a path on disk, with its folder resolved. */
} Sources;

/* These add a file unless it is known, and give its index. Only a lack of memory fails them. */
bool sources_add_file(const Import *import, const char *path, size_t *index);
bool sources_add_member(const Import *import, size_t zip, const ZipMember *member, size_t *index);

/* NO_SOURCE unless one of the above added the path. */
size_t sources_find(const Import *import, const char *path);

/* Valid until a file is added. */
Source *sources_at(const Import *import, size_t index);

/* The file on disk that holds this one, or else this one. */
size_t sources_outermost(const Import *import, size_t index);

bool sources_open_zip(const Import *import, size_t index, HelioError *error);

/* Its members may not be read until they are added again. */
void sources_close_zip(const Import *import, size_t index);

/* Follows `path` from the root of a zip file, in any case or form, and through inner zip files.
 * `index` is NO_SOURCE if no file is there. It is an error if two names fit equally. */
bool sources_descend(const Import *import, size_t zip, const char *path, size_t *index,
                     HelioError *error);

void sources_free(Sources *sources);
