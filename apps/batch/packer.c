#include "packer.h"

#include "escape.h"
#include "folder.h"
#include "locks.h"
#include "monotonic.h"
#include "name_set.h"
#include "subfolders.h"
#include "thumbnails.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RUN_START "run."
#define NUMBER "+([0-9])"
#define HASH "+([0-9a-f])"
#define OPEN_SHARD "shard.part"

enum {
    /* WebDataset shuffles and shares out whole shards, so small assets still get many. */
    MOST_SAMPLES = 1000,
    FULL_BYTES = 1 << 30,
    THUMBNAILS_A_FILE = 250, /* A page of the contact sheet loads whole files. */
    MOST_OPEN_FOLDERS = 8,
};

struct Leftover {
    Leftover *next;
    HelioPath folder;
    TarShard shard;
};

static bool refuse_for_memory(void)
{
    return refuse("out of memory while listing the shards");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static bool matches(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

static bool has_settings(const TarShard *shard, Fingerprint settings)
{
    return strcmp(shard->settings.text, settings.text) == 0;
}

/* ---- Reading ------------------------------------------------------------------------------- */

/* A run holds a lock that is named after its folder. */
static bool lock_run(const Packer *packer, const char *folder, short type)
{
    return lock_try(packer->lock_file, strrchr(folder, '/'), type);
}

static bool notice_run(Packer *packer, HelioPath folder)
{
    const bool is_own = strcmp(folder.text, packer->run_folder.text) == 0;
    if (is_own && packer->has_run_folder)
        return true;
    if (!is_own && !lock_run(packer, folder.text, F_WRLCK)) {
        packer->is_alone = false;
        return true;
    }
    if (!is_own)
        lock_run(packer, folder.text, F_UNLCK);
    Leftover *leftover = malloc(sizeof *leftover);
    if (!leftover)
        return refuse_for_memory();
    *leftover = (Leftover){packer->leftovers, .folder = folder};
    packer->leftovers = leftover;
    return tar_shard_salvage(&leftover->shard, path_join(folder.text, OPEN_SHARD).text);
}

static bool find_leftovers(Packer *packer)
{
    packer->is_alone = true;
    DIR *listing = opendir(packer->own_folder.text);
    bool ok = true;
    for (const struct dirent *entry; ok && listing && (entry = readdir(listing));)
        if (matches(entry->d_name, RUN_START NUMBER "-of-" NUMBER))
            ok = notice_run(packer, path_join(packer->own_folder.text, entry->d_name));
    if (listing)
        closedir(listing);
    return ok;
}

static void forget_leftover(Packer *packer)
{
    Leftover *leftover = packer->leftovers;
    packer->leftovers = leftover->next;
    tar_shard_free(&leftover->shard);
    free(leftover);
}

static bool refresh(Packer *packer)
{
    return shelf_refresh(&packer->published) && shelf_refresh(&packer->replaced);
}

bool packer_open(Packer *packer, const Plan *plan, int lock_file)
{
    const BatchRequest *batch = &plan->request->batch;
    const HelioPath own = path_join(batch->folder, PACKER_FOLDER);
    const HelioPath run =
        path_format("%s/" RUN_START "%u-of-%u", own.text, batch->shard.index, batch->shard.count);
    const HelioPath scratch = path_join(run.text, "copy.part");
    *packer = (Packer){
        .is_packing = batch->packing == PACKING_TAR,
        .is_in_use = batch->packing == PACKING_TAR || path_is_folder(own.text),
        .lock_file = lock_file,
        .own_folder = own,
        .run_folder = run,
        .published = {path_format("%s", batch->folder), own, .scratch = scratch},
        .replaced = {path_join(own.text, "replaced"), own, .scratch = scratch},
        .is_alone = true,
        .writer.path = path_join(run.text, OPEN_SHARD),
    };
    if (!packer->is_in_use)
        return true;
    if (packer->is_packing && batch->shard.count > 1 && lock_file >= 0 && !locks_work(lock_file))
        return refuse("%s has no file locks, which runs need to share tar shards; give each "
                      "--shard its own -o",
                      batch->folder);
    lock_run(packer, run.text, F_WRLCK);
    return ((packer->outdated = json_object()) || refuse_for_memory()) && refresh(packer) &&
           find_leftovers(packer);
}

static size_t count_others(const TarShard *shard, Fingerprint settings)
{
    return has_settings(shard, settings) ? 0 : json_object_size(shard->samples);
}

size_t packer_count_others(const Packer *packer, Fingerprint settings)
{
    size_t count = 0;
    for (size_t i = 0; i < packer->published.count; i++)
        count += count_others(&packer->published.shards[i], settings);
    for (const Leftover *leftover = packer->leftovers; leftover; leftover = leftover->next)
        count += count_others(&leftover->shard, settings);
    return count;
}

/* The ledger with the asset's newest sample that is not withdrawn, or NULL. */
static const json_t *find_samples(const Packer *packer, const char *key)
{
    if (json_object_get(packer->open_shard.samples, key))
        return packer->open_shard.samples;
    for (const Leftover *leftover = packer->leftovers; leftover; leftover = leftover->next)
        if (json_object_get(leftover->shard.samples, key))
            return leftover->shard.samples;
    return json_object_get(packer->published.samples, key) ? packer->published.samples : NULL;
}

bool packer_has(const Packer *packer, const char *key)
{
    return find_samples(packer, key) != NULL;
}

json_t *packer_read_record(const Packer *packer, const char *name, bool is_finished)
{
    json_t *escaped = packer->is_in_use ? escape_text(name) : NULL;
    const char *key = json_string_value(escaped);
    const json_t *samples = is_finished ? find_samples(packer, key) : NULL;
    json_t *record = samples_get_record(samples ? samples : packer->replaced.samples, key);
    json_decref(escaped);
    /* The commit brings back a withdrawn sample that has the dataset's settings. */
    if (samples || !is_finished || fingerprint_is_at(record, "settings", packer->settings))
        return record;
    json_decref(record);
    return NULL;
}

/* ---- Publishing ---------------------------------------------------------------------------- */

static bool make_run_folder(Packer *packer)
{
    packer->has_run_folder = path_make_folders(packer->run_folder.text);
    return packer->has_run_folder ||
           refuse("%s: cannot write: %s", packer->run_folder.text, strerror(errno));
}

static bool publish_leftovers(Packer *packer)
{
    for (; packer->leftovers; forget_leftover(packer)) {
        Leftover *leftover = packer->leftovers;
        const HelioPath path = path_join(leftover->folder.text, OPEN_SHARD);
        if (json_object_size(leftover->shard.samples) > 0 &&
            !(tar_shard_close(&leftover->shard, path.text, packer->published.scratch.text) &&
              shelf_take(&packer->published, &leftover->shard, path.text)))
            return false;
        packer->published.has_dropped = true; /* Some of its thumbnails may have no sample. */
        remove_tree(leftover->folder.text);
        if (!make_run_folder(packer))
            return false;
    }
    return true;
}

static bool move_shards(Shelf *from, Shelf *to, Fingerprint settings, bool moves_alike)
{
    bool ok = shelf_mend(from);
    for (size_t i = 0; ok && i < from->count; i++)
        if (from->shards[i].samples && has_settings(&from->shards[i], settings) == moves_alike)
            ok = shelf_give(from, i, to);
    return ok;
}

/* A dead run had the settings of the shards around it, so its own is published with them first. */
bool packer_withdraw(Packer *packer)
{
    if (!packer->is_in_use)
        return true;
    if (!make_run_folder(packer) || !publish_leftovers(packer))
        return false;
    shelf_drop(&packer->replaced, packer->published.samples);
    return move_shards(&packer->published, &packer->replaced, packer->settings, false);
}

bool packer_commit(Packer *packer)
{
    const Shelf *replaced = &packer->replaced;
    bool brings_back = false;
    for (size_t i = 0; i < replaced->count; i++)
        brings_back |= has_settings(&replaced->shards[i], packer->settings);
    return !brings_back ||
           move_shards(&packer->replaced, &packer->published, packer->settings, true);
}

/* Leaves the dataset locked, which it was not for the wait on the disk. */
static bool publish(Packer *packer, bool adopts)
{
    TarShard *shard = &packer->open_shard;
    const char *path = packer->writer.path.text;
    const bool has_samples = json_object_size(shard->samples) > 0;
    bool ok = !has_samples || tar_shard_close(shard, path, packer->published.scratch.text);
    lock_wait(packer->lock_file, LOCK_OF_DATASET);
    ok = ok && refresh(packer) &&
         (!adopts || (find_leftovers(packer) && publish_leftovers(packer))) &&
         (!has_samples || shelf_take(&packer->published, shard, path));
    /* After a failure the file is left for the next run, and this one must not touch it again. */
    packer->has_run_folder = ok;
    packer->writer.end = 0;
    tar_shard_free(shard);
    if (!ok)
        return false;
    shelf_drop(&packer->replaced, packer->published.samples);
    return shelf_remove_empty(&packer->replaced);
}

/* ---- One asset ----------------------------------------------------------------------------- */

HelioPath packer_stage(const Packer *packer, const Asset *asset)
{
    return path_join(packer->run_folder.text,
                     fingerprint_bytes(asset->name, strlen(asset->name)).text);
}

void packer_clear_stage(const Packer *packer, const Asset *asset)
{
    remove_tree(packer_stage(packer, asset).text);
}

bool packer_add(Packer *packer, const Asset *asset, HelioError *error)
{
    TarShard *shard = &packer->open_shard;
    if (!shard->samples)
        *shard = (TarShard){json_object(), .settings = packer->settings};
    if (json_object_size(shard->samples) % THUMBNAILS_A_FILE == 0) {
        const double time = read_clock(CLOCK_REALTIME);
        packer->thumbnails =
            fingerprint_of(fnv_bytes(fnv_text(FNV_START, asset->name), &time, sizeof time));
    }
    const HelioPath stage = packer_stage(packer, asset);
    return thumbnails_collect(asset, stage.text,
                              path_join(packer->own_folder.text, packer->thumbnails.text), error) &&
           sample_append(&packer->writer, asset, stage.text, packer->thumbnails, shard->samples,
                         error);
}

bool packer_advance(Packer *packer)
{
    if (json_object_size(packer->open_shard.samples) < MOST_SAMPLES &&
        packer->writer.end < FULL_BYTES)
        return true;
    const bool ok = publish(packer, false);
    lock_release(packer->lock_file, LOCK_OF_DATASET);
    return ok;
}

void packer_outdate(Packer *packer, const Asset *asset)
{
    json_t *key = escape_text(asset->name);
    json_object_set_new(packer->outdated, json_string_value(key), json_true());
    json_decref(key);
}

/* ---- Ending -------------------------------------------------------------------------------- */

/* Without --pack, an asset's folder is what replaces its sample. */
static void drop_those_with_folders(Packer *packer)
{
    json_t *samples = packer->replaced.samples, *names = json_object();
    for (void *at = json_object_iter(samples); at; at = json_object_iter_next(samples, at)) {
        const char *key = json_object_iter_key(at);
        const HelioPath folder = path_join(packer->published.folder.text, unescape_text(key).text);
        if (access(path_join(folder.text, FOLDER_MARKER).text, F_OK) == 0)
            json_object_set_new(names, key, json_true());
    }
    shelf_drop(&packer->replaced, names);
    json_decref(names);
}

static bool list_needed(const Shelf *shelf, bool lists_thumbnails, NameSet **needed)
{
    bool ok = true;
    for (size_t i = 0; ok && i < shelf->count; i++)
        ok = name_set_add(needed, shelf->shards[i].index.text, 0);
    json_t *samples = lists_thumbnails ? shelf->samples : NULL;
    for (void *at = json_object_iter(samples); ok && at; at = json_object_iter_next(samples, at)) {
        json_t *record = samples_get_record(samples, json_object_iter_key(at));
        ok = record && name_set_add(needed, text_of(record, "thumbnails"), 0);
        json_decref(record);
    }
    return ok;
}

/* Removes half-written files, and the indexes and thumbnails that nothing needs. Finding the last
 * takes a look at every record, so it waits until some sample has gone. */
static void sweep(const Packer *packer)
{
    const bool sweeps_thumbnails = packer->published.has_dropped || packer->replaced.has_dropped;
    NameSet *needed = NULL;
    DIR *listing = list_needed(&packer->published, sweeps_thumbnails, &needed) &&
                           list_needed(&packer->replaced, sweeps_thumbnails, &needed)
                       ? opendir(packer->own_folder.text)
                       : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        const HelioPath stem = path_format("%.*s", (int)strcspn(name, "."), name);
        if (!name_set_find(needed, stem.text) &&
            (matches(name, HASH INDEX_ENDING) ||
             (sweeps_thumbnails && matches(name, HASH "?(" THUMBNAILS_MORE ")" THUMBNAILS_ENDING))))
            unlinkat(dirfd(listing), name, 0);
    }
    if (listing)
        closedir(listing);
    name_set_free(&needed);
    subfolders_tidy(packer->own_folder.text, NULL);
    rmdir(packer->replaced.folder.text);
}

static void remove_run_folder(Packer *packer)
{
    remove_tree(packer->run_folder.text);
    packer->has_run_folder = false;
}

bool packer_conclude(Packer *packer)
{
    if (!packer->is_in_use) {
        lock_wait(packer->lock_file, LOCK_OF_DATASET);
        return true;
    }
    bool ok = publish(packer, true);
    if (!ok)
        return false;
    shelf_drop(&packer->published, packer->outdated);
    if (!packer->is_packing)
        drop_those_with_folders(packer);
    ok = shelf_mend(&packer->published);
    /* The last of several runs does this for them all. */
    if (ok && packer->is_alone) {
        ok = shelf_mend(&packer->replaced) && shelf_close_gaps(&packer->published);
        sweep(packer);
    }
    remove_run_folder(packer);
    if (!packer->is_packing)
        rmdir(packer->own_folder.text);
    return ok;
}

void packer_close(Packer *packer)
{
    if (packer->has_run_folder && json_object_size(packer->open_shard.samples) > 0 &&
        publish(packer, false))
        remove_run_folder(packer);
    while (packer->leftovers)
        forget_leftover(packer);
    shelf_free(&packer->published);
    shelf_free(&packer->replaced);
    tar_shard_free(&packer->open_shard);
    json_decref(packer->outdated);
    *packer = (Packer){0};
}
