/* Giving a renderer a scene and a view of it, and packing a scene for a renderer elsewhere. */
#include "base/clock.h"
#include "compile/pack.h"
#include "render/renderer.h"
#include "scene/snapshot.h"
#include "settings/settings.h"

static Compiler compiler_for(const HelioRenderer *renderer, const Scene *scene,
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

/* ---- Geometry ------------------------------------------------------------------------------ */

static bool pose_scene(HelioRenderer *renderer, double time, HelioError *error)
{
    snapshot_free(&renderer->snapshot);
    return scene_snapshot(renderer->scene, time, &renderer->snapshot) || error_out_of_memory(error);
}

static bool upload_geometry(HelioRenderer *renderer, HelioError *error)
{
    Device *device = renderer->device;
    renderer->has_geometry = device->methods->load_geometry(device, &renderer->compiled, error);
    return renderer->has_geometry;
}

static bool give_up_geometry(HelioRenderer *renderer, HelioError *error)
{
    renderer->has_geometry = false;
    return temporal_hand_back(&renderer->denoising.temporal, error);
}

static bool update_geometry(HelioRenderer *renderer, const HelioRenderOptions *options,
                            HelioError *error)
{
    if (renderer->has_geometry && options_share_geometry(&renderer->geometry_options, options))
        return true;
    if (renderer->unpacked)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "these options call for new trees; pack the scene again with them");
    renderer->geometry_options = *options;
    const Compiler compiler = compiler_for(renderer, &renderer->snapshot, options, error);
    return give_up_geometry(renderer, error) && pose_scene(renderer, options->time, error) &&
           compile_geometry(&compiler, &renderer->compiled) && upload_geometry(renderer, error);
}

/* ---- The view ------------------------------------------------------------------------------ */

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
    const KernelFilm *film = &device->scene->film;
    const Denoising *denoising = &renderer->denoising;
    size_t pixel_bytes = sizeof(Vec4);
    if (device->methods->layout == &cpu_bvh_layout)
        pixel_bytes += sizeof *film->sums + (film->squares ? sizeof *film->squares : 0) +
                       (film->guides ? sizeof *film->guides + sizeof *denoising->guided : 0) +
                       (denoising->picture ? sizeof *denoising->picture : 0);
    const uint64_t needed = (uint64_t)pixel_bytes * device_pixel_count(device);
    return needed <= renderer->host_memory_bytes ||
           error_set(error, HELIO_OUT_OF_MEMORY,
                     "out of memory: a picture of %ux%u needs at least %.0f MB, and this process "
                     "may use %.0f MB; ask for a smaller one",
                     device->scene->width, device->scene->height, 1e-6 * (double)needed,
                     1e-6 * (double)renderer->host_memory_bytes);
}

static bool start_view(HelioRenderer *renderer, HelioRenderOptions options, HelioError *error)
{
    Device *device = renderer->device;
    CompiledScene *compiled = &renderer->compiled;
    Scene lit = renderer->snapshot;
    if (options.world.ignores_punctual_lights)
        lit.lights.count = 0;
    const Compiler compiler = compiler_for(renderer, &lit, &options, error);
    device_recycle(device);
    renderer->pass_values = NULL;
    if (!choose_lighting(&compiler, compiled, device, &renderer->lighting))
        return false;
    options.world.environment = renderer->lighting.environment;
    if (!compile_view(&compiler, compiled) ||
        !device->methods->load_view(device, compiled, error) ||
        !sampling_start(&renderer->sampling, device, compiled, &options, error))
        return false;
    renderer->sampling.first_sample = history_next_sample(options.cleaning.history);
    return denoising_start(&renderer->denoising, device, compiled, &options, error) &&
           check_fits_in_memory(renderer, error) &&
           checkpoint_start(&renderer->checkpoint, renderer->scene, &options, &renderer->sampling,
                            error);
}

/* An interrupt that comes meanwhile waits for the sampling, and so cannot spoil the probe. */
static bool begin_picture(HelioRenderer *renderer, const HelioRenderOptions *options, double start,
                          HelioError *error)
{
    if (!render_options_check(options, error) ||
        (renderer->unpacked && !check_suits_packed_scene(options, error)))
        return false;
    HelioRenderOptions own = *options;
    own.device = renderer->device_options;
    renderer->device->interrupt = NULL;
    renderer->has_view = denoising_choose_denoiser(&renderer->denoising, &own, error) &&
                         update_geometry(renderer, &own, error) && start_view(renderer, own, error);
    renderer->device->interrupt = &renderer->interrupt;
    renderer->build_seconds = clock_seconds() - start;
    renderer->render_seconds = 0.0;
    return renderer->has_view;
}

static bool give_up_picture(HelioRenderer *renderer, HelioError *error)
{
    if (!renderer)
        return error_set(error, HELIO_BAD_ARGUMENT, "there is no renderer");
    renderer->has_view = false;
    renderer->interrupt = false;
    return true;
}

bool helio_renderer_restart(HelioRenderer *renderer, const HelioRenderOptions *options,
                            HelioError *error)
{
    if (!give_up_picture(renderer, error))
        return false;
    if (!renderer->scene)
        return error_set(error, HELIO_BAD_ARGUMENT, "the renderer needs a scene");
    return begin_picture(renderer, options, clock_seconds(), error);
}

/* ---- Scenes -------------------------------------------------------------------------------- */

static bool give_up_scene(HelioRenderer *renderer, HelioError *error)
{
    if (!give_up_picture(renderer, error))
        return false;
    helio_scene_destroy(renderer->unpacked);
    renderer->scene = renderer->unpacked = NULL;
    renderer->checkpoint.knows_scene = false;
    return give_up_geometry(renderer, error);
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
    if (!lights)
        return error_out_of_memory(error);
    if (!pack_read(descriptor, renderer->device->methods->layout, &renderer->compiled, lights,
                   &renderer->geometry_options, error))
        return false;
    renderer->scene = lights;
    return pose_scene(renderer, renderer->geometry_options.time, error) &&
           upload_geometry(renderer, error) && begin_picture(renderer, options, start, error);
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
    CompiledScene compiled = {0};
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
        compile_geometry(&compiler, &compiled) && pack_write(&compiler, &compiled, descriptor);
    compiled_scene_free(&compiled);
    snapshot_free(&snapshot);
    pool_destroy(compiler.pool);
    return ok;
}
