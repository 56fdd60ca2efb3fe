#include "journal.h"

#include "escape.h"
#include "json_output.h"
#include "outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_NAME ".heliograph-lock"
#define LINE_START "{\"format\":1,\"name\":"

#define BAR_SECONDS 0.25
#define LOG_SECONDS 30.0
#define MOST_REPEATS 3 /* Of one warning on the terminal. The status file has them all. */

static const char *const outcome_names[OUTCOME_COUNT] = {"done", "skipped", "failed"};

/* ---- Locks --------------------------------------------------------------------------------- */

/* A name is locked through one byte of the lock file, at an offset hashed from the name. The system
 * unlocks it when a process dies. On a file system without locks, the batch runs unlocked. */
static bool set_lock(const Journal *journal, const char *name, short type)
{
    /* The offset is that of release 0.1.0, so that a run of either release sees the other's. */
    const uint64_t hash = fingerprint_text((Fingerprint){.first_release = 1}, name).first_release;
    const struct flock lock = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = (off_t)(hash >> 2), .l_len = 1};
    return fcntl(journal->lock_file, F_SETLK, &lock) == 0 || (errno != EACCES && errno != EAGAIN);
}

bool journal_lock(const Journal *journal, const Asset *asset)
{
    return set_lock(journal, asset->name, F_WRLCK);
}

/* ---- The status file ----------------------------------------------------------------------- */

static bool refuse_to_write(const char *path)
{
    return refuse("%s: cannot write: %s", path, strerror(errno));
}

/* A status file is recognised by the start of its first line, even if a kill cut that short. */
static bool is_absent_or_ours(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    FILE *file = S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char start[sizeof LINE_START - 1];
    const size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return memcmp(start, LINE_START, size) == 0;
}

static bool check_stats_path(const Journal *journal, const Plan *plan, const AssetList *assets)
{
    const char *path = plan->request->stats_path;
    OutputCheck check = {0};
    if (plan_reads(plan, path))
        outputs_protect_input(&check, path);
    const bool exists = access(path, F_OK) == 0;
    for (size_t i = 0; exists && i < assets->count; i++)
        outputs_protect_input(&check, assets->items[i].path);
    outputs_check_file(&check, journal->path.text);
    outputs_check_stats(&check, path);
    return outputs_finish(&check) == EXIT_OK;
}

