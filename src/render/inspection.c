/* A glance at the pixels raises a suspicion. The id pass then tells the surfaces from the
 * background, so that neither a white background nor a small object causes a false alarm. */
#include "render/inspection.h"

#include "compile/passes.h"
#include "render/renderer.h"

/* After the exposure, and for any of the tone curves. */
#define BLACK_RADIANCE 0.01f
#define BURNT_RADIANCE 4.0f

#define GLANCED_PIXELS 509U /* A prime, so that they do not fall in a few columns. */
#define INSPECTED_LAYERS 16U
#define SUSPECT_BURNT_SHARE 0.1
#define BURNT_SHARE 0.75 /* Of the surfaces in view. */

enum {
    FAULT_EMPTY = 1,
    FAULT_BLACK = 2,
    FAULT_BURNT = 4,
    ALL_FAULTS = 7,
};

typedef struct Inspector {
    HelioRenderer *renderer;
    const HelioRenderOptions *options;
    const HelioImage *pictures;
    size_t count, pixels; /* The pixels are those of one picture. */
    float exposure;
    float black, burnt; /* Radiances before the exposure. */
} Inspector;

/* What the surfaces in view look like. */
typedef struct Findings {
    size_t surfaces, lit, visible, burnt;
    double stops; /* The sum of the base 2 logarithms of the lit pixels. */
} Findings;

/* The part of a pixel that the exposure and the tone curve act on. */
static Vec3 toned_color(const HelioImage *picture, size_t pixel)
{
    const Vec3 color = vec3_from_array(picture->pixels + 4 * pixel);
    return picture->untoned ? vec3_sub(color, vec3_from_array(picture->untoned + 4 * pixel))
                            : color;
}

/* ---- The glance ---------------------------------------------------------------------------- */

/* It starts in the middle, where an ordinary picture ends the search at once. */
static bool shows_any_light(const Inspector *inspector, const HelioImage *picture)
{
    for (size_t i = 0; i < inspector->pixels; i++) {
        const size_t pixel = (i + inspector->pixels / 2) % inspector->pixels;
        if (vec3_max_component(toned_color(picture, pixel)) > inspector->black)
            return true;
    }
    return false;
}

static bool looks_burnt(const Inspector *inspector, const HelioImage *picture)
{
    size_t shown = 0;
    size_t burnt = 0;
    for (size_t i = 0; i < GLANCED_PIXELS; i++) {
        const Vec3 color = toned_color(picture, i * inspector->pixels / GLANCED_PIXELS);
        shown += vec3_max_component(color) > inspector->black;
        burnt += vec3_mean(color) > inspector->burnt;
    }
    return (double)burnt > SUSPECT_BURNT_SHARE * (double)shown;
}

static uint32_t suspect_faults(const Inspector *inspector, uint32_t open_faults)
{
    const HelioRenderer *renderer = inspector->renderer;
    uint32_t faults = open_faults;
    for (size_t i = 0; i < inspector->count; i++) {
        if ((faults & FAULT_BLACK) && shows_any_light(inspector, &inspector->pictures[i]))
            faults &= ~(uint32_t)FAULT_BLACK;
        if ((faults & FAULT_BURNT) && !looks_burnt(inspector, &inspector->pictures[i]))
            faults &= ~(uint32_t)FAULT_BURNT;
    }
    /* A path that meets a surface goes on, unless that is unlit or black. The ground takes rays of
     * its own, so with it the count of rays tells nothing. */
    if (renderer->device->rays > renderer->sampling.paths && !inspector->options->world.ground)
        faults &= ~(uint32_t)FAULT_EMPTY;
    return faults;
}

/* ---- The closer look ----------------------------------------------------------------------- */

