#include "tar_shard.h"

#include "escape.h"
#include "ledger.h"
#include "samples.h"
#include "tar.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define SUMMARY "/" /* The name of an index's last line, which no asset can have. */

enum {
    TAIL_BYTES = 4096,
};

static bool refuse_to_write(const char *path)
{
    return refuse("%s: cannot write: %s", path, strerror(errno));
}

static uint64_t hash_size_and_time(const struct stat *status)
{
    const int64_t facts[] = {status->st_size, status->st_mtim.tv_sec, status->st_mtim.tv_nsec};
    return fnv_bytes(FNV_START, facts, sizeof facts);
}

Fingerprint tar_shard_identify(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return (Fingerprint){0};
    return fingerprint_of(
        fnv_bytes(hash_size_and_time(&status), &status.st_ino, sizeof status.st_ino));
}

/* ---- The index ----------------------------------------------------------------------------- */

/* The last bytes have the last asset's record, and so tell apart shards of one size and time. */
static Fingerprint name_index(const char *path)
{
    struct stat status;
    FILE *file = path_open_regular(path, &status);
    if (!file)
        return (Fingerprint){0};
    char tail[TAIL_BYTES];
    fseeko(file, status.st_size > TAIL_BYTES ? status.st_size - TAIL_BYTES : 0, SEEK_SET);
    const size_t size = fread(tail, 1, sizeof tail, file);
    fclose(file);
    return fingerprint_of(fnv_bytes(hash_size_and_time(&status), tail, size));
}

static HelioPath index_path(const char *indexes, Fingerprint name)
{
    return path_format("%s/%s" INDEX_ENDING, indexes, name.text);
}

static Fingerprint hash_lines(Fingerprint name, json_t *samples)
{
    uint64_t hash = fnv_text(FNV_START, name.text);
    for (void *at = json_object_iter(samples); at; at = json_object_iter_next(samples, at)) {
        const json_t *line = json_object_iter_value(at);
        hash = fnv_text(hash,
                        fingerprint_bytes(json_string_value(line), json_string_length(line)).text);
    }
    return fingerprint_of(hash);
}

/* An index is not synced, so it counts only if all its lines are as they were written. */
static bool read_index(TarShard *shard, const char *path, const char *indexes)
{
    const Fingerprint name = name_index(path);
    const HelioPath index = index_path(indexes, name);
    json_t *summary =
        path_starts_with(index.text, LEDGER_LINE_START) && ledger_read(shard->samples, index.text)
            ? ledger_get(shard->samples, SUMMARY)
            : NULL;
    json_object_del(shard->samples, SUMMARY);
    const bool is_whole = fingerprint_is_at(summary, "lines", hash_lines(name, shard->samples));
    snprintf(shard->settings.text, sizeof shard->settings.text, "%s", text_of(summary, "settings"));
    json_decref(summary);
    if (is_whole)
        shard->index = name;
    else
        json_object_clear(shard->samples);
    return is_whole;
}

void tar_shard_write_index(TarShard *shard, const char *path, const char *indexes)
{
    if (shard->index.text[0])
        return;
    const Fingerprint name = name_index(path);
    if (ledger_set(shard->samples, SUMMARY,
                   json_pack("{ss ss}", "settings", shard->settings.text, "lines",
                             hash_lines(name, shard->samples).text)) &&
        ledger_write(shard->samples, index_path(indexes, name).text))
        shard->index = name;
    json_object_del(shard->samples, SUMMARY);
}

/* ---- Reading ------------------------------------------------------------------------------- */

static bool begin(TarShard *out, const char *path)
{
    *out = (TarShard){json_object(), .identity = tar_shard_identify(path)};
    return out->samples || refuse("%s: out of memory while reading it", path);
}

bool tar_shard_read(TarShard *out, const char *path, const char *indexes)
{
    if (!begin(out, path))
        return false;
    if (read_index(out, path, indexes))
        return true;
    SampleScan scan;
    if (!samples_scan(path, out->samples, &scan))
        return false;
    out->settings = scan.settings;
    out->needs_mending = !scan.is_sound || json_object_size(out->samples) == 0;
    if (out->needs_mending && !scan.is_foreign)
        report_line(REPORT_WARNING, "%s is damaged; only its %zu whole assets count as finished",
                    path, json_object_size(out->samples));
    return !scan.is_foreign ||
           refuse("%s is in the way, and is not from a batch that this release knows; move it, or "
                  "give -o another folder",
                  path);
}

