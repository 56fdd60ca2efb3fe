/* A survey of what a scene's own lights do, from places and at times that the scene alone
 * determines. It is therefore the same for every picture of the scene. */
#pragma once

#include "heliograph.h"
#include "render/standpoints.h"

typedef struct SceneState SceneState;

/* A zeroed one is that of a scene with no light. */
typedef struct Survey {
    bool lights_itself;    /* Its lights are meant to be the only ones. */
    bool can_brighten;     /* What they light is its subject, and not just what its labels spill. */
    bool can_darken;       /* A white highlight is not just noise. */
    bool is_washed_out;    /* They turn too much of it white to be taken for a lamp's glare. */
    float highlight;       /* As in a Reading. */
    Standpoint standpoint; /* Zeroes if the scene has a camera. */
    bool was_probed;
} Survey;

/* It may compile the scene's geometry for other times, and use the renderer's film. Only if a
 * camera `may_enter` does it find whether a room is closed. */
bool survey_scene(HelioRenderer *renderer, SceneState *state, const HelioRenderOptions *options,
                  bool may_enter, Survey *out, HelioError *error);
