/* Measuring the renderer's present view by its passes. */
#pragma once

#include "viewer.h"

/* The resolution at which the view is measured. */
#define SURVEY_PIXELS 1024.0

/* From the eye to the point that it looks at. */
double survey_target_distance(const HelioCameraOptions *camera);

/* Finds a pivot that lies among what is in view, which a file's camera need not aim at. */
bool survey_view(HelioRenderer *renderer, Viewpoint *viewpoint, HelioError *error);

/* The depth at a place in the picture, from 0 to 1 each way; or 0 where there is no surface. */
bool survey_depth(HelioRenderer *renderer, const double place[2], double *out, HelioError *error);
