/* A scene as it stands at one time, which is what the compiler reads: its meshes are deformed, its
 * lights are posed, and its drivers are applied. A hidden object has an empty mesh, and a hidden
 * light is black. Objects and cameras keep their tracks, so that they can blur. The steps of what
 * else moves are taken from its `source`. */
#pragma once

#include "scene/deform.h"

/* `out` borrows from `scene` all that does not change. `scene` may itself be a snapshot. False
 * without memory. */
bool scene_snapshot(const Scene *scene, double time, Scene *out);

/* The same, with help in deforming the meshes. */
bool scene_snapshot_with(const Scene *scene, double time, Skinner skinner, Scene *out);

/* It is safe after the scene has been destroyed. A zeroed snapshot is empty. */
void snapshot_free(Scene *snapshot);
