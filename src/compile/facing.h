/* Which way a scene's single-sided surfaces face, so that an automatic camera can see them. */
#pragma once

#include "scene/scene.h"

typedef struct Facing {
    /* Areas as projected along the view: of all surfaces, and of those that the camera culls. */
    double projected, culled;
    Point front; /* The sum of area times normal over the single-sided surfaces. 0 if they close. */
} Facing;

/* Measures the scene at `time`, for a camera far away along the unit vector `back`. The result is
 * zeroes if nothing is single-sided, or if the scene is huge. False without memory. */
bool measure_facing(const Scene *scene, double time, Point back, Facing *out);
