/* Rendering views into tensors, a film at a time. */
#include "base/clock.h"
#include "image/tonemap.h"
#include "kernel/util/tone_map.h"
#include "render/renderer.h"

/* The tensors of a render, which the passes begin. */
enum {
    OUTPUT_COLOR = HELIO_PASS_COUNT,
    OUTPUT_UNTONED,
    OUTPUT_RGBA8,
    OUTPUT_GUIDES,
    OUTPUT_COUNT,
};

static_assert(sizeof(GuidedPixel) == HELIO_GUIDE_CHANNELS * sizeof(float), "it is the tensor's");

typedef struct Job {
    HelioRenderer *renderer;
    HelioTensorOptions options;
    uint32_t passes;
    size_t count;
    HelioTensor *tensors[OUTPUT_COUNT];
    HelioRenderStats stats;

    /* The present film. */
    const HelioSceneSettings *settings;
    size_t first, taken;
    void *targets[OUTPUT_COUNT]; /* Where its kernels write; NULL for what it does not give. */
} Job;

void outputs_free(Outputs *outputs, Device *device)
{
    tensor_pool_close(outputs->pool);
    if (outputs->tones.address && device_check_process(device, NULL))
        device->methods->release(device, &outputs->tones);
    *outputs = (Outputs){0};
}

/* ---- Where the kernels write --------------------------------------------------------------- */

static bool is_wanted(const Job *job, int output)
{
    if (output == OUTPUT_UNTONED)
        return job->options.has_untoned && job->renderer->film.buffers[FILM_UNTONED];
    if (output == OUTPUT_RGBA8)
        return job->options.has_rgba8;
    if (output == OUTPUT_GUIDES)
        return job->options.has_guides;
    return output == OUTPUT_COLOR || (job->passes >> output & 1);
}

static HelioTensorInfo shape_of(const Job *job, int output)
{
    const KernelScene *scene = job->renderer->device->scene;
    return (HelioTensorInfo){
        .type = output == OUTPUT_RGBA8    ? HELIO_TENSOR_UINT8
                : output == HELIO_PASS_ID ? HELIO_TENSOR_INT32
                                          : HELIO_TENSOR_FLOAT32,
        .views = (uint32_t)job->count,
        .height = scene->height,
        .width = scene->width,
        .channels = output < HELIO_PASS_COUNT ? helio_pass_channels(output)
                    : output == OUTPUT_GUIDES ? HELIO_GUIDE_CHANNELS
                                              : 4,
    };
}

static bool is_in_host_memory(const Job *job)
{
    return job->options.is_on_host || job->renderer->device->methods->kind == HELIO_DEVICE_CPU;
}

static bool needs_download(const Job *job)
{
    return job->options.is_on_host && job->renderer->device->methods->kind != HELIO_DEVICE_CPU;
}

/* Linux grants more memory than it has, and kills the process that then touches it. */
static bool check_fits_in_memory(const Job *job, HelioError *error)
{
    double needed = 0.0;
    for (int output = 0; is_in_host_memory(job) && output < OUTPUT_COUNT; output++) {
        HelioTensorInfo shape = shape_of(job, output);
        shape.views = 1;
        needed += is_wanted(job, output) ? (double)tensor_bytes(&shape) * (double)job->count : 0.0;
    }
    const double limit = (double)job->renderer->host_memory_bytes;
    return needed <= limit ||
           error_set(error, HELIO_OUT_OF_MEMORY,
                     "out of memory: the results need %.0f MB, and this process may use %.0f MB; "
                     "ask for fewer or smaller views",
                     1e-6 * needed, 1e-6 * limit);
}

static size_t view_bytes(const HelioTensor *tensor)
{
    return tensor->info.bytes / tensor->info.views;
}

/* The present film's part of a tensor; or NULL if the film does not give it. */
static void *film_part(const Job *job, int output)
{
    const HelioTensor *tensor = job->tensors[output];
    return tensor && is_wanted(job, output)
               ? (char *)tensor->info.data + job->first * view_bytes(tensor)
               : NULL;
}

