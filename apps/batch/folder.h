/* One asset's folder, as docs/dataset-files.md describes it.
 *
 * The pose file lists the files that the batch writes. It is written first, under a hidden name,
 * and renamed last. So after a kill at any moment, the folder shows whether it is finished and
 * which files may be removed.
 *
 * With --pack tar the folder lasts only until the asset is finished, and its sample then stands for
 * it. */
#pragma once

#include "fingerprint.h"
#include "packer.h"
#include "shoot.h"

#include <jansson.h>

#define FOLDER_MARKER "transforms.json"
#define FOLDER_DRAFT ".heliograph-unfinished.json"

typedef struct Folder {
    const Plan *plan;
    const Asset *asset;
    HelioPath path;
    Fingerprint settings; /* The dataset's. */
    double start_time;    /* On the real-time clock, before any of the asset's files is read. */
    /* It is finished, but was read with warnings, which may be of a missing file. Only loading the
     * asset shows whether that has appeared. folder_is_finished sets this. */
    bool may_lack_files;
    Packer *packer; /* NULL without --pack. */
} Folder;

Folder folder_of(const Plan *plan, Fingerprint settings, const Asset *asset);

/* Whether the folder is marked finished, and holds all that this run would write. `last` is the
 * asset's last status line, or NULL. If so, `facts` gets the members for its next one. */
bool folder_is_finished(Folder *folder, const json_t *last, json_t *facts);

/* Gives `facts` the members for the status line of an asset that has just been finished. */
void folder_describe(const Folder *folder, json_t *facts);

/* Whether it holds all that this run would write, marked or not. If so, folder_restore marks it. */
bool folder_is_current(const Folder *folder, const HelioScene *scene);
bool folder_restore(const Folder *folder, HelioError *error);

/* Removes what earlier runs wrote, and records what this one will. Fails with HELIO_IO_ERROR when
 * the disk is at fault, and with HELIO_BAD_INPUT when only this folder is. */
bool folder_claim(const Folder *folder, const HelioScene *scene, const Shoot *shoot,
                  json_t *warnings, HelioError *error);

/* Writes any further pose files, and marks the folder finished. The record gets the device, and
 * all the warnings from loading and rendering. */
bool folder_finish(const Folder *folder, const Shoot *shoot, const char *device, json_t *warnings,
                   HelioError *error);

/* With --pack, removes the folder. Nothing may be writing there. */
void folder_leave(const Folder *folder);

/* Removes half-written files. Nothing may be writing there. */
void folder_tidy(const Folder *folder);

/* Tidies the folder, and marks it unfinished if its pictures are of what the asset was before. */
void folder_abandon(const Folder *folder);

/* Marks the folder at `path` unfinished, and removes its other pose files, which some loaders read
 * without the first. The pictures stay. */
bool folder_withdraw(const char *path, HelioError *error);
/* Fails if that would take away a file that the plan reads. */
bool folder_check_withdrawal(const Plan *plan, const char *path, HelioError *error);
