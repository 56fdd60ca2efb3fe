#include "render/cleaning.h"

#include "base/clock.h"
#include "kernel/film.h"

/* The filter's taps double their spacing each time, so it reaches 62 pixels. */
#define FILTER_LEVELS 5

bool cleaning_choose_denoiser(Cleaning *cleaning, const HelioRenderOptions *options,
                              HelioError *error)
{
    const HelioDenoiser wanted = cleaning->denoiser = options->cleaning.denoiser;
    if (wanted == HELIO_DENOISER_NONE)
        return true;
    HelioError why_absent = {0};
    if (wanted != HELIO_DENOISER_BUILTIN && !cleaning->oidn)
        cleaning->oidn =
            oidn_open(&options->device, wanted == HELIO_DENOISER_OIDN ? error : &why_absent);
    if (wanted == HELIO_DENOISER_OIDN && !cleaning->oidn)
        return false;
    const bool uses_oidn = wanted != HELIO_DENOISER_BUILTIN && cleaning->oidn;
    cleaning->denoiser = uses_oidn ? HELIO_DENOISER_OIDN : HELIO_DENOISER_BUILTIN;
    log_write(&options->log, HELIO_LOG_NOTE, "denoising with %s%s%s",
              uses_oidn ? "Open Image Denoise" : "the built-in filter",
              why_absent.message[0] ? "; " : "", why_absent.message);
    return true;
}

static bool allocate_filter(Cleaning *cleaning, Device *device, HelioError *error)
{
    const uint32_t pixels = device_pixel_count(device);
    return device_allocate(device, &cleaning->filter_guides, pixels, error) &&
           device_allocate(device, &cleaning->noisy, pixels, error) &&
           device_allocate(device, &cleaning->signals[0], pixels, error) &&
           device_allocate(device, &cleaning->signals[1], pixels, error);
}

bool cleaning_start(Cleaning *cleaning, Device *device, const CompiledScene *compiled,
                    const HelioRenderOptions *options, HelioError *error)
{
    HelioHistory *history = options->cleaning.history;
    cleaning->guided = NULL;
    cleaning->picture = NULL;
    cleaning->has_joined_history = false;
    cleaning->seconds = 0.0;
    if (!temporal_start(&cleaning->temporal, history, device, compiled, error))
        return false;
    const bool needs_guides = cleaning->denoiser != HELIO_DENOISER_NONE || history;
    if (!ground_shadow_start(&cleaning->shadow, device, needs_guides, error))
        return false;
    if (!needs_guides && options->cleaning.noise == 0.0f && !cleaning->shadow.shadowed)
        return true;
    const uint32_t pixels = device_pixel_count(device);
    KernelFilm *film = &device->scene->film;
    cleaning->is_sharp =
        device->scene->camera.aperture == 0.0f && !(device->scene->features & FEATURE_MOTION);
    return device_allocate(device, &film->squares, pixels, error) &&
           device_allocate(device, &cleaning->picture, pixels, error) &&
           (!needs_guides || (device_allocate(device, &film->guides, pixels, error) &&
                              device_allocate(device, &cleaning->guided, pixels, error))) &&
           (cleaning->denoiser != HELIO_DENOISER_BUILTIN ||
            allocate_filter(cleaning, device, error));
}

static bool run_filter_step(Device *device, Sweep *sweep, SweepKind kind, Vec4 *to,
                            HelioError *error)
{
    DenoiseSweep *denoise = &sweep->of.denoise;
    denoise->from = denoise->to;
    denoise->to = to;
    return device_sweep(device, sweep, kind, device_pixel_count(device), error);
}

static bool run_builtin_filter(const Cleaning *cleaning, Device *device, HelioError *error)
{
    Sweep sweep = {.of.denoise = {
                       .guided = cleaning->guided,
                       .guides = cleaning->filter_guides,
                       .noisy = cleaning->noisy,
                       .unit = FILM_TYPICAL_UNITS / device->scene->film.scale,
                   }};
    bool ok = run_filter_step(device, &sweep, SWEEP_DEMODULATE, cleaning->signals[0], error) &&
              run_filter_step(device, &sweep, SWEEP_ESTIMATE_NOISE, cleaning->noisy, error);
    for (int level = 0; ok && level < FILTER_LEVELS; level++) {
        sweep.of.denoise.stride = 1 << level;
        ok = run_filter_step(device, &sweep, SWEEP_FILTER, cleaning->signals[level % 2], error);
    }
    return ok && run_filter_step(device, &sweep, SWEEP_REMODULATE, cleaning->picture, error);
}

