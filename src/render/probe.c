/* Whether a scene's own lights light its view, and how brightly. The probe is small and its seed is
 * fixed, so the answers do not change with the picture's size, samples or seed. */
#include "render/probe.h"

#include "base/sort.h"

#define PROBE_HEIGHT 24U
#define MOST_PROBE_WIDTH 96U
#define LEAST_COVERAGE 0.1f
#define PROBE_SAMPLES 32U
#define PROBE_BOUNCES 6U

/* A view counts as lit if this share of it reflects this radiance. A lamp in a room achieves that,
 * and a glowing label does not. */
#define LIT_RADIANCE 0.002f
#define LIT_SHARE 0.4

/* Emitters no brighter than white are taken for labels and screens. If they fill this share of the
 * view, it must be brighter to count as lit. */
#define LABEL_SHARE 0.02
#define LIT_RADIANCE_BESIDE_LABELS 0.02f

/* The threshold is lower for lights in physical units, since exposure can make up for dim ones. */
#define LIT_SHARE_OF_HIGHLIGHT 0.02f

/* A view's highlight is the radiance that this share of its lit pixels are under. Outside the range
 * below, an 8-bit picture is white or black. */
#define HIGHLIGHT_SHARE 0.9
#define DIMMEST_HIGHLIGHT 0.03f
#define BRIGHTEST_HIGHLIGHT 2.0f
#define METERED_HIGHLIGHT 0.8f
#define WHITE_SHARE_WITH_CAMERA 0.05

static bool scene_has_lights(const Compiler *compiler)
{
    const Scene *scene = compiler->scene;
    for (size_t i = 0; i < scene->objects.count && !compiler->options->world.clay; i++) {
        if (material_emits(&scene->materials.items[scene->objects.items[i].material]))
            return true;
    }
    return scene->lights.count > 0;
}

static bool has_camera(const Compiler *compiler)
{
    return compiler->scene->cameras.count > 0 || compiler->options->camera.has_eye;
}

static bool render_probe(const Compiler *compiler, CompiledScene *compiled, Film *film,
                         uint32_t max_bounces, HelioImage *out)
{
    HelioRenderOptions options = *compiler->options;
    const double aspect = (double)options.width / options.height;
    options.width = (uint32_t)fmin(fmax(round(PROBE_HEIGHT * aspect), 1.0), MOST_PROBE_WIDTH);
    options.height = PROBE_HEIGHT;
    options.max_bounces = max_bounces;
    options.seed = 0;
    options.filter = HELIO_FILTER_BOX;
    options.world.environment = HELIO_ENVIRONMENT_NONE;
    options.world.background = HELIO_BACKGROUND_TRANSPARENT;
    options.cleaning = (HelioCleaningOptions){0};
    options.techniques = helio_render_options_default().techniques;
    Compiler probe = *compiler;
    probe.options = &options;
    HelioError *error = compiler->error;
    Device *device = film->device;
    return compile_view(&probe, compiled) && device->methods->load(device, compiled, error) &&
           film_start(film, error) && device->methods->render(device, 0, PROBE_SAMPLES, error) &&
           image_create(options.width, options.height, out, error) &&
           film_read_pictures(film, PROBE_SAMPLES, out, 1, error);
}

/* The radiance that surfaces reflect, in each pixel that shows one, from the dimmest. Only
 * light that has bounced counts, so that a model that merely glows is not taken for lit. */
typedef struct Readings {
    float values[MOST_PROBE_WIDTH * PROBE_HEIGHT];
    size_t count;
    size_t labels; /* The pixels that glow, but no brighter than white. */
} Readings;

static bool take_readings(const Compiler *compiler, CompiledScene *compiled, Film *film,
                          Readings *out)
{
    HelioImage emitted = {0};
    HelioImage all = {0};
    const bool ok = render_probe(compiler, compiled, film, 0, &emitted) &&
                    render_probe(compiler, compiled, film, PROBE_BOUNCES, &all);
    for (size_t i = 0; ok && i < 4 * (size_t)all.width * all.height; i += 4) {
        const float coverage = all.pixels[i + 3];
        if (coverage < LEAST_COVERAGE)
            continue;
        const Vec3 glow = vec3(emitted.pixels[i], emitted.pixels[i + 1], emitted.pixels[i + 2]);
        const Vec3 total = vec3(all.pixels[i], all.pixels[i + 1], all.pixels[i + 2]);
        out->values[out->count++] =
            max_float(vec3_max_component(vec3_sub(total, glow)), 0.0f) / coverage;
        out->labels += vec3_mean(glow) > 0.0f && vec3_max_component(glow) <= 1.0f;
    }
    sort_floats(out->values, out->count);
    helio_image_free(&emitted);
    helio_image_free(&all);
    return ok;
}

