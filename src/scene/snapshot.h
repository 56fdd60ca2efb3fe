/* A scene as it stands at one time, which is what the compiler reads: its meshes are bent and its
 * lights are in place. Objects and cameras keep their tracks, so that they can blur. */
#pragma once

#include "scene/scene.h"

/* `out` borrows from `scene` all that does not change. `scene` may itself be a snapshot. False
 * without memory. */
bool scene_snapshot(const Scene *scene, double time, Scene *out);

/* The scene may be gone by then. A zeroed snapshot is empty. */
void snapshot_free(Scene *snapshot);
