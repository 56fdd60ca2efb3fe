#include "denoise/denoising.h"

#include "base/clock.h"

bool denoising_choose_denoiser(Denoising *denoising, Device *device,
                               const HelioRenderOptions *options, HelioError *error)
{
    const HelioDenoiser wanted = options->cleaning.denoiser;
    denoising->denoiser = wanted == HELIO_DENOISER_BEST ? HELIO_DENOISER_BUILTIN : wanted;
    if (wanted == HELIO_DENOISER_OIDN && !denoising->oidn &&
        !(denoising->oidn = oidn_open(device, error)))
        return false;
    if (wanted != HELIO_DENOISER_NONE)
        log_write(&options->log, HELIO_LOG_NOTE, "denoising with %s",
                  wanted == HELIO_DENOISER_OIDN ? "Open Image Denoise" : "the built-in network");
    return true;
}

bool denoising_start(Denoising *denoising, Film *film, const CompiledScene *compiled,
                     HelioHistory *history, HelioError *error)
{
    Device *device = film->device;
    denoising->has_joined_history = false;
    denoising->seconds = 0.0;
    denoising->floor = NULL;
    denoising->clean_floor = NULL;
    if (!temporal_start(&denoising->temporal, history, device, compiled, error))
        return false;
    if (denoising->denoiser == HELIO_DENOISER_NONE && !history)
        return true;
    const bool has_floor = compiled->kernel.features & FEATURE_SHADOW_CATCHER;
    const uint32_t pixels = device_pixel_count(device);
    return film_add(film, FILM_SQUARES, error) && film_add(film, FILM_GUIDES, error) &&
           film_add(film, FILM_COLOR, error) && film_add(film, FILM_GUIDED, error) &&
           (!has_floor || (device_allocate(device, &denoising->floor, pixels, error) &&
                           device_allocate(device, &denoising->clean_floor, pixels, error))) &&
           ((denoising->denoiser != HELIO_DENOISER_BUILTIN && !has_floor) ||
            network_start(&denoising->network, device, error));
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

static bool denoise_shadow(Denoising *denoising, Device *device, ShadowPixel *shadow,
                           uint32_t samples, HelioError *error)
{
    PixelKernel kernel = {.of.shadow = {samples, shadow, denoising->floor, denoising->clean_floor}};
    const uint32_t pixels = device_pixel_count(device);
    return device_launch(device, &kernel, PIXEL_DEVELOP_SHADOW, pixels, error) &&
           network_run(&denoising->network, device, denoising->floor, denoising->clean_floor,
                       error) &&
           device_launch(device, &kernel, PIXEL_TAKE_SHADOW, pixels, error);
}

bool denoising_run(Denoising *denoising, Film *film, const Composite *composite, uint32_t samples,
                   HelioError *error)
{
    Device *device = film->device;
    const double start = clock_seconds();
    Vec4 *picture = film->buffers[FILM_COLOR];
    bool ok = denoising->has_joined_history || develop(denoising, film, samples, error);
    if (denoising->denoiser == HELIO_DENOISER_OIDN)
        ok = ok && oidn_denoise(denoising->oidn, denoising->guided, picture, error);
    else if (denoising->denoiser == HELIO_DENOISER_BUILTIN)
        ok = ok && network_run(&denoising->network, device, denoising->guided, picture, error);
    ok = ok && (!composite->shadow ||
                denoise_shadow(denoising, device, composite->shadow, samples, error));
    /* Reading one pixel waits for the kernels, so that they are timed apart from later copies. */
    Vec4 pixel;
    ok = ok && device->methods->download(device, &pixel, picture, sizeof pixel, error);
    denoising->seconds += clock_seconds() - start;
    return ok;
}

void denoising_free(Denoising *denoising, Device *device)
{
    temporal_free(&denoising->temporal);
    network_free(&denoising->network, device);
    oidn_close(denoising->oidn);
    *denoising = (Denoising){0};
}
