/* Automatic light and exposure: one decision for a scene and its whole animation. */
#pragma once

#include "render/survey.h"

/* A zeroed one has not surveyed its scene. */
typedef struct Lighting {
    HelioEnvironmentKind environment; /* Never automatic. */
    float exposure;                   /* Metered, in stops; or 0. */
    bool enters_room;                 /* Whether an automatic camera stands inside the scene. */
    Survey survey;
    uint64_t survey_inputs; /* A hash of the scene's revision and of the settings that matter. */
} Lighting;

/* Makes and reports the choices that the options leave open, in the renderer's `lighting`. It may
 * leave the geometry compiled for another time. */
bool choose_lighting(HelioRenderer *renderer, const HelioRenderOptions *options, HelioError *error);

void lighting_report(const Lighting *lighting, const HelioRenderOptions *options);

/* The stops that keep a surveyed scene from being black or white in this environment; often 0. */
float meter_exposure(const Survey *survey, HelioEnvironmentKind environment);

/* Moves an automatic camera into a closed room that has only its own light, and reports that. */
HelioRenderView lighting_place_view(const Lighting *lighting, HelioRenderView view,
                                    const HelioLog *log);

/* The stops that make a highlight of this radiance a light grey. */
float exposure_for_highlight(float radiance);
