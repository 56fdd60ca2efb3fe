/* Finding a batch's assets, and naming them. */
#pragma once

#include "paths.h"

typedef struct Asset {
    char *path;        /* As the user gave it, or under a folder that the user gave. */
    char *full_path;   /* From the root, with the links of the given folder resolved. */
    size_t name_start; /* The name is made from the full path from here on. */
    char *name;
    bool name_has_extension;
} Asset;

typedef struct AssetList {
    Asset *items;
    size_t count, capacity;
} AssetList;

/* Gives the assets of the request's shard, in order of name. Free `out` even on failure. */
ExitCode assets_find(const Request *request, AssetList *out);
void assets_free(AssetList *assets);
void asset_free(Asset *asset);

/* Drops repeated files, gives the rest names that cannot collide, and sorts them by name. False
 * without memory. */
bool assets_name(AssetList *assets);
