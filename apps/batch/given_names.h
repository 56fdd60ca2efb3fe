/* The names that a folder has given to assets. A name stays with its asset, which is known by its
 * path or, once it has moved, by its content. Only a list can give it to another. */
#pragma once

#include "assets.h"
#include "ledger.h"
#include "store.h"

#define NAMES_FILE ".heliograph-names.jsonl"

/* In a ledger of names, each line has the hash of the asset's `place`, and its `path` if known.
 * One whose name came from a list has `listed` too, and this leaves it alone. */
bool given_names_set(json_t *names, const char *name, const char *place, const char *full_path);

/* Renames each of `assets` that has a name in the store already, or whose name is another's there,
 * and enters them all in `names`. `others` are the other shards' assets. Reports a failure. */
bool given_names_apply(json_t *names, const Store *store, AssetList *assets,
                       const AssetList *others);

/* How many of the other shards' assets have no name yet. */
size_t given_names_count_missing(json_t *names, const AssetList *others);
