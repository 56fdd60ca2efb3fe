/* Where a dataset keeps its assets, for those who only look their records up. An asset is in a
 * folder or a tar shard, and --replace may have left it in the kind that this run does not write.
 */
#pragma once

#include "packer.h"

typedef struct Store {
    const char *folder;
    Packer packer;
} Store;

/* A new reference to the record of the asset `name`, or NULL. `file` is FOLDER_MARKER for a
 * finished asset's, and FOLDER_DRAFT for an unfinished one's. */
json_t *store_read_record(const Store *store, const char *name, const char *file);

/* Whether the asset with this escaped name is marked finished. While other runs have open shards,
 * any asset may be. */
bool store_may_have_finished(const Store *store, const char *key);
bool store_has_file(const Store *store, const char *key, const char *file);
