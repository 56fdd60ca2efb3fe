/* The encoders of pose files. Each takes poses that have been checked. */
#pragma once

#include "dataset/holdout.h"

#include <stdio.h>

/* The text of a transforms.json with the views of one split, or NULL when memory runs out. */
char *transforms_encode(const HelioPoses *poses, Split split);

/* The files of a binary COLMAP model. The caller looks for a failure of the stream. */
void colmap_put_cameras(const HelioViewList *views, FILE *file);
void colmap_put_images(const HelioViewList *views, FILE *file);
void colmap_put_points(const HelioPointList *points, FILE *file);