/* The first film gives the size, since an outdated checkpoint may change that of the options. */
static bool find_targets(Job *job, HelioError *error)
{
    HelioRenderer *renderer = job->renderer;
    if (job->first == 0 && !check_fits_in_memory(job, error))
        return false;
    for (int output = 0; output < OUTPUT_COUNT; output++) {
        HelioTensor **tensor = &job->tensors[output];
        void **target = &job->targets[output];
        if (!*tensor && is_wanted(job, output)) {
            *tensor = tensor_pool_take(renderer->outputs.pool, shape_of(job, output),
                                       job->options.is_on_host, error);
            if (!*tensor)
                return false;
        }
        *target = film_part(job, output);
        if (*target && needs_download(job) &&
            !device_allocate_bytes(renderer->device, (void *)target,
                                   job->taken * view_bytes(*tensor), error))
            return false;
    }
    return true;
}

static bool download_targets(const Job *job, HelioError *error)
{
    Device *device = job->renderer->device;
    bool ok = true;
    for (int output = 0; ok && needs_download(job) && output < OUTPUT_COUNT; output++)
        ok = !job->targets[output] || device->methods->tensor_memory->download(
                                          device, film_part(job, output), job->targets[output],
                                          job->taken * view_bytes(job->tensors[output]), error);
    return ok;
}

/* ---- One film ------------------------------------------------------------------------------ */

static bool report_progress(void *user, double fraction)
{
    const Job *job = user;
    const double views = (double)job->first + fraction * (double)job->taken;
    return job->options.progress(job->options.user, views / (double)job->count);
}

/* A history keeps the film's own colour, so the targets cannot stand in for it. */
static bool develop_through_host(const Job *job, HelioError *error)
{
    Device *device = job->renderer->device;
    HelioImage *images = calloc(job->taken, sizeof *images);
    bool ok =
        images ? helio_renderer_render_views(job->renderer, NULL, NULL, images, job->taken, error)
               : error_out_of_memory(error);
    const size_t size = view_bytes(job->tensors[OUTPUT_COLOR]);
    for (size_t view = 0; images && view < job->taken; view++) {
        char *color = job->targets[OUTPUT_COLOR];
        char *untoned = job->targets[OUTPUT_UNTONED];
        ok = ok &&
             device->methods->upload(device, color + view * size, images[view].pixels, size,
                                     error) &&
             (!untoned || device->methods->upload(device, untoned + view * size,
                                                  images[view].untoned, size, error));
        helio_image_free(&images[view]);
    }
    free(images);
    return ok;
}

/* For this time, the targets stand in for the film's last buffers. */
static bool develop(const Job *job, HelioError *error)
{
    HelioRenderer *renderer = job->renderer;
    if (job->settings->render.cleaning.history)
        return develop_through_host(job, error);
    Film *film = &renderer->film;
    const FilmBuffer buffers[] = {renderer->composite.is_needed ? FILM_COMPOSITE : FILM_COLOR,
                                  FILM_UNTONED, FILM_GUIDED};
    void *const targets[] = {job->targets[OUTPUT_COLOR], job->targets[OUTPUT_UNTONED],
                             job->targets[OUTPUT_GUIDES]};
    void *own[COUNT_OF(buffers)];
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        own[i] = film->buffers[buffers[i]];
        film->buffers[buffers[i]] = targets[i] ? targets[i] : own[i];
    }
    const bool ok = renderer_develop(renderer, error);
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        film->buffers[buffers[i]] = own[i];
    return ok;
}

static bool trace_passes(const Job *job, HelioError *error)
{
    Device *device = job->renderer->device;
    PixelKernel kernel = {.of.pass = {{NULL}}};
    for (int pass = 0; pass < HELIO_PASS_COUNT; pass++)
        kernel.of.pass.values[pass] = job->targets[pass];
    return !job->passes ||
           device_launch(device, &kernel, PIXEL_TRACE_PASS, device_pixel_count(device), error);
}

static float view_exposure(const Job *job, size_t view)
{
    return job->settings->render.meters_exposure ? renderer_view_exposure(job->renderer, view)
                                                 : job->settings->finish.exposure;
}

