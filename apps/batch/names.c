/* Naming assets. Colliding names are lengthened, round after round, until no name equals another or
 * is a parent folder of another. Letter case is ignored, since datasets get copied to file systems
 * that ignore it. */
#include "assets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool asset_set_name(Asset *asset, const char *name)
{
    free(asset->name);
    asset->name = strdup(name);
    return asset->name != NULL;
}

/* The extension with its dot, or an empty string. */
static const char *extension_of(const Asset *asset)
{
    return asset->full_path + path_model_stem_length(asset->full_path);
}

bool asset_add_extension(Asset *asset)
{
    const char *extension = extension_of(asset);
    asset->name_has_extension = true;
    return asset_set_name(asset,
                          path_format("%s-%s", asset->name, extension + (*extension != 0)).text);
}

static bool is_only_dots(const char *text, size_t length)
{
    return strspn(text, ".") >= length;
}

/* Where the folder before the name starts in the full path, or 0 if it cannot be in a name. */
static size_t parent_start(const Asset *asset)
{
    const char *slash =
        asset->name_start > 1 ? memrchr(asset->full_path, '/', asset->name_start - 1) : NULL;
    const size_t start = slash ? (size_t)(slash + 1 - asset->full_path) : 0;
    return slash && !is_only_dots(slash + 1, asset->name_start - 1 - start) ? start : 0;
}

bool asset_has_parent(const Asset *asset)
{
    return parent_start(asset) != 0;
}

bool asset_name_is_safe(const char *name)
{
    const HelioPath path = path_format("/%s/", name);
    return !strstr(path.text, "//") && !strstr(path.text, "/./") && !strstr(path.text, "/../") &&
           strlen(name) < PATH_MAX - 2;
}

bool asset_add_parent(Asset *asset)
{
    const size_t start = parent_start(asset);
    const int length = (int)(asset->name_start - start);
    asset->name_start = start;
    return asset_set_name(
        asset, path_format("%.*s%s", length, asset->full_path + start, asset->name).text);
}

/* A zip file in the path is named as the folder that it would be unpacked to. */
static HelioPath path_as_name(const Asset *asset)
{
    const char *path = asset->full_path, *end = extension_of(asset);
    const char *zip_end = path + helio_path_on_disk(path);
    HelioPath name = {0};
    for (const char *part = path + asset->name_start; part < end; part += strcspn(part, "/") + 1) {
        const char *slash = strchr(part, '/');
        HelioPath text = path_format("%.*s", (int)((slash ? slash : end) - part), part);
        const size_t stem = path_stem_length(text.text);
        if (slash && slash >= zip_end && helio_file_kind(text.text) == HELIO_FILE_ARCHIVE &&
            !is_only_dots(text.text, stem))
            text.text[stem] = '\0';
        name = path_format("%s%s%s", name.text, text.text, slash ? "/" : "");
    }
    return name;
}

static bool start_name(Asset *asset)
{
    const HelioPath name = path_as_name(asset);
    const char *stem = name.text + path_folder_length(name.text);
    const bool is_reserved =
        is_only_dots(stem, strlen(stem)) || fnmatch("@(status*.jsonl|dataset.json|.heliograph-*)",
                                                    name.text, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
    return asset_set_name(asset, name.text) && (!is_reserved || asset_add_extension(asset));
}

/* A slash sorts first, so that the names inside a folder come straight after the folder's own. */
static int sort_key(char letter)
{
    return letter == '/' ? 1 : 2 * tolower((unsigned char)letter);
}

static int compare_names(const char *a, const char *b)
{
    for (; *a && (*a == *b || sort_key(*a) == sort_key(*b)); a++)
        b++;
    return sort_key(*a) - sort_key(*b);
}

static int by_path(const void *first, const void *second)
{
    const Asset *a = first, *b = second;
    const int order = strcmp(a->full_path, b->full_path);
    return order ? order : (a->name_start > b->name_start) - (a->name_start < b->name_start);
}

static int by_name(const void *first, const void *second)
{
    const int order = compare_names(((const Asset *)first)->name, ((const Asset *)second)->name);
    return order ? order : by_path(first, second);
}

static void drop_repeats(AssetList *assets)
{
    qsort(assets->items, assets->count, sizeof *assets->items, by_path);
    size_t kept = 1;
    for (size_t i = 1; i < assets->count; i++) {
        if (strcmp(assets->items[i].full_path, assets->items[kept - 1].full_path) == 0)
            asset_free(&assets->items[i]);
        else
            assets->items[kept++] = assets->items[i];
    }
    assets->count = kept;
}

/* Makes equal names distinct by adding a parent folder, or else the extension, or else a number. */
static bool separate(Asset *alike, size_t count)
{
    bool folders_differ = false, extensions_differ = count == 1;
    for (size_t i = 1; i < count; i++) {
        folders_differ |= alike[i].name_start != alike->name_start ||
                          strncasecmp(alike[i].full_path, alike->full_path, alike->name_start) != 0;
        extensions_differ |= strcasecmp(extension_of(&alike[i]), extension_of(alike)) != 0;
    }
    bool ok = true, has_grown = false;
    for (Asset *asset = alike; ok && asset < alike + count; asset++) {
        if (folders_differ ? !asset_has_parent(asset)
                           : !extensions_differ || asset->name_has_extension)
            continue;
        ok = folders_differ ? asset_add_parent(asset) : asset_add_extension(asset);
        has_grown = true;
    }
    for (size_t i = 0; ok && !has_grown && i < count; i++)
        ok = asset_set_name(&alike[i], path_format("%s-%zu", alike[i].name, i + 1).text);
    return ok;
}

static bool holds(const char *outer, const char *inner)
{
    const size_t length = strlen(outer);
    return strncasecmp(outer, inner, length) == 0 && inner[length] == '/';
}

static bool run_round(AssetList *assets, bool *is_settled)
{
    Asset *items = assets->items;
    qsort(items, assets->count, sizeof *items, by_name);
    *is_settled = true;
    for (size_t first = 0, end = 0; first < assets->count; first = end) {
        while (end < assets->count && compare_names(items[first].name, items[end].name) == 0)
            end++;
        if (end - first == 1 &&
            (end == assets->count || !holds(items[first].name, items[end].name)))
            continue;
        *is_settled = false;
        if (!separate(&items[first], end - first))
            return false;
    }
    return true;
}

bool assets_name(AssetList *assets)
{
    if (assets->count > 0)
        drop_repeats(assets);
    bool ok = true;
    for (size_t i = 0; ok && i < assets->count; i++)
        ok = start_name(&assets->items[i]);
    for (bool is_settled = assets->count == 0; ok && !is_settled;)
        ok = run_round(assets, &is_settled);
    return ok;
}
