/* The public renderer: compiles a scene for a device, then takes samples in batches. */
#include "base/clock.h"
#include "device/device.h"
#include "render/options.h"
#include "render/probe.h"
#include "scene/snapshot.h"

/* Long enough that starting a batch costs little, and short enough to show progress and to stop. */
#define BATCH_SECONDS 0.25
#define LARGEST_BATCH_GROWTH 16.0

struct HelioRenderer {
    ThreadPool *pool;
    Device *device;
    CompiledScene compiled;
    uint32_t wanted_samples, samples;
    bool must_cache_first_hits;
    double build_seconds, render_seconds;
};

/* What makes one pixel's camera rays differ in where they land; or NULL. */
static const char *why_first_hits_differ(const CompiledScene *compiled)
{
    if (compiled->kernel.filter != FILTER_CENTRE)
        return "antialiasing";
    if (compiled->kernel.camera.aperture > 0.0f)
        return "the lens";
    if (compiled->kernel.features & FEATURE_MOTION)
        return "motion";
    return compiled->has_blended_alpha ? "blended alpha" : NULL;
}

static bool can_cache_first_hits(const CompiledScene *compiled, const HelioLog *log)
{
    const char *obstacle = why_first_hits_differ(compiled);
    if (obstacle)
        log_write(log, HELIO_LOG_WARNING,
                  "going on without the first-bounce cache: %s makes each first hit differ",
                  obstacle);
    return !obstacle;
}

static bool prepare(HelioRenderer *renderer, const Scene *scene, HelioRenderOptions options,
                    HelioError *error)
{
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
        !device->methods->load_geometry(device, compiled, error))
        return false;
    if (options.world.environment == HELIO_ENVIRONMENT_AUTO &&
        !choose_environment(&compiler, compiled, device, &options.world.environment))
        return false;
    if (!compile_view(&compiler, compiled) || !device->methods->load_view(device, compiled, error))
        return false;
    renderer->wanted_samples = options.samples;
    renderer->must_cache_first_hits =
        options.techniques.first_bounce_cache && can_cache_first_hits(compiled, &options.log);
    return true;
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
    compiled_scene_free(&renderer->compiled);
    pool_destroy(renderer->pool);
    free(renderer);
}

static uint64_t pixel_count(const HelioRenderer *renderer)
{
    return (uint64_t)renderer->compiled.kernel.width * renderer->compiled.kernel.height;
}

/* The film's sums do not depend on how samples are batched, so batches can follow the clock. */
static bool take_samples(HelioRenderer *renderer, HelioProgress progress, void *user,
                         HelioError *error)
{
    Device *device = renderer->device;
    if (renderer->must_cache_first_hits && !device->methods->cache_first_hits(device, error))
        return false;
    renderer->must_cache_first_hits = false;
    double batch = (double)device->methods->first_batch_paths / (double)pixel_count(renderer);
    while (renderer->samples < renderer->wanted_samples) {
        const uint32_t remaining = renderer->wanted_samples - renderer->samples;
        const uint32_t count = (uint32_t)fmin(fmax(batch, 1.0), remaining);
        const double start = clock_seconds();
        if (!device->methods->render(device, renderer->samples, count, error))
            return false;
        renderer->samples += count;
        batch = count * fmin(BATCH_SECONDS / (clock_seconds() - start), LARGEST_BATCH_GROWTH);
        if (progress && !progress(user, (double)renderer->samples / renderer->wanted_samples))
            return error_set(error, HELIO_CANCELLED, "the render was cancelled");
    }
    return true;
}

bool helio_renderer_render(HelioRenderer *renderer, HelioProgress progress, void *user,
                           HelioImage *out, HelioError *error)
{
    if (!renderer || !out)
        return error_set(error, HELIO_BAD_ARGUMENT, "rendering needs a renderer and an image");
    const double start = clock_seconds();
    const KernelScene *kernel = &renderer->compiled.kernel;
    Device *device = renderer->device;
    /* In small pages, the faults would take longer than the copy from a GPU does. */
    HelioImage image = {kernel->width, kernel->height,
                        memory_for_table(pixel_count(renderer), 4 * sizeof(float))};
    const bool ok = (image.pixels || error_out_of_memory(error)) &&
                    take_samples(renderer, progress, user, error) &&
                    device->methods->read_film(device, renderer->samples, image.pixels, error);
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
        .samples = renderer->samples,
        .paths = pixel_count(renderer) * renderer->samples,
        .rays = renderer->device->rays,
        .build_seconds = renderer->build_seconds,
        .render_seconds = renderer->render_seconds,
        .device_memory_bytes = renderer->device->memory_bytes,
    };
}
