#include "film/composite.h"

/* The filter's taps double their spacing each time, so it reaches 30 pixels. */
#define SHADOW_FILTER_LEVELS 4

static bool start_shadow(Composite *composite, Film *film, bool has_glass, HelioError *error)
{
    Device *device = film->device;
    const uint32_t pixels = device_pixel_count(device);
    return film_add(film, FILM_CATCHER, error) &&
           (!has_glass || film_add(film, FILM_GLASS_SHADOW, error)) &&
           device_allocate(device, &composite->shadow_layers[0], pixels, error) &&
           (!composite->is_filtered ||
            device_allocate(device, &composite->shadow_layers[1], pixels, error));
}

bool composite_start(Composite *composite, Film *film, const CompiledScene *compiled,
                     HelioError *error)
{
    const KernelScene *scene = &compiled->kernel;
    const KernelEnvironment *sky = &scene->environment;
    const bool scatters = scene->integrator != INTEGRATOR_NORMALS;
    const bool has_glass = compiled->film_traits.has_glass && compiled->techniques.glass_alpha;
    const bool shows_through_glass = has_glass && sky->hidden;
    const bool has_unlit = compiled->film_traits.has_unlit_material && scatters;
    const bool has_untoned = shows_through_glass || has_unlit || (sky->hidden && !sky->transparent);
    const bool has_shadow = scene->features & FEATURE_SHADOW_CATCHER;
    *composite = (Composite){has_untoned || has_shadow, film->buffers[FILM_GUIDES] != NULL, {NULL}};
    return !composite->is_needed ||
           (film_add(film, FILM_COLOR, error) && film_add(film, FILM_COMPOSITE, error) &&
            (!has_untoned || film_add(film, FILM_UNTONED, error)) &&
            (!shows_through_glass || film_add(film, FILM_THROUGH_GLASS, error)) &&
            (!has_unlit || film_add(film, FILM_UNLIT, error)) &&
            (!has_shadow || start_shadow(composite, film, has_glass, error)));
}

/* Each step reads what the last one wrote. */
static bool run_shadow_step(const Composite *composite, Device *device, PixelKernel *args,
                            PixelKernelKind kind, HelioError *error)
{
    ShadowArgs *step = &args->of.shadow;
    step->from = step->to;
    step->to = composite->shadow_layers[step->from == composite->shadow_layers[0]];
    return device_launch(device, args, kind, device_pixel_count(device), error);
}

/* Leaves the finished shadow in the `to` of `args`. */
static bool develop_shadow(const Composite *composite, Device *device, PixelKernel *args,
                           HelioError *error)
{
    bool ok = run_shadow_step(composite, device, args, PIXEL_DEVELOP_SHADOW, error);
    if (ok && composite->is_filtered)
        ok = run_shadow_step(composite, device, args, PIXEL_POOL_SHADOW, error);
    for (int level = 0; ok && composite->is_filtered && level < SHADOW_FILTER_LEVELS; level++) {
        args->of.shadow.stride = 1 << level;
        ok = run_shadow_step(composite, device, args, PIXEL_FILTER_SHADOW, error);
    }
    return ok;
}

bool composite_run(const Composite *composite, const Film *film, uint32_t samples,
                   HelioError *error)
{
    Device *device = film->device;
    PixelKernel shadow = {.of.shadow = {.samples = samples}};
    if (composite->shadow_layers[0] && !develop_shadow(composite, device, &shadow, error))
        return false;
    PixelKernel args = {.of.composite = {samples, composite->is_filtered, film->buffers[FILM_COLOR],
                                         shadow.of.shadow.to, film->buffers[FILM_COMPOSITE],
                                         film->buffers[FILM_UNTONED]}};
    return device_launch(device, &args, PIXEL_COMPOSITE, device_pixel_count(device), error);
}
