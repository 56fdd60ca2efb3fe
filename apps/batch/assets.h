/* Finding a batch's assets, and naming them. */
#pragma once

#include "paths.h"

typedef struct Asset {
    char *path;        /* As the user gave it, or under a folder that the user gave. */
    char *full_path;   /* From the root, with the links of the given folder resolved. */
    size_t name_start; /* The name is made from the full path from here on. */
    char *name;
    bool name_has_extension;
    HelioUpAxis up_axis; /* This and the next are from a list, if it gives them. */
    char *poses_path;
} Asset;

typedef struct AssetList {
    Asset *items;
    size_t count, capacity;
} AssetList;

/* Gives the assets of every shard in order of name, and apart from them the models in folders whose
 * formats cannot be read, named with their extensions. Free both even on failure. */
ExitCode assets_find(const Request *request, AssetList *out, AssetList *unsupported);
/* Leaves only the shard's assets in the list, and moves the rest to `others`. False without memory.
 */
bool assets_keep_shard(AssetList *assets, Shard shard, AssetList *others);
void asset_list_free(AssetList *assets);
void asset_free(Asset *asset);

/* Drops repeated files, gives the rest names that cannot collide, and sorts them by name. False
 * without memory. */
bool assets_name(AssetList *assets);

bool asset_set_name(Asset *asset, const char *name);
/* Ways to make a name longer. */
bool asset_has_parent(const Asset *asset);
bool asset_add_parent(Asset *asset);
bool asset_add_extension(Asset *asset);

/* Whether a stored name leads to a folder of its own within the output folder. */
bool asset_name_is_safe(const char *name);