static bool upload_tones(Outputs *outputs, Device *device, const HelioFinishOptions *finish,
                         HelioError *error)
{
    if (outputs->has_tones && outputs->finish.tone_mapper == finish->tone_mapper &&
        outputs->finish.gamma == finish->gamma)
        return true;
    ToneMapping *tones = tonemap_prepare(finish, error);
    outputs->finish = *finish;
    outputs->has_tones =
        tones && device->methods->reserve(device, &outputs->tones, sizeof *tones, 0, error) &&
        device->methods->upload(device, outputs->tones.address, tones, sizeof *tones, error);
    free(tones);
    return outputs->has_tones;
}

/* One kernel serves each run of views that share an exposure. */
static bool tone_map(const Job *job, HelioError *error)
{
    HelioRenderer *renderer = job->renderer;
    Device *device = renderer->device;
    if (!job->options.has_rgba8)
        return true;
    const size_t pixels = (size_t)device->scene->width * device->scene->height;
    const Vec4 *untoned = job->targets[OUTPUT_UNTONED] ? job->targets[OUTPUT_UNTONED]
                                                       : renderer->film.buffers[FILM_UNTONED];
    bool ok = upload_tones(&renderer->outputs, device, &job->settings->finish, error);
    for (size_t begin = 0, end = 0; ok && begin < job->taken; begin = end) {
        const float exposure = view_exposure(job, begin);
        while (end < job->taken && view_exposure(job, end) == exposure)
            end++;
        PixelKernel kernel = {.of.tone_map = {
                                  .mapping = renderer->outputs.tones.address,
                                  .gain = exp2f(exposure),
                                  .picture = (Vec4 *)job->targets[OUTPUT_COLOR] + begin * pixels,
                                  .untoned = untoned ? untoned + begin * pixels : NULL,
                                  .rgba8 = (uint32_t *)job->targets[OUTPUT_RGBA8] + begin * pixels,
                              }};
        ok = device_launch(device, &kernel, PIXEL_TONE_MAP, (uint32_t)((end - begin) * pixels),
                           error);
    }
    return ok;
}

static void add_up_film(Job *job)
{
    const HelioRenderStats film = helio_renderer_stats(job->renderer);
    HelioRenderStats *sum = &job->stats;
    if (job->first == 0) {
        *sum = film;
    } else {
        sum->samples = max_uint(sum->samples, film.samples);
        sum->paths += film.paths;
        sum->rays += film.rays;
        sum->build_seconds += film.build_seconds;
        sum->denoise_seconds += film.denoise_seconds;
    }
    sum->device_memory_bytes =
        film.device_memory_bytes + tensor_pool_gpu_bytes(job->renderer->outputs.pool);
    for (size_t view = 0; job->options.reports && view < job->taken; view++)
        job->options.reports[job->first + view] =
            (HelioViewReport){view_exposure(job, view), job->targets[OUTPUT_UNTONED] != NULL};
}

/* Renders as many views from `job->first` on as one film takes, of the `job->taken` offered. */
static bool render_film(Job *job, const HelioRenderView *views, HelioError *error)
{
    HelioRenderer *renderer = job->renderer;
    HelioRenderOptions options = job->settings->render;
    options.flow_interval = helio_flow_interval(job->settings);
    if ((job->first > 0 && !device_check_interrupt(renderer->device, error)) ||
        !helio_renderer_restart_views(renderer, &options, views + job->first, &job->taken, error))
        return false;
    if (!find_targets(job, error) ||
        !renderer_take_samples(renderer, job->options.progress ? report_progress : NULL, job,
                               error) ||
        !develop(job, error) || !tone_map(job, error) || !trace_passes(job, error) ||
        !download_targets(job, error))
        return renderer_failed(renderer, "rendering", error);
    add_up_film(job);
    if (job->first == 0)
        inspect_layers(renderer, film_part(job, OUTPUT_COLOR), film_part(job, OUTPUT_UNTONED),
                       job->taken, is_in_host_memory(job));
    return true;
}