static void examine_picture(const Inspector *inspector, const HelioImage *picture, const float *ids,
                            Findings *findings)
{
    const bool may_be_unlit =
        picture->untoned && inspector->renderer->first->compiled.film_traits.has_unlit_material;
    for (size_t i = 0; i < inspector->pixels; i++) {
        if (ids[i] == 0.0f)
            continue;
        const Vec3 color = toned_color(picture, i);
        findings->surfaces++;
        findings->visible += vec3_max_component(color) > inspector->black ||
                             (may_be_unlit && picture->untoned[4 * i + 3] < 0.5f);
        findings->burnt += vec3_mean(color) > inspector->burnt;
        if (vec3_max_component(color) > 0.0f) {
            findings->lit++;
            findings->stops += log2f(vec3_max_component(color));
        }
    }
}

static bool examine_surfaces(const Inspector *inspector, Findings *out)
{
    HelioPassImage *ids = calloc(inspector->count, sizeof *ids);
    const bool ok = ids && helio_renderer_pass_views(inspector->renderer, HELIO_PASS_ID, ids,
                                                     inspector->count, NULL);
    for (size_t i = 0; ok && i < inspector->count; i++) {
        examine_picture(inspector, &inspector->pictures[i], ids[i].values, out);
        helio_pass_free(&ids[i]);
    }
    free(ids);
    return ok;
}

/* The id pass misses surfaces that are faint or thinner than a pixel, but the albedo shows them. */
static bool is_surely_empty(const Inspector *inspector)
{
    HelioPassImage albedo = {0};
    bool is_empty = helio_renderer_pass(inspector->renderer, HELIO_PASS_ALBEDO, &albedo, NULL);
    for (size_t i = 0; is_empty && i < 3 * inspector->pixels; i++)
        is_empty = albedo.values[i] == 0.0f;
    helio_pass_free(&albedo);
    return is_empty;
}

/* ---- Warnings ------------------------------------------------------------------------------ */

static const char *cause_of_emptiness(const Inspector *inspector)
{
    const HelioCameraOptions *camera = &inspector->options->camera;
    if (inspector->renderer->first->scene->objects.count == 0)
        return "the scene has no objects";
    if (camera->has_eye || camera->has_look_at ||
        inspector->renderer->first->scene->cameras.count > 0)
        return "the camera sees no surface, or only single-sided backs; aim it with --eye and "
               "--look-at, choose another --camera or --time, or try --set culling=off";
    return "the model is see-through, edge-on or scattered too widely to see; try --clay "
           "0.5,0.5,0.5, or "
           "aim with --eye and --look-at";
}

static const char *cause_of_darkness(const Inspector *inspector)
{
    const HelioRenderOptions *options = inspector->options;
    if (options->max_bounces == 0)
        return "--max-bounces 0 shows only what emits; allow a bounce";
    if (options->world.environment_strength == 0.0f)
        return "--env-strength is 0, and no other light reaches what the camera sees";
    if (options->world.lamp_count > 0)
        return "no lamp lights what the camera sees; check where each stands and which way it "
               "faces";
    if (renderer_lighting(inspector->renderer)->environment == HELIO_ENVIRONMENT_NONE)
        return "no light of the scene's own reaches what the camera sees; give --env studio, or "
               "move to a lit place with --eye";
    return "no light reaches what the camera sees, which may be the inside of a closed surface; "
           "move --eye, or add a light";
}

/* Whether there was anything to warn of. */
static bool warn_of_findings(const Inspector *inspector, uint32_t suspected, const Findings *found)
{
    const HelioLog *log = &inspector->options->log;
    const bool is_black = (suspected & FAULT_BLACK) && found->surfaces > 0 && found->visible == 0;
    const bool is_burnt =
        (suspected & FAULT_BURNT) && (double)found->burnt > BURNT_SHARE * (double)found->surfaces;
    if ((suspected & FAULT_EMPTY) && found->surfaces == 0 && is_surely_empty(inspector)) {
        log_write(log, HELIO_LOG_WARNING, "the picture is empty: %s",
                  cause_of_emptiness(inspector));
        return true;
    }
    if (is_black && found->lit == 0) {
        log_write(log, HELIO_LOG_WARNING, "the picture is black: %s", cause_of_darkness(inspector));
    } else if (is_black || is_burnt) {
        /* A highlight is about a stop above the average. */
        const float highlight = (float)exp2(found->stops / (double)found->lit + 1.0);
        log_write(log, HELIO_LOG_WARNING,
                  "the picture is %s for an exposure of %g; try --exposure %g",
                  is_black ? "black: its light is too dim" : "burnt out: its light is too bright",
                  inspector->exposure, exposure_for_highlight(highlight));
    }
    return is_black || is_burnt;
}

