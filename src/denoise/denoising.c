#include "denoise/denoising.h"

#include "base/clock.h"

/* The filter's taps double their spacing each time, so it reaches 62 pixels. */
#define FILTER_LEVELS 5

/* On a GPU, Open Image Denoise may change the thread's context. Leaving the device undoes that. */
static bool open_oidn(Denoising *denoising, Device *device, uint32_t threads, HelioError *error)
{
    if (!device_enter(device, error))
        return false;
    const HelioDeviceOptions options = {
        .kind = device->methods->kind, .index = device->index, .thread_count = threads};
    denoising->oidn = oidn_open(&options, error);
    denoising->oidn_device = device;
    return device_leave(device, denoising->oidn != NULL);
}

bool denoising_choose_denoiser(Denoising *denoising, Device *device,
                               const HelioRenderOptions *options, HelioError *error)
{
    const HelioDenoiser wanted = denoising->denoiser = options->cleaning.denoiser;
    if (wanted == HELIO_DENOISER_NONE)
        return true;
    HelioError why_absent = {0};
    if (wanted != HELIO_DENOISER_BUILTIN && !denoising->oidn)
        open_oidn(denoising, device, options->device.thread_count,
                  wanted == HELIO_DENOISER_OIDN ? error : &why_absent);
    if (wanted == HELIO_DENOISER_OIDN && !denoising->oidn)
        return false;
    const bool uses_oidn = wanted != HELIO_DENOISER_BUILTIN && denoising->oidn;
    denoising->denoiser = uses_oidn ? HELIO_DENOISER_OIDN : HELIO_DENOISER_BUILTIN;
    log_write(&options->log, HELIO_LOG_NOTE, "denoising with %s%s%s",
              uses_oidn ? "Open Image Denoise" : "the built-in filter",
              why_absent.message[0] ? "; " : "", why_absent.message);
    return true;
}

static bool allocate_filter(Denoising *denoising, Device *device, HelioError *error)
{
    const uint32_t pixels = device_pixel_count(device);
    return device_allocate(device, &denoising->filter_guides, pixels, error) &&
           device_allocate(device, &denoising->noisy, pixels, error) &&
           device_allocate(device, &denoising->signals[0], pixels, error) &&
           device_allocate(device, &denoising->signals[1], pixels, error);
}

bool denoising_start(Denoising *denoising, Film *film, const CompiledScene *compiled,
                     HelioHistory *history, HelioError *error)
{
    denoising->has_joined_history = false;
    denoising->views = compiled->kernel.views;
    denoising->seconds = 0.0;
    if (!temporal_start(&denoising->temporal, history, film->device, compiled, error))
        return false;
    if (denoising->denoiser == HELIO_DENOISER_NONE && !history)
        return true;
    return film_add(film, FILM_SQUARES, error) && film_add(film, FILM_GUIDES, error) &&
           film_add(film, FILM_COLOR, error) && film_add(film, FILM_GUIDED, error) &&
           (denoising->denoiser != HELIO_DENOISER_BUILTIN ||
            allocate_filter(denoising, film->device, error));
}

static bool run_filter_step(Device *device, PixelKernel *args, PixelKernelKind kind, Vec4 *to,
                            HelioError *error)
{
    DenoiseArgs *denoise = &args->of.denoise;
    denoise->from = denoise->to;
    denoise->to = to;
    return device_launch(device, args, kind, device_pixel_count(device), error);
}

static bool run_builtin_filter(const Denoising *denoising, const Film *film, HelioError *error)
{
    Device *device = film->device;
    PixelKernel args = {.of.denoise = {
                            .guided = denoising->guided,
                            .guides = denoising->filter_guides,
                            .noisy = denoising->noisy,
                        }};
    bool ok = run_filter_step(device, &args, PIXEL_DEMODULATE, denoising->signals[0], error) &&
              run_filter_step(device, &args, PIXEL_ESTIMATE_NOISE, denoising->noisy, error);
    for (int level = 0; ok && level < FILTER_LEVELS; level++) {
        args.of.denoise.stride = 1 << level;
        ok = run_filter_step(device, &args, PIXEL_FILTER, denoising->signals[level % 2], error);
    }
    return ok && run_filter_step(device, &args, PIXEL_REMODULATE, film->buffers[FILM_COLOR], error);
}

static bool develop(Denoising *denoising, Film *film, uint32_t samples, HelioError *error)
{
    denoising->guided = film->buffers[FILM_GUIDED];
    if (!film_develop(film, samples, error))
        return false;
    if (!denoising->temporal.history)
        return true;
    denoising->has_joined_history = temporal_blend_frame(
        &denoising->temporal, samples, &denoising->guided, film->buffers[FILM_COLOR], error);
    return denoising->has_joined_history;
}

static bool has_no_blur(const Device *device, const KernelView *view)
{
    return view->camera.aperture == 0.0f && !(device_world_features(device, view) & FEATURE_MOTION);
}

static bool run_oidn(const Denoising *denoising, Device *device, HelioImage *images, size_t count,
                     HelioError *error)
{
    const size_t pixels = (size_t)images->width * images->height;
    GuidedPixel *guided = memory_for_table(pixels, sizeof *guided);
    bool ok = guided || error_out_of_memory(error);
    for (size_t view = 0; ok && view < count; view++)
        ok = device->methods->download(device, guided, denoising->guided + view * pixels,
                                       pixels * sizeof *guided, error) &&
             device_enter(device, error) &&
             device_leave(device, oidn_denoise(denoising->oidn, guided,
                                               has_no_blur(device, &denoising->views[view]),
                                               device->interrupt, &images[view], error));
    free(guided);
    return device_check_interrupt(device, error) && ok;
}

bool denoising_run(Denoising *denoising, Film *film, uint32_t samples, HelioImage *images,
                   size_t count, HelioError *error)
{
    Device *device = film->device;
    const double start = clock_seconds();
    bool ok = denoising->has_joined_history || develop(denoising, film, samples, error);
    if (denoising->denoiser == HELIO_DENOISER_OIDN)
        ok = ok && run_oidn(denoising, device, images, count, error);
    else if (denoising->denoiser == HELIO_DENOISER_BUILTIN)
        ok = ok && run_builtin_filter(denoising, film, error);
    /* Reading one pixel waits for the kernels, so that they are timed apart from later copies. */
    Vec4 pixel;
    ok = ok &&
         device->methods->download(device, &pixel, film->buffers[FILM_COLOR], sizeof pixel, error);
    denoising->seconds += clock_seconds() - start;
    return ok;
}

void denoising_free(Denoising *denoising)
{
    temporal_free(&denoising->temporal);
    if (denoising->oidn) {
        const bool has_entered = device_enter(denoising->oidn_device, NULL);
        oidn_close(denoising->oidn);
        if (has_entered)
            device_leave(denoising->oidn_device, true);
    }
    *denoising = (Denoising){0};
}
