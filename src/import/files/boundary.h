/* Where the files that a scene refers to may lie. Scenes are untrusted; docs/file-support.md gives
 * the rule. */
#pragma once

#include "heliograph.h"

#include <limits.h>

typedef struct Boundary {
    const char *scene_path;
    /* With links resolved and a slash at the end. They differ when the scene file is a link. */
    char folders[2][PATH_MAX];
    bool allows_siblings; /* Allows sibling folders with a usual name, such as "textures". */
    bool is_zip;          /* Both folders are then the path of a zip file, as Source has it. */
} Boundary;

/* `asset_root` may be NULL. */
bool boundary_init(Boundary *boundary, const char *scene_path, const char *asset_root,
                   HelioError *error);

/* What the members of a zip file refer to must lie in it. */
void boundary_init_zip(Boundary *boundary, const char *zip_path);

/* The path of a folder must end with a slash. */
bool boundary_holds(const Boundary *boundary, const char *real_path);

/* The real path of the folder that `path` lies in, with a slash at its end. */
bool path_resolve_folder(const char *path, char resolved[PATH_MAX]);

/* Of the first `length` bytes of a path, the length of the folder that holds them, with its slash.
 * It is 0 for the root. */
size_t path_parent_length(const char *path, size_t length);
