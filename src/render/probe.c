/* Whether a scene's own lights light its view. The probe is small and its seed is fixed, so the
 * answer does not change with the picture's size, samples or seed. */
#include "render/probe.h"

#define PROBE_HEIGHT 24U
#define PROBE_SAMPLES 32U
#define PROBE_BOUNCES 6U

/* A lamp in a room brings most of what is seen to this radiance. A glowing label does not. */
#define LIT_RADIANCE 0.002f
#define LIT_SHARE 0.4

static bool scene_has_lights(const Compiler *compiler)
{
    const Scene *scene = compiler->scene;
    for (size_t i = 0; i < scene->objects.count && !compiler->options->world.clay; i++) {
        if (material_emits(&scene->materials.items[scene->objects.items[i].material]))
            return true;
    }
    return scene->lights.count > 0;
}

static bool render_probe(const Compiler *compiler, CompiledScene *compiled, Device *device,
                         uint32_t max_bounces, HelioImage *out)
{
    HelioRenderOptions options = *compiler->options;
    const double aspect = (double)options.width / options.height;
    options.width = (uint32_t)fmin(fmax(round(PROBE_HEIGHT * aspect), 1.0), 4.0 * PROBE_HEIGHT);
    options.height = PROBE_HEIGHT;
    options.max_bounces = max_bounces;
    options.seed = 0;
    options.filter = HELIO_FILTER_BOX;
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    options.techniques = helio_render_options_default().techniques;
    Compiler probe = *compiler;
    probe.options = &options;
    HelioError *error = compiler->error;
    return compile_view(&probe, compiled) && device->methods->load_view(device, compiled, error) &&
           device->methods->render(device, 0, PROBE_SAMPLES, error) &&
           image_create(options.width, options.height, out, error) &&
           device->methods->read_film(device, PROBE_SAMPLES, out->pixels, error);
}

/* Only light that has bounced counts, so that a model that merely glows is not taken for lit. */
static bool view_is_lit(const HelioImage *emitted, const HelioImage *all)
{
    double covered = 0.0;
    double lit = 0.0;
    for (size_t i = 0; i < 4 * (size_t)all->width * all->height; i += 4) {
        const float coverage = all->pixels[i + 3];
        float reflected = 0.0f;
        for (size_t channel = i; channel < i + 3; channel++)
            reflected = max_float(all->pixels[channel] - emitted->pixels[channel], reflected);
        covered += coverage;
        lit += reflected > LIT_RADIANCE * coverage ? coverage : 0.0f;
    }
    return lit > LIT_SHARE * covered;
}

bool choose_environment(const Compiler *compiler, CompiledScene *compiled, Device *device,
                        HelioEnvironmentKind *out)
{
    const HelioRenderOptions *options = compiler->options;
    const bool has_camera = compiler->scene->cameras.count > 0 || options->camera.has_eye;
    bool is_lit = false;
    if (has_camera && options->integrator != HELIO_INTEGRATOR_NORMALS &&
        scene_has_lights(compiler)) {
        HelioImage emitted = {0};
        HelioImage all = {0};
        const bool ok = render_probe(compiler, compiled, device, 0, &emitted) &&
                        render_probe(compiler, compiled, device, PROBE_BOUNCES, &all);
        is_lit = ok && view_is_lit(&emitted, &all);
        helio_image_free(&emitted);
        helio_image_free(&all);
        if (!ok)
            return false;
    }
    *out = is_lit ? HELIO_ENVIRONMENT_NONE : HELIO_ENVIRONMENT_STUDIO;
    log_write(&options->log, HELIO_LOG_NOTE, "lit by %s; --env chooses another environment",
              is_lit ? "the scene's own lights" : "the built-in studio");
    return true;
}
