#include "journal.h"

#include "escape.h"
#include "events.h"
#include "json_output.h"
#include "locks.h"
#include "manifest.h"
#include "outputs.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define BAR_SECONDS 0.25
#define LOG_SECONDS 30.0
#define MOST_UNSUPPORTED 10U /* Named on the terminal. */
#define MOST_REPEATS 3       /* Of one warning on the terminal. The status file has them all. */

/* ---- The status lines ---------------------------------------------------------------------- */

bool journal_lock(const Journal *journal, const Asset *asset)
{
    return lock_try(journal->dataset.lock_file, asset->name, F_WRLCK);
}

static bool check_stats_path(const Journal *journal, const Plan *plan, const AssetList *assets)
{
    const char *path = plan->request->stats_path;
    OutputCheck check = {0};
    if (plan_reads(plan, path))
        outputs_protect_input(&check, path);
    const bool exists = access(path, F_OK) == 0;
    for (size_t i = 0; exists && i < assets->count; i++)
        outputs_protect_input(&check, path_on_disk(assets->items[i].path).text);
    /* A dry run does not make the output folder, and so cannot try a file in a missing one. */
    const char *folder = plan->request->batch.folder;
    const bool has_folder = path_is_folder(folder);
    if (has_folder) {
        outputs_check_file(&check, journal->path.text);
        outputs_check_file(&check, path_join(folder, MANIFEST_NAME).text);
    }
    if (has_folder ||
        path_is_folder(path_format("%.*s.", (int)path_folder_length(path), path).text))
        outputs_check_stats(&check, path);
    return outputs_finish(&check) == EXIT_OK;
}

bool journal_open(Journal *journal, const Plan *plan, AssetList *assets)
{
    const BatchRequest *batch = &plan->request->batch;
    journal->path = path_join(batch->folder, STATUS_FILE);
    journal->progress_time = stats_seconds();
    if (plan->request->stats_path && (batch->dry_run || path_make_folders(batch->folder)) &&
        !check_stats_path(journal, plan, assets))
        return false;
    const bool ok = dataset_open(&journal->dataset, plan, assets);
    journal->total = assets->count;
    if (ok)
        events_send("start", "{sI}", "total", (json_int_t)journal->total);
    return ok;
}

void journal_close(Journal *journal)
{
    dataset_close(&journal->dataset);
    name_set_free(&journal->warnings);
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
                    json_t *facts, double seconds)
{
    const json_t *warnings = json_object_get(facts, "warnings");
    journal->counts[outcome]++;
    if (outcome == OUTCOME_SKIPPED && journal->counts[OUTCOME_DONE] == 0)
        journal->skipping_seconds = stats_seconds();
    for (size_t i = 0; outcome != OUTCOME_SKIPPED && i < json_array_size(warnings); i++) {
        const HelioPath warning = unescape_text(text_at(warnings, i));
        show_warning(journal, asset, warning.text);
    }
    if (outcome == OUTCOME_FAILED)
        report_error("%s", with_input(asset, reason).text);

    json_t *line = json_pack("{so ss so* s[] sf}", "input", escape_text(asset->path), "status",
                             outcome_names[outcome], "reason", reason ? escape_text(reason) : NULL,
                             "warnings", "seconds", round(1e3 * seconds) / 1e3);
    json_object_update(line, facts);
    const bool is_news = outcome == OUTCOME_DONE || outcome == OUTCOME_FAILED;
    const bool ok = dataset_record(&journal->dataset, asset->name, json_incref(line), is_news);
    json_object_set_new(line, "name", escape_text(asset->name));
    if (ok)
        events_send("asset", "O", line);
    json_decref(line);
    lock_release(journal->dataset.lock_file, asset->name);
    return ok;
}

bool journal_record_unsupported(Journal *journal, const AssetList *models)
{
    static const char reason[] = "this format cannot be read; convert it to glTF";
    bool ok = true;
    for (size_t i = 0; ok && i < models->count; i++) {
        if (i < MOST_UNSUPPORTED)
            report_log(HELIO_LOG_WARNING, with_input(&models->items[i], reason).text);
        ok = journal_record(journal, &models->items[i], OUTCOME_UNSUPPORTED, reason, NULL, 0.0);
    }
    if (models->count > MOST_UNSUPPORTED)
        report_line(REPORT_WARNING, "%s lists %zu more models whose formats cannot be read",
                    journal->path.text, models->count - MOST_UNSUPPORTED);
    return ok;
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
        if (outcome != OUTCOME_UNSUPPORTED || journal->counts[outcome] > 0)
            json_output_set_count(assets, outcome_names[outcome], journal->counts[outcome]);
    json_object_set_new(root, "assets", assets);
    json_object_set_new(root, "assets_per_hour", json_output_real(assets_an_hour(journal)));
    return json_output_write(root, path);
}

ExitCode journal_conclude(Journal *journal, const char *stats_path)
{
    Totals totals;
    if (!dataset_conclude(&journal->dataset, &totals))
        return EXIT_FAILED;
    const size_t *counts = journal->counts;
    report_note("%zu done, %zu skipped and %zu failed in %s (%.0f assets an hour)",
                counts[OUTCOME_DONE], counts[OUTCOME_SKIPPED], counts[OUTCOME_FAILED],
                format_duration(stats_seconds()).text, assets_an_hour(journal));
    report_note("%s holds %zu finished (%zu untextured, %zu empty, %zu black); %zu failed, %zu "
                "unfinished and %zu unsupported",
                journal->dataset.folder, totals.finished, totals.untextured, totals.empty,
                totals.black, totals.failed, totals.unfinished, totals.unsupported);
    if (totals.unexamined > 0)
        report_note(
            "%zu are from release 0.1.0, which did not record which are untextured, empty or black",
            totals.unexamined);
    if (counts[OUTCOME_FAILED] > 0)
        report_error("%zu of %zu assets failed; see %s", counts[OUTCOME_FAILED], journal->total,
                     journal->path.text);
    events_send("end", "{sO}", "assets", json_object_get(journal->dataset.manifest, "assets"));
    const ExitCode code = stats_path ? write_stats(journal, stats_path) : EXIT_OK;
    return counts[OUTCOME_FAILED] > 0 ? EXIT_FAILED : code;
}
