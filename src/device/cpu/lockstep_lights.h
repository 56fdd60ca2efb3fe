/* Choosing and sampling a light for each hit of a group in lockstep. */
#pragma once

#include "device/cpu/lockstep_sky.h"
#include "device/cpu/transpose.h"

/* For a lane that has no triangle, any valid index will do. */
static void fetch_triangles(const KernelScene *scene, Lockstep *lockstep, const uint32_t *triangles)
{
    Rows corners[3];
    for (uint32_t lane = 0; lane < lockstep->count; lane++) {
        const KernelTriangle *triangle = &scene->triangles[triangles[lane]];
        for (size_t i = 0; i < 3; i++)
            corners[i].at[lane] = (void *)&scene->vertices[triangle->vertices[i]];
    }
    for (size_t i = 0; i < 3; i++) {
        rows_pad(&corners[i], lockstep->count, corners[i].at[0]);
        transpose(&corners[i], lockstep->count,
                  &lockstep->triangles.words[i * WORDS_IN(KernelVertex)], WORDS_IN(KernelVertex),
                  INTO_COLUMNS);
    }
}

/* Each lane gets the node that its descent has reached. False if all are over. */
HELIO_KERNEL bool fetch_light_nodes(const KernelLights *lights, Lockstep *lockstep, bool is_first)
{
    Rows rows;
    bool goes_on = is_first;
    for (uint32_t lane = 0; lane < lockstep->count; lane++) {
        const Descent descent = LOAD(lockstep->descents, lane);
        const bool is_midway = !is_first && !descent_is_over(&descent);
        rows.at[lane] = (void *)&lights->nodes[is_midway ? descent.choice.index : 0];
        goes_on |= is_midway;
    }
    rows_pad(&rows, lockstep->count, rows.at[0]);
    if (goes_on)
        transpose(&rows, lockstep->count, lockstep->light_nodes.words, WORDS_IN(LightNode),
                  INTO_COLUMNS);
    return goes_on;
}

static void choose_lights(const KernelScene *scene, Lockstep *lockstep)
{
    const bool has_tree = SCENE_USES(scene, FEATURE_LIGHT_TREE);
    if (has_tree) {
        fetch_light_nodes(&scene->lights, lockstep, true);
        LOCKSTEP_STAGES.begin_descents(scene, lockstep);
        while (fetch_light_nodes(&scene->lights, lockstep, false))
            LOCKSTEP_STAGES.step_descents(scene, lockstep);
    }
    for (uint32_t lane = 0; lane < lockstep->count; lane++) {
        const Descent descent = LOAD(lockstep->descents, lane);
        const Receiver receiver = LOAD(lockstep->receivers, lane);
        const Choice choice = has_tree ? descent_end(&scene->lights, &receiver, &descent)
                                       : light_by_power(scene, LOAD(lockstep->light_bits, lane));
        STORE(lockstep->choices, lane, choice);
    }
}

/* False if the emitter does not qualify as a PlainEmitter. */
HELIO_KERNEL bool fetch_plain_emitter(const KernelScene *scene, Lockstep *lockstep, uint32_t lane,
                                      KernelEmitter emitter)
{
    const KernelObject *object = &scene->objects[emitter.object];
    const KernelMaterial *material = &scene->materials[object->material];
    const Vec3 back = material->emits_from_back ? material->emission : vec3_splat(0.0f);
    const PlainEmitter plain = {emitter.object, emitter.triangle, object->flags, material->emission,
                                back};
    STORE(lockstep->emitters, lane, plain);
    return !object_is_posed(object) && !has_alpha(object->flags) && material->layer_flags == 0 &&
           material->textures[SLOT_EMISSION] == NO_INDEX;
}

