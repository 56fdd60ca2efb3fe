/* Reading a --list file, each line of which is a path or an object of JSON. */
#pragma once

#include "list_place.h"

/* Its texts last only until the visitor returns. All but the path may be absent. */
typedef struct ListEntry {
    ListPlace place;
    const char *path;
    bool may_be_folder; /* False if that has been ruled out, which saves a system call. */
    const char *name;   /* It is safe, and not reserved. */
    HelioUpAxis up_axis;
    const char *poses_path;
    const char *inline_poses; /* As inline_poses_take gives them. */
} ListEntry;

/* Stops at the first failure, which it or the visitor reports. The entries borrow `path`. */
bool list_file_read(const char *path, bool (*visit)(void *context, const ListEntry *entry),
                    void *context);
