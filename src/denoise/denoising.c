#include "denoise/denoising.h"

#include "base/clock.h"
#include "kernel/film/film.h"

/* The filter's taps double their spacing each time, so it reaches 62 pixels. */
#define FILTER_LEVELS 5

bool denoising_choose_denoiser(Denoising *denoising, const HelioRenderOptions *options,
                               HelioError *error)
{
    const HelioDenoiser wanted = denoising->denoiser = options->cleaning.denoiser;
    if (wanted == HELIO_DENOISER_NONE)
        return true;
    HelioError why_absent = {0};
    if (wanted != HELIO_DENOISER_BUILTIN && !denoising->oidn)
        denoising->oidn =
            oidn_open(&options->device, wanted == HELIO_DENOISER_OIDN ? error : &why_absent);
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

bool denoising_start(Denoising *denoising, Device *device, const CompiledScene *compiled,
                     const HelioRenderOptions *options, HelioError *error)
{
    HelioHistory *history = options->cleaning.history;
    denoising->guided = NULL;
    denoising->picture = NULL;
    denoising->has_joined_history = false;
    denoising->seconds = 0.0;
    if (!temporal_start(&denoising->temporal, history, device, compiled, error))
        return false;
    const bool needs_guides = denoising->denoiser != HELIO_DENOISER_NONE || history;
    if (!caught_shadow_start(&denoising->shadow, device, needs_guides, error))
        return false;
    if (!needs_guides && options->cleaning.noise == 0.0f && !denoising->shadow.shadowed)
        return true;
    const uint32_t pixels = device_pixel_count(device);
    KernelFilm *film = &device->scene->film;
    denoising->has_no_blur =
        device->scene->camera.aperture == 0.0f && !(device->scene->features & FEATURE_MOTION);
    return device_allocate(device, &film->squares, pixels, error) &&
           device_allocate(device, &denoising->picture, pixels, error) &&
           (!needs_guides || (device_allocate(device, &film->guides, pixels, error) &&
                              device_allocate(device, &denoising->guided, pixels, error))) &&
           (denoising->denoiser != HELIO_DENOISER_BUILTIN ||
            allocate_filter(denoising, device, error));
}

static bool run_filter_step(Device *device, PixelKernel *args, PixelKernelKind kind, Vec4 *to,
                            HelioError *error)
{
    DenoiseArgs *denoise = &args->of.denoise;
    denoise->from = denoise->to;
    denoise->to = to;
    return device_launch(device, args, kind, device_pixel_count(device), error);
}

static bool run_builtin_filter(const Denoising *denoising, Device *device, HelioError *error)
{
    PixelKernel args = {.of.denoise = {
                            .guided = denoising->guided,
                            .guides = denoising->filter_guides,
                            .noisy = denoising->noisy,
                            .unit = FILM_TYPICAL_UNITS / device->scene->film.scale,
                        }};
    bool ok = run_filter_step(device, &args, PIXEL_DEMODULATE, denoising->signals[0], error) &&
              run_filter_step(device, &args, PIXEL_ESTIMATE_NOISE, denoising->noisy, error);
    for (int level = 0; ok && level < FILTER_LEVELS; level++) {
        args.of.denoise.stride = 1 << level;
        ok = run_filter_step(device, &args, PIXEL_FILTER, denoising->signals[level % 2], error);
    }
    return ok && run_filter_step(device, &args, PIXEL_REMODULATE, denoising->picture, error);
}

static DevelopArgs develop_args(const Denoising *denoising, const Sampling *sampling)
{
    return (DevelopArgs){
        .samples = sampling->samples,
        .stopped_at = sampling->adaptive.args.stopped_at,
        .guided = denoising->guided,
        .picture = denoising->picture,
    };
}

static bool develop(Denoising *denoising, const Sampling *sampling, HelioError *error)
{
    Device *device = sampling->device;
    PixelKernel args = {.of.develop = develop_args(denoising, sampling)};
    if (!device_launch(device, &args, PIXEL_DEVELOP, device_pixel_count(device), error))
        return false;
    if (!denoising->temporal.history)
        return true;
    denoising->has_joined_history = temporal_blend_frame(
        &denoising->temporal, sampling->samples, &denoising->guided, denoising->picture, error);
    return denoising->has_joined_history;
}

static bool run_oidn(const Denoising *denoising, Device *device, HelioImage *out, HelioError *error)
{
    const size_t size = device_pixel_count(device) * sizeof(GuidedPixel);
    GuidedPixel *guided = memory_for_table(size, 1);
    const bool ok = (guided || error_out_of_memory(error)) &&
                    device->methods->download(device, guided, denoising->guided, size, error) &&
                    oidn_denoise(denoising->oidn, guided, denoising->has_no_blur, device->interrupt,
                                 out, error);
    free(guided);
    return device_check_interrupt(device, error) && ok;
}

/* Brings the picture to `out`, unless it is there already and has no shadow to take on. */
static bool deliver(const Denoising *denoising, const Sampling *sampling, bool is_in_out,
                    HelioImage *out, HelioError *error)
{
    Device *device = sampling->device;
    const DeviceMethods *methods = device->methods;
    const size_t size = device_pixel_count(device) * sizeof(Vec4);
    if (!denoising->shadow.shadowed)
        return is_in_out || methods->download(device, out->pixels, denoising->picture, size, error);
    const DevelopArgs args = develop_args(denoising, sampling);
    return (!is_in_out || methods->upload(device, denoising->picture, out->pixels, size, error)) &&
           caught_shadow_lay(&denoising->shadow, device, &args, error) &&
           methods->download(device, out->pixels, denoising->shadow.shadowed, size, error);
}

bool denoising_read_picture(Denoising *denoising, const Sampling *sampling, HelioImage *out,
                            HelioError *error)
{
    Device *device = sampling->device;
    if (!denoising->picture && !sampling->adaptive.args.stopped_at)
        return device->methods->read_film(device, sampling->samples, out->pixels, error);
    if (!denoising->picture &&
        !device_allocate(device, &denoising->picture, device_pixel_count(device), error))
        return false;
    const double start = clock_seconds();
    const bool uses_oidn = denoising->denoiser == HELIO_DENOISER_OIDN;
    bool ok = denoising->has_joined_history || develop(denoising, sampling, error);
    if (ok && denoising->denoiser != HELIO_DENOISER_NONE)
        ok = uses_oidn ? run_oidn(denoising, device, out, error)
                       : run_builtin_filter(denoising, device, error);
    /* Waits for the pixel kernels, so that they are timed apart from the picture's way back. */
    ok = ok && (uses_oidn || device->methods->download(device, out->pixels, denoising->picture,
                                                       sizeof(Vec4), error));
    if (denoising->guided)
        denoising->seconds += clock_seconds() - start;
    return ok && deliver(denoising, sampling, uses_oidn, out, error);
}

void denoising_free(Denoising *denoising)
{
    temporal_free(&denoising->temporal);
    oidn_close(denoising->oidn);
    *denoising = (Denoising){0};
}
