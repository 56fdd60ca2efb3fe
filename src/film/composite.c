#include "film/composite.h"

static bool start_shadow(Composite *composite, Film *film, bool has_glass, HelioError *error)
{
    return film_add(film, FILM_CATCHER, error) &&
           (!has_glass || film_add(film, FILM_GLASS_SHADOW, error)) &&
           device_allocate(film->device, &composite->shadow, device_pixel_count(film->device),
                           error);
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
    *composite = (Composite){has_untoned || has_shadow, film->buffers[FILM_GUIDES] != NULL, NULL};
    return !composite->is_needed ||
           (film_add(film, FILM_COLOR, error) && film_add(film, FILM_COMPOSITE, error) &&
            (!has_untoned || film_add(film, FILM_UNTONED, error)) &&
            (!shows_through_glass || film_add(film, FILM_THROUGH_GLASS, error)) &&
            (!has_unlit || film_add(film, FILM_UNLIT, error)) &&
            (!has_shadow || start_shadow(composite, film, has_glass, error)));
}

bool composite_run(const Composite *composite, const Film *film, uint32_t samples,
                   HelioError *error)
{
    Device *device = film->device;
    const uint32_t pixels = device_pixel_count(device);
    PixelKernel shadow = {.of.shadow = {.samples = samples, .shadow = composite->shadow}};
    if (composite->shadow && !composite->is_filtered &&
        !device_launch(device, &shadow, PIXEL_DEVELOP_SHADOW, pixels, error))
        return false;
    PixelKernel args = {.of.composite = {samples, composite->is_filtered, film->buffers[FILM_COLOR],
                                         composite->shadow, film->buffers[FILM_COMPOSITE],
                                         film->buffers[FILM_UNTONED]}};
    return device_launch(device, &args, PIXEL_COMPOSITE, pixels, error);
}
