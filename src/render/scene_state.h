/* What a renderer keeps of each scene that it shows, so that it compiles only what has changed. */
#pragma once

#include "base/map.h"
#include "compile/compile.h"
#include "render/inspection.h"
#include "render/survey.h"
#include "scene/deform.h"
#include "scene/witness.h"

#define COMPILING "compiling the geometry and its BVHs"

struct SceneState {
    const Scene *scene; /* It may have been destroyed, unless the present render shows it. */
    bool is_packed;     /* `scene` then has the lights alone. */
    Scene snapshot;
    CompiledScene compiled;
    Inspection inspection;
    Survey survey;
    uint64_t survey_inputs; /* A hash of the scene's revision and of the settings that matter. */
    bool survey_may_enter;
    Enclosure enclosure;

    Witness *witness; /* NULL for the loaded scene. */
    uint64_t serial;
    uint64_t last_render; /* The last one that showed it, as the assets count them. */
    uint32_t number;      /* Among that render's scenes. */
};

/* The scenes that views have named. Zeroed states are empty. */
typedef struct SceneStates {
    ARRAY(SceneState *) list;
    Map places;         /* In the list, by serial number. */
    size_t kept_count;  /* By the last look for states to forget, */
    uint64_t looked_at; /* which was in this render. */
} SceneStates;

/* Adds a state if the scene has none. NULL without memory. */
SceneState *scene_states_find(SceneStates *states, const Scene *scene, Assets *assets);

/* Every so often, frees the states of scenes that were destroyed or have long been unused. */
void scene_states_forget(SceneStates *states, uint64_t render);

void scene_states_free(SceneStates *states);
void scene_state_free(SceneState *state);

bool scene_state_pose(SceneState *state, double time, Skinner skinner, HelioError *error);

/* A shallow copy of the snapshot, without the lights that the options leave out. */
Scene scene_state_lit(const SceneState *state, const HelioRenderOptions *options);

/* Whether the images and meshes that the compiled scene borrows are still there. */
static inline bool scene_state_is_whole(const SceneState *state)
{
    return !(state->witness && state->witness->is_destroyed) &&
           state->scene->last_freeing <= state->compiled.scene_revision;
}

/* NULL for a scene that has no file. */
static inline const char *scene_path(const Scene *scene)
{
    return helio_scene_list(scene, HELIO_SCENE_FILES, 0);
}
