/* The public renderer: compiles a scene for a device, takes its samples, and cleans the picture. */
#include "render/renderer.h"

#include "base/clock.h"
#include "render/options.h"
#include "scene/snapshot.h"

static bool prepare(HelioRenderer *renderer, const Scene *scene, HelioRenderOptions options,
                    HelioError *error)
{
    if (!cleaning_choose_denoiser(&renderer->cleaning, &options, error))
        return false;
    renderer->pool = pool_create(options.device.thread_count, error);
    if (!renderer->pool)
        return false;
    Device *device = renderer->device = device_open(&options, renderer->pool, error);
    if (!device)
        return false;
    const Compiler compiler = {
        .scene = scene,
        .options = &options,
        .layout = device->methods->layout,
        .pool = renderer->pool,
        .copy_budget = DEFAULT_COPY_BUDGET,
        .error = error,
    };
    CompiledScene *compiled = &renderer->compiled;
    if (!compile_geometry(&compiler, compiled) ||
        !device->methods->load_geometry(device, compiled, error) ||
        !choose_lighting(&compiler, compiled, device, &renderer->lighting))
        return false;
    options.world.environment = renderer->lighting.environment;
    if (!compile_view(&compiler, compiled) ||
        !device->methods->load_view(device, compiled, error) ||
        !sampling_start(&renderer->sampling, device, compiled, &options, error))
        return false;
    renderer->sampling.first_sample = history_next_sample(options.cleaning.history);
    return cleaning_start(&renderer->cleaning, device, compiled, &options, error);
}

HelioRenderer *helio_renderer_create(const HelioScene *scene, const HelioRenderOptions *options,
                                     HelioError *error)
{
    const double start = clock_seconds();
    if (!scene || !options) {
        error_write(error, HELIO_BAD_ARGUMENT, "a renderer needs a scene and options");
        return NULL;
    }
    if (!render_options_check(options, error))
        return NULL;
    HelioRenderer *renderer = calloc(1, sizeof *renderer);
    Scene snapshot;
    if (!renderer || !scene_snapshot(scene, options->time, &snapshot)) {
        free(renderer);
        error_out_of_memory(error);
        return NULL;
    }
    const bool ok = prepare(renderer, &snapshot, *options, error);
    snapshot_free(&snapshot);
    if (!ok) {
        helio_renderer_destroy(renderer);
        return NULL;
    }
    renderer->build_seconds = clock_seconds() - start;
    return renderer;
}

void helio_renderer_destroy(HelioRenderer *renderer)
{
    if (!renderer)
        return;
    if (renderer->device)
        renderer->device->methods->destroy(renderer->device);
    cleaning_free(&renderer->cleaning);
    compiled_scene_free(&renderer->compiled);
    pool_destroy(renderer->pool);
    free(renderer);
}

bool helio_renderer_render(HelioRenderer *renderer, HelioProgress progress, void *user,
                           HelioImage *out, HelioError *error)
{
    if (!renderer || !out)
        return error_set(error, HELIO_BAD_ARGUMENT, "rendering needs a renderer and an image");
    const double start = clock_seconds();
    const KernelScene *kernel = &renderer->compiled.kernel;
    /* In small pages, the faults would take longer than the copy from a GPU does. */
    HelioImage image = {kernel->width, kernel->height,
                        memory_for_table(device_pixel_count(renderer->device), sizeof(Vec4))};
    const bool ok = (image.pixels || error_out_of_memory(error)) &&
                    sampling_run(&renderer->sampling, progress, user, error) &&
                    cleaning_read_picture(&renderer->cleaning, &renderer->sampling, &image, error);
    if (ok)
        *out = image;
    else
        helio_image_free(&image);
    renderer->render_seconds += clock_seconds() - start;
    return ok;
}

HelioRenderStats helio_renderer_stats(const HelioRenderer *renderer)
{
    return (HelioRenderStats){
        .device = renderer->device->info,
        .samples = renderer->sampling.samples,
        .paths = renderer->sampling.paths,
        .rays = renderer->device->rays,
        .build_seconds = renderer->build_seconds,
        .render_seconds = renderer->render_seconds - renderer->cleaning.seconds,
        .device_memory_bytes = renderer->device->memory_bytes,
        .denoise_seconds = renderer->cleaning.seconds,
        .denoiser = renderer->cleaning.denoiser,
        .environment = renderer->lighting.environment,
        .exposure = renderer->lighting.exposure,
    };
}
