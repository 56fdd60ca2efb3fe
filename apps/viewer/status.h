/* What the page is told, as JSON. */
#pragma once

#include "viewer.h"

/* Each option that the page may change: its help, its choices, and whether it is a --set key. */
json_t *status_of_options(void);

json_t *status_of_scene(const HelioScene *scene, const char *path);

/* Call it with the lock held. */
json_t *status_of_viewer(const Viewer *viewer);
