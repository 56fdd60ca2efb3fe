#include "assets.h"

#include "asset_choices.h"
#include "commands.h"
#include "list_file.h"
#include "name_set.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define NO_MEMORY "out of memory while listing the assets"

enum {
    LONGEST_PATH = PATH_MAX - 64, /* Leaves room for what is added to a name. */
};

typedef struct AssetSearch {
    AssetList *assets, *unsupported;
    const Request *request;
    const char *output_folder;
    NameSet *visited; /* Folders, by device and inode. */
    /* The last file's folder and its real path, which the next file usually shares. */
    HelioPath folder, real_folder;
} AssetSearch;

void asset_free(Asset *asset)
{
    free(asset->path);
    free(asset->full_path);
    free(asset->name);
    free(asset->poses_path);
    free(asset->inline_poses);
}

void asset_list_free(AssetList *assets)
{
    for (size_t i = 0; i < assets->count; i++)
        asset_free(&assets->items[i]);
    free(assets->items);
    *assets = (AssetList){0};
}

static bool add_asset(AssetList *assets, const char *path, const char *root, const char *relative)
{
    if (assets->count == assets->capacity) {
        const size_t capacity = 2 * assets->capacity + 64;
        Asset *items = reallocarray(assets->items, capacity, sizeof *items);
        if (!items)
            return refuse(NO_MEMORY);
        assets->items = items;
        assets->capacity = capacity;
    }
    const HelioPath full = path_join(root, relative);
    if (strlen(full.text) >= LONGEST_PATH)
        return refuse("%.200s...: the path is too long", path);
    Asset *asset = &assets->items[assets->count++];
    *asset = (Asset){.path = strdup(path),
                     .full_path = strdup(full.text),
                     .name_start = strlen(full.text) - strlen(relative)};
    return (asset->path && asset->full_path) || refuse(NO_MEMORY);
}

/* ---- Zip files ----------------------------------------------------------------------------- */

typedef struct ZipSearch {
    AssetSearch *search;
    const char *path, *root, *relative; /* Of the zip file, as for add_asset. */
    bool ok;
} ZipSearch;

static void add_member(void *context, const char *path, HelioFileKind kind)
{
    ZipSearch *zip = context;
    const HelioPath relative = path_format("%s%s", zip->relative, path + strlen(zip->path));
    AssetList *list = kind == HELIO_FILE_MODEL ? zip->search->assets : zip->search->unsupported;
    zip->ok = zip->ok && add_asset(list, path, zip->root, relative.text);
}

/* A zip file with one model is that asset itself. One that cannot be read becomes an asset that
 * fails with the reason, and so does one with no model if the user named it. */
static bool add_zip(ZipSearch zip, bool was_named)
{
    AssetList *assets = zip.search->assets;
    const size_t first = assets->count;
    HelioError error;
    zip.ok = true;
    const bool is_listed = helio_archive_list(zip.path, add_member, &zip, &error);
    if (!is_listed && error.status == HELIO_OUT_OF_MEMORY)
        return refuse("%s", error.message);
    const size_t count = assets->count - first;
    if (!zip.ok || count > 1 || (is_listed && count == 0 && !was_named))
        return zip.ok;
    if (count == 1)
        asset_free(&assets->items[--assets->count]);
    return add_asset(assets, zip.path, zip.root, zip.relative);
}

/* ---- Folders ------------------------------------------------------------------------------- */

static bool lies_within(const char *path, const char *folder)
{
    const HelioPath prefix = path_join(folder, "");
    return strncmp(path_join(path, "").text, prefix.text, strlen(prefix.text)) == 0;
}

/* A link is followed only if it leaves the searched folder. A target inside it is found anyway, and
 * a target above it would make a loop. */
static bool leads_elsewhere(const char *link, const char *root)
{
    char target[PATH_MAX];
    return realpath(link, target) && !lies_within(target, root) && !lies_within(root, target);
}

