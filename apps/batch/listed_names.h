/* The names that lists give, over all shards, for finding those that another name collides with. */
#pragma once

#include "assets.h"

typedef struct ListedNames {
    const Asset **assets; /* In order of name. Free the array with free. */
    size_t count;
} ListedNames;

/* Borrows from both lists. False without memory. */
bool listed_names_gather(const AssetList *own, const AssetList *others, ListedNames *out);

/* An asset whose name equals this one, holds it or lies inside it; or NULL. */
const Asset *listed_names_find(const ListedNames *listed, const char *name);

/* Reports that `folder` has given such a `name` to the file `holder`, and is false. */
bool listed_names_refuse(const Asset *asset, const char *folder, const char *name,
                         const char *holder);
