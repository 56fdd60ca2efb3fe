/* Searching an output folder for the assets that it holds, where its own files do not say. */
#pragma once

#include "fingerprint.h"
#include "name_set.h"
#include "store.h"

/* Adds the name of each folder that has a record: with 1 if it is finished, and otherwise 0. All
 * these functions report their failures. */
bool survey_find(const char *folder, NameSet **found);

/* Enters in `names` those that were found or have a sample or a status line, unless they are there.
 */
bool survey_recall_names(const Store *store, NameSet *found, json_t *status, json_t *names);

typedef struct Judgement {
    size_t differing, unproven;
    size_t of_first_format; /* Among those that do not seem to differ. */
    HelioPath example;      /* Says how the first differs. */
} Judgement;

/* Compares the finished assets with a plan, and leaves in `found` with 1 only those that differ.
 * With --replace, an asset differs unless it is proven not to. The ledgers are of names, before
 * and after this run gave its own. */
Judgement survey_judge(NameSet *found, const json_t *const ledgers[2], const Plan *plan,
                       Fingerprint settings);
