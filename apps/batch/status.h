/* status.jsonl, which has the last word on every asset of the folder, whichever run had it. */
#pragma once

#include "ledger.h"
#include "store.h"

#define STATUS_FILE "status.jsonl"

typedef enum Outcome {
    OUTCOME_DONE,
    OUTCOME_SKIPPED,
    OUTCOME_FAILED,
    OUTCOME_UNSUPPORTED,
    OUTCOME_COUNT,
} Outcome;

extern const char *const outcome_names[OUTCOME_COUNT];

/* Of the whole folder. The last four count finished assets. */
typedef struct Totals {
    size_t finished, failed, unfinished, unsupported;
    size_t untextured, empty, black;
    size_t unexamined; /* Format 1 recorded no flaws. */
} Totals;

/* Adds the folder's lines to `status`, with those of the files that format 1 had for its shards.
 * This and status_write report their failures. */
bool status_read(json_t *status, const char *folder);
/* Writes the one file, and removes those of shards. */
bool status_write(json_t *status, const char *folder);

/* OUTCOME_COUNT if the line is NULL or damaged. */
Outcome status_outcome(const json_t *line);

/* Makes the lines agree with what the store holds of the assets in `names`, and counts them. The
 * lines in `fresh` are this run's, and are not checked. */
bool status_settle(json_t *status, const json_t *fresh, json_t *names, const Store *store,
                   Totals *out);