/* ---- All the films ------------------------------------------------------------------------- */

static bool check_settings(const Job *job, const HelioSceneSettings *own, size_t view,
                           const HelioSceneSettings *first, HelioError *error)
{
    if (!own)
        return error_set(error, HELIO_BAD_ARGUMENT, "view %zu has no settings", view);
    if (own->passes >> HELIO_PASS_COUNT)
        return error_set(error, HELIO_BAD_ARGUMENT, "there is no such pass");
    if (own->render.width != first->render.width || own->render.height != first->render.height)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "view %zu is %ux%u, but the first is %ux%u; give them one resolution",
                         view, own->render.width, own->render.height, first->render.width,
                         first->render.height);
    if (own->passes != first->passes)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "view %zu has other passes than the first; name the passes for all", view);
    if (own->render.checkpoint.path && job->count > 1)
        return error_set(error, HELIO_BAD_ARGUMENT,
                         "a checkpoint holds one picture; render each view in a call of its own");
    const HelioCleaningOptions *cleaning = &own->render.cleaning;
    if (job->options.has_guides && cleaning->denoiser == HELIO_DENOISER_NONE)
        return error_set(error, HELIO_BAD_ARGUMENT, "guides need a denoiser; turn denoise on");
    if (job->options.has_guides && cleaning->history)
        return error_set(error, HELIO_BAD_ARGUMENT, "a render with a history gives no guides");
    return tonemap_check(&own->finish, error);
}

static bool render_films(Job *job, const HelioSceneSettings *shared, const HelioRenderView *views,
                         HelioError *error)
{
    const HelioSceneSettings *const *own = job->options.view_settings;
    const HelioSceneSettings *first = own ? own[0] : shared;
    bool ok = check_settings(job, first, 0, first, error);
    for (size_t view = 1; ok && own && view < job->count; view++)
        ok = own[view] == own[view - 1] || check_settings(job, own[view], view, first, error);
    job->passes = ok ? first->passes : 0;
    for (size_t end = own ? 0 : job->count; ok && job->first < job->count;
         job->first += job->taken) {
        job->settings = own ? own[job->first] : shared;
        while (own && end < job->count && own[end] == job->settings)
            end++;
        job->taken = end - job->first;
        ok = render_film(job, views, error);
    }
    return ok;
}

bool helio_renderer_render_tensors(HelioRenderer *renderer, const HelioSceneSettings *settings,
                                   const HelioRenderView *views, size_t count,
                                   const HelioTensorOptions *options, HelioTensors *out,
                                   HelioError *error)
{
    if (!renderer || !views || !out || count == 0 || count > UINT32_MAX)
        return error_set(error, HELIO_BAD_ARGUMENT, "tensors need a renderer, views and a result");
    const double start = clock_seconds();
    Device *device = renderer->device;
    TensorPool **pool = &renderer->outputs.pool;
    if (!device_check_process(device, error))
        return false;
    if (!*pool && !(*pool = tensor_pool_create(device)))
        return error_set(error, HELIO_OUT_OF_MEMORY, OUT_OF_MEMORY " while preparing tensors");
    Job job = {renderer, options ? *options : (HelioTensorOptions){0}, .count = count};
    const TensorMemory *gpu = device->methods->tensor_memory;
    const bool ok = tensor_pool_begin_render(*pool, error) &&
                    render_films(&job, settings, views, error) &&
                    (!gpu || gpu->finish(device, error));
    HelioTensors tensors = {.color = job.tensors[OUTPUT_COLOR],
                            .untoned = job.tensors[OUTPUT_UNTONED],
                            .rgba8 = job.tensors[OUTPUT_RGBA8],
                            .guides = job.tensors[OUTPUT_GUIDES],
                            .stats = job.stats};
    memcpy((void *)tensors.passes, (void *)job.tensors, sizeof tensors.passes);
    tensors.stats.render_seconds =
        clock_seconds() - start - job.stats.build_seconds - job.stats.denoise_seconds;
    if (ok)
        *out = tensors;
    else
        helio_tensors_free(&tensors);
    return ok;
}
