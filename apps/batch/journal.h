/* What becomes of each asset in this run: its status line, the progress and the summary. */
#pragma once

#include "dataset.h"
#include "folder.h"
#include "stats.h"

typedef struct Journal {
    Dataset dataset;
    HelioPath path; /* Of the status file. */
    size_t total, counts[OUTCOME_COUNT];
    double skipping_seconds; /* Spent skipping before the first asset was done; not in the rate. */
    double progress_time;
    Stats stats;
    NameSet *warnings; /* Those that do not name their asset, each with its count. */
} Journal;

/* Opens the dataset, and so narrows `assets` to the shard. Reports a failure. Close the journal
 * even then. */
bool journal_open(Journal *journal, const Plan *plan, AssetList *assets);
void journal_close(Journal *journal);

/* False if another run is at work on this asset. Recording the asset unlocks it. */
bool journal_lock(const Journal *journal, const Asset *asset);

/* `reason` is for a failure, and `facts` has further members for the line. These two report, and
 * are false, if the status file cannot be written. */
bool journal_record(Journal *journal, const Asset *asset, Outcome outcome, const char *reason,
                    json_t *facts, double seconds);
bool journal_record_unsupported(Journal *journal, const AssetList *models);

void journal_show_progress(Journal *journal);

/* Concludes the dataset, reports the totals, writes any --stats, and gives the exit code. */
ExitCode journal_conclude(Journal *journal, const char *stats_path);
