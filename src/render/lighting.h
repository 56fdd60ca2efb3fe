/* Automatic light and exposure: one decision for a scene and its whole animation. */
#pragma once

#include "render/scene_state.h"

/* What is chosen for a view. */
typedef struct Lighting {
    HelioEnvironmentKind environment; /* Never automatic. */
    float exposure;                   /* Metered, in stops; or 0. */
    bool enters_room;                 /* Whether its automatic camera stands inside the scene, */
    Point eye;                        /* and where. */
} Lighting;

/* How often a renderer has had to survey a scene again. */
typedef struct SurveyCount {
    uint64_t repeats;
    bool was_reported;
} SurveyCount;

/* Makes the choices that the options leave open. It may leave the geometry compiled for another
 * time, and use the renderer's film and worlds. */
bool choose_lighting(HelioRenderer *renderer, SceneState *state, const HelioRenderOptions *options,
                     Lighting *out, HelioError *error);

/* Writes the choices into the options. */
void lighting_apply(const Lighting *lighting, HelioRenderOptions *options);

void lighting_report(const Lighting *lighting, const HelioRenderOptions *options);

/* Says once, when there have been many surveys, how to do without them. */
void lighting_report_surveys(SurveyCount *surveys, const HelioLog *log);

/* The stops that keep a surveyed scene from being black or white in this environment; often 0. */
float meter_exposure(const Survey *survey, HelioEnvironmentKind environment);

/* The stops that make a highlight of this radiance a light grey. */
float exposure_for_highlight(float radiance);
