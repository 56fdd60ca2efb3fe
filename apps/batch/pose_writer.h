/* The pose file in each dialect, and the names of the files that it refers to. */
#pragma once

#include "plan.h"

#include <jansson.h>

/* Within the asset's folder. */
FilePath picture_name(uint32_t view);
FilePath pass_name(uint32_t view, HelioPass pass);

/* Reports, and is false, if the dialect cannot describe these lenses. */
bool poses_check_dialect(Dialect dialect, const ViewList *views);

json_t *poses_as_json(const Plan *plan, const Normalization *placement);

/* An object from file names to the other pose files that the dialect's tools read. */
json_t *poses_companions(Dialect dialect, json_t *poses);
