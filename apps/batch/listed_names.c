#include "listed_names.h"

#include <stdlib.h>

static void add_listed(const AssetList *assets, ListedNames *listed)
{
    for (size_t i = 0; i < assets->count; i++)
        if (assets->items[i].name_is_listed)
            listed->assets[listed->count++] = &assets->items[i];
}

static int by_name(const void *a, const void *b)
{
    return asset_names_compare((*(const Asset *const *)a)->name, (*(const Asset *const *)b)->name);
}

bool listed_names_gather(const AssetList *own, const AssetList *others, ListedNames *out)
{
    *out = (ListedNames){
        .assets = (const Asset **)calloc(own->count + others->count + 1, sizeof(Asset *))};
    if (!out->assets)
        return false;
    add_listed(own, out);
    add_listed(others, out);
    qsort((void *)out->assets, out->count, sizeof(Asset *), by_name);
    return true;
}

/* No listed name covers another, so those that collide with `name` are neighbours in the order. */
static int find_collision(const void *name, const void *item)
{
    const char *listed = (*(const Asset *const *)item)->name;
    return asset_name_covers(listed, name) || asset_name_covers(name, listed)
               ? 0
               : asset_names_compare(name, listed);
}

const Asset *listed_names_find(const ListedNames *listed, const char *name)
{
    const Asset *const *found = (const Asset *const *)bsearch(
        name, (const void *)listed->assets, listed->count, sizeof(Asset *), find_collision);
    return found ? *found : NULL;
}

bool listed_names_refuse(const Asset *asset, const char *folder, const char *name,
                         const char *holder)
{
    return refuse_line(asset->place,
                       "the name \"%.200s\" collides with \"%.200s\", which %.200s has given to "
                       "%.200s. Nothing was changed; choose another name, or another -o",
                       asset->name, name, folder, holder[0] ? holder : "another asset");
}