/* `lanes` has a bit for each lane that chose an emitter. Returns the lanes that it sampled. */
static uint32_t sample_emitters(const KernelScene *scene, Lockstep *lockstep, uint32_t lanes)
{
    const KernelLights *lights = &scene->lights;
    uint32_t triangles[GROUP_PATHS] = {0};
    memset(&lockstep->has_emitters, 0, sizeof lockstep->has_emitters);
    bool has_any = false;
    FOR_EACH_LANE (lane, lanes) {
        const KernelEmitter emitter =
            lights->emitters[LOAD(lockstep->choices, lane).index - lights->first_emitter];
        const bool is_plain = fetch_plain_emitter(scene, lockstep, lane, emitter);
        STORE(lockstep->has_emitters, lane, is_plain);
        triangles[lane] = is_plain ? emitter.triangle : 0;
        has_any |= is_plain;
    }
    if (!has_any)
        return 0;
    fetch_triangles(scene, lockstep, triangles);
    LOCKSTEP_STAGES.aim_at_emitters(scene, lockstep);
    uint32_t sampled = 0;
    for (uint32_t lane = 0; lane < lockstep->count; lane++)
        sampled |= LOAD(lockstep->has_emitters, lane) << lane;
    return sampled;
}

/* As light_sample, for the lanes that `lanes` has a bit for. */
static void sample_lights(const KernelScene *scene, Lockstep *lockstep, uint32_t lanes)
{
    choose_lights(scene, lockstep);
    uint32_t sky_lanes = 0;
    uint32_t emitter_lanes = 0;
    for (uint32_t lane = 0; lane < lockstep->count; lane++) {
        const Choice choice = LOAD(lockstep->choices, lane);
        const uint32_t bit = (uint32_t)(choice.probability > 0.0f) << lane & lanes;
        sky_lanes |= choice.index == LIGHT_ENVIRONMENT ? bit : 0;
        emitter_lanes |= choice_is_emitter(scene, choice) ? bit : 0;
    }
    if (sky_lanes)
        sample_sky(scene, lockstep, sky_lanes);
    const uint32_t plain_lanes =
        emitter_lanes ? sample_emitters(scene, lockstep, emitter_lanes) : 0;
    FOR_EACH_LANE (lane, lanes & ~sky_lanes & ~plain_lanes) {
        const Surface surface = LOAD(lockstep->surfaces, lane);
        const Receiver receiver = LOAD(lockstep->receivers, lane);
        const float time = LOAD(lockstep->slots, lane).path.ray.time;
        const LightSample light =
            light_sample_chosen(scene, &surface, &receiver, time, LOAD(lockstep->light_bits, lane),
                                LOAD(lockstep->choices, lane));
        STORE(lockstep->lights, lane, light);
    }
}

/* As light_sample_with_lamps. */
static void sample_lights_with_lamps(const KernelScene *scene, Lockstep *lockstep)
{
    LampChoice choices[GROUP_PATHS];
    uint32_t own_lanes = 0;
    for (uint32_t lane = 0; lane < lockstep->count; lane++) {
        const Receiver receiver = LOAD(lockstep->receivers, lane);
        SampleBits bits = LOAD(lockstep->light_bits, lane);
        choices[lane] = lamp_choose(&scene->lamps, &receiver, &bits);
        STORE(lockstep->light_bits, lane, bits);
        own_lanes |= (uint32_t)(choices[lane].lamp.probability == 0.0f) << lane;
    }
    if (scene->lamps.other_irradiance > 0.0f)
        sample_lights(scene, lockstep, own_lanes);
    else
        own_lanes = 0;
    for (uint32_t lane = 0; lane < lockstep->count; lane++) {
        const Surface surface = LOAD(lockstep->surfaces, lane);
        const float time = LOAD(lockstep->slots, lane).path.ray.time;
        LightSample light = light_sample_none(&surface, time);
        if (own_lanes >> lane & 1U)
            light = LOAD(lockstep->lights, lane);
        lamp_choice_apply(&light, &scene->lamps, choices[lane], &surface, time,
                          LOAD(lockstep->light_bits, lane));
        STORE(lockstep->lights, lane, light);
    }
}
