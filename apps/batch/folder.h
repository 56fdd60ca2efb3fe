/* One asset's folder, as docs/datasets.md describes it.
 *
 * The pose file lists the files that the batch writes. It is written first, under a hidden name,
 * and renamed last. So after a kill at any moment, the folder shows whether it is finished and
 * which files may be removed. */
#pragma once

#include "assets.h"
#include "fingerprint.h"

#include <jansson.h>

typedef struct Folder {
    const Plan *plan;
    const Asset *asset;
    HelioPath path;
    Fingerprint fingerprint; /* Of the plan and of the asset's own file, before it is read. */
} Folder;

Folder folder_of(const Plan *plan, Fingerprint of_plan, const Asset *asset);

/* Whether the folder is marked finished, and holds all that this run would write. If so, `warnings`
 * gets those of the run that wrote it. An asset that loaded with a warning never counts, because
 * only loading it again shows whether a file that was missing has appeared. */
bool folder_is_finished(const Folder *folder, json_t *warnings);

/* Whether it holds all that this run would write, marked or not. If so, folder_restore marks it. */
bool folder_is_current(const Folder *folder, const HelioScene *scene);
bool folder_restore(const Folder *folder, HelioError *error);

/* Removes what earlier runs wrote, and records what this one will. Fails with HELIO_IO_ERROR when
 * the disk is at fault, and with HELIO_BAD_INPUT when only this folder is. */
bool folder_claim(const Folder *folder, const HelioScene *scene,
                  const HelioNormalization *placement, json_t *warnings, HelioError *error);

/* Writes any further pose files, and marks the folder finished. */
bool folder_finish(const Folder *folder, const HelioNormalization *placement, HelioError *error);

/* Removes half-written files. Nothing may be writing there. */
void folder_tidy(const Folder *folder);

/* Tidies the folder, and marks it unfinished unless it may be another asset's. */
void folder_abandon(const Folder *folder);
