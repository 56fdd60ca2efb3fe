/* dataset.json: the settings that all of a folder's finished assets have, and how many those are.
 */
#pragma once

#include "fingerprint.h"
#include "plan.h"

#define MANIFEST_NAME "dataset.json"

/* The manifest of a folder that is to have this plan. NULL without memory. */
json_t *manifest_make(const Plan *plan);

/* `out` gets NULL if there is no file, or its settings were edited. False, after reporting, if it
 * is of another kind or format. */
bool manifest_read(const char *path, json_t **out);
/* Reports a failure. */
bool manifest_write(json_t *manifest, const char *path);

/* What the records of its assets know its settings by. */
Fingerprint manifest_settings(const json_t *manifest);

/* Each setting that differs, as "--spp 32 (this run: 1)"; or nothing. */
HelioPath manifest_differences(const json_t *stored, const json_t *own);
