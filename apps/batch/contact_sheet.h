/* index.html: one file with the page of apps/batch/page and the status lines in it, since a page
 * that is opened from the disk may not read other files. */
#pragma once

#include "plan.h"

/* The dataset does not depend on it, so a failure is only a warning. An index.html that no batch
 * wrote is left alone. */
void contact_sheet_write(const Plan *plan, json_t *manifest, json_t *status);
