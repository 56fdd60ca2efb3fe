/* Giving a renderer a scene and a view of it. */
#include "base/clock.h"
#include "compile/pack.h"
#include "render/checkpoint_v1_picture.h"
#include "render/renderer.h"
#include "settings/settings.h"

#include <stdio.h>

Compiler renderer_compiler(const HelioRenderer *renderer, const Scene *scene,
                           const HelioRenderOptions *options, HelioError *error)
{
    return (Compiler){
        .scene = scene,
        .options = options,
        .layout = renderer->device->methods->layout,
        .pool = renderer->pool,
        .copy_budget = DEFAULT_COPY_BUDGET,
        .error = error,
        .builder = renderer->device->methods->bvh_builder,
        .device = renderer->device,
    };
}

bool renderer_update_geometry(HelioRenderer *renderer, SceneState *state, Compiler compiler)
{
    HelioError *error = compiler.error;
    CompiledScene *compiled = &state->compiled;
    const uint32_t changes = compiled_scene_changes(compiled, state->scene, compiler.options);
    if (state->is_packed && (changes & (CHANGES_TO_GEOMETRY | CHANGE_TIME)))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "these options change the geometry; pack the scene again with them");
    if ((changes & CHANGES_TO_GEOMETRY) &&
        !temporal_hand_back(&renderer->denoising.temporal, error))
        return false;
    const bool was_edited = compiled->scene_revision != state->scene->revision;
    const bool needs_pose = was_edited || (changes & CHANGE_TIME) || !state->snapshot.source;
    /* With no pool, this is one of the pool's own tasks. */
    const Skinner skinner =
        compiler.pool ? device_skinner(renderer->device, compiler.pool) : (Skinner){0};
    if (needs_pose && !scene_state_pose(state, compiler.options->time, skinner, error))
        return error_during(error, scene_path(state->scene), "posing the scene");
    compiler.scene = &state->snapshot;
    return compile_geometry(&compiler, changes, compiled) ||
           error_during(error, scene_path(state->scene), COMPILING);
}

/* ---- Views --------------------------------------------------------------------------------- */

static bool check_suits_packed_scene(const HelioRenderOptions *options, HelioError *error)
{
    const HelioCameraOptions *camera = &options->camera;
    if (!camera->has_eye || !camera->has_look_at || camera->name)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a packed scene has no cameras; give the eye and the look-at point");
    if (options->checkpoint.path)
        return error_set(error, HELIO_BAD_ARGUMENT, "a packed scene cannot have a checkpoint");
    return options->world.environment != HELIO_ENVIRONMENT_AUTO ||
           error_set(error, HELIO_BAD_ARGUMENT, "a packed scene needs its environment named");
}

/* Linux grants more memory than it has, and kills the process that then touches it. This counts
 * only what is sure to be touched, so it refuses only what would be killed, or swapped. */
static bool check_fits_in_memory(const HelioRenderer *renderer, HelioError *error)
{
    const Device *device = renderer->device;
    uint64_t needed = (uint64_t)device_pixel_count(device) * sizeof(Vec4);
    for (int i = 0; device->methods->kind == HELIO_DEVICE_CPU && i < FILM_BUFFER_COUNT; i++)
        needed += film_buffer_size(&renderer->film, i);
    return needed <= renderer->host_memory_bytes ||
           error_set(error, HELIO_OUT_OF_MEMORY,
                     "out of memory: a picture of %ux%u needs at least %.0f MB, and this process "
                     "may use %.0f MB; ask for a smaller one",
                     device->scene->width, device->scene->height, 1e-6 * (double)needed,
                     1e-6 * (double)renderer->host_memory_bytes);
}

/* How many of `count` views one film is to hold, in films of about equal size. */
static size_t views_for_a_film(Device *device, const HelioRenderOptions *options, size_t count)
{
    /* Each of these features works on only one picture at a time. */
    if (count == 1 || options->checkpoint.path || options->team.size > 1 ||
        options->cleaning.history || options->cleaning.radiance_cache || options->time_limit > 0.0)
        return 1;
    const uint32_t pixels = options->width * options->height;
    const size_t most =
        max_uint(device->methods->most_film_pixels(device, count * pixels) / pixels, 1);
    const size_t films = (count + most - 1) / most;
    return (count + films - 1) / films;
}