void inspect_pictures(HelioRenderer *renderer, const HelioImage *pictures, size_t count)
{
    Inspection *inspection = &renderer->first->inspection;
    const HelioRenderOptions *options = &renderer->first->compiled.options;
    if (inspection->settled_faults == ALL_FAULTS || !options->log.write)
        return;
    const bool is_for_radiance = isnan(options->shown_exposure);
    const float exposure =
        options->meters_exposure ? renderer_lighting(renderer)->exposure : options->shown_exposure;
    const Inspector inspector = {
        .renderer = renderer,
        .options = options,
        .pictures = pictures,
        .count = count,
        .pixels = (size_t)pictures->width * pictures->height,
        .exposure = exposure,
        .black = is_for_radiance ? 0.0f : BLACK_RADIANCE * exp2f(-exposure),
        .burnt = is_for_radiance ? INFINITY : BURNT_RADIANCE * exp2f(-exposure),
    };
    uint32_t open_faults = ALL_FAULTS & ~inspection->settled_faults;
    if (options->integrator == HELIO_INTEGRATOR_NORMALS)
        open_faults &= FAULT_EMPTY;
    /* A dataset sees a packed scene from all round, where some views may well be dark or empty. So
     * only its first render is judged, and the caller knows better whether all views are empty. */
    if (renderer->first->is_packed) {
        open_faults &= ~(uint32_t)FAULT_EMPTY;
        inspection->settled_faults = ALL_FAULTS;
    }
    const uint32_t suspected = suspect_faults(&inspector, open_faults);
    Findings findings = {0};
    /* A finished picture is not given up for lack of the memory to look into it. */
    if (suspected && examine_surfaces(&inspector, &findings))
        inspection->settled_faults |=
            warn_of_findings(&inspector, suspected, &findings) ? ALL_FAULTS : suspected;
}

/* NULL on failure, or for no layers. */
static float *download_layers(Device *device, const float *layers, size_t size)
{
    float *copy = layers ? memory_for_table(size, 1) : NULL;
    if (copy && device->methods->download(device, copy, layers, size, NULL))
        return copy;
    free(copy);
    return NULL;
}

static void inspect_host_layers(HelioRenderer *renderer, float *color, float *untoned, size_t count)
{
    const KernelScene *scene = renderer->device->scene;
    HelioImage pictures[INSPECTED_LAYERS] = {0};
    for (size_t i = 0; i < count; i++) {
        const size_t first = i * scene->width * scene->height * 4;
        pictures[i] = (HelioImage){.width = scene->width, .height = scene->height};
        pictures[i].pixels = color + first;
        pictures[i].untoned = untoned ? untoned + first : NULL;
    }
    inspect_pictures(renderer, pictures, count);
}

void inspect_layers(HelioRenderer *renderer, float *color, float *untoned, size_t count,
                    bool is_on_host)
{
    Device *device = renderer->device;
    count = max_uint(min_uint((uint32_t)count, INSPECTED_LAYERS), 1);
    if (is_on_host) {
        inspect_host_layers(renderer, color, untoned, count);
    } else if (!renderer->first->inspection.has_downloaded) {
        renderer->first->inspection.has_downloaded = true;
        const size_t size = count * device->scene->width * device->scene->height * sizeof(Vec4);
        float *own_color = download_layers(device, color, size);
        float *own_untoned = download_layers(device, untoned, size);
        if (own_color && (own_untoned || !untoned))
            inspect_host_layers(renderer, own_color, own_untoned, count);
        free(own_color);
        free(own_untoned);
    }
}
