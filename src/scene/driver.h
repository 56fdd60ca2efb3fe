/* What time changes other than poses: materials, textures, lights, lenses and visibility. */
#pragma once

#include "scene/scene.h"

/* Sets `target` as it is at `time`. `driver` is the target's own, and may be 0. */
void driver_apply(const Scene *scene, uint32_t driver, double time, void *target);

/* Stops a driver, which may be 0, from changing these bytes of its target. */
void driver_fix(Scene *scene, uint32_t driver, size_t offset, size_t size);

/* For the `visibility` of an object or a light. */
bool visibility_at(const Scene *scene, uint32_t visibility, double time);

/* The CHANGE_ bits of what the drivers and visibilities make differ between two times. */
uint32_t drivers_changes_between(const Scene *scene, double from, double to);

/* Whether time can change a material or a texture. */
bool scene_has_driven_materials(const Scene *scene);
