/* Giving a renderer a scene and a view of it, and packing a scene for a renderer elsewhere. */
#include "base/clock.h"
#include "compile/pack.h"
#include "render/checkpoint_v1_picture.h"
#include "render/renderer.h"
#include "scene/snapshot.h"
#include "settings/settings.h"

#include <stdio.h>

#define COMPILING "compiling the geometry and its BVHs"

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
    };
}

Scene renderer_lit_scene(const HelioRenderer *renderer, const HelioRenderOptions *options)
{
    Scene lit = renderer->snapshot;
    if (options->world.ignores_punctual_lights)
        lit.lights.count = 0;
    return lit;
}

/* ---- Geometry ------------------------------------------------------------------------------ */

static bool pose_scene(HelioRenderer *renderer, double time, HelioError *error)
{
    snapshot_free(&renderer->snapshot);
    return scene_snapshot(renderer->scene, time, &renderer->snapshot) || error_out_of_memory(error);
}

bool renderer_update_geometry(HelioRenderer *renderer, const HelioRenderOptions *options,
                              HelioError *error)
{
    CompiledScene *compiled = &renderer->compiled;
    const uint32_t changes = compiled_scene_changes(compiled, renderer->scene, options);
    if (renderer->unpacked && (changes & (CHANGES_TO_GEOMETRY | CHANGE_TIME)))
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "these options change the geometry; pack the scene again with them");
    const bool was_edited = compiled->scene_revision != renderer->scene->revision;
    const Compiler compiler = renderer_compiler(renderer, &renderer->snapshot, options, error);
    if ((changes & CHANGES_TO_GEOMETRY) &&
        !temporal_hand_back(&renderer->denoising.temporal, error))
        return false;
    const bool needs_pose = was_edited || (changes & CHANGE_TIME) || !renderer->snapshot.source;
    if (needs_pose && !pose_scene(renderer, options->time, error))
        return renderer_failed(renderer, "posing the scene", error);
    return compile_geometry(&compiler, changes, compiled) ||
           renderer_failed(renderer, COMPILING, error);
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
static size_t views_for_a_film(const Device *device, const HelioRenderOptions *options,
                               size_t count)
{
    /* Each of these features works on only one picture at a time. */
    if (options->checkpoint.path || options->team.size > 1 || options->cleaning.history ||
        options->cleaning.radiance_cache || options->time_limit > 0.0)
        return 1;
    const size_t most =
        max_uint(device->methods->most_film_pixels / (options->width * options->height), 1);
    const size_t films = (count + most - 1) / most;
    return (count + films - 1) / films;
}

static bool compile_placed_views(HelioRenderer *renderer, const Compiler *compiler,
                                 const HelioRenderView *views, size_t *count)
{
    if (renderer->checkpoint.is_outdated)
        return compile_former_view(compiler, &renderer->compiled);
    HelioRenderView *placed = calloc(*count, sizeof *placed);
    if (!placed)
        return error_out_of_memory(compiler->error);
    for (size_t i = 0; i < *count; i++)
        placed[i] = lighting_place_view(&renderer->lighting, views[i], &compiler->options->log);
    const bool ok = compile_views(compiler, placed, count, &renderer->compiled);
    free(placed);
    return ok;
}

static bool start_views(HelioRenderer *renderer, HelioRenderOptions options,
                        const HelioRenderView *views, size_t *count, HelioError *error)
{
    Device *device = renderer->device;
    CompiledScene *compiled = &renderer->compiled;
    Film *film = &renderer->film;
    const Scene lit = renderer_lit_scene(renderer, &options);
    const Compiler compiler = renderer_compiler(renderer, &lit, &options, error);
    device_recycle(device);
    options.world.environment = renderer->lighting.environment;
    HelioHistory *history = options.cleaning.history;
    if (!compile_placed_views(renderer, &compiler, views, count))
        return renderer_failed(renderer, "preparing the cameras and the lights", error);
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
           checkpoint_start(&renderer->checkpoint, renderer->scene, compiled, &options,
                            &renderer->sampling, error);
}

/* Gives `options` the view's camera and seed, and checks them. */
static bool take_view(const HelioRenderer *renderer, const HelioRenderView *view,
                      HelioRenderOptions *options, HelioError *error)
{
    options->camera = view->camera;
    options->seed = view->seed;
    return render_options_check(options, error) &&
           (!renderer->unpacked || check_suits_packed_scene(options, error));
}

