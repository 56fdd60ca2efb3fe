/* What becomes of each asset: the status file, the progress and the totals. Also the locks that
 * keep two runs apart. */
#pragma once

#include "folder.h"
#include "name_set.h"
#include "stats.h"

typedef enum Outcome {
    OUTCOME_DONE,
    OUTCOME_SKIPPED,
    OUTCOME_FAILED,
    OUTCOME_COUNT,
} Outcome;

typedef struct Journal {
    HelioPath path;
    FILE *file;
    bool is_emptied; /* Emptying waits for the first result, so a wrong call loses nothing. */
    int lock_file;   /* Negative until it is open. */
    size_t total, counts[OUTCOME_COUNT];
    double skipping_seconds; /* Spent skipping before the first asset was done; not in the rate. */
    double progress_time;
    Stats stats;
    NameSet *warnings; /* Those that do not name their asset, each with its count. */
} Journal;

/* Makes the output folder, and opens this shard's status file. Reports a failure. Close the
 * journal even then. */
bool journal_open(Journal *journal, const Plan *plan, const AssetList *assets);
void journal_close(Journal *journal);

/* False if another run is at work on this asset. Recording the asset unlocks it. */
bool journal_lock(const Journal *journal, const Asset *asset);

/* `reason` is for a failure. Reports, and is false, if the status file cannot be written. */
bool journal_record(Journal *journal, const Asset *asset, Outcome outcome, const char *reason,
                    json_t *warnings, double seconds);

void journal_show_progress(Journal *journal);

/* Reports the totals, writes any --stats, and gives the exit code. */
ExitCode journal_conclude(Journal *journal, const char *stats_path);
