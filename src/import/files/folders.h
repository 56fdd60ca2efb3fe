/* The folders that one load has listed. Each is looked at once, however often it is searched. */
#pragma once

#include "base/map.h"
#include "import/files/listing.h"
#include "import/import.h"

/* A batch keeps this in its output folder, whose pictures are nobody's textures. */
#define DATASET_MARK ".heliograph-lock"

typedef struct Folder {
    const char *path; /* Real, or within a zip file; it ends with a slash. The scene owns it. */
    const Listing *listing;
    Cached *reference; /* To the listing of a folder on disk. */
    bool is_fresh;     /* This load read it, since the process did not remember it. */
    size_t survey;     /* The serial number of the last one that took it in. */
} Folder;

typedef struct Folders {
    ARRAY(Folder) listed;
    Map indices;
} Folders;

/* NULL if there is no such folder. With a `neighbour`, it is NULL too on another file system, and
 * may be for a dataset. If memory runs out this gives NULL, and the load fails at its end. The
 * folder is valid until the next call. */
Folder *folders_list(const Import *import, const char *path, bool is_in_zip,
                     const Listing *neighbour);

/* Leaves the fresh listings for later loads, if they were much work. */
void folders_free(Folders *folders);
