/* The public renderer: holds a device, takes a picture's samples, and develops it. */
#include "render/renderer.h"

#include "base/clock.h"
#include "render/resume_state.h"
#include "scene/snapshot.h"
#include "settings/settings.h"

HelioRenderer *helio_renderer_open(const HelioDeviceOptions *device, const HelioLog *log,
                                   HelioError *error)
{
    const HelioDeviceOptions options = device ? *device : (HelioDeviceOptions){0};
    if (!device_options_check(&options, error))
        return NULL;
    HelioRenderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        error_write(error, HELIO_OUT_OF_MEMORY, OUT_OF_MEMORY " while starting the device");
        return NULL;
    }
    renderer->device_options = options;
    renderer->loaded.compiled.assets = &renderer->assets;
    renderer->first = &renderer->loaded;
    renderer->views.most_world_bytes = MOST_WORLD_BYTES;
    renderer->host_memory_bytes = memory_available();
    renderer->pool = pool_create(options.thread_count, error);
    if (renderer->pool)
        renderer->device = device_open(&options, log ? log : &(HelioLog){0}, renderer->pool, error);
    renderer->film.device = renderer->device;
    if (renderer->device) {
        renderer->device->process = getpid();
        return renderer;
    }
    error_explain_memory(error, NULL, "starting the device");
    helio_renderer_destroy(renderer);
    return NULL;
}

