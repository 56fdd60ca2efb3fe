/* A file that the inputs give more than once. It is an asset for each name that lists give it, and
 * one more if it is also given itself with no name. */
#include "asset_choices.h"

#include <stdlib.h>
#include <string.h>

static int compare_texts(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !a - !b;
}

/* Of a file's entries with one name, the lowest decides: its own line before its folder's. */
static int rank(const Asset *asset)
{
    return asset_has_choices(asset) ? asset->was_found : 2;
}

/* A file's entries with no name come last. */
static int by_path(const void *first, const void *second)
{
    const Asset *a = first, *b = second;
    int order = strcmp(a->full_path, b->full_path);
    order = order ? order : compare_texts(a->name, b->name);
    order = order ? order : rank(a) - rank(b);
    order = order ? order : (a->name_start > b->name_start) - (a->name_start < b->name_start);
    return order ? order : (a->place.line > b->place.line) - (a->place.line < b->place.line);
}

static bool check_agreement(const Asset *first, const Asset *repeat)
{
    const bool has_same_poses = compare_texts(first->poses_path, repeat->poses_path) == 0 &&
                                compare_texts(first->inline_poses, repeat->inline_poses) == 0;
    return rank(first) != rank(repeat) || (has_same_poses && first->up_axis == repeat->up_axis) ||
           refuse_line(repeat->place,
                       "%.200s has %s at %s; remove one line, or give each a name of its own",
                       repeat->path, has_same_poses ? "another up_axis" : "other poses",
                       list_place_text(first->place).text);
}

/* Leaves in `first` what it and its repeats say together, and gives the entry after them. */
static Asset *merge(Asset *first, const Asset *end, bool *ok)
{
    Asset *repeat = first + 1;
    bool was_found = first->was_found;
    for (; repeat < end && strcmp(repeat->full_path, first->full_path) == 0 &&
           compare_texts(repeat->name, first->name) == 0;
         repeat++) {
        *ok = *ok && check_agreement(first, repeat);
        was_found &= repeat->was_found;
        if (repeat->name_start < first->name_start)
            first->name_start = repeat->name_start;
        asset_free(repeat);
    }
    first->was_found = was_found;
    return repeat;
}

bool assets_drop_repeats(AssetList *assets)
{
    if (assets->count == 0)
        return true;
    Asset *items = assets->items;
    const Asset *end = items + assets->count;
    qsort(items, assets->count, sizeof *items, by_path);
    bool ok = true;
    size_t kept = 0;
    for (Asset *asset = items, *next = NULL; asset < end; asset = next) {
        next = merge(asset, end, &ok);
        const bool has_other_name =
            !asset->name && kept > 0 && strcmp(items[kept - 1].full_path, asset->full_path) == 0;
        if (has_other_name && asset->was_found)
            asset_free(asset);
        else
            items[kept++] = *asset;
    }
    assets->count = kept;
    return ok;
}
