#include "shelf.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define NAME_START "shard-"

enum {
    MOST_SHARDS = 1000000, /* Their numbers have six digits. */
};

static bool refuse_for_memory(const Shelf *shelf)
{
    return refuse("%s: out of memory while listing its shards", shelf->folder.text);
}

HelioPath shelf_path(const Shelf *shelf, size_t number)
{
    return path_join(shelf->folder.text, path_format(NAME_START "%06zu.tar", number).text);
}

static bool reserve(Shelf *shelf, size_t count)
{
    if (count <= shelf->count)
        return true;
    TarShard *shards = reallocarray(shelf->shards, count, sizeof *shards);
    if (!shards)
        return refuse_for_memory(shelf);
    memset(shards + shelf->count, 0, (count - shelf->count) * sizeof *shards);
    shelf->shards = shards;
    shelf->count = count;
    return true;
}

static void remove_keys(json_t *object, json_t *keys)
{
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at))
        json_object_del(object, json_object_iter_key(at));
}

/* Drops the shard's samples that `names` has too, at a cost that only the shard's size decides. */
static void drop_from(TarShard *shard, const json_t *names, json_t *all)
{
    const char *key = NULL;
    json_t *line = NULL;
    void *next = NULL;
    json_object_foreach_safe(shard->samples, next, key, line)
    {
        if (json_object_get(names, key)) {
            json_object_del(all, key);
            json_object_del(shard->samples, key);
            shard->needs_mending = true;
        }
    }
}

/* ---- Reading ------------------------------------------------------------------------------- */

static bool reserve_for_files(Shelf *shelf)
{
    DIR *listing = opendir(shelf->folder.text);
    if (!listing)
        return errno == ENOENT ||
               refuse("%s: cannot read: %s", shelf->folder.text, strerror(errno));
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (fnmatch(NAME_START "[0-9][0-9][0-9][0-9][0-9][0-9].tar", entry->d_name, 0) != 0)
            continue;
        const size_t number = strtoul(entry->d_name + strlen(NAME_START), NULL, 10);
        count = number < count ? count : number + 1;
    }
    closedir(listing);
    return reserve(shelf, count);
}

/* An asset has two samples if someone has copied a shard. The one that was read first stays. */
static bool read_shard(Shelf *shelf, size_t number)
{
    TarShard *shard = &shelf->shards[number];
    if (!tar_shard_read(shard, shelf_path(shelf, number).text, shelf->indexes.text)) {
        tar_shard_free(shard);
        return false;
    }
    drop_from(shard, shelf->samples, NULL);
    return json_object_update(shelf->samples, shard->samples) == 0 || refuse_for_memory(shelf);
}

bool shelf_refresh(Shelf *shelf)
{
    if (!shelf->samples && !(shelf->samples = json_object()))
        return refuse_for_memory(shelf);
    bool ok = reserve_for_files(shelf);
    for (size_t i = 0; ok && i < shelf->count; i++) {
        TarShard *shard = &shelf->shards[i];
        const Fingerprint identity = tar_shard_identify(shelf_path(shelf, i).text);
        if (shard->needs_mending || strcmp(identity.text, shard->identity.text) != 0) {
            remove_keys(shelf->samples, shard->samples);
            tar_shard_free(shard);
            shard->identity = identity;
        }
    }
    for (size_t i = 0; ok && i < shelf->count; i++)
        ok = shelf->shards[i].samples || !shelf->shards[i].identity.text[0] || read_shard(shelf, i);
    return ok;
}

void shelf_free(Shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++)
        tar_shard_free(&shelf->shards[i]);
    free(shelf->shards);
    json_decref(shelf->samples);
}

/* ---- Changing ------------------------------------------------------------------------------ */

static bool has_any(const Shelf *shelf, json_t *names)
{
    void *at = json_object_size(shelf->samples) > 0 ? json_object_iter(names) : NULL;
    while (at && !json_object_get(shelf->samples, json_object_iter_key(at)))
        at = json_object_iter_next(names, at);
    return at != NULL;
}

void shelf_drop(Shelf *shelf, json_t *names)
{
    if (!has_any(shelf, names))
        return;
    shelf->has_dropped = true;
    for (size_t i = 0; i < shelf->count; i++)
        drop_from(&shelf->shards[i], names, shelf->samples);
}

bool shelf_remove_empty(Shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++) {
        TarShard *shard = &shelf->shards[i];
        if (!shard->samples || json_object_size(shard->samples) > 0)
            continue;
        if (!tar_shard_remove(shelf_path(shelf, i).text))
            return false;
        tar_shard_free(shard);
    }
    return true;
}

bool shelf_mend(Shelf *shelf)
{
    bool ok = shelf_remove_empty(shelf);
    for (size_t i = 0; ok && i < shelf->count; i++) {
        TarShard *shard = &shelf->shards[i];
        if (!shard->samples || (!shard->needs_mending && shard->index.text[0]))
            continue;
        const HelioPath path = shelf_path(shelf, i);
        ok = !shard->needs_mending || tar_shard_mend(shard, path.text, shelf->scratch.text);
        if (ok)
            tar_shard_write_index(shard, path.text, shelf->indexes.text);
    }
    return ok;
}

/* Something that is no shard, such as a folder, may have a shard's name. */
static size_t find_free_number(const Shelf *shelf)
{
    size_t number = 0;
    struct stat status;
    while ((number < shelf->count && shelf->shards[number].samples) ||
           lstat(shelf_path(shelf, number).text, &status) == 0)
        number++;
    return number;
}

static bool put(Shelf *shelf, size_t number, TarShard *shard, const char *path)
{
    if (!tar_shard_move(path, shelf_path(shelf, number).text))
        return false;
    shelf->shards[number] = *shard;
    *shard = (TarShard){0};
    return true;
}

bool shelf_take(Shelf *shelf, TarShard *shard, const char *path)
{
    shelf_drop(shelf, shard->samples);
    if (!shelf_mend(shelf))
        return false;
    const size_t number = find_free_number(shelf);
    if (number >= MOST_SHARDS)
        return refuse("%s has a million shards; give -o another folder", shelf->folder.text);
    tar_shard_write_index(shard, path, shelf->indexes.text);
    return (path_make_folders(shelf->folder.text) ||
            refuse("%s: cannot write: %s", shelf->folder.text, strerror(errno))) &&
           reserve(shelf, number + 1) && put(shelf, number, shard, path) &&
           (json_object_update(shelf->samples, shelf->shards[number].samples) == 0 ||
            refuse_for_memory(shelf));
}

bool shelf_give(Shelf *shelf, size_t number, Shelf *other)
{
    remove_keys(shelf->samples, shelf->shards[number].samples);
    return shelf_take(other, &shelf->shards[number], shelf_path(shelf, number).text);
}

bool shelf_close_gaps(Shelf *shelf)
{
    bool ok = true;
    for (size_t last = shelf->count; ok && last-- > 0;) {
        if (!shelf->shards[last].samples)
            continue;
        const size_t number = find_free_number(shelf);
        if (number > last)
            break;
        ok = put(shelf, number, &shelf->shards[last], shelf_path(shelf, last).text);
    }
    return ok;
}
