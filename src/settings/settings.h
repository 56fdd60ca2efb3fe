/* What the rest of the library asks of the table of settings. */
#pragma once

#include "heliograph.h"

/* The parts of a compiled scene that are kept from one render to the next. A setting's row, or an
 * edit of a scene, names only the parts that it touches directly, and the compiler knows what
 * depends on those. Cameras are compiled for every render. The light tables and the environment's
 * map are kept for as long as what they were made from stays the same. */
enum {
    CHANGE_TEXTURES = 1,
    CHANGE_MATERIALS = 2,
    CHANGE_OBJECTS = 4, /* Which objects there are, and what they are made of. */
    CHANGE_POSES = 8,   /* Where the objects, their vertices or the shadow catcher are. */
    CHANGE_TIME = 16,   /* It changes the poses only if something moves. */
    CHANGE_BVH = 32,
    CHANGE_LIGHTS = 64,
    CHANGE_BITS = 7,
    CHANGE_ALL = (1 << CHANGE_BITS) - 1,
};

/* The parts that going from `before` to `after` invalidates. No text is read, since the
 * strings that `before` points to may have been freed. */
uint32_t settings_changes(const HelioRenderOptions *before, const HelioRenderOptions *after);

/* These fail when a value is out of its range, or values contradict each other.
 * render_options_check does not check `options->device`. */
bool device_options_check(const HelioDeviceOptions *device, HelioError *error);
bool render_options_check(const HelioRenderOptions *options, HelioError *error);

/* A part of render_options_check. */
bool lamps_check(const HelioWorldOptions *world, HelioError *error);

/* Equal for lamps that give the same light. They must have been checked. */
uint64_t lamps_hash(const HelioWorldOptions *world);

/* A quicker check, for options that passed before `member`, which lies within them, was changed. */
bool render_options_check_member(const HelioRenderOptions *options, const void *member, size_t size,
                                 HelioError *error);
