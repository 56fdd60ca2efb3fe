/* The output folder as a whole: its settings, its names and its status.
 *
 * Every finished asset has the settings in dataset.json. To keep that true whenever a run is
 * killed, new settings are written only after every asset with the old ones is marked unfinished.
 */
#pragma once

#include "assets.h"
#include "folder.h"
#include "name_set.h"
#include "plan.h"
#include "status.h"
#include "store.h"

typedef struct Dataset {
    const char *folder;
    const Plan *plan;
    Store store;
    int lock_file;    /* Negative until it is open. */
    json_t *manifest; /* With this run's settings. */
    Fingerprint settings;
    json_t *names, *status; /* Ledgers, as they were when the dataset was opened. */
    json_t *fresh;          /* This run's status lines that are not in the file yet. */
    AssetList others;       /* The other shards' assets. */

    json_t *replaced; /* The former manifest, if its settings are to be replaced. */
    NameSet *found;   /* Assets' folders, with 1 for those that are to be marked unfinished. */
    size_t withdrawn_samples; /* Those in tar shards that are to be so too. */
    bool has_new_names, is_committed;
} Dataset;

/* Checks the plan against the folder, leaves the shard's own in `assets`, and gives those their
 * lasting names. It makes the folder and its lock file, unless this is a dry run, and changes
 * nothing else. Other runs wait to open the folder until this one is committed or closed. All these
 * functions report their failures. Close the dataset even then. */
bool dataset_open(Dataset *dataset, const Plan *plan, AssetList *assets);

/* Where the asset is to be rendered. */
Folder dataset_folder(Dataset *dataset, const Asset *asset);

/* Whether the commit will mark this asset unfinished. */
bool dataset_withdraws(const Dataset *dataset, const Asset *asset);

/* Makes the settings and the names the folder's. */
bool dataset_commit(Dataset *dataset);

/* Takes over the members of the asset's status line. An urgent line is written at once if the
 * dataset is committed, and the others at the end. */
bool dataset_record(Dataset *dataset, const char *name, json_t *members, bool is_urgent);

/* Writes the whole folder's status, totals and contact sheet. */
bool dataset_conclude(Dataset *dataset, Totals *totals);

void dataset_close(Dataset *dataset);
