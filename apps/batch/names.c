/* Naming assets. Colliding names are lengthened, round after round, until no name equals another or
 * is a parent folder of another. Letter case is ignored, since datasets get copied to file systems
 * that ignore it. A name from a list stays as it is, and the others make way for it. */
#include "assets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define NO_MEMORY "out of memory while naming the assets"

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

static bool starts_as_reserved(const char *name)
{
    const HelioPath top = path_format("%.*s", (int)strcspn(name, "/"), name);
    return strchr(top.text, '.') && /* This spares most names the slow match. */
           fnmatch("@(status*.jsonl|dataset.json|index.html|shard-+([0-9]).tar|.heliograph-*)",
                   top.text, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

bool asset_name_is_reserved(const char *name)
{
    return starts_as_reserved(name) || strcasestr(name, "/.heliograph-");
}

/* Where the folder before the name starts in the full path, or 0 if it cannot be in a name. */
static size_t parent_start(const Asset *asset)
{
    const char *slash =
        asset->name_start > 1 ? memrchr(asset->full_path, '/', asset->name_start - 1) : NULL;
    const size_t start = slash ? (size_t)(slash + 1 - asset->full_path) : 0;
    const bool suits = slash && !is_only_dots(slash + 1, asset->name_start - 1 - start) &&
                       !starts_as_reserved(slash + 1);
    return suits ? start : 0;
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
    if (!asset_set_name(asset, name.text))
        return false;
    if (!asset_name_is_reserved(name.text) && !is_only_dots(stem, strlen(stem)))
        return true;
    const bool is_top_reserved = stem != name.text && asset_name_is_reserved(name.text);
    return (!is_top_reserved || asset_set_name(asset, asset_flat_name(asset).text)) &&
           asset_add_extension(asset);
}

/* A slash sorts first, so that the names inside a folder come straight after the folder's own. */
static int sort_key(char letter)
{
    return letter == '/' ? 1 : 2 * tolower((unsigned char)letter);
}

int asset_names_compare(const char *a, const char *b)
{
    for (; *a && (*a == *b || sort_key(*a) == sort_key(*b)); a++)
        b++;
    return sort_key(*a) - sort_key(*b);
}

bool asset_name_covers(const char *outer, const char *inner)
{
    const size_t length = strlen(outer);
    return strncasecmp(outer, inner, length) == 0 && (inner[length] == '/' || !inner[length]);
}

/* A listed name comes before an automatic one that equals it. */
static int by_name(const void *first, const void *second)
{
    const Asset *a = first, *b = second;
    int order = asset_names_compare(a->name, b->name);
    order = order ? order : b->name_is_listed - a->name_is_listed;
    return order ? order : strcmp(a->full_path, b->full_path);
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

HelioPath asset_flat_name(const Asset *asset)
{
    HelioPath flat = path_format("%s", asset->name);
    for (char *slash = flat.text; (slash = strchr(slash, '/'));)
        *slash = '-';
    return flat;
}

/* For an automatic name that a listed one covers. */
static bool make_way(Asset *asset, const Asset *listed)
{
    if (asset->name[strlen(listed->name)] == '/')
        return asset_has_parent(asset) ? asset_add_parent(asset)
                                       : asset_set_name(asset, asset_flat_name(asset).text);
    return asset->name_has_extension ? asset_set_name(asset, path_format("%s-1", asset->name).text)
                                     : asset_add_extension(asset);
}

static bool refuse_collision(const Asset *outer, const Asset *inner)
{
    const bool is_inside = inner->name[strlen(outer->name)] == '/';
    if (!is_inside && outer->place.line > inner->place.line)
        return refuse_collision(inner, outer);
    const HelioPath other = list_place_text(outer->place);
    if (is_inside)
        return refuse_line(inner->place,
                           "the name \"%.200s\" lies inside \"%.200s\", which %s gives; each asset "
                           "needs a folder of its own, so change one of the two",
                           inner->name, outer->name, other.text);
    return refuse_line(
        inner->place, "%.200s has the name \"%.200s\", which %s gives to %.200s%s; change one name",
        inner->path, inner->name, other.text, outer->path,
        strcmp(outer->name, inner->name) == 0 ? "" : " (letter case does not count)");
}

/* Deals with the names that collide with that of `*first`, and moves it past them. */
static bool settle_group(Asset **first, const Asset *end, bool *is_settled)
{
    Asset *const head = *first, *next = head + 1;
    bool ok = true;
    if (head->name_is_listed) {
        for (; ok && next < end && asset_name_covers(head->name, next->name); next++)
            ok = next->name_is_listed ? refuse_collision(head, next)
                                      : make_way(next, head) || refuse(NO_MEMORY);
        *is_settled &= next == head + 1;
    } else if (next < end && asset_name_covers(head->name, next->name)) {
        while (next < end && asset_names_compare(head->name, next->name) == 0)
            next++;
        ok = separate(head, (size_t)(next - head)) || refuse(NO_MEMORY);
        *is_settled = false;
    }
    *first = next;
    return ok;
}

bool assets_name(AssetList *assets)
{
    bool ok = true;
    for (size_t i = 0; ok && i < assets->count; i++)
        ok = assets->items[i].name || start_name(&assets->items[i]) || refuse(NO_MEMORY);
    for (bool is_settled = assets->count == 0; ok && !is_settled;) {
        qsort(assets->items, assets->count, sizeof *assets->items, by_name);
        is_settled = true;
        const Asset *end = assets->items + assets->count;
        for (Asset *first = assets->items; ok && first < end;)
            ok = settle_group(&first, end, &is_settled);
    }
    return ok;
}