static size_t count_above(const Readings *readings, float radiance)
{
    size_t count = 0;
    for (size_t i = 0; i < readings->count; i++)
        count += readings->values[i] > radiance;
    return count;
}

/* Pixels in deep shade, such as those round a spot light's pool, are left out of the highlight. */
static float find_highlight(const Readings *readings)
{
    if (readings->count == 0)
        return 0.0f;
    const size_t last = readings->count - 1;
    const size_t lit = count_above(readings, 0.01f * readings->values[last - last / 100]);
    return readings->values[last - (size_t)((1.0 - HIGHLIGHT_SHARE) * (double)lit)];
}

static HelioEnvironmentKind choose_environment(const Compiler *compiler, const Readings *readings)
{
    const bool has_labels = (double)readings->labels > LABEL_SHARE * (double)readings->count;
    float lit_radiance = has_labels ? LIT_RADIANCE_BESIDE_LABELS : LIT_RADIANCE;
    if (compiler->scene->settings.render.meters_exposure && !has_labels)
        lit_radiance = min_float(LIT_SHARE_OF_HIGHLIGHT * find_highlight(readings), lit_radiance);
    const bool is_lit = has_camera(compiler) && (double)count_above(readings, lit_radiance) >
                                                    LIT_SHARE * (double)readings->count;
    log_write(&compiler->options->log, HELIO_LOG_NOTE,
              "lit by %s; --env chooses another environment",
              is_lit ? "the scene's own lights" : "the built-in studio");
    return is_lit ? HELIO_ENVIRONMENT_NONE : HELIO_ENVIRONMENT_STUDIO;
}

/* With an environment, the picture never counts as black, and counts as white only if enough of it
 * is, because a lamp may glare on its own shade. A smaller share is enough if the author has aimed
 * a camera. */
static float meter_exposure(const Compiler *compiler, const Readings *readings,
                            HelioEnvironmentKind environment)
{
    const float highlight = find_highlight(readings);
    const bool has_no_sky = environment == HELIO_ENVIRONMENT_NONE;
    const double white_share = has_camera(compiler) ? WHITE_SHARE_WITH_CAMERA : LIT_SHARE;
    const bool is_black = has_no_sky && highlight > 0.0f && highlight < DIMMEST_HIGHLIGHT;
    const bool is_white = highlight > BRIGHTEST_HIGHLIGHT &&
                          (has_no_sky || (double)count_above(readings, BRIGHTEST_HIGHLIGHT) >
                                             white_share * (double)readings->count);
    if (!is_black && !is_white)
        return 0.0f;
    /* In half stops, so that both devices agree and the figure is easy to pass on. */
    const float exposure = 0.5f * roundf(2.0f * log2f(METERED_HIGHLIGHT / highlight));
    log_write(&compiler->options->log, HELIO_LOG_NOTE,
              "exposure %+g, metered because the scene's lights would leave the picture %s; "
              "--exposure chooses another",
              exposure, is_black ? "black" : "white");
    return exposure;
}

bool choose_lighting(const Compiler *compiler, CompiledScene *compiled, Film *film, Lighting *out)
{
    const HelioRenderOptions *options = compiler->options;
    const bool is_automatic = options->world.environment == HELIO_ENVIRONMENT_AUTO;
    const bool needs_probe = options->meters_exposure || (is_automatic && has_camera(compiler));
    Readings readings = {.count = 0};
    if (needs_probe && options->integrator != HELIO_INTEGRATOR_NORMALS &&
        scene_has_lights(compiler) && !take_readings(compiler, compiled, film, &readings))
        return false;
    out->environment =
        is_automatic ? choose_environment(compiler, &readings) : options->world.environment;
    out->exposure =
        options->meters_exposure ? meter_exposure(compiler, &readings, out->environment) : 0.0f;
    return true;
}
