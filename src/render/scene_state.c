#include "render/scene_state.h"

#include "scene/snapshot.h"

/* A program may take its scenes in turn, one for each render. So a scene is forgotten only after
 * this many renders without it, and this many more for each scene that is kept. */
#define IDLE_RENDERS 256U
#define IDLE_RENDERS_A_SCENE 4U

#define RENDERS_BETWEEN_LOOKS 16U

static bool note_place(SceneStates *states, const SceneState *state, size_t place)
{
    return map_set_bytes(&states->places, (const char *)&state->serial, sizeof state->serial,
                         place);
}

SceneState *scene_states_find(SceneStates *states, const Scene *scene, Assets *assets)
{
    const size_t *place =
        map_find_bytes(&states->places, (const char *)&scene->serial, sizeof scene->serial);
    if (place)
        return states->list.items[*place];
    SceneState *state = calloc(1, sizeof *state);
    if (!state)
        return NULL;
    state->serial = scene->serial;
    /* NOLINTNEXTLINE(bugprone-sizeof-expression): the items are pointers. */
    if (!array_reserve(&states->list, states->list.count + 1) ||
        !note_place(states, state, states->list.count)) {
        free(state);
        return NULL;
    }
    state->scene = scene;
    state->witness = witness_hold(scene->witness);
    state->compiled.assets = assets;
    return states->list.items[states->list.count++] = state;
}

void scene_state_free(SceneState *state)
{
    compiled_scene_free(&state->compiled);
    snapshot_free(&state->snapshot);
    witness_release(state->witness);
}

/* The last state takes its place. That one is in the map already, so nothing is allocated. */
static void forget_state(SceneStates *states, size_t place)
{
    SceneState *state = states->list.items[place];
    states->list.items[place] = states->list.items[--states->list.count];
    note_place(states, states->list.items[place], place);
    map_remove_bytes(&states->places, (const char *)&state->serial, sizeof state->serial);
    scene_state_free(state);
    free(state);
}

void scene_states_forget(SceneStates *states, uint64_t render)
{
    if (states->list.count == states->kept_count &&
        render - states->looked_at < RENDERS_BETWEEN_LOOKS)
        return;
    const uint64_t patience = IDLE_RENDERS + IDLE_RENDERS_A_SCENE * states->list.count;
    for (size_t i = states->list.count; i-- > 0;) {
        const SceneState *state = states->list.items[i];
        if (state->witness->is_destroyed || render - state->last_render > patience)
            forget_state(states, i);
    }
    states->kept_count = states->list.count;
    states->looked_at = render;
}

void scene_states_free(SceneStates *states)
{
    while (states->list.count > 0)
        forget_state(states, states->list.count - 1);
    array_free(&states->list);
}

bool scene_state_pose(SceneState *state, double time, Skinner skinner, HelioError *error)
{
    snapshot_free(&state->snapshot);
    return scene_snapshot_with(state->scene, time, skinner, &state->snapshot) ||
           error_out_of_memory(error);
}

Scene scene_state_lit(const SceneState *state, const HelioRenderOptions *options)
{
    Scene lit = state->snapshot;
    if (options->world.ignores_punctual_lights)
        lit.lights.count = 0;
    return lit;
}