static DevelopSweep develop_sweep(const Cleaning *cleaning, const Sampling *sampling)
{
    return (DevelopSweep){
        .samples = sampling->samples,
        .stopped_at = sampling->adaptive.sweep.stopped_at,
        .guided = cleaning->guided,
        .picture = cleaning->picture,
    };
}

static bool develop(Cleaning *cleaning, const Sampling *sampling, HelioError *error)
{
    Device *device = sampling->device;
    Sweep sweep = {.of.develop = develop_sweep(cleaning, sampling)};
    if (!device_sweep(device, &sweep, SWEEP_DEVELOP, device_pixel_count(device), error))
        return false;
    if (!cleaning->temporal.history)
        return true;
    cleaning->has_joined_history = temporal_blend_frame(
        &cleaning->temporal, sampling->samples, &cleaning->guided, cleaning->picture, error);
    return cleaning->has_joined_history;
}

static bool run_oidn(const Cleaning *cleaning, Device *device, HelioImage *out, HelioError *error)
{
    const size_t size = device_pixel_count(device) * sizeof(GuidedPixel);
    GuidedPixel *guided = memory_for_table(size, 1);
    const bool ok =
        (guided || error_out_of_memory(error)) &&
        device->methods->download(device, guided, cleaning->guided, size, error) &&
        oidn_denoise(cleaning->oidn, guided, cleaning->is_sharp, device->interrupt, out, error);
    free(guided);
    return device_check_interrupt(device, error) && ok;
}

/* Brings the picture to `out`, unless it is there already and has no shadow to take on. */
static bool deliver(const Cleaning *cleaning, const Sampling *sampling, bool is_in_out,
                    HelioImage *out, HelioError *error)
{
    Device *device = sampling->device;
    const DeviceMethods *methods = device->methods;
    const size_t size = device_pixel_count(device) * sizeof(Vec4);
    if (!cleaning->shadow.shadowed)
        return is_in_out || methods->download(device, out->pixels, cleaning->picture, size, error);
    const DevelopSweep sweep = develop_sweep(cleaning, sampling);
    return (!is_in_out || methods->upload(device, cleaning->picture, out->pixels, size, error)) &&
           ground_shadow_lay(&cleaning->shadow, device, &sweep, error) &&
           methods->download(device, out->pixels, cleaning->shadow.shadowed, size, error);
}

bool cleaning_read_picture(Cleaning *cleaning, const Sampling *sampling, HelioImage *out,
                           HelioError *error)
{
    Device *device = sampling->device;
    if (!cleaning->picture && !sampling->adaptive.sweep.stopped_at)
        return device->methods->read_film(device, sampling->samples, out->pixels, error);
    if (!cleaning->picture &&
        !device_allocate(device, &cleaning->picture, device_pixel_count(device), error))
        return false;
    const double start = clock_seconds();
    const bool uses_oidn = cleaning->denoiser == HELIO_DENOISER_OIDN;
    bool ok = cleaning->has_joined_history || develop(cleaning, sampling, error);
    if (ok && cleaning->denoiser != HELIO_DENOISER_NONE)
        ok = uses_oidn ? run_oidn(cleaning, device, out, error)
                       : run_builtin_filter(cleaning, device, error);
    /* Waits for the sweeps, so that they are timed apart from the picture's way back. */
    ok = ok && (uses_oidn || device->methods->download(device, out->pixels, cleaning->picture,
                                                       sizeof(Vec4), error));
    if (cleaning->guided)
        cleaning->seconds += clock_seconds() - start;
    return ok && deliver(cleaning, sampling, uses_oidn, out, error);
}

void cleaning_free(Cleaning *cleaning)
{
    temporal_free(&cleaning->temporal);
    oidn_close(cleaning->oidn);
    *cleaning = (Cleaning){0};
}
