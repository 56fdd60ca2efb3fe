/* The inside of a renderer. */
#pragma once

#include "denoise/denoising.h"
#include "film/composite.h"
#include "render/checkpoint.h"
#include "render/film_views.h"
#include "render/inspection.h"
#include "render/outputs.h"

struct HelioRenderer {
    HelioDeviceOptions device_options;
    uint64_t host_memory_bytes; /* That this process may use. */
    ThreadPool *pool;
    Device *device;
    atomic_bool interrupt;
    bool has_view;

    Assets assets;
    SceneState loaded;  /* Its scene is NULL until a load. */
    Scene *unpacked;    /* What that scene is after a packed load. */
    SceneStates states; /* Of the other scenes. */
    SceneState *first;  /* That of the first view. Its compiled scene stands for the whole film. */
    FilmViews views;

    SurveyCount surveys;
    Film film;
    Sampling sampling;
    Composite composite;
    Denoising denoising;
    Checkpoint checkpoint;
    Outputs outputs;
    double build_seconds, render_seconds;
};

Compiler renderer_compiler(const HelioRenderer *renderer, const Scene *scene,
                           const HelioRenderOptions *options, HelioError *error);

/* Poses the scene for the compiler's options, and compiles whatever of its geometry has changed. */
bool renderer_update_geometry(HelioRenderer *renderer, SceneState *state, Compiler compiler);

/* That of the first view. */
static inline Lighting *renderer_lighting(const HelioRenderer *renderer)
{
    return &renderer->views.list.items->lighting;
}

/* Takes the samples that remain. `progress` may be NULL. */
bool renderer_take_samples(HelioRenderer *renderer, HelioProgress progress, void *user,
                           HelioError *error);

/* The metered stops. */
static inline float renderer_view_exposure(const HelioRenderer *renderer, size_t view)
{
    return renderer->views.list.items[view].lighting.exposure;
}

static inline bool renderer_check_view(const HelioRenderer *renderer, HelioError *error)
{
    if (!renderer || !renderer->has_view)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "the renderer has no picture; load a scene first");
    bool is_whole = scene_state_is_whole(renderer->first);
    for (size_t i = 0; i < renderer->states.list.count; i++) {
        const SceneState *state = renderer->states.list.items[i];
        is_whole &=
            state->last_render != renderer->first->last_render || scene_state_is_whole(state);
    }
    if (!is_whole)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "an edit has removed part of what this picture shows; restart it");
    return device_check_process(renderer->device, error);
}

/* Is false. If memory ran out, it adds the scene's file and `phase` to the message. */
static inline bool renderer_failed(const HelioRenderer *renderer, const char *phase,
                                   HelioError *error)
{
    return error_during(error, scene_path(renderer->first->scene), phase);
}

/* Fails unless `out` can take the first `count` views. */
static inline bool renderer_check_output(const HelioRenderer *renderer, const void *out,
                                         size_t count, HelioError *error)
{
    if (!renderer_check_view(renderer, error))
        return false;
    const uint32_t views = renderer->first->compiled.kernel.view_count;
    return (out && count >= 1 && count <= views) ||
           error_set(error, HELIO_BAD_ARGUMENT, "the result needs from 1 to %u images", views);
}

/* Develops the film, denoises it and composites it, as far as those apply. */
bool renderer_develop(HelioRenderer *renderer, HelioError *error);
