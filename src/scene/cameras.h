/* Choosing one of a scene's cameras. */
#pragma once

#include "scene/scene.h"

/* The camera with this name or else this index; for a NULL name, the first. NULL if there is none.
 */
const Camera *scene_find_camera(const Scene *scene, const char *name);
