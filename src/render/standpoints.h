/* Where the probe looks from in a scene that has no camera. */
#pragma once

#include "render/probe.h"

typedef struct Standpoint {
    bool is_in_room; /* Otherwise it looks at the scene from all round. */
    Point place;     /* In the room, in upright coordinates. */
    bool is_closed;  /* None of the room's light would reach an automatic camera outside. */
    Point eye;       /* Where that camera is then to stand, in the scene's coordinates. */
} Standpoint;

/* The enclosed place that has the most in sight. It is kept over edits that cannot change it. */
typedef struct Enclosure {
    uint64_t inputs; /* A hash of all that decides where a ray stops; or 0. */
    bool exists;
    Point place;
} Enclosure;

/* Reads the scene from within, if it is a room that its own lamps light, and otherwise from all
 * round. It asks whether the room is closed only if a camera `may_enter`. */
bool standpoint_choose(const Probe *probe, Enclosure *enclosure, bool may_enter, Standpoint *out,
                       Reading *reading);

bool standpoint_read(const Probe *probe, const Standpoint *standpoint, Reading *out);
