#include "film/caught_shadow.h"

/* The filter's taps double their spacing each time, so it reaches 30 pixels. */
#define SHADOW_FILTER_LEVELS 4

bool caught_shadow_start(CaughtShadow *shadow, Film *film, bool is_filtered, HelioError *error)
{
    *shadow = (CaughtShadow){.is_filtered = is_filtered};
    Device *device = film->device;
    const uint32_t pixels = device_pixel_count(device);
    return !(device->scene->features & FEATURE_SHADOW_CATCHER) ||
           (film_add(film, FILM_CATCHER, error) && film_add(film, FILM_COLOR, error) &&
            device_allocate(device, &shadow->layers[0], pixels, error) &&
            (!is_filtered || device_allocate(device, &shadow->layers[1], pixels, error)) &&
            device_allocate(device, &shadow->shadowed, pixels, error));
}

/* Each step reads what the last one wrote. */
static bool run_step(const CaughtShadow *shadow, Device *device, PixelKernel *args,
                     PixelKernelKind kind, HelioError *error)
{
    ShadowArgs *step = &args->of.shadow;
    step->from = step->to;
    step->to = shadow->layers[step->from == shadow->layers[0]];
    return device_launch(device, args, kind, device_pixel_count(device), error);
}

bool caught_shadow_lay(const CaughtShadow *shadow, const Film *film, uint32_t samples,
                       HelioError *error)
{
    Device *device = film->device;
    PixelKernel args = {
        .of.shadow = {samples, film->buffers[FILM_COLOR], .shadowed = shadow->shadowed}};
    bool ok = run_step(shadow, device, &args, PIXEL_DEVELOP_SHADOW, error);
    if (ok && shadow->is_filtered)
        ok = run_step(shadow, device, &args, PIXEL_POOL_SHADOW, error);
    for (int level = 0; ok && shadow->is_filtered && level < SHADOW_FILTER_LEVELS; level++) {
        args.of.shadow.stride = 1 << level;
        ok = run_step(shadow, device, &args, PIXEL_FILTER_SHADOW, error);
    }
    return ok && run_step(shadow, device, &args, PIXEL_LAY_SHADOW, error);
}