static int is_shown(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool search_folder(AssetSearch *search, const char *given, const char *root,
                          const char *relative);

static bool search_entry(AssetSearch *search, const char *given, const char *root,
                         const char *relative, unsigned char type)
{
    const HelioPath path = path_join(given, relative);
    if (type == DT_REG || !path_is_folder(path.text)) {
        const HelioFileKind kind = helio_file_kind(relative);
        if (kind == HELIO_FILE_ARCHIVE)
            return add_zip((ZipSearch){search, path.text, .root = root, .relative = relative},
                           false);
        return kind == HELIO_FILE_OTHER ||
               add_asset(kind == HELIO_FILE_MODEL ? search->assets : search->unsupported, path.text,
                         root, relative);
    }
    struct stat status;
    const bool is_link = lstat(path.text, &status) == 0 && S_ISLNK(status.st_mode);
    if ((is_link && !leads_elsewhere(path.text, root)) ||
        path_is_same_file(path.text, search->output_folder))
        return true;
    return search_folder(search, given, root, relative);
}

/* `root` is what the `given` folder resolves to. */
static bool search_folder(AssetSearch *search, const char *given, const char *root,
                          const char *relative)
{
    const HelioPath path = path_join(given, relative);
    struct stat status;
    if (stat(path.text, &status) == 0) {
        const HelioPath key =
            path_format("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
        if (name_set_find(search->visited, key.text))
            return true;
        if (!name_set_add(&search->visited, key.text, 0))
            return refuse(NO_MEMORY);
    }
    struct dirent **entries = NULL;
    const int count = scandir(path.text, &entries, is_shown, alphasort);
    if (count < 0) /* An unreadable subfolder becomes an asset that fails, so it is reported. */
        return relative[0] ? add_asset(search->assets, path.text, root, relative)
                           : refuse("%s: cannot list: %s", given, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const HelioPath inner = path_join(relative, entries[i]->d_name);
        ok = ok && search_entry(search, given, root, inner.text, entries[i]->d_type);
        free(entries[i]);
    }
    free((void *)entries);
    return ok;
}

/* ---- What the user names ------------------------------------------------------------------- */

/* A missing file still becomes an asset, which fails later, so that every shard numbers the assets
 * in the same way. */
static bool add_file(AssetSearch *search, const char *path)
{
    const HelioPath file = path_on_disk(path);
    const size_t folder_length = path_folder_length(file.text);
    const HelioPath folder = path_format("%.*s.", (int)folder_length, path);
    if (strcmp(folder.text, search->folder.text) != 0) {
        search->folder = folder;
        if (!realpath(folder.text, search->real_folder.text))
            search->real_folder = path_format("/%.*s", (int)folder_length, path);
    }
    const char *root = search->real_folder.text, *relative = path + folder_length;
    if (helio_file_kind(path) == HELIO_FILE_ARCHIVE)
        return add_zip((ZipSearch){search, path, .root = root, .relative = relative}, true);
    return add_asset(search->assets, path, root, relative);
}

static bool add_input(AssetSearch *search, const char *path, bool may_be_folder)
{
    AssetList *assets = search->assets;
    const size_t first = assets->count;
    char root[PATH_MAX];
    bool ok = true;
    if (!may_be_folder || !path_is_folder(path) || !realpath(path, root))
        ok = add_file(search, path);
    else if (path_is_same_file(path, search->output_folder))
        ok = refuse("%s is both an input and the output; give -o another folder", path);
    else
        ok = search_folder(search, path, root, "");
    for (size_t i = first; ok && i < assets->count; i++)
        assets->items[i].was_found = strcmp(assets->items[i].path, path) != 0;
    return ok;
}

static bool add_operand(AssetSearch *search, const char *path)
{
    if (strcasecmp(path + path_stem_length(path), ".jsonl") == 0 && !path_is_folder(path))
        return refuse("%s is a list, and not a model; put --list before it", path);
    return add_input(search, path, true);
}

/* ---- Lists --------------------------------------------------------------------------------- */

/* The models in a folder or a zip file that has a name get their usual names, inside that one. */
static bool name_inside(AssetList *models, const ListEntry *entry)
{
    for (size_t i = 0; !path_is_folder(entry->path) && i < models->count; i++) {
        Asset *model = &models->items[i];
        const char *inner = model->path + strlen(entry->path) + 1;
        model->name_start = strlen(model->full_path) - strlen(inner);
    }
    bool ok = assets_name(models);
    for (Asset *model = models->items; ok && model < models->items + models->count; model++) {
        const HelioPath name = path_join(entry->name, model->name);
        ok = (strlen(name.text) < LONGEST_PATH ||
              refuse_line(entry->place, "the name is too long for %.200s", model->path)) &&
             (asset_set_name(model, name.text) || refuse(NO_MEMORY));
    }
    return ok;
}

static bool copy_text(const char *text, char **out)
{
    *out = text ? strdup(text) : NULL;
    return !text || *out || refuse(NO_MEMORY);
}

static bool apply_entry(AssetList *models, const ListEntry *entry)
{
    bool ok =
        !entry->name || (models->items->was_found ? name_inside(models, entry)
                                                  : copy_text(entry->name, &models->items->name));
    for (Asset *model = models->items; ok && model < models->items + models->count; model++) {
        model->place = entry->place;
        model->name_is_listed = entry->name != NULL;
        model->up_axis = entry->up_axis;
        ok = copy_text(entry->poses_path, &model->poses_path) &&
             copy_text(entry->inline_poses, &model->inline_poses);
    }
    return ok;
}

static bool add_entry(void *context, const ListEntry *entry)
{
    AssetSearch *search = context;
    if (entry->poses_path &&
        !asset_poses_are_safe(entry->poses_path, search->request, entry->place))
        return false;
    /* A line that chooses something must reach the models of a folder that was searched before. */
    const bool chooses =
        entry->name || entry->up_axis != HELIO_UP_AUTO || entry->poses_path || entry->inline_poses;
    NameSet *visited = search->visited;
    if (chooses)
        search->visited = NULL;
    const size_t first = search->assets->count;
    const bool ok = add_input(search, entry->path, entry->may_be_folder);
    if (chooses) {
        name_set_free(&search->visited);
        search->visited = visited;
    }
    AssetList models = {.count = search->assets->count - first};
    if (!ok || models.count == 0)
        return ok;
    models.items = search->assets->items + first;
    return apply_entry(&models, entry);
}

static bool add_lists(AssetSearch *search)
{
    const HelioSetting *option = option_find(&batch_command, "--list");
    bool ok = true;
    for (const GivenOption *given = search->request->given; ok && given->option; given++)
        ok = given->option != option || list_file_read(given->text, add_entry, search);
    return ok;
}

/* ---- All the assets ------------------------------------------------------------------------ */

bool assets_keep_shard(AssetList *assets, Shard shard, AssetList *others)
{
    *others = (AssetList){calloc(assets->count + 1, sizeof(Asset)), .capacity = assets->count};
    if (!others->items)
        return false;
    size_t kept = 0;
    for (size_t place = 0; place < assets->count; place++) {
        if (place % shard.count == shard.index)
            assets->items[kept++] = assets->items[place];
        else
            others->items[others->count++] = assets->items[place];
    }
    assets->count = kept;
    return true;
}

static bool name_unsupported(AssetList *models)
{
    bool ok = assets_drop_repeats(models) && assets_name(models);
    for (size_t i = 0; ok && i < models->count; i++) {
        Asset *model = &models->items[i];
        const char *extension = model->path + path_model_stem_length(model->path);
        ok = asset_set_name(model, path_format("%s%s", model->name, extension).text) ||
             refuse(NO_MEMORY);
    }
    return ok;
}

ExitCode assets_find(const Request *request, AssetList *out, AssetList *unsupported)
{
    *out = *unsupported = (AssetList){0};
    AssetSearch search = {out, unsupported, request, .output_folder = request->batch.folder};
    bool ok = true;
    for (int i = 0; ok && i < request->operand_count; i++)
        ok = add_operand(&search, request->operands[i]);
    ok = ok && add_lists(&search);
    name_set_free(&search.visited);
    if (ok && out->count == 0 && unsupported->count > 0)
        ok = refuse("the inputs hold no model in " HELIO_MODEL_FORMATS
                    ", and %zu in formats that cannot be read, such as %s; convert them to glTF",
                    unsupported->count, unsupported->items[0].path);
    if (ok && out->count == 0)
        ok = refuse("the inputs hold no model in " HELIO_MODEL_FORMATS);
    ok = ok && assets_drop_repeats(out) && assets_name(out) && name_unsupported(unsupported);
    return ok ? EXIT_OK : EXIT_FAILED;
}