/* The picture that release 0.1.0 made, for its checkpoint. */
static bool compile_outdated_view(HelioRenderer *renderer, HelioRenderOptions options,
                                  HelioError *error)
{
    SceneState *state = renderer->first;
    lighting_apply(renderer_lighting(renderer), &options);
    Compiler compiler = renderer_compiler(renderer, NULL, &options, error);
    if (!renderer_update_geometry(renderer, state, compiler))
        return false;
    const Scene lit = scene_state_lit(state, &options);
    compiler.scene = &lit;
    if (!compile_former_view(&compiler, &state->compiled))
        return renderer_failed(renderer, "preparing the cameras and the lights", error);
    renderer->views.list.items->camera = state->compiled.camera;
    return true;
}

/* `options` are those of the first view. */
static bool start_film(HelioRenderer *renderer, HelioRenderOptions options, HelioError *error)
{
    Device *device = renderer->device;
    CompiledScene *compiled = &renderer->first->compiled;
    Film *film = &renderer->film;
    device_recycle(device);
    options.world.environment = renderer_lighting(renderer)->environment;
    HelioHistory *history = options.cleaning.history;
    if (!device->methods->load(device, compiled, error))
        return renderer_failed(renderer, "loading the scene on the device", error);
    if (!film_start(film, error) ||
        !sampling_start(&renderer->sampling, film, compiled, &options, error) ||
        !denoising_start(&renderer->denoising, film, compiled, history, error))
        return false;
    renderer->sampling.first_sample = history_next_sample(history);
    temporal_mark_outdated(&renderer->denoising.temporal, renderer->checkpoint.is_outdated);
    if (!composite_start(&renderer->composite, film, compiled, error))
        return false;
    if (renderer->checkpoint.is_outdated) /* All of the former picture passed the tone curve. */
        film->buffers[FILM_UNTONED] = NULL;
    return check_fits_in_memory(renderer, error) &&
           checkpoint_start(&renderer->checkpoint, renderer->first->scene, compiled, &options,
                            &renderer->sampling, error);
}

static bool check_flow_camera(const HelioRenderView *view, HelioRenderOptions options,
                              bool is_packed, HelioError *error)
{
    options.camera = *view->flow_camera;
    return (render_options_check_member(&options, &options.camera, sizeof options.camera, error) &&
            (!is_packed || check_suits_packed_scene(&options, error))) ||
           error_prefix(error, "the flow's camera: ");
}

/* `first` has been checked, so this looks only at what each other view changes. */
static bool check_views(const HelioRenderer *renderer, const HelioRenderOptions *shared,
                        HelioRenderOptions first, const HelioRenderView *views, size_t count,
                        HelioError *error)
{
    HelioRenderOptions *own = &first;
    for (const HelioRenderView *view = views; view < views + count; view++) {
        const double last_time = own->time;
        options_take_view(shared, view, own);
        if (view > views &&
            (!render_options_check_member(own, &own->camera, sizeof own->camera, error) ||
             (own->time != last_time &&
              !render_options_check_member(own, &own->time, sizeof own->time, error)) ||
             (view->environment != view[-1].environment &&
              !render_options_check_member(own, &own->world, sizeof own->world, error))))
            return false;
        if (!view->scene && !renderer->loaded.scene)
            return error_set(error, HELIO_BAD_ARGUMENT,
                             "the renderer needs a scene; load one, or name one in each view");
        if (!view->scene && renderer->unpacked && !check_suits_packed_scene(own, error))
            return false;
        if (view->flow_camera &&
            !check_flow_camera(view, *own, !view->scene && renderer->unpacked, error))
            return false;
    }
    return true;
}

/* The frame that a history has on the device refers to the geometry of the last film. */
static bool keep_history(HelioRenderer *renderer, HelioError *error)
{
    Temporal *temporal = &renderer->denoising.temporal;
    return (renderer->views.list.count == 1 && temporal->compiled == &renderer->first->compiled) ||
           temporal_hand_back(temporal, error);
}

static bool begin_views(HelioRenderer *renderer, const HelioRenderOptions *options,
                        const HelioRenderView *views, size_t *count, HelioError *error)
{
    HelioRenderOptions shared = *options;
    shared.device = renderer->device_options;
    HelioRenderOptions first = shared;
    options_take_view(&shared, views, &first);
    if (!render_options_check(&first, error))
        return false;
    const size_t most = views_for_a_film(renderer->device, &first, *count);
    if (!check_views(renderer, &shared, first, views, most, error))
        return false;
    assets_begin_render(&renderer->assets);
    if (!film_views_sort(renderer, &shared, views, most, error) || !keep_history(renderer, error))
        return false;
    scene_states_forget(&renderer->states, renderer->assets.render);
    /* An interrupt takes effect only once sampling starts, so that it cannot spoil the probe. */
    renderer->device->interrupt = NULL;
    renderer->has_view =
        denoising_choose_denoiser(&renderer->denoising, renderer->device, &first, error) &&
        checkpoint_v1_examine(renderer, &first, error) &&
        (renderer->checkpoint.is_outdated ? compile_outdated_view(renderer, first, error)
                                          : film_views_compile(renderer, &shared, views, error)) &&
        start_film(renderer, first, error);
    renderer->device->interrupt = &renderer->interrupt;
    if (renderer->has_view)
        *count = renderer->views.list.count;
    return renderer->has_view;
}

