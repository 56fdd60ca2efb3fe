/* Finding a batch's assets, and naming them. */
#pragma once

#include "list_place.h"

typedef struct Asset {
    char *path;        /* As the user gave it, or under a folder that the user gave. */
    char *full_path;   /* From the root, with the links of the given folder resolved. */
    size_t name_start; /* The name is made from the full path from here on. */
    char *name;
    bool name_has_extension;
    bool name_is_listed; /* A list gave the name, so it is never changed. */
    bool was_found;      /* In a folder or a zip file, and not given itself. */
    HelioUpAxis up_axis; /* This and the poses are from a list, if it gives them. */
    char *poses_path;
    char *inline_poses; /* As JSON. */
    ListPlace place;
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

/* Makes one asset of a file that is given several times, unless it has several names. It reports
 * its failures, as the next does. */
bool assets_drop_repeats(AssetList *assets);
/* Gives the assets that have no name ones that cannot collide, and sorts all by name. It fails if
 * two listed names collide. */
bool assets_name(AssetList *assets);

/* Orders names without regard to case, with those inside a folder straight after its own. */
int asset_names_compare(const char *a, const char *b);
/* Whether `inner` is `outer` or lies inside it, without regard to case. */
bool asset_name_covers(const char *outer, const char *inner);

bool asset_set_name(Asset *asset, const char *name);
/* Ways to make a name longer. */
bool asset_has_parent(const Asset *asset);
bool asset_add_parent(Asset *asset);
bool asset_add_extension(Asset *asset);
/* The name with hyphens for its slashes. */
HelioPath asset_flat_name(const Asset *asset);

/* Whether a stored name leads to a folder of its own within the output folder. */
bool asset_name_is_safe(const char *name);
/* Whether it is, or lies inside, one of the dataset's own files. */
bool asset_name_is_reserved(const char *name);