static bool begin_views(HelioRenderer *renderer, const HelioRenderOptions *options,
                        const HelioRenderView *views, size_t *count, HelioError *error)
{
    HelioRenderOptions own = *options;
    own.device = renderer->device_options;
    if (!take_view(renderer, views, &own, error))
        return false;
    size_t taken = views_for_a_film(renderer->device, &own, *count);
    for (size_t i = 1; i < taken; i++) {
        HelioRenderOptions other = own;
        if (!take_view(renderer, &views[i], &other, error))
            return false;
    }
    /* An interrupt takes effect only once sampling starts, so that it cannot spoil the probe. */
    renderer->device->interrupt = NULL;
    assets_begin_render(&renderer->assets);
    renderer->has_view =
        denoising_choose_denoiser(&renderer->denoising, renderer->device, &own, error) &&
        checkpoint_v1_examine(renderer, &own, error) &&
        (renderer->checkpoint.is_outdated || choose_lighting(renderer, &own, error) ||
         renderer_failed(renderer, "choosing the light", error)) &&
        renderer_update_geometry(renderer, &own, error) &&
        start_views(renderer, own, views, &taken, error);
    renderer->device->interrupt = &renderer->interrupt;
    if (renderer->has_view)
        *count = taken;
    return renderer->has_view;
}

static bool give_up_picture(HelioRenderer *renderer, HelioError *error)
{
    if (!renderer)
        return error_set(error, HELIO_BAD_ARGUMENT, "there is no renderer");
    renderer->has_view = false;
    renderer->interrupt = false;
    return device_check_process(renderer->device, error);
}

bool helio_renderer_restart_views(HelioRenderer *renderer, const HelioRenderOptions *options,
                                  const HelioRenderView *views, size_t *count, HelioError *error)
{
    const double start = clock_seconds();
    if (!give_up_picture(renderer, error))
        return false;
    if (!renderer->scene || !options)
        return error_set(error, HELIO_BAD_ARGUMENT, "the renderer needs a scene and options");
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
    renderer->scene = renderer->unpacked = NULL;
    renderer->checkpoint.is_outdated = false;
    renderer->compiled.has_geometry = false;
    renderer->lighting = (Lighting){0};
    renderer->inspection = (Inspection){0};
    return temporal_hand_back(&renderer->denoising.temporal, error) ||
           error_during(error, NULL, "keeping the history");
}

bool helio_renderer_load(HelioRenderer *renderer, const HelioScene *scene,
                         const HelioRenderOptions *options, HelioError *error)
{
    if (!give_up_scene(renderer, error))
        return false;
    renderer->scene = scene;
    return helio_renderer_restart(renderer, options, error);
}

bool helio_renderer_load_packed(HelioRenderer *renderer, int descriptor,
                                const HelioRenderOptions *options, HelioError *error)
{
    const double start = clock_seconds();
    if (!give_up_scene(renderer, error))
        return false;
    Scene *lights = renderer->unpacked = scene_create();
    CompiledScene *compiled = &renderer->compiled;
    if (!(lights || error_out_of_memory(error)) ||
        !pack_read(descriptor, renderer->device->methods->kind, compiled, lights, error))
        return error_during(error, NULL, "reading the packed scene");
    lights->revision = compiled->scene_revision;
    renderer->scene = lights;
    const bool ok = pose_scene(renderer, compiled->options.time, error) &&
                    helio_renderer_restart(renderer, options, error);
    renderer->build_seconds = clock_seconds() - start;
    return ok;
}

bool helio_scene_pack(const HelioScene *scene, const HelioRenderOptions *options, int descriptor,
                      HelioError *error)
{
    if (!render_options_check(options, error))
        return false;
    const HelioDeviceKind kind = options->device.kind;
    if (!scene || (kind != HELIO_DEVICE_CPU && kind != HELIO_DEVICE_CUDA))
        return error_set(error, HELIO_BAD_ARGUMENT, "packing needs a scene and a kind of device");
    Scene snapshot = {0};
    Assets assets = {0};
    CompiledScene compiled = {.assets = &assets};
    const Compiler compiler = {
        .scene = &snapshot,
        .options = options,
        .layout = kind == HELIO_DEVICE_CUDA ? &gpu_bvh_layout : &cpu_bvh_layout,
        .pool = pool_create(options->device.thread_count, error),
        .copy_budget = DEFAULT_COPY_BUDGET,
        .error = error,
    };
    const bool ok =
        compiler.pool &&
        (scene_snapshot(scene, options->time, &snapshot) || error_out_of_memory(error)) &&
        compile_geometry(&compiler, CHANGE_ALL, &compiled) &&
        pack_write(&compiler, &compiled, descriptor);
    compiled_scene_free(&compiled);
    assets_free(&assets);
    snapshot_free(&snapshot);
    pool_destroy(compiler.pool);
    return ok || error_during(error, scene_path(scene), COMPILING);
}