static bool give_up_picture(HelioRenderer *renderer, HelioError *error)
{
    if (!renderer)
        return error_set(error, HELIO_BAD_ARGUMENT, "there is no renderer");
    renderer->has_view = false;
    renderer->first = &renderer->loaded;
    renderer->interrupt = false;
    return device_check_process(renderer->device, error);
}

bool helio_renderer_restart_views(HelioRenderer *renderer, const HelioRenderOptions *options,
                                  const HelioRenderView *views, size_t *count, HelioError *error)
{
    const double start = clock_seconds();
    if (!give_up_picture(renderer, error))
        return false;
    if (!options)
        return error_set(error, HELIO_BAD_ARGUMENT, "the renderer needs options");
    if (!views || !count || *count == 0 || *count > UINT32_MAX)
        return error_set(error, HELIO_BAD_ARGUMENT, "a render needs views, and their number");
    const bool ok = begin_views(renderer, options, views, count, error);
    renderer->build_seconds = clock_seconds() - start;
    renderer->render_seconds = 0.0;
    if (ok)
        return true;
    char phase[64];
    snprintf(phase, sizeof phase, "preparing a picture of %ux%u", options->width, options->height);
    return renderer_failed(renderer, phase, error);
}

bool helio_renderer_restart(HelioRenderer *renderer, const HelioRenderOptions *options,
                            HelioError *error)
{
    HelioRenderView view = {0};
    if (options)
        view = (HelioRenderView){options->camera, .seed = options->seed};
    return helio_renderer_restart_views(renderer, options, &view, &(size_t){1}, error);
}

/* ---- Scenes -------------------------------------------------------------------------------- */

static bool give_up_scene(HelioRenderer *renderer, HelioError *error)
{
    if (!give_up_picture(renderer, error))
        return false;
    helio_scene_destroy(renderer->unpacked);
    renderer->loaded.scene = renderer->unpacked = NULL;
    renderer->checkpoint.is_outdated = false;
    renderer->loaded.is_packed = renderer->loaded.compiled.has_geometry = false;
    renderer->loaded.serial = renderer->loaded.survey_inputs = 0;
    renderer->loaded.enclosure.inputs = 0;
    renderer->loaded.inspection = (Inspection){0};
    const bool ok = temporal_hand_back(&renderer->denoising.temporal, error);
    store_clear(&renderer->assets.geometry);
    return ok || error_during(error, NULL, "keeping the history");
}

bool helio_renderer_load(HelioRenderer *renderer, const HelioScene *scene,
                         const HelioRenderOptions *options, HelioError *error)
{
    if (!give_up_scene(renderer, error))
        return false;
    renderer->loaded.scene = scene;
    renderer->loaded.serial = scene ? scene->serial : 0;
    return helio_renderer_restart(renderer, options, error);
}

bool helio_renderer_load_packed(HelioRenderer *renderer, int descriptor,
                                const HelioRenderOptions *options, HelioError *error)
{
    return helio_renderer_load_packed_pose(renderer, descriptor, 0, options, error);
}

bool helio_renderer_load_packed_pose(HelioRenderer *renderer, int descriptor, size_t pose,
                                     const HelioRenderOptions *options, HelioError *error)
{
    const double start = clock_seconds();
    if (!give_up_scene(renderer, error))
        return false;
    Scene *lights = renderer->unpacked = scene_create();
    CompiledScene *compiled = &renderer->loaded.compiled;
    if (!(lights || error_out_of_memory(error)) ||
        !pack_read(descriptor, pose, renderer->device->methods->kind, compiled, lights, error))
        return error_during(error, NULL, "reading the packed scene");
    lights->revision = compiled->scene_revision;
    renderer->loaded.scene = lights;
    renderer->loaded.is_packed = true;
    const bool ok =
        scene_state_pose(&renderer->loaded, compiled->options.time, (Skinner){0}, error) &&
        helio_renderer_restart(renderer, options, error);
    renderer->build_seconds = clock_seconds() - start;
    return ok;
}