bool journal_open(Journal *journal, const Plan *plan, const AssetList *assets)
{
    const BatchRequest *batch = &plan->request->batch;
    const Shard shard = batch->shard;
    const HelioPath name = shard.count > 1
                               ? path_format("status.%u-of-%u.jsonl", shard.index, shard.count)
                               : path_format("status.jsonl");
    journal->path = path_join(batch->folder, name.text);
    journal->total = assets->count;
    journal->progress_time = stats_seconds();
    if (path_make_folders(batch->folder))
        journal->lock_file =
            open(path_join(batch->folder, LOCK_NAME).text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (journal->lock_file < 0)
        return refuse_to_write(batch->folder);
    if (!set_lock(journal, name.text, F_WRLCK))
        return refuse("%s: another run is at work on this shard; wait for it, or give each run its "
                      "own --shard",
                      batch->folder);
    if (!is_absent_or_ours(journal->path.text))
        return refuse("%s is in the way, and is not from a batch; move it, or give -o another "
                      "folder",
                      journal->path.text);
    if (plan->request->stats_path && !check_stats_path(journal, plan, assets))
        return false;
    journal->file = fopen(journal->path.text, "ae");
    return journal->file || refuse_to_write(journal->path.text);
}

void journal_close(Journal *journal)
{
    if (journal->file)
        fclose(journal->file);
    if (journal->lock_file >= 0)
        close(journal->lock_file);
    name_set_free(&journal->warnings);
}

static bool empty_once(Journal *journal)
{
    journal->is_emptied = journal->is_emptied || ftruncate(fileno(journal->file), 0) == 0;
    return journal->is_emptied;
}

/* Most of the library's messages name the file already. */
static bool names_input(const Asset *asset, const char *message)
{
    return strncmp(message, asset->path, strlen(asset->path)) == 0;
}

static HelioPath with_input(const Asset *asset, const char *message)
{
    return names_input(asset, message) ? path_format("%s", message)
                                       : path_format("%s: %s", asset->path, message);
}

/* A wrong option can make every asset's pictures black, which is worth saying only a few times. */
static void show_warning(Journal *journal, const Asset *asset, const char *warning)
{
    int count = 1;
    if (!names_input(asset, warning) && name_set_add(&journal->warnings, warning, 0))
        count = ++name_set_find(journal->warnings, warning)->value;
    if (count <= MOST_REPEATS)
        report_log(HELIO_LOG_WARNING, with_input(asset, warning).text);
    if (count == MOST_REPEATS + 1)
        report_log(HELIO_LOG_WARNING, path_format("%s lists more assets with this warning: %s",
                                                  journal->path.text, warning)
                                          .text);
}

bool journal_record(Journal *journal, const Asset *asset, Outcome outcome, const char *reason,
                    json_t *warnings, double seconds)
{
    set_lock(journal, asset->name, F_UNLCK);
    journal->counts[outcome]++;
    if (outcome == OUTCOME_SKIPPED && journal->counts[OUTCOME_DONE] == 0)
        journal->skipping_seconds = stats_seconds();
    for (size_t i = 0; outcome != OUTCOME_SKIPPED && i < json_array_size(warnings); i++) {
        const HelioPath warning = unescape_text(json_string_value(json_array_get(warnings, i)));
        show_warning(journal, asset, warning.text);
    }
    if (reason)
        report_error("%s", with_input(asset, reason).text);

    json_t *line = json_pack("{si so so ss so* sO sf}", "format", 1, "name",
                             escape_text(asset->name), "input", escape_text(asset->path), "status",
                             outcome_names[outcome], "reason", reason ? escape_text(reason) : NULL,
                             "warnings", warnings, "seconds", round(1e3 * seconds) / 1e3);
    const bool ok = empty_once(journal) &&
                    json_dumpf(line, journal->file, JSON_COMPACT | JSON_REAL_PRECISION(9)) == 0 &&
                    fputc('\n', journal->file) != EOF && fflush(journal->file) == 0;
    json_decref(line);
    return ok || refuse_to_write(journal->path.text);
}

/* ---- Progress and totals ------------------------------------------------------------------- */

static double assets_an_hour(const Journal *journal)
{
    return 3600.0 * (double)journal->counts[OUTCOME_DONE] /
           (stats_seconds() - journal->skipping_seconds);
}

static HelioPath format_duration(double seconds)
{
    if (seconds < 120.0)
        return path_format("%.1f s", seconds);
    const double minutes = round(seconds / 60.0);
    if (minutes < 120.0)
        return path_format("%.0f min", minutes);
    return path_format("%.0f h %.0f min", floor(minutes / 60.0), fmod(minutes, 60.0));
}

void journal_show_progress(Journal *journal)
{
    const bool is_terminal = isatty(STDERR_FILENO);
    if (stats_seconds() < journal->progress_time + (is_terminal ? BAR_SECONDS : LOG_SECONDS))
        return;
    journal->progress_time = stats_seconds();
    const size_t *counts = journal->counts;
    const size_t over = counts[OUTCOME_DONE] + counts[OUTCOME_SKIPPED] + counts[OUTCOME_FAILED];
    const double rate = assets_an_hour(journal);
    HelioPath text = path_format("%zu/%zu", over, journal->total);
    if (rate > 0.0)
        text = path_format("%s, %.0f assets an hour, %s left", text.text, rate,
                           format_duration(3600.0 * (double)(journal->total - over) / rate).text);
    if (is_terminal)
        report_progress_with_text((double)over / fmax(1.0, (double)journal->total), text.text);
    else
        report_note("%s", text.text);
}

static ExitCode write_stats(const Journal *journal, const char *path)
{
    json_t *root = stats_as_json(&journal->stats);
    struct rusage own, children;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    const long largest = own.ru_maxrss > children.ru_maxrss ? own.ru_maxrss : children.ru_maxrss;
    json_output_set_count(root, "peak_memory_bytes", (uint64_t)largest * 1024);
    json_t *assets = json_object();
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        json_output_set_count(assets, outcome_names[outcome], journal->counts[outcome]);
    json_object_set_new(root, "assets", assets);
    json_object_set_new(root, "assets_per_hour", json_output_real(assets_an_hour(journal)));
    return json_output_write(root, path);
}

ExitCode journal_conclude(Journal *journal, const char *stats_path)
{
    empty_once(journal);
    const size_t *counts = journal->counts;
    report_note("%zu done, %zu skipped and %zu failed in %s (%.0f assets an hour)",
                counts[OUTCOME_DONE], counts[OUTCOME_SKIPPED], counts[OUTCOME_FAILED],
                format_duration(stats_seconds()).text, assets_an_hour(journal));
    if (counts[OUTCOME_FAILED] > 0)
        report_error("%zu of %zu assets failed; see %s", counts[OUTCOME_FAILED], journal->total,
                     journal->path.text);
    const ExitCode code = stats_path ? write_stats(journal, stats_path) : EXIT_OK;
    return counts[OUTCOME_FAILED] > 0 ? EXIT_FAILED : code;
}