bool tar_shard_salvage(TarShard *out, const char *path)
{
    SampleScan scan = {0};
    const bool ok =
        begin(out, path) && (!out->identity.text[0] || samples_scan(path, out->samples, &scan));
    out->settings = scan.settings;
    return ok;
}

void tar_shard_free(TarShard *shard)
{
    json_decref(shard->samples);
    *shard = (TarShard){0};
}

/* ---- Changing ------------------------------------------------------------------------------ */

static bool sync_folder_of(const char *path)
{
    const int folder =
        open(path_format("%.*s.", (int)path_folder_length(path), path).text, O_RDONLY | O_CLOEXEC);
    /* Some file systems cannot sync a folder. */
    const bool ok =
        (folder >= 0 && (fsync(folder) == 0 || errno == EINVAL)) || refuse_to_write(path);
    if (folder >= 0)
        close(folder);
    return ok;
}

bool tar_shard_move(const char *from, const char *to)
{
    return (rename(from, to) == 0 || refuse_to_write(to)) && sync_folder_of(to) &&
           sync_folder_of(from);
}

bool tar_shard_remove(const char *path)
{
    return (unlink(path) == 0 || refuse_to_write(path)) && sync_folder_of(path);
}

static off_t number_at(const json_t *line, const char *key)
{
    const json_int_t number = json_integer_value(json_object_get(line, key));
    return number > 0 && number < INT64_MAX / 4 ? number : 0;
}

/* Closes the file, which may be negative. The zeroes that end it take no room. */
static bool end_at(int file, off_t end, const char *path)
{
    const bool ok = (file >= 0 && ftruncate(file, end) == 0 &&
                     ftruncate(file, end + TAR_END) == 0 && fsync(file) == 0) ||
                    refuse_to_write(path);
    if (file >= 0)
        close(file);
    return ok;
}

static bool copy_bytes(int from, off_t offset, off_t size, int to)
{
    errno = ENODATA;
    for (ssize_t copied = 0; size > 0; size -= copied)
        if ((copied = sendfile(to, from, &offset, (size_t)size)) <= 0)
            return false;
    return true;
}

/* `moved` gets the samples' new lines. */
static bool copy_samples(json_t *samples, const char *path, const char *copy_path, json_t *moved)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return refuse("%s: cannot read: %s", path, strerror(errno));
    const int copy = open(copy_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool ok = copy >= 0 || refuse_to_write(path);
    off_t end = 0;
    for (void *at = json_object_iter(samples); ok && at; at = json_object_iter_next(samples, at)) {
        json_t *line = ledger_get(samples, json_object_iter_key(at));
        const off_t size = number_at(line, "size");
        ok = copy_bytes(file, number_at(line, "offset"), size, copy) || refuse_to_write(path);
        json_object_set_new(line, "offset", json_integer(end));
        ok = ledger_set(moved, unescape_text(json_object_iter_key(at)).text, line) && ok;
        end += size;
    }
    close(file);
    if (!ok && copy >= 0)
        close(copy);
    return ok && end_at(copy, end, path);
}

static void note_mended(TarShard *shard, const char *path)
{
    *shard = (TarShard){shard->samples, shard->settings, .identity = tar_shard_identify(path)};
}

bool tar_shard_mend(TarShard *shard, const char *path, const char *scratch)
{
    json_t *moved = json_object();
    if (!copy_samples(shard->samples, path, scratch, moved) || !tar_shard_move(scratch, path)) {
        unlink(scratch);
        json_decref(moved);
        return false;
    }
    json_decref(shard->samples);
    shard->samples = moved;
    note_mended(shard, path);
    return true;
}

/* Where the samples end, or -1 if there is a gap before that. */
static off_t find_end(json_t *samples)
{
    off_t end = 0;
    for (void *at = json_object_iter(samples); end >= 0 && at;
         at = json_object_iter_next(samples, at)) {
        json_t *line = ledger_get(samples, json_object_iter_key(at));
        end = line && number_at(line, "offset") == end ? end + number_at(line, "size") : -1;
        json_decref(line);
    }
    return end;
}

bool tar_shard_close(TarShard *shard, const char *path, const char *scratch)
{
    const off_t end = find_end(shard->samples);
    if (end < 0)
        return tar_shard_mend(shard, path, scratch);
    if (!end_at(open(path, O_WRONLY | O_CLOEXEC), end, path))
        return false;
    note_mended(shard, path);
    return true;
}