HelioRenderer *helio_renderer_create(const HelioScene *scene, const HelioRenderOptions *options,
                                     HelioError *error)
{
    const double start = clock_seconds();
    if (!render_options_check(options, error))
        return NULL;
    HelioRenderer *renderer = helio_renderer_open(&options->device, &options->log, error);
    if (!renderer || !helio_renderer_load(renderer, scene, options, error)) {
        error_explain_memory(error, scene_path(scene), "starting the device");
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
    checkpoint_free(&renderer->checkpoint);
    outputs_free(&renderer->outputs, renderer->device);
    if (!renderer->device || device_check_process(renderer->device, NULL)) {
        denoising_free(&renderer->denoising, renderer->device);
        film_free(&renderer->film);
        device_close(renderer->device);
    } else { /* The GPU's memory is the parent's, so only the history is let go. */
        temporal_hand_back(&renderer->denoising.temporal, NULL);
    }
    film_views_free(&renderer->views);
    scene_states_free(&renderer->states);
    scene_state_free(&renderer->loaded);
    assets_free(&renderer->assets);
    helio_scene_destroy(renderer->unpacked);
    pool_destroy(renderer->pool);
    free(renderer);
}

void helio_renderer_interrupt(HelioRenderer *renderer)
{
    if (renderer)
        renderer->interrupt = true;
}

static bool check_can_watch(const HelioRenderer *renderer, HelioError *error)
{
    const bool is_taken_whole =
        rank_count(&renderer->sampling.ranks) > 1 || renderer->checkpoint.path;
    return renderer->sampling.is_finished || !is_taken_whole ||
           error_set(error, HELIO_BAD_ARGUMENT,
                     "with a team or a checkpoint, a picture is taken whole and not in steps");
}

bool helio_renderer_advance(HelioRenderer *renderer, double seconds, bool *is_finished,
                            HelioError *error)
{
    if (!renderer_check_view(renderer, error) || !check_can_watch(renderer, error))
        return false;
    if (isnan(seconds))
        return error_set(error, HELIO_BAD_ARGUMENT, "the time to sample for is not a number");
    const double start = clock_seconds();
    const bool ok = sampling_advance(&renderer->sampling, seconds, error);
    renderer->render_seconds += clock_seconds() - start;
    if (is_finished)
        *is_finished = renderer->sampling.is_finished;
    return ok || renderer_failed(renderer, "rendering", error);
}

bool renderer_develop(HelioRenderer *renderer, HelioError *error)
{
    Film *film = &renderer->film;
    const Composite *composite = &renderer->composite;
    const uint32_t samples = renderer->sampling.samples;
    return (film->buffers[FILM_GUIDES]
                ? denoising_run(&renderer->denoising, film, composite, samples, error)
                : film_develop(film, samples, error)) &&
           (!composite->is_needed || composite_run(composite, film, samples, error));
}

static bool fill_images(HelioRenderer *renderer, HelioImage *images, size_t count,
                        HelioError *error)
{
    Film *film = &renderer->film;
    const bool composites = renderer->composite.is_needed;
    if (!film->buffers[FILM_GUIDES] && !composites)
        return film_read_pictures(film, renderer->sampling.samples, images, count, error);
    bool ok = renderer_develop(renderer, error);
    const FilmBuffer result = composites ? FILM_COMPOSITE : FILM_COLOR;
    for (size_t view = 0; ok && view < count; view++)
        ok = film_read_layer(film, result, view, images[view].pixels, error) &&
             (!images[view].untoned ||
              film_read_layer(film, FILM_UNTONED, view, images[view].untoned, error));
    return ok;
}

static bool allocate_image(const HelioRenderer *renderer, HelioImage *image)
{
    const KernelScene *kernel = &renderer->first->compiled.kernel;
    const size_t count = (size_t)kernel->width * kernel->height;
    const bool has_untoned = renderer->film.buffers[FILM_UNTONED];
    /* In small pages, the faults would take longer than the copy from a GPU does. */
    *image = (HelioImage){kernel->width, kernel->height, memory_for_table(count, sizeof(Vec4)),
                          has_untoned ? memory_for_table(count, sizeof(Vec4)) : NULL};
    return image->pixels && (image->untoned || !has_untoned);
}

static bool take_pictures(HelioRenderer *renderer, HelioImage *out, size_t count, HelioError *error)
{
    if (!check_can_watch(renderer, error) || !device_check_interrupt(renderer->device, error))
        return false;
    if (!sampling_is_even(&renderer->sampling) &&
        !helio_renderer_advance(renderer, 0.0, NULL, error))
        return false;
    if (renderer->sampling.samples == 0)
        return error_set(error, HELIO_BAD_ARGUMENT, "a picture needs at least one sample");
    const double start = clock_seconds();
    HelioImage *images = calloc(count, sizeof *images);
    bool ok = images != NULL;
    for (size_t view = 0; ok && view < count; view++)
        ok = allocate_image(renderer, &images[view]);
    ok = ok ? fill_images(renderer, images, count, error) : error_out_of_memory(error);
    for (size_t view = 0; images && view < count; view++) {
        if (ok)
            out[view] = images[view];
        else
            helio_image_free(&images[view]);
    }
    free(images);
    renderer->sampling.is_finished |= renderer->denoising.has_joined_history;
    renderer->render_seconds += clock_seconds() - start;
    return ok || renderer_failed(renderer, "finishing the picture", error);
}

bool helio_renderer_picture(HelioRenderer *renderer, HelioImage *out, HelioError *error)
{
    return renderer_check_output(renderer, out, 1, error) && take_pictures(renderer, out, 1, error);
}

bool renderer_take_samples(HelioRenderer *renderer, HelioProgress progress, void *user,
                           HelioError *error)
{
    ProgressObserver observer = {.progress = progress, .user = user};
    Sampling *sampling = &renderer->sampling;
    Checkpoint *checkpoint = &renderer->checkpoint;
    const double interval = checkpoint->path ? checkpoint->interval_seconds : INFINITY;
    while (!sampling->is_finished && !observer.has_cancelled) {
        if (!sampling_run(sampling, interval, &observer, error) ||
            !checkpoint_save(checkpoint, sampling, observer.has_cancelled, error))
            return false;
    }
    return !observer.has_cancelled || error_set(error, HELIO_CANCELLED, "the render was cancelled");
}

bool helio_renderer_render_views(HelioRenderer *renderer, HelioProgress progress, void *user,
                                 HelioImage *out, size_t count, HelioError *error)
{
    if (!renderer_check_output(renderer, out, count, error))
        return false;
    const double start = clock_seconds();
    const bool ok = renderer_take_samples(renderer, progress, user, error);
    renderer->render_seconds += clock_seconds() - start;
    if (!ok || !take_pictures(renderer, out, count, error))
        return renderer_failed(renderer, "rendering", error);
    inspect_pictures(renderer, out, count);
    return true;
}

bool helio_renderer_render(HelioRenderer *renderer, HelioProgress progress, void *user,
                           HelioImage *out, HelioError *error)
{
    return helio_renderer_render_views(renderer, progress, user, out, 1, error);
}

bool helio_renderer_cut_short(HelioRenderer *renderer, HelioError *error)
{
    return renderer_check_view(renderer, error) &&
           (resume_state_finish_here(&renderer->sampling, error) ||
            renderer_failed(renderer, "finishing the picture", error));
}

HelioViewChoices helio_renderer_view_choices(const HelioRenderer *renderer, size_t view)
{
    if (!renderer || !renderer->has_view || view >= renderer->views.list.count)
        return (HelioViewChoices){0};
    const FilmView *chosen = &renderer->views.list.items[view];
    return (HelioViewChoices){chosen->camera, chosen->lighting.environment,
                              chosen->lighting.exposure};
}

HelioCameraOptions helio_renderer_camera(const HelioRenderer *renderer)
{
    return helio_renderer_view_choices(renderer, 0).camera;
}

HelioRenderStats helio_renderer_stats(const HelioRenderer *renderer)
{
    if (!renderer)
        return (HelioRenderStats){0};
    const HelioViewChoices first = helio_renderer_view_choices(renderer, 0);
    return (HelioRenderStats){
        .device = renderer->device->info,
        .samples = renderer->sampling.samples,
        .paths = renderer->sampling.paths,
        .rays = renderer->device->rays,
        .build_seconds = renderer->build_seconds,
        .render_seconds = renderer->render_seconds - renderer->denoising.seconds,
        .device_memory_bytes = renderer->device->memory_bytes,
        .denoise_seconds = renderer->denoising.seconds,
        .denoiser = renderer->denoising.denoiser,
        .environment = first.environment,
        .exposure = first.exposure,
    };
}
