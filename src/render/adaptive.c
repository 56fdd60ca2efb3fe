#include "render/adaptive.h"

/* Reviews come at multiples of this, where the samples are well stratified. */
#define REVIEW_SAMPLES 16U

bool adaptive_start(Adaptive *adaptive, Film *film, float threshold, HelioError *error)
{
    Device *device = film->device;
    const uint32_t pixels = device_pixel_count(device);
    *adaptive = (Adaptive){
        .args = {.threshold = threshold},
        .next_review = REVIEW_SAMPLES,
        .open_pixels = pixels,
    };
    AdaptiveArgs *args = &adaptive->args;
    return film_add(film, FILM_SQUARES, error) && film_add(film, FILM_STOPPED_AT, error) &&
           device_allocate(device, &args->is_noisy, pixels, error) &&
           device->methods->clear(device, args->is_noisy, pixels * sizeof(bool), error) &&
           device_allocate(device, &args->open_pixels, pixels, error) &&
           device_allocate(device, &args->open_count, 1, error);
}

bool adaptive_review(Adaptive *adaptive, Device *device, HelioError *error)
{
    const DeviceMethods *methods = device->methods;
    const uint32_t pixels = device_pixel_count(device);
    const uint32_t samples = adaptive->args.samples = adaptive->next_review;
    PixelKernel args = {.of.adaptive = adaptive->args};
    uint64_t open_count = 0;
    if (!methods->clear(device, args.of.adaptive.open_count, sizeof open_count, error) ||
        !device_launch(device, &args, PIXEL_MEASURE_ERROR, pixels, error) ||
        !device_launch(device, &args, PIXEL_STOP_PIXELS, pixels, error) ||
        !methods->download(device, &open_count, args.of.adaptive.open_count, sizeof open_count,
                           error))
        return false;
    adaptive->open_pixels = device->scene->film.open_count = (uint32_t)open_count;
    device->scene->film.open_pixels = adaptive->args.open_pixels;
    /* A pixel then takes at most half as many samples again as it needs. */
    adaptive->next_review += max_uint(samples / 2 / REVIEW_SAMPLES, 1) * REVIEW_SAMPLES;
    return true;
}
